"""Reads and writes table rows as plain JSON values, for backups."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from sqlalchemy import Column, ColumnElement, Float, Integer, Table, Text, column, select, table, true

from paperfund.stores.columns import CompressedText
from paperfund.stores.database import Database
from paperfund.stores.fund.tables import attempts, metadata, runs

# A table's name, and its values by column.
PlainRow = tuple[str, dict[str, Any]]


def rows_of(database: Database, run_id: str | None) -> Iterator[PlainRow]:
    """A run's rows, ending with its row in `runs`. With None, the rows that belong to no run."""
    for source in reversed(metadata.sorted_tables):
        if (condition := _belongs(source, run_id)) is not None and source is not runs:
            yield from _read(database, source, condition)
    if run_id:
        yield run_row(database, run_id)


def run_row(database: Database, run_id: str) -> PlainRow:
    return next(_read(database, runs, runs.c.run_id == run_id))


def with_defaults(row: PlainRow) -> PlainRow:
    """A row of an older format gets the columns added since, with the values that a migration gives them."""
    name, values = row
    return name, _defaults(name) | values


@cache
def _defaults(name: str) -> dict[str, Any]:
    return {c.name: c.info["default"] for c in metadata.tables[name].c if "default" in c.info}


def add_rows(database: Database, rows: Iterable[PlainRow]) -> None:
    by_table: dict[str, list[dict[str, Any]]] = {}
    for name, values in rows:
        by_table.setdefault(name, []).append(values)
    with database.transaction():
        for target in metadata.sorted_tables:
            if values_list := by_table.get(target.name):
                plain = table(target.name, *(column(c.name, _plain_type(c)) for c in target.c))
                database.execute(plain.insert(), values_list)


def key_of(row: PlainRow) -> tuple[Any, ...]:
    name, values = row
    return name, *(values[key.name] for key in metadata.tables[name].primary_key)


def _belongs(source: Table, run_id: str | None) -> ColumnElement[bool] | None:
    if source is attempts:
        return attempts.c.scope == run_id if run_id else attempts.c.scope.not_in(select(runs.c.run_id))
    if "run_id" not in source.c:
        return None if run_id else true()
    return source.c.run_id == run_id if run_id else None


def _read(database: Database, source: Table, condition: ColumnElement[bool]) -> Iterator[PlainRow]:
    query = select(*(column(c.name, _plain_type(c)) for c in source.c)).select_from(source).where(condition)
    return ((source.name, row._asdict()) for row in database.execute(query.order_by(*source.primary_key)))


def _plain_type(source: Column[Any]) -> Any:
    return source.type if isinstance(source.type, CompressedText | Integer | Float) else Text
