"""The fund's stored memories, from which the search index is built."""

from collections.abc import Iterable
from datetime import date

from sqlalchemy import bindparam, func, select

from paperfund.fund.decisions.memories import Memory
from paperfund.stores.columns import from_row, to_row
from paperfund.stores.database import Database
from paperfund.stores.fund.tables import memories
from paperfund.stores.prepared import Prepared

_OWN = ("decision", "outcome", "lesson", "note")
_PASSAGES = Prepared(
    select(memories).where(
        memories.c.kind == "filing", memories.c.known >= bindparam("since"), memories.c.ticker == bindparam("ticker")
    )
)
_LAST_LESSON = Prepared(select(func.max(memories.c.known)).where(memories.c.kind == "lesson"))


class Memories:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, run_id: str, added: Iterable[Memory]) -> None:
        rows = [to_row(memory, run_id=run_id, key=memory.key) for memory in added]
        self._database.insert(memories, rows, keep_first=True)

    def all(self, kind: str | None = None) -> list[Memory]:
        """Oldest first. Passages of filings are far more, and are read by stock."""
        query = select(memories).order_by(memories.c.known, memories.c.key)
        rows = self._database.execute(
            query.where(memories.c.kind == kind) if kind else query.where(memories.c.kind.in_(_OWN))
        )
        return [from_row(Memory, row) for row in rows]

    def passages(self, ticker: str, since: date) -> list[Memory]:
        return [from_row(Memory, row) for row in self._database.execute(_PASSAGES, {"ticker": ticker, "since": since})]

    def last_lesson_day(self) -> date | None:
        day: date | None = self._database.execute(_LAST_LESSON)[0][0]
        return day
