"""The homes and rentals that a person owns, in US dollars."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from sqlalchemy import select
from sqlalchemy.dialects.sqlite import insert

from paperfund.stores.columns import from_row, to_row
from paperfund.stores.database import Database
from paperfund.stores.private.tables import properties


@dataclass(frozen=True)
class Property:
    """None is unknown, and never zero."""

    name: str
    value: Decimal
    mortgage: Decimal = Decimal(0)  # what is still owed
    rate: Decimal | None = None
    years_left: int | None = None
    monthly_rent: Decimal | None = None  # what it is let for, or would be
    linked_holding: str = ""  # what the portfolio calls it, if it is there too
    linked_liability: str = ""  # and its mortgage
    changed_at: datetime | None = None  # set when it is stored

    @property
    def equity(self) -> Decimal:
        return self.value - self.mortgage


class Properties:
    """Names are matched without regard to case. Each write says whether it was made."""

    def __init__(self, database: Database, clock: Callable[[], datetime]) -> None:
        self._database, self._clock = database, clock

    def all(self) -> list[Property]:
        return [from_row(Property, row) for row in self._database.execute(select(properties).order_by("key"))]

    def add(self, new: Property) -> bool:
        return bool(self._database.changes(insert(properties).on_conflict_do_nothing(), self._row(new)))

    def change(self, changed: Property) -> bool:
        update = properties.update().where(properties.c.key == changed.name.casefold())
        return bool(self._database.changes(update, self._row(changed)))

    def remove(self, name: str) -> bool:
        return bool(self._database.changes(properties.delete().where(properties.c.key == name.casefold()), None))

    def transaction(self) -> AbstractContextManager[object]:
        """For a write that depends on what was read."""
        return self._database.transaction()

    def _row(self, record: Property) -> dict[str, object]:
        return to_row(record, key=record.name.casefold(), changed_at=self._clock())
