"""Runs, and the results of their steps."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import date
from functools import lru_cache
from secrets import token_hex
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Row, Text, bindparam, exists, func, select
from sqlalchemy.dialects.sqlite import insert

from paperfund.fund.decisions.meeting import Block, Note, Passage
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.fund.runs import DECIDE, LIMIT, NOT_NOTES, Release, Run, Status, Step, Terms
from paperfund.stores.columns import from_json, from_row, to_json, to_row
from paperfund.stores.database import Database, StoreError
from paperfund.stores.fund.digest import digest_of
from paperfund.stores.fund.tables import blocks, metadata, runs, steps
from paperfund.stores.prepared import Prepared

T = TypeVar("T")

_RUN_ID, _NAME = bindparam("run_id", type_=Text), bindparam("name", type_=Text)
_OF_NAME = select(steps.c.run_id, steps.c.result).where(steps.c.name == _NAME).order_by(steps.c.run_id.desc())
_RESULT = Prepared(select(steps.c.result).where(steps.c.run_id == _RUN_ID, steps.c.name == _NAME))
_LATEST = Prepared(_OF_NAME.where(steps.c.run_id <= bindparam("through")).limit(1))
_RECENT = Prepared(_OF_NAME.limit(bindparam("count")))
_NAMES = Prepared(select(steps.c.name).where(steps.c.run_id == _RUN_ID))
_ALL = Prepared(select(steps.c.name, steps.c.result).where(steps.c.run_id == _RUN_ID))
_ADD = Prepared(insert(steps).on_conflict_do_nothing(), ("run_id", "name", "result"))

_MUTABLE = ("agenda", "status", "error", "digest", "interim_digest", "digest_format", "backtest")
_RUN = Prepared(select(runs).where(runs.c.run_id == _RUN_ID))
_MADE_BY = Prepared(select(runs.c.release, runs.c.commit).where(runs.c.run_id == _RUN_ID))
_LAST_BEFORE = Prepared(select(runs).where(runs.c.run_id < bindparam("end")).order_by(runs.c.run_id.desc()).limit(1))
_LAST_DECIDED = Prepared(
    select(runs.c.run_id)
    .where(runs.c.status == "completed", exists().where(steps.c.run_id == runs.c.run_id, steps.c.name == LIMIT.name))
    .order_by(runs.c.run_id.desc())
    .limit(1)
)
_UPDATE = Prepared(
    runs.update().where(runs.c.run_id == bindparam("id"), runs.c.digest.is_(None)), (*_MUTABLE, "release", "commit")
)

_BLOCK_KEYS = (blocks.c.run_id, blocks.c.role, blocks.c.author, blocks.c.kind)
_COUNTS = select(*_BLOCK_KEYS, func.count(), func.count().filter(~blocks.c.repaired)).group_by(*_BLOCK_KEYS)
_BLOCKS = Prepared(_COUNTS.order_by(*_BLOCK_KEYS))
_BLOCKS_OF_RUN = Prepared(_COUNTS.where(blocks.c.run_id == _RUN_ID).order_by(*_BLOCK_KEYS))

_RESULTS_KEPT = FORECAST_DAYS + 2  # of each step; a decision is read again when its forecasts fall due


class BlockCount(NamedTuple):
    run_id: str
    role: str
    model: str
    kind: str
    blocked: int
    withheld: int  # the blocked claims that the repair did not fix


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, run_id: str) -> Run | None:
        return next(map(_run, self._database.execute(_RUN, {"run_id": run_id})), None)

    def last(self) -> Run | None:
        return self._before("~")

    def before(self, run: Run) -> Run | None:
        return self._before(run.run_id)

    def first_day(self) -> date | None:
        first = self._database.execute(select(func.min(runs.c.run_id)))[0][0]
        return date.fromisoformat(first) if first else None

    def all(self) -> Iterator[Run]:
        return map(_run, self._database.execute(select(runs).order_by(runs.c.run_id)))

    def digests(self) -> dict[str, str | None]:
        """By run_id, oldest first."""
        rows = self._database.execute(select(runs.c.run_id, runs.c.digest).order_by(runs.c.run_id))
        return {row.run_id: row.digest for row in rows}

    def live_days(self) -> list[date]:
        rows = self._database.execute(select(runs.c.run_id).where(runs.c.mode == "live"))
        return [date.fromisoformat(row.run_id) for row in rows]

    def digest_formats(self) -> dict[str, int]:
        """By run_id, oldest first."""
        rows = self._database.execute(select(runs.c.run_id, runs.c.digest_format).order_by(runs.c.run_id))
        return {row.run_id: row.digest_format for row in rows}

    def made_by(self, run_id: str) -> Release:
        """The release that made a run. It works even if the rest of the run cannot be parsed."""
        return Release(*self._database.execute(_MADE_BY, {"run_id": run_id})[0])

    def orphan_run_id(self) -> str | None:
        """A run_id that has rows but no run, so that no digest covers those rows."""
        for table in (table for table in metadata.sorted_tables if table.foreign_keys):
            orphans = select(table.c.run_id).where(table.c.run_id.not_in(select(runs.c.run_id))).limit(1)
            if rows := self._database.execute(orphans):
                return str(rows[0].run_id)
        return None

    def recent(self, count: int) -> list[Run]:
        """Newest first."""
        return [_run(row) for row in self._database.execute(select(runs).order_by(runs.c.run_id.desc()).limit(count))]

    def last_decision_day(self) -> date | None:
        return next((date.fromisoformat(row.run_id) for row in self._database.execute(_LAST_DECIDED)), None)

    def begin(self, run: Run) -> None:
        # A simulated run has no random salt, so that it can be made again with the same digest.
        salt = token_hex(16) if run.mode == "live" else ""
        row = to_row(run, run_id=run.run_id, terms=to_json(run.terms), engine="", salt=salt) | _release(run)
        del row["day"]
        self._database.insert(runs, [row])

    def update(self, run: Run) -> Run:
        """Stores the run's mutable fields. A run that already has its digest is left unchanged."""
        self._database.execute(
            _UPDATE, {name: getattr(run, name) for name in _MUTABLE} | _release(run) | {"id": run.run_id}
        )
        return run

    def amend_terms(self, run: Run) -> Run:
        """Replaces the terms. Call it only for a run that has not yet stored a step."""
        self._database.execute(runs.update().where(runs.c.run_id == run.run_id), {"terms": to_json(run.terms)})
        return run

    def fail(self, run: Run, error: str) -> Run:
        with self._database.transaction():
            run = self.update(replace(run, status="failed", error=error))
            return self.update(replace(run, interim_digest=digest_of(self._database, run.run_id)))

    def seal(self, run: Run, status: Status, error: str = "") -> Run:
        with self._database.transaction():
            run = self.update(replace(run, status=status, error=error, interim_digest=None))
            return self.update(replace(run, digest=digest_of(self._database, run.run_id)))

    def _before(self, run_id: str) -> Run | None:
        rows = self._database.execute(_LAST_BEFORE, {"end": run_id})
        return _run(rows[0]) if rows else None


@lru_cache(maxsize=8)  # they seldom change from one run to the next
def _terms(stored: str) -> Terms:
    return from_json(Terms, stored)


def _run(row: Row[Any]) -> Run:
    release = Release(row.release, row.commit)
    return from_row(Run, row, day=date.fromisoformat(row.run_id), terms=_terms(row.terms), release=release)


def _release(run: Run) -> dict[str, str]:
    return {"release": run.release.version, "commit": run.release.commit}


class StoredSteps:
    """One run's results, each parsed when it is first asked for."""

    def __init__(self, texts: Mapping[str, str], parsed: Mapping[str, Any] | None = None) -> None:
        self._texts, self._parsed = texts, dict(parsed or {})

    def get(self, step: Step[T]) -> T | None:
        if step.name in self._texts and step.name not in self._parsed:
            self._parsed[step.name] = from_json(step.result, self._texts[step.name])
        return self._parsed.get(step.name)

    def passages(self) -> list[Passage]:
        """Every passage of the desk's notes and decision."""
        names = (name for name in self._texts if name not in NOT_NOTES and not name.endswith("_reply"))
        written = [*(self.get(Step(name, Note)) for name in names), self.get(DECIDE)]
        return [passage for each in written if each for passage in each.passages]


class Steps:
    def __init__(self, database: Database) -> None:
        self._database = database
        # What was lately saved, by step and then by its text, so that it is not parsed again. The text is still read,
        # so nothing that was rolled back can be seen.
        self._saved = defaultdict[str, dict[str, Any]](dict)

    def get(self, run_id: str, step: Step[T]) -> T | None:
        stored = self._stored(run_id, step.name)
        return None if stored is None else self._parsed(step, stored)

    def latest(self, step: Step[T], through: str = str(date.max)) -> T | None:
        """Of the last run up to `through` that stored one."""
        rows = self._database.execute(_LATEST, {"name": step.name, "through": through})
        return self._parsed(step, rows[0].result) if rows else None

    def last_run_with(self, step: Step[Any]) -> str | None:
        rows = self._database.execute(_LATEST, {"name": step.name, "through": str(date.max)})
        return rows[0].run_id if rows else None

    def recent(self, step: Step[T], count: int) -> list[tuple[date, T]]:
        """Oldest first."""
        rows = reversed(self._database.execute(_RECENT, {"name": step.name, "count": count}))
        return [(date.fromisoformat(row.run_id), self._parsed(step, row.result)) for row in rows]

    def of(self, run_id: str) -> StoredSteps:
        texts = {row.name: row.result for row in self._database.execute(_ALL, {"run_id": run_id})}
        saved = {name: self._saved[name][text] for name, text in texts.items() if text in self._saved.get(name, ())}
        return StoredSteps(texts, saved)

    def require(self, run_id: str, step: Step[T]) -> T:
        if (result := self.get(run_id, step)) is None:
            raise StoreError(f"The record lacks the {step.name} step of {run_id}. Restore it from a backup.")
        return result

    def finished(self, run_id: str) -> set[str]:
        return {row.name for row in self._database.execute(_NAMES, {"run_id": run_id})}

    def save(self, run_id: str, step: Step[T], result: T, effects: Callable[[], None] | None = None) -> T:
        """Commit a result together with its effects. Saving the same result again does nothing."""
        text = to_json(result)
        with self._database.transaction() if effects else nullcontext():
            if self._database.changes(_ADD, {"run_id": run_id, "name": step.name, "result": text}):
                if effects:
                    effects()
            elif self._stored(run_id, step.name) != text:
                raise StoreError(f"The {step.name} step of {run_id} is already stored with another result.")
        saved = self._saved[step.name]
        saved[text] = result
        if len(saved) > _RESULTS_KEPT:
            del saved[next(iter(saved))]
        return result

    def add_blocks(self, run_id: str, step: Step[Any], blocked: Sequence[Block]) -> None:
        rows = [to_row(block, run_id=run_id, step=step.name, number=n) for n, block in enumerate(blocked)]
        self._database.insert(blocks, rows)

    def block_counts(self, run_id: str | None = None) -> list[BlockCount]:
        """Counts of blocked claims. They leave out the text, so they are safe to show."""
        rows = self._database.execute(_BLOCKS_OF_RUN if run_id else _BLOCKS, {"run_id": run_id})
        return [BlockCount._make(row) for row in rows]

    def _parsed(self, step: Step[T], text: str) -> T:
        saved: T | None = self._saved[step.name].get(text) if step.name in self._saved else None
        return from_json(step.result, text) if saved is None else saved

    def _stored(self, run_id: str, name: str) -> str | None:
        rows = self._database.execute(_RESULT, {"run_id": run_id, "name": name})
        return rows[0][0] if rows else None
