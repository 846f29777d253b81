"""Totals from the portfolio: its part of a net worth, starting savings, and the gain if it were sold."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from paperfund.fund.errors import BadInput, FundError
from paperfund.household.planning.compounding import cents
from paperfund.household.planning.double_counting import Item, match_holdings, match_liabilities
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import AssumedValue
from paperfund.household.planning.tax.lots import Lots, Sale, gain_of, lots_of, short_and_long
from paperfund.household.portfolio.amounts import UNKNOWN, ZERO, known, or_unknown, sum_of_known
from paperfund.household.portfolio.base import Activity, Portfolio
from paperfund.household.portfolio.warnings import grouped, listed
from paperfund.stores.private.properties import Property


@dataclass(frozen=True)
class Balances:
    """The portfolio's totals, less anything that a property record already counts. None means unknown."""

    holdings: Decimal | None = None
    cash: Decimal | None = None
    liabilities: Decimal | None = None
    source: str = ""
    duplicates: Sequence[Item] = ()
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Savings:
    amount: Decimal
    given: Sequence[AssumedValue] = ()
    warnings: Sequence[str] = ()


def balances_of(household: Household) -> Balances:
    portfolio, properties = household.portfolio, household.properties
    if not portfolio:
        return Balances()
    snapshot = portfolio.snapshot()
    held = match_holdings(snapshot.holdings, properties)
    loans = [each for each in portfolio.activities() if each.kind == "liability"] if properties else []
    owed = match_liabilities(
        [Item(each.symbol, each.name, _loan_balance(each, portfolio)) for each in loans], properties
    )
    holdings = sum_of_known(item.amount for item in held.unmatched) if held.unmatched else ZERO
    others = known(sum((or_unknown(item.amount) for item in owed.unmatched), ZERO))
    amounts = (holdings, snapshot.cash, others if owed.duplicates else snapshot.liabilities)
    holdings, cash, liabilities = (None if amount is None else cents(amount) for amount in amounts)
    source, warnings = f"{portfolio.source}, {snapshot.as_of}", (*snapshot.warnings, *held.warnings, *owed.warnings)
    return Balances(holdings, cash, liabilities, source, (*held.duplicates, *owed.duplicates), warnings)


def starting_savings(stated: Decimal | None, household: Household) -> Savings:
    """What was stated, or else the portfolio's priced securities and cash."""
    if stated is not None:
        return Savings(cents(stated))
    if household.portfolio is None:
        raise BadInput("Give savings, the amount to start from, or a portfolio to take it from.")
    snapshot = household.portfolio.snapshot()
    homes = {item.symbol for item in match_holdings(snapshot.holdings, household.properties).duplicates}
    others = [each for each in snapshot.holdings if each.symbol not in homes]
    priced = [each for each in others if not each.is_own and each.price is not None and each.value is not None]
    amount = sum_of_known([snapshot.cash, *(each.value for each in priced)])
    # Beside holdings that have no price, an empty cash account is no sign that nothing is saved.
    if amount is None or amount < 0 or (not amount and others):
        raise BadInput("Give savings: the portfolio's priced securities and cash are unknown, or below zero.")
    warnings = list(snapshot.warnings)
    if left_out := listed(each.name for each in others if each not in priced):
        warnings.append(f"{left_out}: left out of the savings, for want of a market value.")
    if snapshot.liabilities:
        warnings.append("The portfolio's liabilities are not taken off the savings.")
    source = f"priced securities and cash in {household.portfolio.source}, {snapshot.as_of}"
    return Savings(cents(amount), [AssumedValue("savings", cents(amount), "money", source, "savings")], warnings)


def record_source(record: Property) -> str:
    return "your property record" + (f", {record.changed_at.astimezone().date()}" if record.changed_at else "")


def _loan_balance(loan: Activity, portfolio: Portfolio) -> Decimal | None:
    """The loan's balance at today's exchange rate, as in the snapshot."""
    try:
        rate = Decimal(1) if loan.currency == portfolio.currency else portfolio.rate(loan.currency, "USD").value
    except FundError:
        rate = UNKNOWN
    return known(or_unknown(loan.quantity) * or_unknown(loan.unit_price) * rate)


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
        by_lot = lots.sold_at(holding.value, today)
        if sheltered := sum((sale.proceeds for sale in by_lot if sale.is_sheltered), ZERO):
            doubts.append(
                (holding.symbol, "what is in a sheltered account is not counted: taking it out has its own rules.")
            )
            if not (by_lot := [sale for sale in by_lot if not sale.is_sheltered]):
                continue
        value += holding.value - sheltered
        if holding.value < 0:
            doubts.append((holding.symbol, "a short position, taken off at its value and with no tax."))
        elif lots.adds_up_to(holding.quantity) and not gain_of(by_lot).is_nan():
            sales += by_lot
        elif holding.cost_in_base is not None:
            sales.append(
                Sale(
                    today,
                    True,
                    holding.value - sheltered,
                    holding.cost_in_base * (1 - sheltered / (holding.value or 1)),
                )
            )
            doubts.append((holding.symbol, "the lots are unknown, so the gain is on average cost and taken as long."))
        else:
            sales.append(Sale(today, True, holding.value - sheltered, ZERO))
            doubts.append((holding.symbol, "the cost is unknown, so the whole value is taken as a long gain."))
    return Saleable(value, *short_and_long(sales), grouped(doubts))
