"""Queries over a fund's whole history. They stream or aggregate, so memory use does not grow with its age."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Float, Select, Table, bindparam, cast, func, select

from paperfund.fund.decisions.meeting import Note, Passage
from paperfund.fund.money import Cents
from paperfund.fund.runs import DECIDE, OBSERVE, Run, Step, note_step, turns_of
from paperfund.stores.columns import from_json
from paperfund.stores.fund.briefing import RawFact, StoredBriefing
from paperfund.stores.fund.record import Record
from paperfund.stores.fund.runs import StoredSteps
from paperfund.stores.fund.tables import bars, corrections, postings, steps
from paperfund.stores.prepared import Prepared

T = TypeVar("T")

# A ticker, its first price, close, dividend and split.
Quote = tuple[str, float, float, float, float]

BAR_FIGURES = ("open", "high", "low", "close", "volume", "dividend", "split")

_PAGE = 25


class CashFlow(NamedTuple):
    ticker: str
    kind: str
    cents: Cents


@dataclass(frozen=True)
class _Authored:
    author: str


class RunSteps(StoredSteps):
    """A run with its results, and what several of their readers would each work out."""

    def __init__(self, run: Run, texts: Mapping[str, str]) -> None:
        super().__init__(texts)
        self.run, self._briefing = run, texts.get(OBSERVE.name)

    @cached_property
    def briefing(self) -> StoredBriefing | None:
        return StoredBriefing(self._briefing) if self._briefing else None

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """In speaking order."""
        return tuple(note for turn in turns_of(self.run.terms.mandate) if (note := self.get(note_step(*turn))))

    @cached_property
    def written(self) -> list[Passage]:
        """The passages of the notes, and then of the decision."""
        return [passage for each in (*self.notes, self.get(DECIDE)) if each for passage in each.passages]

    @cached_property
    def cited(self) -> set[str]:
        return {fact_id for passage in self.written for fact_id in passage.fact_ids}

    @cached_property
    def cited_facts(self) -> list[RawFact]:
        """Those of the briefing. The rest are memories."""
        return self.briefing.raw_facts(self.cited) if self.briefing else []


def steps_by_run(record: Record, runs: Sequence[Run], without: Iterable[Step[Any]] = ()) -> Iterator[RunSteps]:
    """`runs` are consecutive, oldest first. `without` names steps that are not worth reading."""
    query = select(steps).where(steps.c.run_id.between(bindparam("first"), bindparam("last")))
    prepared = Prepared(query.where(*(steps.c.name != step.name for step in without)))
    for start in range(0, len(runs), _PAGE):
        page = runs[start : start + _PAGE]
        texts: dict[str, dict[str, str]] = {run.run_id: {} for run in page}
        for row in record.database.execute(prepared, {"first": min(texts), "last": max(texts)}):
            texts[row.run_id][row.name] = row.result
        yield from (RunSteps(run, texts.pop(run.run_id)) for run in page)


def results(record: Record, step: Step[T]) -> Iterator[tuple[date, T]]:
    """What a step stored in each run that reached it, oldest first."""
    return ((day, from_json(step.result, stored)) for day, stored in _stored(record, step.name))


def deciders(record: Record) -> dict[date, str]:
    """The author of each decision, oldest first."""
    return {day: from_json(_Authored, stored).author for day, stored in _stored(record, DECIDE.name)}


def daily_quotes(record: Record, first: date, last: date) -> Iterator[tuple[date, list[Quote]]]:
    """The bars of each day that has any, with the splits and dividends that were reported late."""
    return _corrected(record, first, last, _quotes)


def all_bars(record: Record) -> Iterator[tuple[object, ...]]:
    """The day, ticker and `BAR_FIGURES` of every bar, oldest first, with the corrections that `daily_quotes` makes."""
    for day, found in _corrected(record, date.min, date.max, _figures):
        yield from ((day, *bar) for bar in sorted(found))


def dividend_payers(record: Record) -> set[str]:
    paid = select(bars.c.ticker).where(cast(bars.c.dividend, Float) > 0).distinct()
    return {row.ticker for row in record.database.execute(paid)}


def cash_flows(record: Record) -> list[CashFlow]:
    """Each stock's total cash flow, by kind of ledger entry."""
    keys = (postings.c.ticker, postings.c.kind)
    query = select(*keys, func.sum(postings.c.cents)).where(postings.c.account == "cash", postings.c.kind != "capital")
    return [CashFlow._make(row) for row in record.database.execute(query.group_by(*keys))]


def _corrected(
    record: Record, first: date, last: date, columns: Callable[[Table], Select[*tuple[Any, ...]]]
) -> Iterator[tuple[date, list[Any]]]:
    """`columns` selects from a table of bars, and begins with the ticker."""
    execute = record.database.execute
    corrected: dict[date, dict[str, tuple[object, ...]]] = {}
    for row in execute(columns(corrections).add_columns(corrections.c.day).order_by(corrections.c.run_id)):
        corrected.setdefault(row.day, {})[row.ticker] = tuple(row)[:-1]
    days = select(bars.c.day).where(bars.c.day.between(first, last)).distinct().order_by(bars.c.day)
    of_day = Prepared(columns(bars).where(bars.c.day == bindparam("day")))
    for day in (row.day for row in execute(days)):
        found = list(execute(of_day, {"day": day}))
        yield day, [late.get(row[0], row) for row in found] if (late := corrected.get(day)) else found


def _figures(table: Table) -> Select[*tuple[Any, ...]]:
    return select(table.c.ticker, *(cast(table.c[name], Float) for name in BAR_FIGURES))


def _quotes(table: Table) -> Select[str, float, float, float, float]:
    first_price, close, dividend, split = (
        cast(column, Float)
        for column in (func.coalesce(table.c.open, table.c.close), table.c.close, table.c.dividend, table.c.split)
    )
    return select(table.c.ticker, first_price, close, dividend, split)


def _stored(record: Record, name: str) -> Iterator[tuple[date, str]]:
    query = select(steps.c.run_id, steps.c.result).where(steps.c.name == name, steps.c.run_id > bindparam("after"))
    page, after = Prepared(query.order_by(steps.c.run_id).limit(_PAGE)), ""
    while rows := record.database.execute(page, {"after": after}):
        yield from ((date.fromisoformat(row.run_id), row.result) for row in rows)
        after = rows[-1].run_id
