"""The inputs, table lookups, notes and warnings that all calculators of tax share."""

from decimal import Decimal
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from paperfund.fund.errors import BadInput
from paperfund.household.inputs import CalculatorInputs, Money, Rate
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import AssumedValue, Plan
from paperfund.household.planning.table_schema import Status, Year
from paperfund.household.planning.tax.federal import Bill, Rules
from paperfund.household.portfolio.amounts import ZERO

LEFT_OUT = (
    "Tax is after the standard deduction. Credits (such as for children or a low income), itemised deductions, "
    "retirement contributions, self-employment and the alternative minimum tax are left out."
)
_BRACKETS = "tax brackets and rates"
# Below this, taxcalc found no alternative minimum tax among 80,000 random households of 2025 and 2026.
_MINIMUM_TAX_FROM = 500_000


def _plausible(rate: Decimal) -> Decimal:
    if rate > Decimal("0.25"):
        raise ValueError("it should be at most 25%. Write a percentage with its sign, as in 0.5%")
    return rate


StateRate = Annotated[Rate, AfterValidator(_plausible)]


class Taxpayer(CalculatorInputs):
    year: Year | None = Field(None, description="The tax year. This year if left out")
    status: Status = Field("single", description="Filing status; head is head of household")
    spouse_wages: Money = Field(ZERO, description="A spouse's yearly wages, on a joint return")

    @model_validator(mode="after")
    def _files_jointly(self) -> Self:
        if self.spouse_wages and self.status != "joint":
            raise ValueError("spouse_wages count only on a joint return. Give status as joint, or leave them out")
        return self


def rules_for(asked: Taxpayer, household: Household, state_rate: Decimal) -> Rules:
    table = household.tables.tax_year(asked.year or household.today.year)
    if asked.status not in table.schedules:
        raise BadInput(
            "That year's table has no figures for that status. Add them to your tables file, or change status."
        )
    return Rules(table, table.schedules[asked.status], state_rate)


def tax_assumptions(asked: Taxpayer, rules: Rules) -> list[AssumedValue]:
    table = rules.table
    year = (
        []
        if asked.year
        else [AssumedValue("tax year", str(table.year), "text", "this year, or the last with a table", "year")]
    )
    return [
        *year,
        AssumedValue("standard deduction", rules.schedule.standard_deduction, "money", table.cited),
        AssumedValue("Social Security wage cap", table.social_security_cap, "money", table.cited),
        AssumedValue(_BRACKETS, f"federal, {asked.status}", "text", table.cited),
    ]


def old_table_warning(asked: CalculatorInputs, plan: Plan, household: Household) -> list[str]:
    if not (isinstance(asked, Taxpayer) and any(given.label == _BRACKETS for given in plan.given)):
        return []
    year, newest = asked.year or household.today.year, max(table.year for table in household.tables.tax)
    warning = f"There is no tax table for {year} yet, so that of {newest} is used. docs/tax.md shows how to add one."
    return [warning] * (year > newest)


def tax_notes(*state_rates: Decimal) -> list[str]:
    if any(state_rates):
        return [LEFT_OUT, "State and local tax is one flat rate on all income, with no deduction."]
    return [LEFT_OUT, "State and local income tax is left out, since no rate was given."]


def tax_warnings(*bills: Bill) -> list[str]:
    if any(bill.gross_income > _MINIMUM_TAX_FROM for bill in bills):
        return ["At this income the alternative minimum tax may add to the tax, above all with large gains."]
    return []
