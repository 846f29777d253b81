"""Compares keeping a home as it is, borrowing against it to invest, and renting it out."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from pydantic import Field

from paperfund.household.inputs import Money, Rate
from paperfund.household.planning.compounding import Mortgage, cents, compound, grown, span
from paperfund.household.planning.figures import dollars
from paperfund.household.planning.household import Household
from paperfund.household.planning.housing.costs import RentalCostInputs
from paperfund.household.planning.housing.homes import Home, HomeInputs, home_of
from paperfund.household.planning.plans import AssumedValue, Case, Figure, Plan, Projection
from paperfund.household.portfolio.amounts import ZERO

_KEEP, _CASH_OUT, _LET = Case("keep", "Keeping"), Case("cash_out", "Cashing out"), Case("let", "Letting")
_NOTES = (
    "Each year, every option takes from your pocket what the dearest one needs, and invests what it does not spend.",
    "Cashing out replaces the whole mortgage at the new rate. Whoever lets the home rents another to live in.",
    "Amounts are in future dollars, and returns are steady: a debt is certain, and the return on it is not.",
    "Left out: income tax on rent, tax on gains, tax deductions, and the costs of moving or selling.",
)


class EquityInputs(RentalCostInputs, HomeInputs):
    years: int = Field(10, ge=1, le=50, description="How many years to look ahead.")
    own_rent: Money | None = Field(None, description="The monthly rent that you would pay to live elsewhere.")
    cash_out: Money | None = Field(None, gt=0, description="The cash to take out. Without it, all that the cap allows.")
    loan_cap: Rate = Field(Decimal("0.8"), description="The largest new loan, as a share of the home's value.")
    new_rate: Rate = Field(Decimal("0.065"), le=Decimal("0.3"), description="The new loan's interest rate.")
    new_years: int = Field(30, ge=1, le=50, description="The new loan's term in years.")


@dataclass(frozen=True)
class _Option:
    case: Case
    mortgage: Mortgage
    proceeds: Decimal = ZERO
    closing_costs: Decimal = ZERO
    rent_received: Decimal = ZERO  # a month, today
    rent_paid: Decimal = ZERO


def equity(asked: EquityInputs, household: Household) -> Plan:
    """Compare keeping a home as it is, cashing out its equity to invest, and letting it while renting elsewhere, with
    the same money out of pocket in each. For a recorded property, or for a stated value and mortgage."""
    home = home_of(asked, household.properties)
    given, warnings = list(home.given), list(home.warnings)
    own_rent = home.monthly_rent if asked.own_rent is None else asked.own_rent
    if asked.own_rent is None:
        given.append(
            AssumedValue("own rent", own_rent, "money", "our default: the same as the home's rent", "own_rent")
        )
        warnings.append("Letting assumes that you rent a home as dear as your own. Give own_rent for another.")
    options = [_Option(_KEEP, home.mortgage), _Option(_LET, home.mortgage, ZERO, ZERO, home.monthly_rent, own_rent)]
    if refinanced := _refinanced(asked, home):
        options.insert(1, refinanced)
        if asked.cash_out and refinanced.proceeds < cents(asked.cash_out):
            warnings.append("The loan cap allows less cash than was asked for, so the most that it allows is used.")
    else:
        warnings.append("Cashing out is left out: a loan within the cap would not cover the mortgage and the costs.")

    years = range(1, asked.years + 1)
    values = [grown(home.value, asked.home_growth, year) for year in range(asked.years + 1)]
    pocket = [max(ZERO, *(_cost(asked, home, option, year) for option in options)) for year in years]
    running = sum((asked.running_costs_in(year, home.value) for year in years), ZERO)
    figures = [
        Figure("equity_today", home.value - home.mortgage.principal, "money", "value less mortgage", is_main=True),
        Figure("final_home_value", values[-1], "money", "value, grown yearly"),
        Figure("total_out_of_pocket", sum(pocket, ZERO), "money", "each year's dearest option, added up"),
        Figure("total_running_cost", running, "money", "upkeep, tax and insurance"),
    ]
    wealth = {}
    for option in options:
        unspent = (paid - _cost(asked, home, option, year) for year, paid in enumerate(pocket, 1))
        balances, growth = compound(option.proceeds, asked.investment_return, unspent)
        wealth[option.case.name] = [values[n] - option.mortgage.owed_after(n) + cash for n, cash in enumerate(balances)]
        figures += _figures(asked, option, wealth[option.case.name][-1], balances[-1], growth)
    (best, most), (second, less) = sorted(((name, path[-1]) for name, path in wealth.items()), key=lambda x: -x[1])[:2]
    figures.append(Figure("lead", most - less, "money", "the highest final wealth less the next"))
    margin = f"{dollars(most - less)} ahead of" if most > less else "level with"
    verdict = f"After {span(asked.years)}, {best.lower()} ends at {dollars(most)}, {margin} {second.lower()}."
    columns = wealth | {"Home value": values, "Out of pocket": [ZERO, *pocket]}
    projection = Projection("Home equity and investments", "Year", range(asked.years + 1), columns, tuple(wealth))
    return Plan(verdict, figures, given, _NOTES, warnings, projection)


def _refinanced(asked: EquityInputs, home: Home) -> _Option | None:
    cap, owed, after_costs = cents(home.value * asked.loan_cap), home.mortgage.principal, 1 - asked.closing_rate
    loan, proceeds = cap, cents(cap * after_costs) - owed
    if asked.cash_out and cents(asked.cash_out) < proceeds:
        proceeds = cents(asked.cash_out)
        loan = cents((owed + proceeds) / after_costs)
    mortgage = Mortgage(loan, asked.new_rate, asked.new_years)
    return _Option(_CASH_OUT, mortgage, proceeds, loan - owed - proceeds) if proceeds > 0 else None


def _cost(asked: EquityInputs, home: Home, option: _Option, year: int) -> Decimal:
    rent = asked.rent_in(year, option.rent_paid) - asked.rent_received_in(year, option.rent_received)
    return option.mortgage.paid_in(year) + asked.running_costs_in(year, home.value) + rent


def _figures(asked: EquityInputs, option: _Option, wealth: Decimal, cash: Decimal, growth: Decimal) -> Iterator[Figure]:
    def figure(name: str, value: Decimal, formula: str, is_main: bool = False) -> Figure:
        return Figure(name, value, "money", formula, option.case, is_main)

    loan, years = option.mortgage, range(1, asked.years + 1)
    yield figure("final_wealth", wealth, "home value less mortgage, plus investments", is_main=True)
    yield figure("monthly_payment", loan.monthly_payment, "principal and interest")
    yield figure("final_mortgage", loan.owed_after(asked.years), "still owed at the end")
    yield figure("final_investment_value", cash, "what was not spent, with its growth")
    yield figure("investment_growth", growth, "each year's return, added up")
    yield figure("total_interest", sum(map(loan.interest_in, years), ZERO), "on the mortgage")
    if option.case == _CASH_OUT:
        yield figure("new_loan", loan.principal, "the old mortgage, the cash and the costs")
        yield figure("closing_cost", option.closing_costs, "a share of the new loan")
        yield figure("cash_released", option.proceeds, "new loan less mortgage and costs", is_main=True)
    if option.case == _LET:
        received = sum((asked.rent_received_in(year, option.rent_received) for year in years), ZERO)
        paid = sum((asked.rent_in(year, option.rent_paid) for year in years), ZERO)
        yield figure("rent_received", received, "after vacancy and management")
        yield figure("rent_paid", paid, "to live elsewhere")
