"""Questions with their checked answers, and the changes that wait for the user's word."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import uuid4

from sqlalchemy import func, select

from paperfund.stores.columns import from_row, to_row
from paperfund.stores.database import Database
from paperfund.stores.private.tables import exchanges, proposals

PROPOSAL_LIFE = timedelta(minutes=15)


@dataclass(frozen=True)
class Exchange:
    id: str
    conversation: str
    asked_at: datetime
    question: str
    answer: str
    status: str
    confidence: float
    seconds: float
    tool_calls: int
    tool_failures: int
    claims_blocked: int
    traced: bool
    helpful: bool | None = None
    comment: str = ""


@dataclass(frozen=True)
class StatusTotals:
    """All the questions of one status, added up."""

    status: str
    questions: int
    seconds: float
    confidence: float
    tool_calls: int
    tool_failures: int
    claims_blocked: int


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, exchange: Exchange) -> None:
        self._database.insert(exchanges, [to_row(exchange)])

    def recent(self, conversation: str, count: int) -> list[Exchange]:
        """Oldest first."""
        query = select(exchanges).where(exchanges.c.conversation == conversation).order_by(exchanges.c.number.desc())
        return [from_row(Exchange, row) for row in reversed(self._database.execute(query.limit(count)))]

    def rate(self, answer_id: str, helpful: bool, comment: str) -> Exchange | None:
        change = exchanges.update().where(exchanges.c.id == answer_id).returning(exchanges)
        rows = self._database.execute(change, {"helpful": helpful, "comment": comment})
        return from_row(Exchange, rows[0]) if rows else None

    def ratings(self) -> dict[bool, int]:
        query = select(exchanges.c.helpful, func.count().label("ratings")).group_by(exchanges.c.helpful)
        counts = {row.helpful: row.ratings for row in self._database.execute(query)}
        return {helpful: counts.get(helpful, 0) for helpful in (True, False)}

    def activity(self) -> list[StatusTotals]:
        summed = ("seconds", "confidence", "tool_calls", "tool_failures", "claims_blocked")
        query = select(exchanges.c.status, func.count(), *(func.sum(exchanges.c[name]).label(name) for name in summed))
        return [
            StatusTotals(*row._asdict().values()) for row in self._database.execute(query.group_by(exchanges.c.status))
        ]


class Proposals:
    def __init__(self, database: Database, clock: Callable[[], datetime]) -> None:
        self._database, self._clock = database, clock

    def add(self, action: str, target: str, entry: str) -> str:
        row = {"id": uuid4().hex, "action": action, "target": target, "entry": entry, "status": "waiting"}
        self._database.insert(proposals, [row | {"proposed_at": self._clock()}])
        return row["id"]

    def take(self, proposal_id: str, target: str, *, confirmed: bool) -> tuple[str, str] | None:
        """Its action and entry, to the first who asks in time and to nobody after: so it is carried out once."""
        waiting = proposals.update().where(
            proposals.c.id == proposal_id,
            proposals.c.target == target,
            proposals.c.status == "waiting",
            proposals.c.proposed_at > self._clock() - PROPOSAL_LIFE,
        )
        change = waiting.values(status="confirmed" if confirmed else "declined")
        rows = self._database.execute(change.returning(proposals.c.action, proposals.c.entry))
        return (rows[0].action, rows[0].entry) if rows else None
