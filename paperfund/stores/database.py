"""One SQLite connection, shared by a run's threads."""

import sqlite3
import zlib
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
from paperfund.stores.prepared import Prepared

_opening: ContextVar[Path] = ContextVar("opening")


class StoreError(FundError):
    """The database could not be read or written. What was committed before is safe."""


class Database:
    def __init__(self, path: Path, *, writable: bool) -> None:
        self.path, self._lock, self._explaining = path, RLock(), _Explaining(path)
        _opening.set(path)
        self._connection = _engine(writable).connect().execution_options(path=path)
        self._sqlite = cast(sqlite3.Connection, self._connection.connection.driver_connection)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """All or nothing. Never hold one across a model call: other threads wait for it."""
        with self._lock, self._savepoint() if self._in_transaction() else self._connection.begin():
            yield self._connection

    def one_commit(self) -> AbstractContextManager[object]:
        """Let every transaction inside, on any thread, reach the disk together. A reader sees one snapshot."""
        return self._open_transaction()

    def execute(self, statement: Executable | Prepared, values: Any = None) -> Sequence[Row[Any]]:
        with self._lock, self._open_transaction():
            if isinstance(statement, Prepared):
                with self._explaining:
                    return statement.rows(statement.run(self._sqlite, values))
            result = self._connection.execute(statement, values)
            return result.all() if result.returns_rows else ()

    def changes(self, statement: Executable | Prepared, values: Any) -> int:
        """How many rows it wrote."""
        with self._lock, self._open_transaction(), self._explaining:
            if isinstance(statement, Prepared):
                return statement.run(self._sqlite, values).rowcount
            return self._connection.execute(statement, values).rowcount

    def insert(self, table: Table, rows: Sequence[Mapping[str, Any]], *, keep_first: bool = False) -> None:
        if rows:
            with self._lock, self._open_transaction(), self._explaining:
                _insertion(table, tuple(rows[0]), keep_first).run_many(self._sqlite, rows)

    def insert_plain(self, sql: str, rows: Sequence[tuple[object, ...]]) -> None:
        """For values that are already as SQLite holds them."""
        with self._lock, self._open_transaction(), self._explaining:
            self._sqlite.executemany(sql, rows)

    @contextmanager
    def _savepoint(self) -> Iterator[None]:
        with self._explaining:
            self._sqlite.execute("SAVEPOINT step")
            try:
                yield
            except BaseException:
                if self._sqlite.in_transaction:  # a full disk rolls the whole of it back
                    self._sqlite.execute("ROLLBACK TO step")
                raise
            finally:
                if self._sqlite.in_transaction:
                    self._sqlite.execute("RELEASE step")

    def _open_transaction(self) -> AbstractContextManager[object]:
        return nullcontext() if self._in_transaction() else self._connection.begin()

    def _in_transaction(self) -> bool:
        """SQLite rolls a transaction back by itself when a write fails. Nothing may then go on as if it had not."""
        if (is_open := self._connection.in_transaction()) and not self._sqlite.in_transaction:
            _raise_explained(self.path, sqlite3.OperationalError("a write failed"))
        return is_open

    def copy_into(self, other: "Database") -> None:
        """A whole copy. Copying the file would lose what is still in the write-ahead log."""
        with self._lock, other._lock, other._explaining:
            self._sqlite.backup(other._sqlite)

    def write_ahead(self) -> None:
        """Let readers work while a run writes. The file remembers this."""
        with self._lock, self._explaining:
            self._sqlite.execute("PRAGMA journal_mode=WAL")

    def check_integrity(self) -> None:
        if (verdict := self.execute(text("PRAGMA quick_check(1)"))[0][0]) != "ok":
            _raise_explained(self.path, sqlite3.DatabaseError(verdict))


class _Explaining:
    """Words the driver's errors. It is a class, since a generator would cost more than most statements."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error:
            _raise_explained(self._path, error)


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
    if type(error) in (sqlite3.DatabaseError, zlib.error):
        raise StoreError(f"{path} is damaged or is not a fund ({error}). Restore it from a backup.")
    if isinstance(error, sqlite3.OperationalError):
        raise StoreError(
            f"Could not use {path}: {error}. What was committed is safe; "
            "check the folder's free space and permissions, then run the command again."
        )


@cache
def _insertion(table: Table, columns: tuple[str, ...], keep_first: bool) -> Prepared:
    return Prepared(insert(table).on_conflict_do_nothing() if keep_first else table.insert(), columns)
