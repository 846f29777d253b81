"""One SQLite connection, shared by a run's threads."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from sqlalchemy import URL, Connection, Executable, NullPool, Row, Table, create_engine, event
from sqlalchemy.engine import ExceptionContext

from paperfund.fund.errors import FundError


class StoreError(FundError):
    """The database could not be read or written. What was committed before is safe."""


class Database:
    def __init__(self, path: Path, *, writable: bool) -> None:
        self.path, self._writable, self._lock = path, writable, RLock()
        url = URL.create("sqlite", database=str(path))
        engine = create_engine(url, poolclass=NullPool, connect_args={"check_same_thread": False})
        event.listen(engine, "connect", self._configure)
        event.listen(engine, "begin", self._begin)
        event.listen(engine, "handle_error", self._explain)
        self._connection = engine.connect()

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
        with self._lock:
            if not self._connection.in_transaction():
                with self._connection.begin():
                    return self.execute(statement, values)
            result = self._connection.execute(statement, values)
            return result.all() if result.returns_rows else ()

    def insert(self, table: Table, rows: Sequence[Mapping[str, Any]], *, keep_first: bool = False) -> None:
        if rows:
            self.execute(table.insert().prefix_with("OR IGNORE") if keep_first else table.insert(), rows)

    def copy_to(self, path: Path) -> None:
        """A whole copy. Copying the file would lose what is still in the write-ahead log."""
        with self._lock:
            source = self._connection.connection.driver_connection
            assert source is not None
            copy = sqlite3.connect(path)
            try:
                source.backup(copy)
            except sqlite3.Error as error:
                raise StoreError(f"Could not copy {self.path} to {path}: {error}. Check for free space.") from error
            finally:
                copy.close()

    def _configure(self, connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # the driver's own transactions would leave out reads and DDL
        connection.execute("PRAGMA foreign_keys=ON")
        connection.execute("PRAGMA synchronous=FULL" if self._writable else "PRAGMA query_only=ON")

    def write_ahead(self) -> None:
        """Let readers work while a run writes. The file remembers this."""
        driver = self._connection.connection.driver_connection
        assert driver is not None
        driver.execute("PRAGMA journal_mode=WAL")

    def _begin(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if self._writable else "BEGIN")

    def _explain(self, context: ExceptionContext) -> None:
        error = context.original_exception
        if type(error) is sqlite3.DatabaseError:
            raise StoreError(f"{self.path} is damaged or is not a fund ({error}). Restore it from a backup.")
        if isinstance(error, sqlite3.OperationalError):
            raise StoreError(
                f"Could not use {self.path}: {error}. What was committed is safe; "
                "check the folder's free space and permissions, then run the command again."
            )
