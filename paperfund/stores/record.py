"""A fund's whole record, and the two ways to open it."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from sqlalchemy import select

from paperfund.fund.errors import BadInput, FundError
from paperfund.stores import schema
from paperfund.stores.books import Books
from paperfund.stores.calls import Calls
from paperfund.stores.database import Database
from paperfund.stores.inputs import Inputs
from paperfund.stores.runs import Runs, Steps
from paperfund.stores.tables import flags

DATABASE_FILE = "fund.db"

Clock = Callable[[], datetime]
Flag = Literal["backtest", "halted"]


def utc_now() -> datetime:
    return datetime.now(UTC)


class Record:
    def __init__(self, database: Database, clock: Clock = utc_now) -> None:
        self.database = database
        self.runs = Runs(database)
        self.steps = Steps(database)
        self.inputs = Inputs(database)
        self.books = Books(database)
        self.calls = Calls(database, clock)

    def flag(self, name: Flag) -> str:
        rows = self.database.execute(select(flags.c.value).where(flags.c.name == name))
        return rows[0][0] if rows else ""

    def set_flag(self, name: Flag, value: str) -> None:
        self.database.execute(flags.insert().prefix_with("OR REPLACE"), {"name": name, "value": value})


@contextmanager
def write_record(folder: Path, clock: Clock = utc_now) -> Iterator[Record]:
    """One writer at a time. The operating system holds the lock, so a kill releases it."""
    lock = FileLock(folder / "fund.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise FundError(f"Another paperfund command is working on the fund in {folder}. Wait for it to end.") from None
    try:
        with closing(Database(folder / DATABASE_FILE, writable=True)) as database:
            schema.prepare(database)
            yield Record(database, clock)
    finally:
        lock.release()


@contextmanager
def read_record(folder: Path, clock: Clock = utc_now) -> Iterator[Record]:
    """One unchanging snapshot, even while a run is writing. A fund that has never run reads as empty."""
    path, revision = folder / DATABASE_FILE, None
    if path.exists():
        with closing(Database(path, writable=False)) as database, database.one_commit():
            revision = schema.revision_of(database)
            if revision == schema.REVISIONS[-1]:
                yield Record(database, clock)
                return
    elif not (folder / "fund.toml").exists():
        raise BadInput(f"There is no fund in {folder}. Pass --fund DIR, or make one with `paperfund init`.")
    if revision:
        with write_record(folder, clock) as migrated:
            yield migrated
    else:
        with closing(Database(Path(":memory:"), writable=True)) as empty:
            schema.prepare(empty)
            yield Record(empty, clock)
