"""What childcare and a reduced income leave of a monthly surplus."""

from decimal import Decimal
from typing import Self

from pydantic import Field, model_validator

from paperfund.fund.errors import BadInput
from paperfund.household.inputs import Money, Place, Rate
from paperfund.household.planning.figures import dollars, money, rounded
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import AssumedValue, Plan
from paperfund.household.planning.tables import Tables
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

_FROM_THE_TABLES = "a twelfth of the yearly price, with any rise"


class ChildrenInputs(Taxpayer):
    wages: Money = Field(description="Yearly wages now, before tax")
    spending: Money | None = Field(None, description="Monthly spending now, with housing. It gives the surplus")
    place: Place | None = Field(None, description="A US city, for its price of childcare")
    childcare: Money | None = Field(None, description="Monthly childcare for each child, in place of the city's")
    children: int = Field(1, ge=1, le=10, description="How many more children")
    wage_cut: Rate = Field(ZERO, description="Share of the wages that is given up")
    spouse_wage_cut: Rate = Field(ZERO, description="Share of a spouse's wages that is given up")
    other_costs: Money = Field(ZERO, description="Other monthly costs for each child, such as food and health cover")
    yearly_credit: Money = Field(ZERO, description="Tax credits and benefits a year for each child")
    state_rate: StateRate = Field(ZERO, description="State and local income tax, as a flat share of income")

    @model_validator(mode="after")
    def _is_enough(self) -> Self:
        if self.childcare is None and not self.place:
            raise ValueError("give place, or the monthly price as childcare, which may be 0")
        if self.spouse_wage_cut and not self.spouse_wages:
            raise ValueError("spouse_wage_cut needs spouse_wages")
        return self


def children(asked: ChildrenInputs, household: Household) -> Plan:
    """What children cost a month in childcare and in pay given up, after tax, against the monthly surplus."""
    rules = rules_for(asked, household, asked.state_rate)
    before = rules.bill(Income(asked.wages, asked.spouse_wages))
    after = rules.bill(Income(asked.wages * (1 - asked.wage_cut), asked.spouse_wages * (1 - asked.spouse_wage_cut)))
    each, given, warnings = _childcare(asked, household.tables)
    care, lost = each * asked.children, (before.take_home - after.take_home) / 12
    cost = care + lost + (asked.other_costs - asked.yearly_credit / 12) * asked.children
    figures = [
        money("monthly_childcare", care, "the price for each child, times the children", main=True),
        money("yearly_childcare", care * 12, "twelve months of childcare"),
        money("monthly_pay_lost", lost, "the fall in take-home pay", main=True),
        money("monthly_cost", cost, "childcare, pay lost and other costs, less credits", main=True),
        money("yearly_cost", cost * 12, "twelve times the monthly cost"),
        money("current_monthly_pay", before.take_home / 12, "a twelfth of wages after tax"),
        money("new_monthly_pay", after.take_home / 12, "a twelfth of the reduced wages after tax"),
    ]
    notes = [
        "Only the costs and credits that are listed count. Paid leave and a change of filing status are left out.",
        *tax_notes(asked.state_rate),
    ]
    verdict = f"The monthly cost comes to {dollars(cost)}, of which childcare is {dollars(care)}."
    if asked.spending is None:
        notes.append("The surplus depends on monthly spending, which was not given.")
    else:
        surplus = before.take_home / 12 - asked.spending
        left = surplus - cost
        figures += [
            money("current_surplus", surplus, "monthly take-home pay less spending", main=True),
            money("new_surplus", left, "the current surplus less the monthly cost", main=True),
        ]
        verdict += f" That leaves a {'shortfall' if left < 0 else 'surplus'} of {dollars(abs(left))} a month."
    return Plan(verdict, figures, [*given, *tax_assumptions(asked, rules)], notes, [*warnings, *tax_warnings(before)])


def _childcare(asked: ChildrenInputs, tables: Tables) -> tuple[Decimal, list[AssumedValue], list[str]]:
    """The monthly price for one child, with its sources and warnings."""
    if asked.childcare is not None:
        return asked.childcare, [], []
    if not (found := tables.latest(tables.childcare, asked.place or "")):
        raise BadInput("The tables have no price of childcare for that place. Give the monthly price as childcare.")
    price, table = found
    given = [AssumedValue("yearly price of infant care", price, "money", table.cited)]
    said, year = f"The price of childcare is of {table.year}", table.year
    # Of two rises from one year, the longer is used, and then the later listed.
    rises = {(rise.since, -rise.year): rise for rise in tables.childcare_rise}
    for _, rise in sorted(rises.items()):
        if year <= rise.since:
            price, year = price * rise.factor, rise.year
            given.append(
                AssumedValue(f"rise in childcare prices since {rise.since}", rise.factor - 1, "percent", rise.cited)
            )
            said += f", raised only by the national rise from {rise.since} to {rise.year}"
    given.append(
        AssumedValue("monthly price for each child", rounded(price / 12, 2), "money", _FROM_THE_TABLES, "childcare")
    )
    return price / 12, given, [f"{said}. Today's price may be well above it."] if year != table.year else []
