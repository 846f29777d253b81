"""What a file's holdings and accounts are worth."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from paperfund.household.portfolio.amounts import UNKNOWN, ZERO, fraction, known, or_unknown, sum_of_known
from paperfund.household.portfolio.base import Account, Holding, Snapshot
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.files.positions import PricedPosition
from paperfund.household.portfolio.files.statement import Cash, Statement
from paperfund.household.portfolio.periods import STALE_AFTER
from paperfund.household.portfolio.trades import Lot
from paperfund.household.portfolio.warnings import grouped

_NO_ACCOUNT = "No account"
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


def snapshot_of(statement: Statement, positions: Sequence[PricedPosition], convert: Converter, today: date) -> Snapshot:
    held = [(position, holding) for position in positions if (holding := _holding(position, convert, today))]
    accounts = list(_accounts(statement.accounts, held, convert, today))
    cash = sum_of_known(account.cash for account in accounts)
    value = sum_of_known([cash, *(holding.value for _, holding in held)])
    owed = (
        convert((each.quantity or ZERO) * (each.unit_price or ZERO), each.currency, today)
        for each in statement.activities
        if each.kind == "liability"
    )
    liabilities = known(sum(owed, ZERO))
    holdings = [replace(holding, weight=fraction(holding.value, value)) for _, holding in held]
    notes = [(position.label, said) for position, holding in held for said in _notes(position, holding, today)]
    market_days = [holding.priced_on for position, holding in held if holding.priced_on and not position.is_own]
    return Snapshot(
        max(market_days, default=today),
        value if held or accounts else ZERO,
        cash,
        liabilities,
        tuple(sorted(holdings, key=lambda holding: -abs(holding.value or ZERO))),
        tuple(replace(account, weight=fraction(account.value, value)) for account in accounts),
        grouped(notes) + convert.warnings,
    )


def _holding(position: PricedPosition, convert: Converter, today: date) -> Holding | None:
    if not position.trades:
        return None
    currency, own, in_base = position.trades[0].activity.currency, Lot(), Lot()
    for trade in position.trades:
        paid_in, day = trade.activity.currency, trade.activity.day
        own.trade(trade.shares, convert(trade.amount, paid_in, day, currency))
        in_base.trade(trade.shares, convert(trade.amount, paid_in, day))
    if not own.quantity:
        return None
    quantity, price, priced_on = own.quantity, None, None
    if position.marks and (mark := position.marks.on(today)):
        if position.marks.split_since(date.min) != 1:
            quantity = Decimal(f"{round(quantity, _SHARE_PLACES).normalize():f}")
        price, priced_on = known(convert(mark[0], position.marks.currency, today, currency)), mark[1]
        value = convert(quantity * mark[0], position.marks.currency, today)
    else:
        value = convert(own.cost, currency, today)
    figures = (quantity, currency, known(own.cost), known(in_base.cost), price, priced_on, known(value))
    return Holding(position.symbol, position.name, *figures, None, position.sector, is_own=position.is_own)


def _notes(position: PricedPosition, holding: Holding, today: date) -> Iterator[str]:
    if not holding.priced_on:
        yield f"no price, so shown at cost and without any splits. {position.why_unpriced}".strip()
    elif position.is_own:
        yield "no market price, so valued at the last trade or price that you entered."
    elif today - holding.priced_on > STALE_AFTER:
        yield f"the last price is of {holding.priced_on}."
    if holding.value is None:
        yield "the value is unknown, for want of an exchange rate."
    if holding.quantity and holding.quantity < 0:
        yield "more was sold than bought, which is read as a short position."
    yield from position.doubts


def _accounts(
    balances: dict[str, Cash], held: Sequence[tuple[PricedPosition, Holding]], convert: Converter, today: date
) -> Iterator[Account]:
    invested: dict[str, Decimal] = defaultdict(Decimal)
    for position, holding in held:
        shares: dict[str, Decimal] = defaultdict(Decimal)
        for trade in position.trades:
            shares[trade.activity.account or _NO_ACCOUNT] += trade.shares
        total = sum(shares.values())
        for name, part in shares.items():
            if part and total:
                invested[name] += or_unknown(holding.value) * (part / total)
    for name in balances | invested:
        balance = balances.get(name, Cash(convert.base, None))
        cash = convert(ZERO if balance.amount is None else balance.amount, balance.currency, today)
        value = known(cash + invested[name])
        yield Account(name, balance.currency, None if balance.amount is None else known(cash), value, None)
