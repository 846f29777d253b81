"""Queries over a fund's whole history. They stream or aggregate, so memory use does not grow with its age."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Float, Select, Table, bindparam, cast, func, select

from paperfund.fund.money import Cents
from paperfund.fund.runs import OBSERVE, SIGNALS, Step
from paperfund.stores.columns import from_json
from paperfund.stores.fund.record import Record
from paperfund.stores.fund.tables import bars, corrections, postings, steps

T = TypeVar("T")

# A ticker, its first price, close, dividend and split.
Quote = tuple[str, float, float, float, float]

BAR_FIGURES = ("open", "high", "low", "close", "volume", "dividend", "split")

_PAGE = 50


class CashFlow(NamedTuple):
    ticker: str
    kind: str
    cents: Cents


def results(record: Record, step: Step[T]) -> Iterator[tuple[date, T]]:
    """What a step stored in each run that reached it, oldest first."""
    return ((day, from_json(step.result, stored)) for day, stored in _stored(record, step.name))


def raw_facts(record: Record) -> Iterator[tuple[date, list[list[object]]]]:
    """Each briefing's facts as lists of JSON values, in `Fact`'s field order. Validating them would be far slower."""
    return ((day, json.loads(stored)["facts"]) for day, stored in _stored(record, OBSERVE.name))


def raw_signals(record: Record) -> Iterator[tuple[date, list[str], list[list[Any]]]]:
    """Each day's signals by name, and their readings as lists of JSON values, in `SignalValue`'s field order."""
    for day, stored in _stored(record, SIGNALS.name):
        signals = json.loads(stored)
        yield day, [metric["name"] for metric in signals["metrics"]], signals["readings"]


def bar_days(record: Record, first: date, last: date) -> list[date]:
    query = select(bars.c.day).where(bars.c.day.between(first, last)).distinct().order_by(bars.c.day)
    return [row.day for row in record.database.execute(query)]


def daily_quotes(record: Record, days: Iterable[date]) -> Iterator[tuple[date, list[Quote]]]:
    """Each day's bars, with the splits and dividends that were reported late."""
    return _corrected(record, days, _quotes)


def all_bars(record: Record) -> Iterator[tuple[object, ...]]:
    """The day, ticker and `BAR_FIGURES` of every bar, oldest first, with the corrections that `daily_quotes` makes."""
    for day, found in _corrected(record, bar_days(record, date.min, date.max), _figures):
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
    record: Record, days: Iterable[date], columns: Callable[[Table], Select[*tuple[Any, ...]]]
) -> Iterator[tuple[date, list[Any]]]:
    """`columns` selects from a table of bars, and begins with the ticker."""
    execute = record.database.execute
    corrected: dict[date, dict[str, tuple[object, ...]]] = {}
    for row in execute(columns(corrections).add_columns(corrections.c.day).order_by(corrections.c.run_id)):
        corrected.setdefault(row.day, {})[row.ticker] = tuple(row)[:-1]
    of_day = columns(bars).where(bars.c.day == bindparam("day"))
    for day in days:
        late = corrected.get(day, {})
        yield day, [late.get(row[0]) or tuple(row) for row in execute(of_day, {"day": day})]


def _figures(table: Table) -> Select[*tuple[Any, ...]]:
    return select(table.c.ticker, *(cast(table.c[name], Float) for name in BAR_FIGURES))


def _quotes(table: Table) -> Select[str, float, float, float, float]:
    first_price, close, dividend, split = (
        cast(column, Float)
        for column in (func.coalesce(table.c.open, table.c.close), table.c.close, table.c.dividend, table.c.split)
    )
    return select(table.c.ticker, first_price, close, dividend, split)


def _stored(record: Record, name: str) -> Iterator[tuple[date, str]]:
    page = select(steps.c.run_id, steps.c.result).where(steps.c.name == name, steps.c.run_id > bindparam("after"))
    page, after = page.order_by(steps.c.run_id).limit(_PAGE), ""
    while rows := record.database.execute(page, {"after": after}):
        yield from ((date.fromisoformat(row.run_id), row.result) for row in rows)
        after = rows[-1].run_id
