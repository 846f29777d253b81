"""Compares a net worth with those of other US families."""

from decimal import Decimal

from pydantic import Field

from paperfund.fund.errors import BadInput
from paperfund.household.inputs import CalculatorInputs, Rate, SignedMoney
from paperfund.household.planning.figures import dollars, money, number
from paperfund.household.planning.household import Household
from paperfund.household.planning.life.net_worth import total_worth
from paperfund.household.planning.plans import AssumedValue, Figure, Plan
from paperfund.household.portfolio.amounts import ZERO


class PercentileInputs(CalculatorInputs):
    age: int = Field(ge=18, le=120, description="Age in years")
    net_worth: SignedMoney | None = Field(None, description="The family's net worth, in place of what is on record")
    inflation_since: Rate = Field(
        ZERO, description="The whole rise in prices since the survey, to raise its figures by"
    )


def standing(asked: PercentileInputs, household: Household) -> Plan:
    """Net worth against the median of US families of the same age, and its range of percentiles among all ages."""
    worth, warnings = total_worth(household) if asked.net_worth is None else (asked.net_worth, [])
    if worth is None:
        raise BadInput("No net worth is known from a portfolio or properties. Give it as net_worth.")
    survey, raised = household.tables.survey, 1 + asked.inflation_since
    first = max(age for age in survey.medians if age <= asked.age)
    following = min((age for age in survey.medians if age > first), default=None)
    band = f"{first} or over" if not following else f"{first} to {following - 1}" if first else f"under {following}"
    median = survey.medians[first] * raised
    lower = max((rank for rank, amount in survey.percentiles.items() if amount * raised <= worth), default=None)
    upper = min((rank for rank, amount in survey.percentiles.items() if amount * raised > worth), default=None)
    figures = [
        money("net_worth", worth, "what is owned less what is owed", main=True),
        money("median_net_worth", median, "the survey's for that age, with any inflation", main=True),
        money("gap_to_median", worth - median, "net worth less the median", main=True),
        number("multiple_of_median", worth / median, "net worth over the median"),
    ]
    for name, rank in (("lower_percentile", lower), ("upper_percentile", upper)):
        if rank:
            figures.append(Figure(name, Decimal(rank), "number", "the nearest listed one, among all ages", None, True))
    tabulated = f"{survey.percentiles_source or survey.source} ({survey.year})"
    given = [
        AssumedValue(f"median net worth, aged {band}", survey.medians[first], "money", survey.cited),
        *(
            AssumedValue(f"net worth at percentile {rank}, all ages", survey.percentiles[rank], "money", tabulated)
            for rank in (lower, upper)
            if rank
        ),
    ]
    notes = [
        "The survey counts whole families, with home equity and retirement accounts. A newer survey may exist.",
        "Percentiles are of all ages together, since the tables have none by age. They understate how the young stand.",
    ]
    if not asked.inflation_since:
        notes.append(f"The survey's figures are in dollars of {survey.year}, which flatters a net worth of today.")
    if asked.net_worth is None:
        given.append(
            AssumedValue("net worth on record", worth, "money", f"your records, {household.today}", "net_worth")
        )
        warnings.append("The net worth counts only the portfolio and properties on record.")
    side = f"{dollars(abs(worth - median))} {'above' if worth > median else 'below'}" if worth != median else "at"
    among = f"between percentiles {lower} and {upper}" if lower and upper else ""
    among = among or (f"at or above percentile {lower}" if lower else f"below percentile {upper}")
    verdict = (
        f"A net worth of {dollars(worth)} is {side} the median of {dollars(median)} for families aged {band}. "
        f"Among families of all ages it lies {among}."
    )
    return Plan(verdict, figures, given, notes, warnings)
