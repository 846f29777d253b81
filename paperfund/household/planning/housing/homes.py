"""The home that a question is about: a recorded one, with any figure replaced, or one that is stated."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from pydantic import Field

from paperfund.fund.errors import BadInput
from paperfund.household.inputs import CalculatorInputs, Kind, Money, Rate
from paperfund.household.planning.balances import record_source
from paperfund.household.planning.compounding import Mortgage, cents
from paperfund.household.planning.housing.costs import GUESSED_RENT, default_rent
from paperfund.household.planning.plans import AssumedValue
from paperfund.household.portfolio.amounts import ZERO
from paperfund.household.properties import find_property
from paperfund.stores.private.properties import Property

_KINDS: dict[str, Kind] = {
    "value": "money",
    "mortgage": "money",
    "rate": "percent",
    "years_left": "number",
    "monthly_rent": "money",
}


class HomeInputs(CalculatorInputs):
    name: str | None = Field(None, max_length=60, description="A recorded property. Not needed if there is only one.")
    value: Money | None = Field(None, ge=1, description="What the home is worth. Without a name, no record is used.")
    mortgage: Money | None = Field(None, description="What is still owed on it.")
    rate: Rate | None = Field(None, le=Decimal("0.3"), description="That mortgage's interest rate.")
    years_left: int | None = Field(None, ge=1, le=50, description="Years until that mortgage is paid off.")
    monthly_rent: Money | None = Field(None, description="What the home would be let for a month.")


@dataclass(frozen=True)
class Home:
    value: Decimal
    mortgage: Mortgage
    monthly_rent: Decimal
    given: Sequence[AssumedValue]
    warnings: Sequence[str]


def home_of(asked: HomeInputs, properties: Sequence[Property]) -> Home:
    facts = {name: stated for name in _KINDS if (stated := getattr(asked, name)) is not None}
    given, warnings = [], []
    if record := _record(asked, properties):
        if not asked.name:
            given.append(AssumedValue("property", record.name, "text", record_source(record), "name"))
        for name, kind in _KINDS.items():
            if name not in facts and (recorded := getattr(record, name)) is not None:
                facts[name] = recorded
                given.append(AssumedValue(name.replace("_", " "), Decimal(recorded), kind, record_source(record), name))
    if "mortgage" not in facts:
        raise BadInput("Give mortgage, which is 0 if nothing is owed, or the name of a recorded property.")
    if facts["mortgage"] and (missing := [name for name in ("rate", "years_left") if name not in facts]):
        raise BadInput(f"Give {' and '.join(missing)}, or the mortgage's payments cannot be worked out.")
    if "monthly_rent" not in facts:
        facts["monthly_rent"], guess = default_rent(facts["value"])
        given.append(guess)
        warnings.append(GUESSED_RENT)
    mortgage = Mortgage(cents(facts["mortgage"]), facts.get("rate", ZERO), facts.get("years_left", 1))
    return Home(cents(facts["value"]), mortgage, cents(facts["monthly_rent"]), given, warnings)


def _record(asked: HomeInputs, properties: Sequence[Property]) -> Property | None:
    if asked.name:
        return find_property(asked.name, properties)
    if asked.value is not None:
        return None
    if len(properties) > 1:
        raise BadInput("Several properties are recorded. Give the name of one, or a home's value and mortgage.")
    if not properties:
        raise BadInput("No property is recorded. Give the home's value and mortgage.")
    return properties[0]
