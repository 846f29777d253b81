"""Opens a fund's database for reading, for writing or in memory, as a Record of all its stores."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from sqlalchemy import bindparam, select

from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.runs import Release
from paperfund.stores.database import Database, StoreError
from paperfund.stores.fund.books import Books
from paperfund.stores.fund.calls import Calls
from paperfund.stores.fund.letters import Letters, Posts
from paperfund.stores.fund.market_data import MarketData
from paperfund.stores.fund.memories import Memories
from paperfund.stores.fund.runs import Runs, Steps
from paperfund.stores.fund.tables import flags, metadata, runs
from paperfund.stores.fund.timestamps import Timestamps
from paperfund.stores.prepared import Prepared
from paperfund.stores.schema import MIGRATIONS, Schema

DATABASE_FILE = "fund.db"

_FLAG = Prepared(select(flags.c.value).where(flags.c.name == bindparam("name")))

Clock = Callable[[], datetime]
FlagName = Literal["backtest", "halted", "training_cutoffs"]


def _how_to_upgrade(database: Database) -> str:
    with suppress(StoreError):
        for row in database.execute(select(runs.c.release, runs.c.commit).order_by(runs.c.run_id.desc()).limit(1)):
            return f"Upgrade to open it: its last run was made by {Release(*row)}."
    return "Upgrade to open it."


SCHEMA = Schema(metadata, MIGRATIONS / "fund", ("0001", "0002"), "Move it out of the fund's folder.", _how_to_upgrade)


def utc_now() -> datetime:
    return datetime.now(UTC)


class Record:
    def __init__(self, database: Database, clock: Clock = utc_now) -> None:
        self.database = database
        self.runs = Runs(database)
        self.steps = Steps(database)
        self.inputs = MarketData(database)
        self.books = Books(database)
        self.memories = Memories(database)
        self.letters = Letters(database)
        self.posts = Posts(database)
        self.timestamps = Timestamps(database)
        self.calls = Calls(database, clock)

    def flag(self, name: FlagName) -> str:
        rows = self.database.execute(_FLAG, {"name": name})
        return rows[0][0] if rows else ""

    def set_flag(self, name: FlagName, value: str) -> None:
        self.database.execute(flags.insert().prefix_with("OR REPLACE"), {"name": name, "value": value})


def require_fund(folder: Path) -> None:
    home = folder.parent.parent if folder.parent.name == "league" else folder  # a member that has yet to run
    if not any(path.is_file() for path in (folder / DATABASE_FILE, folder / "fund.toml", home / "fund.toml")):
        raise BadInput(f"There is no fund in {folder}. Pass --fund DIR, or make one with `paperfund init`.")


@contextmanager
def writer_lock(folder: Path) -> Iterator[None]:
    """One writer at a time. The operating system holds the lock, so a kill releases it."""
    try:
        held = FileLock(folder / "fund.lock", blocking=False).acquire()
    except Timeout:
        raise FundError(
            f"Another paperfund command is running on {folder.resolve()}. Wait for it to end, or stop it with Ctrl-C."
        ) from None
    with held:
        yield


@contextmanager
def write_record(folder: Path, clock: Clock = utc_now) -> Iterator[Record]:
    with writer_lock(folder), closing(Database(folder / DATABASE_FILE, writable=True)) as database:
        revision = SCHEMA.revision_of(database)
        database.write_ahead()
        if revision not in (None, SCHEMA.revisions[-1]):
            with closing(Database(folder / f"{DATABASE_FILE}.format-{revision}", writable=True)) as safety_copy:
                database.copy_into(safety_copy)
        SCHEMA.prepare(database)
        yield Record(database, clock)


@contextmanager
def read_record(folder: Path, clock: Clock = utc_now) -> Iterator[Record]:
    """One unchanging snapshot, even while a run is writing. A fund that has never run reads as empty."""
    require_fund(folder)
    path, revision = folder / DATABASE_FILE, None
    if path.exists():
        with closing(Database(path, writable=False)) as database, database.one_commit():
            revision = SCHEMA.revision_of(database)
            if revision == SCHEMA.revisions[-1]:
                yield Record(database, clock)
                return
    # What is left is an older format, which opening for writing migrates, or no database yet.
    with write_record(folder, clock) if revision else scratch_record(clock=clock) as record:
        yield record


@contextmanager
def scratch_record(original: Record | None = None, clock: Clock = utc_now) -> Iterator[Record]:
    """A record in memory: a copy of `original`, or empty."""
    with closing(Database(Path(":memory:"), writable=True)) as database:
        if original:
            original.database.copy_into(database)
        SCHEMA.prepare(database)
        yield Record(database, clock)
