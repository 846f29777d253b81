"""What any portfolio file is read into: one entry for each row, whoever wrote the file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from paperfund.household.portfolio.amounts import ZERO
from paperfund.household.portfolio.base import ActivityKind, Movement
from paperfund.household.portfolio.prices import Listed

# "cash" only moves money, "balance" states it, and "unread" is a row that was not understood.
EntryKind = ActivityKind | Movement | Literal["cash", "balance", "unread"]


@dataclass(frozen=True, slots=True)
class Entry:
    day: date | None  # None for a position or a balance that its file does not date
    kind: EntryKind
    account: str
    currency: str  # perhaps a subunit, such as GBp
    symbol: str = ""
    quantity: Decimal = ZERO  # signed, except in a purchase or a sale
    price: Decimal | None = None
    amount: Decimal | None = None  # before the fee. A position's is its cost
    fee: Decimal = ZERO  # on a dividend, the tax withheld
    fee_currency: str = ""  # if it is not `currency`
    is_net: bool = False  # a dividend whose `amount` is after the tax
    is_summary: bool = False  # a balance that repeats those of several currencies
    cash: tuple[tuple[str, Decimal], ...] | None = None  # the change in each currency; None if the file keeps no cash
    name: str = ""
    isin: str = ""
    origin: str = "YAHOO"  # whose symbol it is, by Ghostfolio's names for data sources
    comment: str = ""
    broker: str = ""
    line: str = field(default="", compare=False)  # where it stands, as in "line 12"


@dataclass
class Contents:
    entries: list[Entry] = field(default_factory=list)  # oldest first within a day
    notes: list[str] = field(default_factory=list)  # what was assumed
    currency: str | None = None  # the base currency, if a file names one
    manual_assets: dict[str, Listed] = field(default_factory=dict)


def oldest_first(entries: list[Entry], *, usually_newest_first: bool = False) -> list[Entry]:
    """Reverses a file that runs backwards, so that one day's trades come in the order in which they were made."""
    days = [entry.day for entry in entries if entry.day]
    steps = Counter((later > earlier) - (later < earlier) for earlier, later in pairwise(days))
    runs_backwards = steps[-1] > steps[1] or (steps[-1] == steps[1] and usually_newest_first)
    return entries[::-1] if runs_backwards else entries


def without_reversals(entries: Sequence[Entry]) -> list[Entry]:
    """A trade with a negative quantity cancels its like. One with nothing to cancel is not understood."""
    kept = [entry for entry in entries if not _is_reversal(entry)]
    for reversal in filter(_is_reversal, entries):
        wanted = (reversal.kind, reversal.account, reversal.symbol, -reversal.quantity, reversal.price)
        alike = [at for at, e in enumerate(kept) if (e.kind, e.account, e.symbol, e.quantity, e.price) == wanted]
        if earlier := [at for at in alike if (kept[at].day or date.max) <= (reversal.day or date.max)]:
            del kept[earlier[-1]]
        else:
            kept.append(replace(reversal, kind="unread", comment="it reverses a trade that is not in the file"))
    return kept


def combined(files: Sequence[Contents]) -> Contents:
    """Downloads often overlap, so a row that an earlier file has is not counted again."""
    whole, repeats = Contents(), 0
    for file in sorted(files, key=lambda file: max((e.day for e in file.entries if e.day), default=date.min)):
        restated = {_statement(entry) for entry in file.entries} - {None}
        whole.entries = [entry for entry in whole.entries if _statement(entry) not in restated]
        new = Counter(file.entries) - Counter(whole.entries)
        for entry in file.entries:
            new[entry] -= 1
            whole.entries += [entry] * (new[entry] >= 0)
            repeats += new[entry] < 0
        whole.notes += file.notes
        whole.manual_assets |= file.manual_assets
    whole.currency = next((file.currency for file in files if file.currency), None)
    whole.notes += [f"Rows that are in more than one file were counted once: {repeats}."] * bool(repeats)
    whole.entries = list(_with_tickers(_with_accounts(whole.entries, whole.notes)))
    return whole


def _is_reversal(entry: Entry) -> bool:
    return entry.kind in ("buy", "sell") and entry.quantity < 0


def _statement(entry: Entry) -> tuple[str, str, date | None] | None:
    """Two files that list one account's positions, or its cash, on one day must not be added up."""
    return (entry.kind, entry.account, entry.day) if entry.kind in ("position", "balance") else None


def _with_accounts(entries: list[Entry], notes: list[str]) -> list[Entry]:
    """A history that names no account belongs to its broker's one account that has only a list of positions."""
    with_history = {entry.account for entry in entries if not _statement(entry)}
    for broker in {entry.broker for entry in entries if entry.broker and entry.account == entry.broker}:
        named = {entry.account for entry in entries if entry.broker == broker} - {broker}
        if len(named) == 1 and (account := named.pop()) not in with_history:
            notes.append(f"The {broker} file that names no account is taken to be of {account}.")
            entries = [replace(entry, account=account) if entry.account == broker else entry for entry in entries]
    return entries


def _with_tickers(entries: list[Entry]) -> Iterator[Entry]:
    """One file may give only the ISIN, and another both."""
    tickers = {entry.isin: entry.symbol for entry in entries if entry.isin and entry.symbol}
    for entry in entries:
        if entry.isin and not entry.symbol:
            symbol = tickers.get(entry.isin)
            yield replace(entry, symbol=symbol) if symbol else replace(entry, symbol=entry.isin, origin="ISIN")
        else:
            yield entry
