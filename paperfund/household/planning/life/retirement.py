"""Savings at retirement, in today's money."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from pydantic import Field, model_validator

from paperfund.household.inputs import CalculatorInputs, Growth, Money, Rate
from paperfund.household.planning.balances import starting_savings
from paperfund.household.planning.compounding import cents, compound
from paperfund.household.planning.figures import dollars
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import Case, Figure, Plan, Projection
from paperfund.household.portfolio.amounts import ZERO

_LOW, _MIDDLE, _HIGH = Case("low", "Low case"), Case("middle", "Middle case"), Case("high", "High case")
_NOTES = (
    "Amounts are in today's money: returns are after inflation and fees, and the yearly saving rises with prices.",
    "The cases are steady returns, not bounds or odds. Real returns vary, and their order matters.",
    "The income is a fixed share of the savings, with no promise that it lasts.",
    "Left out: tax, property, debts, and Social Security or a pension unless given as other income.",
)
_OLDEST = 100
_REACHED = ("no case reaches", "only the high case reaches", "the middle and high cases reach", "every case reaches")


class RetirementInputs(CalculatorInputs):
    age: int = Field(ge=16, le=99, description="Your age now.")
    retirement_age: int = Field(67, ge=17, le=100, description="The age at which you stop saving.")
    savings: Money | None = Field(None, description="What you have saved. Without it, the portfolio's.")
    yearly_saving: Money = Field(ZERO, description="What you add each year, with any employer's share.")
    yearly_spending: Money | None = Field(None, description="The yearly income that you want, in today's money.")
    other_income: Money = Field(ZERO, description="Yearly Social Security or pension, in today's money.")
    low_return: Growth = Field(Decimal("0.02"), description="The low case's yearly return, after inflation.")
    middle_return: Growth = Field(Decimal("0.04"), description="The middle case's yearly return, after inflation.")
    high_return: Growth = Field(Decimal("0.06"), description="The high case's yearly return, after inflation.")
    withdrawal_rate: Rate = Field(
        Decimal("0.04"), ge=Decimal("0.001"), description="The share of the savings drawn each year."
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.retirement_age < self.age:
            raise ValueError("give age no higher than retirement_age")
        if not self.low_return <= self.middle_return <= self.high_return:
            raise ValueError("low_return, middle_return and high_return must be in rising order. Give all three")
        return self


def retirement(asked: RetirementInputs, household: Household) -> Plan:
    """Project savings to retirement in today's money, as a low, a middle and a high case, with the yearly income that
    each would support. With yearly spending, it also gives the earliest age at which each case covers that."""
    savings, saving = starting_savings(asked.savings, household), cents(asked.yearly_saving)
    ages = range(asked.age, asked.retirement_age + 1)
    figures: list[Figure] = []
    paths: dict[str, list[Decimal]] = {}
    rates = {_LOW: asked.low_return, _MIDDLE: asked.middle_return, _HIGH: asked.high_return}
    for case, rate in rates.items():
        path, growth = compound(savings.amount, rate, [saving] * len(ages[1:]))
        paths[case.name] = path
        figures += _figures(asked, case, path[-1], growth)
    figures.append(Figure("total_saving", saving * len(ages[1:]), "money", "yearly saving, added up", None))
    low, middle, high = (path[-1] for path in paths.values())
    verdict = (
        f"At {asked.retirement_age}, the middle case is {dollars(middle)} in today's money, "
        f"between {dollars(low)} and {dollars(high)}. "
        f"It supports an income of {dollars(_income(asked, middle))} a year"
        + (", with your other income" if asked.other_income else "")
    )
    if asked.yearly_spending is not None:
        needed = cents(max(ZERO, asked.yearly_spending - asked.other_income) / asked.withdrawal_rate)
        formula = "spending less other income, over the withdrawal rate"
        figures.append(Figure("amount_needed", needed, "money", formula, None))
        verdict += f", and {_REACHED[sum(end >= needed for end in (low, middle, high))]} the {dollars(needed)} needed"
        earliest = {case: _earliest_age(asked, savings.amount, rate, needed) for case, rate in rates.items()}
        formula = "the first age at which the savings reach the amount needed"
        figures += [Figure("earliest_age", Decimal(a), "number", formula, c, True) for c, a in earliest.items() if a]
        late, likely, soon = (f"at {age}" if age else f"at no age up to {_OLDEST}" for age in earliest.values())
        when = f"You could retire {likely} in the middle case, {soon} in the high case and {late} in the low case"
        verdict = f"{verdict}. {when}" if "retirement_age" in asked.model_fields_set else f"{when}. {verdict}"
    warnings = list(savings.warnings)
    if asked.other_income and asked.yearly_spending is not None:
        warnings.append("The earliest ages take the other income as paid from then on, which a pension may not be.")
    if "yearly_saving" not in asked.model_fields_set and len(ages) > 1:
        warnings.append("No yearly saving was given, so nothing more is put in.")
    columns = paths | {"Paid in": [savings.amount + saving * years for years in range(len(ages))]}
    projection = Projection("Savings in today's money", "Age", ages, columns, tuple(paths))
    return Plan(f"{verdict}.", figures, savings.given, _NOTES, warnings, projection)


def _earliest_age(asked: RetirementInputs, savings: Decimal, rate: Decimal, needed: Decimal) -> int | None:
    path, _ = compound(savings, rate, [cents(asked.yearly_saving)] * (_OLDEST - asked.age))
    return next((age for age, saved in enumerate(path, asked.age) if saved >= needed), None)


def _income(asked: RetirementInputs, saved: Decimal) -> Decimal:
    return cents(saved * asked.withdrawal_rate + asked.other_income)


def _figures(asked: RetirementInputs, case: Case, saved: Decimal, growth: Decimal) -> Iterator[Figure]:
    income, drawn = _income(asked, saved), "savings times the withdrawal rate, plus other income"
    yield Figure("final_balance", saved, "money", "savings, saving and growth", case, True)
    yield Figure("yearly_income", income, "money", drawn, case, True)
    yield Figure("monthly_income", cents(income / 12), "money", "a twelfth of the yearly income", case)
    yield Figure("investment_growth", growth, "money", "each year's return, added up", case)
