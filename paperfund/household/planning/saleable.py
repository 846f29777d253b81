"""What a portfolio's securities would fetch today, and how much of that is gain."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from paperfund.household.amounts import ZERO
from paperfund.household.planning.tax_lots import Lots, Sale, gain_of, lots_of, short_and_long
from paperfund.household.portfolio import Portfolio
from paperfund.household.wording import grouped


@dataclass(frozen=True)
class Saleable:
    value: Decimal
    short_gain: Decimal
    long_gain: Decimal
    warnings: tuple[str, ...] = ()


def saleable(portfolio: Portfolio, today: date) -> Saleable:
    by_symbol, value, doubts = lots_of(portfolio), ZERO, []
    sales: list[Sale] = []
    for holding in portfolio.snapshot().holdings:
        lots = by_symbol.get(holding.symbol, Lots())
        if lots.is_own:
            doubts.append((holding.name, "an asset of your own, so not counted as something to sell."))
            continue
        if holding.price is None or holding.value is None:
            doubts.append((holding.symbol, "no known price or value, so not counted."))
            continue
        value += holding.value
        by_lot = lots.sold_at(holding.value, today)
        if holding.value < 0:
            doubts.append((holding.symbol, "a short position, taken off at its value and with no tax."))
        elif lots.adds_up_to(holding.quantity) and not gain_of(by_lot).is_nan():
            sales += by_lot
        elif holding.cost_in_base is not None:
            sales.append(Sale(today, True, holding.value, holding.cost_in_base))
            doubts.append((holding.symbol, "the lots are unknown, so the gain is on average cost and taken as long."))
        else:
            sales.append(Sale(today, True, holding.value, ZERO))
            doubts.append((holding.symbol, "the cost is unknown, so the whole value is taken as a long gain."))
    return Saleable(value, *short_and_long(sales), grouped(doubts))
