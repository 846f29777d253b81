"""One SQLite connection, shared by a run's threads."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any, cast

from sqlalchemy import (
    Connection,
    Engine,
    ExceptionContext,
    Executable,
    NullPool,
    Row,
    Table,
    create_engine,
    event,
    text,
)
from sqlalchemy.dialects.sqlite import insert

from paperfund.fund.errors import FundError

_opening: ContextVar[Path] = ContextVar("opening")


class StoreError(FundError):
    """The database could not be read or written. What was committed before is safe."""


class Database:
    def __init__(self, path: Path, *, writable: bool) -> None:
        self.path, self._lock = path, RLock()
        _opening.set(path)
        self._connection = _engine(writable).connect().execution_options(path=path)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """All or nothing. Never hold one across a model call: other threads wait for it."""
        with self._lock:
            connection = self._connection
            with connection.begin_nested() if connection.in_transaction() else connection.begin():
                yield connection

    @contextmanager
    def one_commit(self) -> Iterator[None]:
        """Let every transaction inside, on any thread, reach the disk together. A reader sees one snapshot."""
        with self._connection.begin():
            yield

    def execute(self, statement: Executable, values: Any = None) -> Sequence[Row[Any]]:
        with self._lock, self._open_transaction():
            result = self._connection.execute(statement, values)
            return result.all() if result.returns_rows else ()

    def changes(self, statement: Executable, values: Any) -> int:
        """How many rows it wrote."""
        with self._lock, self._open_transaction():
            return self._connection.execute(statement, values).rowcount

    def insert(self, table: Table, rows: Sequence[Mapping[str, Any]], *, keep_first: bool = False) -> None:
        if rows:
            self.execute(_insertion(table, keep_first), rows)

    def insert_plain(self, sql: str, rows: Sequence[tuple[object, ...]]) -> None:
        """For values that are already as SQLite holds them."""
        if rows:
            with self._lock, self._open_transaction():
                self._connection.exec_driver_sql(sql, rows)

    def _open_transaction(self) -> AbstractContextManager[object]:
        return nullcontext() if self._connection.in_transaction() else self._connection.begin()

    def copy_into(self, other: "Database") -> None:
        """A whole copy. Copying the file would lose what is still in the write-ahead log."""
        with self._driver() as source, other._driver() as target:
            source.backup(target)

    def write_ahead(self) -> None:
        """Let readers work while a run writes. The file remembers this."""
        with self._driver() as driver:
            driver.execute("PRAGMA journal_mode=WAL")

    def check_integrity(self) -> None:
        if (verdict := self.execute(text("PRAGMA quick_check(1)"))[0][0]) != "ok":
            _raise_explained(self.path, sqlite3.DatabaseError(verdict))

    @contextmanager
    def _driver(self) -> Iterator[sqlite3.Connection]:
        """For what cannot be done inside a transaction."""
        with self._lock:
            try:
                yield cast(sqlite3.Connection, self._connection.connection.driver_connection)
            except sqlite3.Error as error:
                _raise_explained(self.path, error)
                raise


@cache
def _engine(writable: bool) -> Engine:
    """One for every file, since an engine holds the compiled statements, and a command opens several databases."""
    engine = create_engine(
        "sqlite://", poolclass=NullPool, creator=lambda: sqlite3.connect(_opening.get(), check_same_thread=False)
    )

    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # the driver's own transactions would leave out reads and DDL
        connection.execute("PRAGMA foreign_keys=ON")
        connection.execute("PRAGMA synchronous=FULL" if writable else "PRAGMA query_only=ON")

    def explain(context: ExceptionContext) -> None:
        path = context.connection.get_execution_options()["path"] if context.connection else _opening.get()
        _raise_explained(path, context.original_exception)

    event.listen(engine, "connect", configure)
    event.listen(
        engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE" if writable else "BEGIN")
    )
    event.listen(engine, "handle_error", explain)
    return engine


def _raise_explained(path: Path, error: BaseException) -> None:
    if type(error) is sqlite3.DatabaseError:
        raise StoreError(f"{path} is damaged or is not a fund ({error}). Restore it from a backup.")
    if isinstance(error, sqlite3.OperationalError):
        raise StoreError(
            f"Could not use {path}: {error}. What was committed is safe; "
            "check the folder's free space and permissions, then run the command again."
        )


@cache
def _insertion(table: Table, keep_first: bool) -> Executable:
    """Made once, since SQLAlchemy works out a new statement's cache key afresh."""
    return insert(table).on_conflict_do_nothing() if keep_first else table.insert()
