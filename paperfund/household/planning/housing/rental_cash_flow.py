"""A landlord's cash, year by year. Rentals are bought at a year's start, and all else is paid at its end."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from pydantic import Field

from paperfund.household.inputs import CalculatorInputs, Money, Rate
from paperfund.household.planning.compounding import Mortgage, cents, grown
from paperfund.household.planning.housing.costs import RentalCostInputs
from paperfund.household.portfolio.amounts import ZERO


class _Purchases(CalculatorInputs):
    price: Money = Field(ge=1, description="What one rental costs today.")
    monthly_rent: Money | None = Field(None, description="What one is let for a month today.")
    savings: Money | None = Field(None, description="The money to start from. Without it, the portfolio's.")
    yearly_saving: Money = Field(ZERO, description="What you add each year, with or without rentals.")
    every_years: int = Field(3, ge=1, le=50, description="Years between purchases. The first is now.")
    most_rentals: int | None = Field(None, ge=1, le=50, description="Stop buying at this many.")
    years: int = Field(20, ge=1, le=50, description="How many years to look ahead.")
    down_share: Rate = Field(Decimal("0.25"), description="The share of the price paid in cash.")
    mortgage_rate: Rate = Field(Decimal("0.07"), le=Decimal("0.3"), description="Each mortgage's interest rate.")
    mortgage_years: int = Field(30, ge=1, le=50, description="Each mortgage's term in years.")
    reserve: Money = Field(ZERO, description="Cash that a purchase must leave untouched.")
    selling_rate: Rate = Field(Decimal("0.06"), description="The cost of selling, as a share of the price.")


class RentalInputs(RentalCostInputs, _Purchases):
    """Its bases are in this order so that the price and the rent are listed first."""


@dataclass(frozen=True)
class Purchase:
    year: int
    price: Decimal
    closing_costs: Decimal
    mortgage: Mortgage

    @property
    def cash_needed(self) -> Decimal:
        return self.price - self.mortgage.principal + self.closing_costs


@dataclass(frozen=True)
class Year:
    number: int
    bought: Purchase | None
    is_missed: bool  # a purchase was due, and could not be paid for
    rent: Decimal  # after vacancy and management
    running_costs: Decimal
    interest: Decimal
    cash_flow: Decimal  # rent, less running costs and mortgage payments
    growth: Decimal  # of the cash, which is invested
    shortfall: Decimal  # paid out of pocket, since the cash ran out
    cash: Decimal
    value: Decimal
    owed: Decimal


def purchase_in(year: int, asked: RentalInputs) -> Purchase:
    price = grown(asked.price, asked.home_growth, year - 1)
    mortgage = Mortgage(price - cents(price * asked.down_share), asked.mortgage_rate, asked.mortgage_years)
    return Purchase(year, price, cents(price * asked.closing_rate), mortgage)


def years_of(asked: RentalInputs, cash: Decimal, monthly_rent: Decimal) -> Iterator[Year]:
    owned: list[Purchase] = []
    for year in range(1, asked.years + 1):
        is_due = (year - 1) % asked.every_years == 0 and len(owned) != asked.most_rentals
        offered = purchase_in(year, asked)
        bought = offered if is_due and cash >= offered.cash_needed + asked.reserve else None
        if bought:
            owned.append(bought)
            cash -= bought.cash_needed
        loans = [(each.mortgage, year - each.year + 1) for each in owned]
        rent = len(owned) * asked.rent_received_in(year, monthly_rent)
        running_costs = len(owned) * asked.running_costs_in(year, asked.price)
        cash_flow = rent - running_costs - sum(loan.paid_in(age) for loan, age in loans)
        growth = cents(cash * asked.investment_return)
        cash += growth + cents(asked.yearly_saving) + cash_flow
        shortfall = max(ZERO, -cash)
        cash += shortfall
        yield Year(
            number=year,
            bought=bought,
            is_missed=is_due and not bought,
            rent=rent,
            running_costs=running_costs,
            interest=sum((loan.interest_in(age) for loan, age in loans), ZERO),
            cash_flow=cash_flow,
            growth=growth,
            shortfall=shortfall,
            cash=cash,
            value=len(owned) * grown(asked.price, asked.home_growth, year),
            owed=sum((loan.owed_after(age) for loan, age in loans), ZERO),
        )
