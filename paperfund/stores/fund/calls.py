"""The gateway's call log, in which every attempt is charged before it is sent, and totals of the spend."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from itertools import starmap
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select

from paperfund.fund.decisions.meeting import RECORDING
from paperfund.gateway.calls import AttemptOutcome, AuthoredReply, CallKey, Spend, Usage
from paperfund.stores.columns import to_row
from paperfund.stores.database import Database
from paperfund.stores.fund.tables import attempts, runs


@dataclass(frozen=True, slots=True)
class StoredAttempt:
    """One request, without its text. One that is still "reserved" was cut short, and stays charged."""

    scope: str
    role: str
    round: int
    purpose: str
    number: int
    model: str
    status: str
    problem: str
    started_at: datetime
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cost_micros: int
    seconds: float


_ATTEMPTS = select(*(attempts.c[field.name] for field in fields(StoredAttempt)))


class Calls:
    def __init__(self, database: Database, clock: Callable[[], datetime], *, store_text: bool = True) -> None:
        """Without `store_text`, prompts and replies are not stored. That suits calls that are never resumed."""
        self._database, self._clock, self._with_words = database, clock, store_text

    def accepted(self, key: CallKey, task: str = "") -> AuthoredReply[str] | None:
        query = select(attempts).where(*_match(key), attempts.c.status == "accepted").order_by(attempts.c.number.desc())
        rows = (row for row in self._database.execute(query) if not task or _task(row.request).startswith(task))
        return next((AuthoredReply(row.reply, row.model) for row in rows), None)

    def reserve(self, key: CallKey, model: str, request: str, cost_micros: int) -> int:
        with self._database.transaction():
            number: int = self._database.execute(select(func.count() + 1).where(*_match(key)))[0][0]
            row = to_row(key, number=number, model=model, request=self._stored_text(request), cost_micros=cost_micros)
            row |= to_row(Usage(), status="reserved", problem="", reply="", seconds=0, started_at=self._clock())
            self._database.insert(attempts, [row])
        return number

    def settle(self, key: CallKey, attempt: int, outcome: AttemptOutcome) -> None:
        changes = to_row(outcome, reply=self._stored_text(outcome.reply)) | to_row(outcome.usage)
        del changes["usage"]
        self._database.execute(attempts.update().where(*_match(key), attempts.c.number == attempt), changes)

    def spend(self, scope: str, *, this_month: bool) -> Spend:
        now = self._clock().astimezone(UTC)
        period = [attempts.c.started_at >= datetime(now.year, now.month, 1, tzinfo=UTC)] if this_month else []
        return Spend(self._total(attempts.c.scope == scope), self._total(*period))

    def attempts(self, scope: str | None = None, *, prefix: str = "") -> list[StoredAttempt]:
        query = _ATTEMPTS
        if scope:
            query = query.where(attempts.c.scope == scope)
        if prefix:
            query = query.where(attempts.c.scope.startswith(prefix, autoescape=True))
        return self._read(query)

    def of_runs(self, first: str, last: str) -> list[StoredAttempt]:
        return self._read(_ATTEMPTS.where(attempts.c.scope.between(first, last)))

    def models_that_answered(self) -> set[str]:
        """The models with an accepted reply in a run. Letters do not count."""
        in_a_run = attempts.c.scope.in_(select(runs.c.run_id))
        query = select(attempts.c.model).where(attempts.c.status == "accepted", in_a_run)
        return {row.model for row in self._database.execute(query.distinct())}

    def _read(self, query: Select[*tuple[Any, ...]]) -> list[StoredAttempt]:
        rows = self._database.execute(query.order_by(attempts.c.started_at, *attempts.primary_key))
        return list(starmap(StoredAttempt, rows))

    def _stored_text(self, text: str) -> str:
        return text if self._with_words else ""

    def _total(self, *conditions: ColumnElement[bool]) -> int:
        return self._database.execute(select(func.sum(attempts.c.cost_micros)).where(*conditions))[0][0] or 0


def _task(request: str) -> str:
    return str(json.loads(request)["user"]) if request else ""


def _match(key: CallKey) -> list[ColumnElement[bool]]:
    return [attempts.c[name] == value for name, value in to_row(key).items()]


@dataclass(frozen=True)
class Total:
    requests: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost_micros: int


GROUPINGS: dict[str, Callable[[StoredAttempt], str]] = {
    # A run's spend belongs to its trading day, and any other to the day on which it was spent.
    "day": lambda attempt: attempt.scope if attempt.scope[0].isdigit() else str(attempt.started_at.date()),
    "role": lambda attempt: attempt.role,
    "model": lambda attempt: attempt.model,
}


def is_recording(attempts: Iterable[StoredAttempt]) -> bool:
    return {attempt.model for attempt in attempts} == {RECORDING}


def total(attempts: Iterable[StoredAttempt]) -> Total:
    figures = [(1, a.input_tokens, a.cache_read_tokens, a.output_tokens, a.cost_micros) for a in attempts]
    return Total(*map(sum, zip((0, 0, 0, 0, 0), *figures, strict=True)))


def totals_by(grouping: str, attempts: Iterable[StoredAttempt]) -> dict[str, Total]:
    groups: dict[str, list[StoredAttempt]] = {}
    for attempt in attempts:
        groups.setdefault(GROUPINGS[grouping](attempt), []).append(attempt)
    return {name: total(groups[name]) for name in sorted(groups)}
