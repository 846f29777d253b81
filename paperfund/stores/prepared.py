"""Statements that are compiled once and then run on the driver, which is several times as quick as SQLAlchemy."""

import sqlite3
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from sqlalchemy import ClauseElement, Select
from sqlalchemy.dialects import sqlite
from sqlalchemy.sql.compiler import SQLCompiler

_DIALECT = sqlite.dialect(paramstyle="named")

_Convert = Callable[[Any], Any]


class Prepared:
    """Values are converted by their columns' types, and rows have their columns' names, as with SQLAlchemy."""

    def __init__(self, statement: ClauseElement, columns: Sequence[str] | None = None) -> None:
        """`columns` are those that an insert or an update is given."""
        self._statement, self._columns = statement, columns

    def run(self, driver: sqlite3.Connection, values: Mapping[str, Any] | None) -> sqlite3.Cursor:
        return driver.execute(self._compiled.string, self._bound(values or {}))

    def run_many(self, driver: sqlite3.Connection, rows: Iterable[Mapping[str, Any]]) -> None:
        driver.executemany(self._compiled.string, map(self._bound, rows))

    def rows(self, cursor: sqlite3.Cursor) -> list[Any]:
        if not (found := cursor.fetchall()):
            return found
        row_type, converters = self._results
        if converters:
            columns: list[Iterable[Any]] = list(zip(*found, strict=True))
            for number, convert in converters:
                columns[number] = map(convert, columns[number])
            found = list(zip(*columns, strict=True))
        return [tuple.__new__(row_type, row) for row in found]

    def _bound(self, values: Mapping[str, Any]) -> dict[str, Any]:
        literals, converters = self._parameters
        bound = literals | dict(values)
        for name, convert in converters:
            bound[name] = convert(bound[name])
        return bound

    @cached_property
    def _compiled(self) -> SQLCompiler:
        return _DIALECT.statement_compiler(_DIALECT, self._statement, column_keys=self._columns)

    @cached_property
    def _parameters(self) -> tuple[dict[str, Any], list[tuple[str, _Convert]]]:
        binds = {name: bind for bind, name in self._compiled.bind_names.items()}
        converters = ((name, bind.type.dialect_impl(_DIALECT).bind_processor(_DIALECT)) for name, bind in binds.items())
        literals = {name: bind.value for name, bind in binds.items() if not bind.required}
        return literals, [(name, convert) for name, convert in converters if convert]

    @cached_property
    def _results(self) -> tuple[type, list[tuple[int, _Convert]]]:
        assert isinstance(self._statement, Select)
        columns = self._statement.selected_columns
        converters = (column.type.dialect_impl(_DIALECT).result_processor(_DIALECT, None) for column in columns)
        row_type: type = namedtuple("Row", columns.keys(), rename=True)  # type: ignore[misc]
        return row_type, [(number, convert) for number, convert in enumerate(converters) if convert]
