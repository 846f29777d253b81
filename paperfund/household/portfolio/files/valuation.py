"""What a file's holdings and accounts are worth."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from paperfund.fund.currencies import main_unit
from paperfund.fund.errors import FundError
from paperfund.fund.money import without_zeros
from paperfund.household.portfolio.amounts import UNKNOWN, ZERO, fraction, known, or_unknown, sum_of_known
from paperfund.household.portfolio.base import NO_ACCOUNT, Account, Holding, Snapshot
from paperfund.household.portfolio.entries import Entry
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.files.cash import cash_on
from paperfund.household.portfolio.files.positions import PricedPosition
from paperfund.household.portfolio.files.shares import SignedTrade
from paperfund.household.portfolio.files.statement import Statement
from paperfund.household.portfolio.periods import STALE_AFTER
from paperfund.household.portfolio.trades import Lot
from paperfund.household.portfolio.warnings import grouped

# Hides what is left of a split ratio such as a third, which has no exact decimal.
_SHARE_PLACES = 9


class Converter:
    """Converts into the portfolio's currency, and keeps note of each rate that was missing or old."""

    def __init__(self, base: str, rates: Rates) -> None:
        self.base, self._rates = base, rates
        self._warnings: dict[str, None] = {}

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._warnings)

    def __call__(self, amount: Decimal, currency: str, day: date, to: str = "") -> Decimal:
        to = to or self.base
        if currency == to or not amount:
            return amount
        rate = self._rates.find(currency, to, day)
        missing = f"A rate from {currency} to {to} is missing, so what needs it is unknown, and in no total."
        self._warnings.update(dict.fromkeys(rate.warnings if rate else [missing]))
        return amount * rate.value if rate else UNKNOWN

    def trade(self, trade: SignedTrade) -> Decimal:
        """At the broker's own rate, where the file gives it."""
        activity = trade.activity
        converted = self(trade.amount, activity.currency, activity.day)
        is_stated = activity.kind in ("buy", "sell") and activity.amount_in_base is not None
        return or_unknown(activity.amount_in_base).copy_sign(trade.shares) if is_stated else converted


def snapshot_of(statement: Statement, positions: Sequence[PricedPosition], convert: Converter, day: date) -> Snapshot:
    if later := [t.activity.day for each in positions for t in each.trades if t.is_opening and t.activity.day > day]:
        raise FundError(f"The files do not show what was held before {max(later)}. Add the earlier history.")
    unread = [entry for entry in statement.unread if (entry.day or day) <= day or not entry.symbol]
    held = [(position, holding) for position in positions if (holding := _holding(position, convert, day))]
    notes = [(position.label, said) for position, holding in held for said in _notes(position, holding, day)]
    accounts = list(_accounts(statement, held, convert, day, notes))
    cash = sum_of_known(account.cash for account in accounts)
    value = sum_of_known([cash, *(holding.value for _, holding in held)])
    loans = (each for each in statement.activities if each.kind == "liability" and each.day <= day)
    liabilities = known(sum((convert(or_unknown(each.amount), each.currency, day) for each in loans), ZERO))
    doubtful = {name for entry in unread for name in (entry.symbol, entry.account or NO_ACCOUNT)}
    holdings = [replace(h, weight=fraction(h.value, value), in_doubt=h.symbol in doubtful) for _, h in held]
    market_days = [holding.priced_on for position, holding in held if holding.priced_on and not position.is_own]
    return Snapshot(
        max(market_days, default=day),
        value if held or accounts else ZERO,
        cash,
        liabilities,
        tuple(sorted(holdings, key=lambda holding: -abs(holding.value or ZERO))),
        tuple(replace(each, weight=fraction(each.value, value), in_doubt=each.name in doubtful) for each in accounts),
        unread_warnings(unread) + grouped(notes) + convert.warnings,
        in_doubt=bool(unread),
    )


def unread_warnings(unread: Sequence[Entry]) -> tuple[str, ...]:
    lines = defaultdict(list)
    for entry in unread:
        lines[entry.comment].append(entry.line + (f" ({entry.symbol[:30]})" if entry.symbol else ""))
    return tuple(f"Not understood, and left out, since {why}: {'; '.join(each)}." for why, each in lines.items())


def _holding(position: PricedPosition, convert: Converter, day: date) -> Holding | None:
    trades = [trade for trade in position.trades if trade.activity.day <= day and not trade.is_internal]
    if not trades:
        return None
    currency, own, in_base = trades[0].activity.currency, Lot(), Lot()
    for trade in trades:
        own.trade(trade.shares, convert(trade.amount, trade.activity.currency, trade.activity.day, currency))
        in_base.trade(trade.shares, convert.trade(trade))
    if not round(own.quantity, _SHARE_PLACES):
        return None
    stated = [each for each in position.activities if each.kind == "position" and each.day <= day]
    is_unsure = own.cost.is_nan() or any(trade.activity.kind == "transfer" for trade in trades)
    if is_unsure and stated and sum(each.quantity or ZERO for each in stated) == round(own.quantity, 6):
        own.cost = sum((or_unknown(each.amount) for each in stated if each.quantity), ZERO)
        in_base.cost = own.cost if currency == convert.base else UNKNOWN
    quantity, price, priced_on, value = own.quantity, None, None, convert(own.cost, currency, day)
    if position.marks and (mark := position.marks.on(day)):
        split = position.marks.split_since(day)
        quantity, close = quantity / split, mark[0] * split
        price, priced_on = known(convert(close, position.marks.currency, day, currency)), mark[1]
    if quantity != round(quantity, _SHARE_PLACES + 6):
        quantity = without_zeros(round(quantity, _SHARE_PLACES))
    if position.marks and priced_on:
        value = convert(quantity * close, position.marks.currency, day)
    if position.is_partial:
        own.cost = in_base.cost = value = UNKNOWN
    figures = (quantity, currency, known(own.cost), known(in_base.cost), price, priced_on, known(value))
    return Holding(position.symbol, position.name, *figures, None, position.sector, is_own=position.is_own)


def _notes(position: PricedPosition, holding: Holding, day: date) -> Iterator[str]:
    if position.is_partial:
        yield "more left than arrived, so the value is unknown. Add the earlier history, or a list of positions."
        return
    if not holding.priced_on:
        shown = "its value is unknown" if holding.cost is None else "shown at cost and without any splits"
        yield f"no price, so {shown}. {position.why_unpriced}".strip()
    elif position.is_own:
        yield "no market price, so valued at the last trade or price that you entered."
    elif day - holding.priced_on > STALE_AFTER:
        yield f"the last price is of {holding.priced_on}."
    if holding.value is None and (holding.priced_on or holding.cost is not None):
        yield "the value is unknown, for want of an exchange rate."
    if holding.quantity and holding.quantity < 0:
        yield "more was sold than bought, which is read as a short position."
    yield from position.doubts


def _accounts(
    statement: Statement,
    held: Sequence[tuple[PricedPosition, Holding]],
    convert: Converter,
    day: date,
    notes: list[tuple[str, str]],
) -> Iterator[Account]:
    invested: dict[str, Decimal] = defaultdict(Decimal)
    for position, holding in held:
        shares: dict[str, Decimal] = defaultdict(Decimal)
        for trade in (trade for trade in position.trades if trade.activity.day <= day):
            shares[trade.activity.account or NO_ACCOUNT] += trade.shares
        total = sum(shares.values())
        for name, part in shares.items():
            if part and total:
                invested[name] += or_unknown(holding.value) * (part / total)
    for name, entries in statement.accounts.items():
        balances, note = cash_on(entries, day)
        stated = [main_unit(entry.currency)[0] for entry in entries if entry.kind == "balance"]
        if name in invested or stated or balances is not None or note:
            notes += [(name, note)] * bool(note)
            cash = sum((convert(amount, currency, day) for currency, amount in (balances or {}).items()), ZERO)
            currency = next(iter([*stated, *(balances or ())]), convert.base)
            yield Account(name, currency, None if balances is None else known(cash), known(cash + invested[name]), None)
