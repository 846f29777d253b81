"""Validates, describes and applies a change to a person's property records."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from decimal import Decimal
from hashlib import sha256
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from paperfund.fund.errors import BadInput
from paperfund.fund.money import from_cents, show_money, to_cents
from paperfund.household.inputs import CalculatorInputs, Money, Rate
from paperfund.household.portfolio.amounts import ZERO
from paperfund.stores.private.properties import Properties, Property

_HIGHEST_RATE = Decimal("0.3")
_RATE_STEP = Decimal("0.000001")
_DETAILS = ("value", "mortgage", "rate", "years_left", "monthly_rent", "linked_holding", "linked_liability")


class PropertyChange(CalculatorInputs):
    action: Literal["add", "change", "remove"] = Field(description="What to do with the record.")
    name: str = Field(min_length=1, max_length=60, description="What the property is called, such as Home.")
    value: Money | None = Field(None, description="What it would sell for, in dollars. Needed to add one.")
    mortgage: Money | None = Field(None, description="What is still owed on it, in dollars.")
    rate: Rate | None = Field(None, description="The mortgage's yearly interest rate, such as 6.5%.")
    years_left: int | None = Field(None, ge=1, le=50, description="Years until the mortgage is paid off.")
    monthly_rent: Money | None = Field(None, description="What it is let for a month, or would be, in dollars.")
    linked_holding: str | None = Field(
        None, max_length=200, description="Its name in the portfolio, if it is there too. Empty removes the link."
    )
    linked_liability: str | None = Field(
        None, max_length=200, description="Its mortgage's name in the portfolio, if there. Empty removes the link."
    )

    def details(self) -> dict[str, Any]:
        return {name: value for name in _DETAILS if (value := getattr(self, name)) is not None}

    @field_validator("name", "linked_holding", "linked_liability")
    @classmethod
    def _visible(cls, text: str | None) -> str | None:
        # Quotes set a name apart from the figures in the line that is confirmed.
        if text and (not text.isprintable() or '"' in text):
            raise ValueError("it should be on one line, and without double quotes")
        return text

    @field_validator("value", "mortgage", "monthly_rent")
    @classmethod
    def _in_cents(cls, amount: Decimal | None) -> Decimal | None:
        return None if amount is None else from_cents(to_cents(amount))

    @field_validator("rate")
    @classmethod
    def _of_a_mortgage(cls, rate: Decimal | None) -> Decimal | None:
        if rate and rate > _HIGHEST_RATE:
            raise ValueError(f"it should be at most {_HIGHEST_RATE:.0%}. Write it with its sign, as in 6.5%")
        return None if rate is None else rate.quantize(_RATE_STEP)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.value == 0 or (self.action == "add" and self.value is None):
            raise ValueError("value is needed, and must be above 0")
        if self.action == "change" and not self.details():
            raise ValueError(f"a change needs at least one of {', '.join(_DETAILS)}")
        if self.action == "remove" and self.details():
            raise ValueError("a removal takes only the name")
        return self


def describe(change: PropertyChange, existing: Sequence[Property]) -> str:
    """The exact change, in one line. Raises BadInput if it could not be made."""
    return f"{change.action.capitalize()} {_difference(change, *_before_and_after(change, existing))}"


def version_of(name: str, existing: Sequence[Property]) -> str:
    """It covers the time of the last write, so it differs even after a change that was undone."""
    found = [astuple(record) for record in existing if record.name.casefold() == name.casefold()]
    return sha256(repr(found).encode()).hexdigest()


def apply(change: PropertyChange, store: Properties, version: str | None = None) -> str:
    """Makes the change, and says what was done. With a version, only if the record is still at it."""
    with store.transaction():
        existing = store.all()
        if version not in (None, version_of(change.name, existing)):
            raise BadInput("That record has changed since this was proposed, so nothing was done. Ask for it again.")
        before, after = _before_and_after(change, existing)
        if change.action == "add":
            store.add(after)
        elif change.action == "change":
            store.change(after)
        else:
            store.remove(before.name)
    done = {"add": "Added", "change": "Changed", "remove": "Removed"}[change.action]
    return f"{done} {_difference(change, before, after)}"


def find_property(name: str, existing: Sequence[Property]) -> Property:
    for record in existing:
        if record.name.casefold() == name.casefold():
            return record
    raise BadInput("No property of that name is recorded. `paperfund property list` shows those that are.")


def format_detail(record: Property, detail: str) -> str:
    value = getattr(record, detail)
    if value is None or value == "":
        return "not set"
    if detail == "rate":
        return f"{(value * 100).normalize():f}%"
    if isinstance(value, Decimal):
        return show_money(value, "USD")
    return f'"{value}"' if isinstance(value, str) else str(value)


def _before_and_after(change: PropertyChange, existing: Sequence[Property]) -> tuple[Property, Property]:
    if change.action != "add":
        before = find_property(change.name, existing)
    elif any(record.name.casefold() == change.name.casefold() for record in existing):
        raise BadInput("A property of that name is already recorded. Change it, or choose another name.")
    else:
        before = Property(change.name, ZERO)
    return before, replace(before, **change.details())


def _difference(change: PropertyChange, before: Property, after: Property) -> str:
    if change.action == "change":
        parts = {
            detail: f"from {format_detail(before, detail)} to {format_detail(after, detail)}"
            for detail in change.details()
        }
    else:
        parts = {
            detail: format_detail(after, detail) for detail in _DETAILS if getattr(after, detail) not in (None, "")
        }
    said = ", ".join(f"{detail.replace('_', ' ')} {part}" for detail, part in parts.items())
    return f'the property "{after.name}": {said}'
