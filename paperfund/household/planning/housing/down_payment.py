"""The highest home price that savings allow, and the highest that an income allows."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Self

from pydantic import Field, model_validator

from paperfund.fund.errors import BadInput
from paperfund.household.inputs import Money, Place, Rate, SignedMoney
from paperfund.household.planning.balances import Saleable, saleable
from paperfund.household.planning.figures import dollars, money, percent
from paperfund.household.planning.household import Household
from paperfund.household.planning.housing.costs import CLOSING, INSURANCE, PROPERTY_TAX, UPKEEP, OwnershipCosts
from paperfund.household.planning.plans import AssumedValue, Figure, Plan
from paperfund.household.planning.tax.federal import Income
from paperfund.household.planning.tax.taxpayer import (
    StateRate,
    Taxpayer,
    rules_for,
    tax_assumptions,
    tax_notes,
    tax_warnings,
)
from paperfund.household.portfolio.amounts import ZERO

_LEAST_DOWN = Decimal("0.01")
_ASSUMED_RATE = AssumedValue(
    "mortgage rate", Decimal("0.065"), "percent", "our assumption, and not a quote", "mortgage_rate"
)
_NOTES = (
    "Home prices and mortgage rates are not in the tables. This is arithmetic on assumptions, and no lender's offer.",
    "Investments are sold today, the same share of every lot, and taxed on top of the wages alone. Every account is "
    "taken as taxable, and a loss is given no tax benefit.",
    "Payments on other debts, utilities and the deduction for mortgage interest are left out.",
)


class DownPaymentInputs(Taxpayer):
    wages: Money = Field(description="Yearly wages before tax")
    price: Money | None = Field(None, description="A home's price to test")
    place: Place | None = Field(None, description="A US city, to show its rent beside the monthly cost")
    rent: Money | None = Field(None, description="Monthly rent to compare with, in place of the city's")
    investments: Money | None = Field(None, description="Value of investments to sell, in place of the portfolio's")
    investment_gain: SignedMoney | None = Field(None, description="The long gain within the stated investments")
    cash: Money | None = Field(None, description="Cash savings, in place of the portfolio's")
    sell_share: Rate = Field(Decimal(1), description="Share of the investments that is sold")
    reserve: Money = Field(Decimal(15_000), description="Cash kept back for emergencies")
    down_share: Rate = Field(Decimal("0.2"), description="Down payment, as a share of the price")
    closing_rate: Rate = Field(CLOSING, description="Closing costs, as a share of the price")
    mortgage_rate: Rate | None = Field(None, description="Yearly mortgage rate. If left out, 6.5% is assumed")
    mortgage_years: int = Field(30, ge=1, le=50, description="Length of the mortgage")
    property_tax_rate: Rate = Field(PROPERTY_TAX, description="Yearly property tax, as a share of the price")
    insurance_rate: Rate = Field(INSURANCE, description="Yearly home insurance, as a share of the price")
    upkeep_rate: Rate = Field(UPKEEP, description="Yearly upkeep and dues, as a share of the price")
    mortgage_insurance_rate: Rate = Field(Decimal("0.006"), description="Yearly share of the loan, below 20% down")
    housing_share: Rate = Field(Decimal("0.35"), description="The most of take-home pay that goes on the home")
    state_rate: StateRate = Field(ZERO, description="State and local income tax, as a flat share of income")

    @property
    def running_rate(self) -> Decimal:
        return self.property_tax_rate + self.insurance_rate + self.upkeep_rate

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.investment_gain is not None and (self.investments is None or self.investment_gain > self.investments):
            raise ValueError("investment_gain is a part of investments, so give investments of at least as much")
        if self.price == 0:
            raise ValueError("give price above zero, or leave it out")
        if self.down_share + self.closing_rate < _LEAST_DOWN:
            raise ValueError("down_share and closing_rate should come to 1% or more, or any savings buy any home")
        if self.down_share == 1 and not self.running_rate:
            raise ValueError("with a down_share of 100%, property_tax_rate, insurance_rate or upkeep_rate is needed")
        return self


def down_payment(asked: DownPaymentInputs, household: Household) -> Plan:
    """What home price the portfolio and cash reach after the tax on selling, and its monthly cost against take-home
    pay. It can also test a given price."""
    rules, pay = rules_for(asked, household, asked.state_rate), Income(asked.wages, asked.spouse_wages)
    held, cash, given = _assets(asked, household)
    short, long, sold = (asked.sell_share * each for each in (held.short_gain, held.long_gain, held.value))
    before, after = rules.bill(pay), rules.bill(replace(pay, short_gains=short, long_gains=long))
    tax = max(after.total - before.total, ZERO)
    left = sold + cash - tax - asked.reserve
    savings, take_home = max(left, ZERO), before.take_home / 12
    rate = Decimal(_ASSUMED_RATE.value) if asked.mortgage_rate is None else asked.mortgage_rate
    terms = OwnershipCosts(
        asked.down_share,
        asked.closing_rate,
        rate,
        asked.mortgage_years,
        asked.mortgage_insurance_rate,
        asked.running_rate,
    )
    budget = take_home * asked.housing_share
    highest, by_income = terms.price_from_savings(savings), terms.price_from_budget(budget)
    both, price = terms.price_from_both(savings, budget), asked.price or highest
    cost = terms.monthly_cost(price)
    figures = [
        money("amount_sold", sold, "investments times the share that is sold"),
        money("gain_on_selling", short + long, "the amount sold less its basis"),
        money("tax_on_selling", tax, "total tax with the gain, less without"),
        money("cash_available", savings, "amount sold and cash, less tax and the reserve", main=True),
        money("highest_price", highest, "cash available over the down and closing shares", main=True),
        money("monthly_take_home_pay", take_home, "a twelfth of wages after tax"),
        money("housing_budget", budget, "monthly take-home pay times the housing share"),
        money("price_on_income", by_income, "where the monthly cost meets the budget", main=True),
        money("price_within_both", both, "within the budget, with all the cash put down", main=True),
        *_purchase(asked, terms, price, take_home),
    ]
    verdict = (
        f"The savings cover the down payment and closing costs on a home of up to {dollars(highest)}, at "
        f"{dollars(cost)} a month. With that share down, the income carries {dollars(by_income)}. With all the savings "
        f"put down, the highest price within both limits is {dollars(both)}."
    )
    if asked.price:
        spare = left - price * (asked.down_share + asked.closing_rate)
        name = "cash_shortfall" if spare < 0 else "cash_to_spare"
        figures.append(money(name, abs(spare), "savings after tax and the reserve, against the cash needed", main=True))
        verdict = (
            f"For a home of {dollars(price)}, the savings {'fall short by' if spare < 0 else 'suffice, with'} "
            f"{dollars(abs(spare))}{'' if spare < 0 else ' to spare'}. Its monthly cost of {dollars(cost)} is "
            f"{'above' if cost > budget else 'within'} the housing budget of {dollars(budget)}."
        )
    elif not savings:
        verdict = (
            f"Nothing is left for a down payment after tax and the reserve. The income carries {dollars(by_income)}."
        )
    rent, rent_given = _rent(asked, household)
    if rent is not None:
        name = "cost_above_rent" if cost >= rent else "cost_below_rent"
        figures.append(money(name, abs(cost - rent), "the monthly cost, principal included, against the rent"))
    given += [*[_ASSUMED_RATE] * (asked.mortgage_rate is None), *rent_given, *tax_assumptions(asked, rules)]
    notes = [*_NOTES, *tax_notes(asked.state_rate)]
    return Plan(verdict, figures, given, notes, [*held.warnings, *tax_warnings(after)])


def _assets(asked: DownPaymentInputs, household: Household) -> tuple[Saleable, Decimal, list[AssumedValue]]:
    """The investments and the cash, each as stated or else from the portfolio."""
    held, cash = Saleable(asked.investments or ZERO, ZERO, asked.investment_gain or ZERO), asked.cash
    given, warnings, portfolio = [], [], household.portfolio
    if asked.investments and asked.investment_gain is None:
        warnings.append("No gain within the investments was given, so selling them is taken to cost no tax.")
    if not portfolio and asked.investments is None and cash is None:
        raise BadInput("There is no portfolio of your own to draw on. Give one, or state investments or cash.")
    if portfolio and (asked.investments is None or cash is None):
        snapshot = portfolio.snapshot()
        source = f"{portfolio.source}, {snapshot.as_of}"
        if asked.investments is None:
            if snapshot.value is None:
                raise BadInput("The portfolio's value is unknown. State investments and cash instead.")
            held = saleable(portfolio, household.today)
            given.append(AssumedValue("priced securities", held.value, "money", source, "investments"))
        if cash is None and (cash := snapshot.cash) is not None:
            given.append(AssumedValue("cash", cash, "money", source, "cash"))
        elif cash is None:
            warnings.append("The portfolio lists no cash, so none is counted.")
        if snapshot.liabilities:
            warnings.append("The portfolio lists debts, which are not taken off.")
    return replace(held, warnings=(*held.warnings, *warnings)), cash or ZERO, given


def _purchase(asked: DownPaymentInputs, terms: OwnershipCosts, price: Decimal, take_home: Decimal) -> Iterator[Figure]:
    at = "at the given price" if asked.price else "at the highest price"
    down, closing, cost = price * asked.down_share, price * asked.closing_rate, terms.monthly_cost(price)
    yield money("down_payment", down, f"the down share, {at}")
    yield money("closing_cost", closing, f"the closing rate, {at}")
    yield money("cash_needed", down + closing, "down payment and closing costs")
    yield money("loan", price - down, "price less the down payment")
    yield money("mortgage_payment", terms.payment(price - down), "monthly interest and principal")
    if insurance := terms.mortgage_insurance(price - down, asked.down_share):
        yield money("mortgage_insurance", insurance, "a twelfth of its rate on the loan")
    yield money("property_tax", price * asked.property_tax_rate / 12, "a twelfth of its rate on the price")
    yield money("home_insurance", price * asked.insurance_rate / 12, "a twelfth of its rate on the price")
    yield money("upkeep", price * asked.upkeep_rate / 12, "a twelfth of its rate on the price")
    yield money("monthly_cost", cost, f"mortgage, property tax, insurance and upkeep, {at}", main=True)
    if take_home:
        yield percent("share_of_pay", cost / take_home, "monthly cost over monthly take-home pay")


def _rent(asked: DownPaymentInputs, household: Household) -> tuple[Decimal | None, list[AssumedValue]]:
    if asked.rent is not None or not asked.place:
        return asked.rent, []
    if not (found := household.tables.latest(household.tables.rents, asked.place)):
        raise BadInput("The tables have no rent for that place. Give the monthly rent as rent, or leave place out.")
    return found[0], [AssumedValue("two-bedroom rent", found[0], "money", found[1].cited, "rent")]
