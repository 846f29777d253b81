"""A person's own database: their questions, what those cost, and what they have confirmed. No fund ever reads it."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import text

from paperfund.stores.database import Database
from paperfund.stores.fund.calls import Calls
from paperfund.stores.fund.record import Clock, utc_now
from paperfund.stores.private import tables
from paperfund.stores.private.conversations import Conversations
from paperfund.stores.private.properties import Properties
from paperfund.stores.private.proposals import Proposals
from paperfund.stores.schema import MIGRATIONS, Schema

HOME_VARIABLE = "PAPERFUND_HOME"
PRIVATE_FILE = "private.db"
SCHEMA = Schema(
    tables.metadata, MIGRATIONS / "private", ("0001", "0002"), f"Move it, or set {HOME_VARIABLE} to another folder."
)


class PrivateStore:
    def __init__(self, database: Database, clock: Clock = utc_now) -> None:
        self.database = database
        self.calls = Calls(database, clock, store_text=False)
        self.conversations = Conversations(database)
        self.proposals = Proposals(database, clock)
        self.properties = Properties(database, clock)


def private_path() -> Path:
    """Never from a .env, which would give a person other records in each folder."""
    return Path(os.environ.get(HOME_VARIABLE) or user_data_path("paperfund", appauthor=False)) / PRIVATE_FILE


@contextmanager
def open_private(path: Path | None, clock: Clock = utc_now) -> Iterator[PrivateStore]:
    """With no path, one in memory."""
    if path:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    with closing(Database(path or Path(":memory:"), writable=True)) as database:
        database.execute(text("PRAGMA secure_delete = ON"))  # or deleted words would stay in the file
        SCHEMA.prepare(database)
        yield PrivateStore(database, clock)
