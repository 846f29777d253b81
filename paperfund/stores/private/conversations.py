"""Questions with their checked answers."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, func, select, true

from paperfund.stores.columns import from_row, to_row
from paperfund.stores.database import Database
from paperfund.stores.private.tables import exchanges, proposals

_ERASED = dict.fromkeys(("conversation", "question", "answer", "comment", "visitor", "form", "document"), "")
_IS_KEPT = exchanges.c.conversation != ""


@dataclass(frozen=True)
class Asker:
    """Whose conversations are meant."""

    target: str
    visitor: str = ""
    inherits: str | None = None  # a target whose exchanges from release 0.1 count as theirs too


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
    target: str = ""
    visitor: str = ""
    form: str = ""  # the tool whose form was filled in, where no question was typed
    document: str | None = None  # the whole answer as JSON, which release 0.1 did not keep


@dataclass(frozen=True)
class Heading:
    """A conversation, as a list shows it."""

    id: str
    title: str  # its first question
    questions: int
    last_asked_at: datetime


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

    def recent(self, asker: Asker, conversation: str, count: int | None = None) -> list[Exchange]:
        """Oldest first."""
        query = select(exchanges).where(_of(asker), exchanges.c.conversation == conversation)
        rows = self._database.execute(query.order_by(exchanges.c.number.desc()).limit(count))
        return [from_row(Exchange, row) for row in reversed(rows)]

    def headings(self, asker: Asker) -> list[Heading]:
        """The latest first."""
        groups = (
            select(
                func.min(exchanges.c.number).label("first"),
                func.max(exchanges.c.number).label("last"),
                func.count().label("questions"),
                func.max(exchanges.c.asked_at).label("last_asked_at"),
            )
            .where(_of(asker))
            .group_by(exchanges.c.conversation)
            .subquery()
        )
        query = select(exchanges.c.conversation, exchanges.c.question, groups.c.questions, groups.c.last_asked_at)
        query = query.join_from(groups, exchanges, exchanges.c.number == groups.c.first)
        return [
            Heading(*row._asdict().values()) for row in self._database.execute(query.order_by(groups.c.last.desc()))
        ]

    def delete(self, asker: Asker, conversation: str) -> bool:
        """Erases every word. The rows keep their counts and times, since a metric's counter must not fall."""
        chosen = _of(asker) & (exchanges.c.conversation == conversation)
        its_proposals = proposals.c.exchange.in_(select(exchanges.c.id).where(chosen))
        with self._database.transaction():
            self._database.execute(proposals.delete().where(its_proposals))
            return bool(self._database.changes(exchanges.update().where(chosen).values(helpful=None, **_ERASED), None))

    def rate(self, answer_id: str, helpful: bool, comment: str, target: str | None = None) -> Exchange | None:
        change = exchanges.update().where(exchanges.c.id == answer_id, _IS_KEPT, _within(target))
        rows = self._database.execute(change.returning(exchanges), {"helpful": helpful, "comment": comment})
        return from_row(Exchange, rows[0]) if rows else None

    def ratings(self, target: str | None = None) -> dict[bool, int]:
        query = select(exchanges.c.helpful, func.count().label("ratings")).where(_within(target))
        counts = {row.helpful: row.ratings for row in self._database.execute(query.group_by(exchanges.c.helpful))}
        return {helpful: counts.get(helpful, 0) for helpful in (True, False)}

    def activity(self, target: str | None = None) -> list[StatusTotals]:
        summed = ("seconds", "confidence", "tool_calls", "tool_failures", "claims_blocked")
        query = select(exchanges.c.status, func.count(), *(func.sum(exchanges.c[name]).label(name) for name in summed))
        query = query.where(_within(target)).group_by(exchanges.c.status)
        return [StatusTotals(*row._asdict().values()) for row in self._database.execute(query)]


def _of(asker: Asker) -> ColumnElement[bool]:
    theirs = (exchanges.c.target == asker.target) & (exchanges.c.visitor == asker.visitor)
    if asker.inherits is not None:
        theirs |= (exchanges.c.target == asker.inherits) & exchanges.c.document.is_(None)
    return theirs & _IS_KEPT


def _within(target: str | None) -> ColumnElement[bool]:
    return true() if target is None else exchanges.c.target == target
