"""The property records, as tools."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from pydantic import BaseModel

from paperfund.ask.tools.base import Arguments
from paperfund.ask.tools.evidence import PORTFOLIO, Evidence, PendingWrite, Subject
from paperfund.ask.tools.planning import subject_named
from paperfund.fund.analysis.metrics import Display, Metric
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import CURRENCY
from paperfund.household.properties import PropertyChange, apply, describe, version_of
from paperfund.stores.private.properties import Properties

PROPERTIES, CHANGE_PROPERTY = "properties", "change_property"
_RECORDS = "your property records"


@dataclass(frozen=True)
class RecordWrite(PendingWrite):
    record: str  # a newer write to it withdraws this one


class _Entry(BaseModel):
    change: PropertyChange
    version: str  # of the record, as the description showed it


@dataclass(frozen=True)
class PropertyTools:
    household: Callable[[], Household]
    store: Properties

    def properties(self, asked: Arguments) -> Evidence:
        """The user's recorded properties: value, mortgage, rate and rent."""
        household = self.household()
        found = Evidence(_RECORDS, household.today, CURRENCY)
        for number, each in enumerate(household.properties, 1):
            subject, day = subject_named(each.name), each.changed_at.date() if each.changed_at else None
            if any(fact.subject == subject.id for fact in found.facts.values()):  # as "Flat #1" is to "Flat 1"
                subject = Subject(f"{subject.id}_{number}", subject.name)
            figures: dict[str, tuple[Decimal | None, Display]] = {
                "property value": (each.value, "amount"),
                "mortgage balance": (each.mortgage, "amount"),
                "mortgage rate": (each.rate if each.mortgage else None, "rate"),
                "monthly rent": (each.monthly_rent or None, "amount"),
            }
            for label, (value, display) in figures.items():
                metric = Metric(label.replace(" ", "_"), label, display, "as you recorded it")
                found.say(f"{subject.name}: the {label} is {{}}.", found.figure(subject, metric, value, day))
        if not household.properties:
            found.say("{}", found.words(PORTFOLIO, "no_properties", "No property is on record."))
        return found

    def change_property(self, asked: PropertyChange) -> Evidence:
        """Proposes to add, change or remove one of the user's property records."""
        household = self.household()
        found = Evidence("the proposed change", household.today, CURRENCY)
        entry = _Entry(change=asked, version=version_of(asked.name, household.properties))
        found.change = RecordWrite(
            CHANGE_PROPERTY,
            entry.model_dump_json(exclude_unset=True),
            describe(asked, household.properties),
            f"property {asked.name.casefold()}",
        )
        found.say("{}", found.words(PORTFOLIO, "waiting", "Nothing is changed until you confirm it."))
        return found

    def carry_out(self, entry: str) -> str:
        proposed = _Entry.model_validate_json(entry)
        return apply(proposed.change, self.store, proposed.version)
