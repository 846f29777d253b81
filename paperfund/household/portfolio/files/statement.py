"""A portfolio's entries as of one day: what counts, in order, and in main units."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, cast

from paperfund.fund.currencies import main_unit
from paperfund.household.portfolio.amounts import ZERO, known
from paperfund.household.portfolio.base import NO_ACCOUNT, Activity
from paperfund.household.portfolio.entries import Contents, Entry
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.prices import Listed
from paperfund.tabular import values

_NOT_ACTIVITIES = ("cash", "balance", "unread")


@dataclass(frozen=True)
class Statement:
    activities: list[Activity]
    accounts: dict[str, list[Entry]]  # by name, each with its dated entries
    manual_assets: dict[str, Listed]

    @property
    def unread(self) -> list[Entry]:
        return [entry for entries in self.accounts.values() for entry in entries if entry.kind == "unread"]

    def history_begins(self, account: str) -> date | None:
        days = (entry.day for entry in self.accounts[account] if entry.kind not in ("position", "balance", "unread"))
        return min(filter(None, days), default=None)


def statement_of(contents: Contents, base: str, rates: Rates, today: date, account: str = "") -> Statement:
    accounts = defaultdict[str, list[Entry]](list)
    for entry in contents.entries:
        name = entry.account or NO_ACCOUNT
        if account in ("", name) and (entry.day or today) <= today:
            accounts[name].append(entry if entry.day and entry.account else replace(entry, day=entry.day or today))
    entries = [entry for entry in contents.entries if account in ("", entry.account or NO_ACCOUNT)]
    counted = [e for e in entries if e.day and e.day <= today and e.kind not in (*_NOT_ACTIVITIES, "position")]
    counted += [entry for each in accounts.values() for entry in _latest_positions(each)]
    # Stable, so that a day keeps its order, and ends with the positions that are stated for it.
    counted.sort(key=lambda entry: entry.day or today)
    return Statement([_activity(entry, base, rates) for entry in counted], dict(accounts), contents.manual_assets)


def _latest_positions(entries: Sequence[Entry]) -> Iterator[Entry]:
    """A list of positions is whole, so what was traded earlier and is not on it is no longer held."""
    if not (day := max((entry.day for entry in entries if entry.kind == "position" and entry.day), default=None)):
        return
    listed: dict[str, Entry] = {}
    for entry in entries:
        if entry.kind == "position" and entry.day == day:
            if other := listed.get(entry.symbol):  # as for cash and margin shares, or several lots
                cost = None if other.amount is None or entry.amount is None else other.amount + entry.amount
                entry = replace(entry, quantity=other.quantity + entry.quantity, amount=cost)
            listed[entry.symbol] = entry
    unread = {entry.symbol for entry in entries if entry.kind == "unread"}
    for entry in entries:
        if entry.kind in ("buy", "sell", "transfer", "spin_off") and entry.symbol not in unread and entry.day:
            none = Entry(day, "position", entry.account, entry.currency, entry.symbol, origin=entry.origin)
            if entry.day <= day:
                listed.setdefault(entry.symbol, none)
    yield from listed.values()


def _activity(entry: Entry, base: str, rates: Rates) -> Activity:
    day, (currency, per_unit) = entry.day, main_unit(entry.currency)
    assert day is not None
    fee_currency, fee_per_unit = main_unit(entry.fee_currency or entry.currency)
    fee, fee_in_base = (
        entry.fee and entry.fee / fee_per_unit * rates.factor(fee_currency, to, day) for to in (currency, base)
    )
    amount = None if entry.amount is None else entry.amount / per_unit
    if entry.is_net and amount is not None and not fee.is_nan():
        amount += fee
    elif entry.is_net:
        fee = fee_in_base = ZERO
    in_base = amount and known(amount * rates.factor(currency, base, day))
    if entry.kind in ("buy", "sell") and entry.cash and entry.cash[0][0] == base != currency:  # at the broker's rate
        in_base = known(abs(entry.cash[0][1]) + (fee_in_base if entry.kind == "sell" else -fee_in_base))
    symbol = values.ticker(entry.symbol) if entry.origin == "YAHOO" else entry.symbol
    return Activity(
        day,
        cast(Any, entry.kind),
        symbol,
        (entry.kind != "dividend" and entry.name) or symbol if entry.broker else entry.name or symbol,
        entry.quantity,
        None if entry.price is None else entry.price / per_unit,
        known(fee),
        currency,
        entry.account,
        entry.comment,
        in_base,
        known(fee_in_base),
        amount,
        entry.origin,
        from_broker=bool(entry.broker),
    )
