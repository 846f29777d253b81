"""Creates a database, or brings an older one up to date."""

from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Column, MetaData, Table, Text, select, text

from paperfund.fund.errors import BadInput
from paperfund.fund.runs import Release
from paperfund.stores.database import Database, StoreError
from paperfund.stores.fund.tables import metadata, runs

# Oldest first. Listed here so that opening a current database need not import Alembic.
REVISIONS = ("0001", "0002")
MIGRATIONS = Path(__file__).with_name("migrations")

_version = Table("alembic_version", MetaData(), Column("version_num", Text, primary_key=True))


class NewerFormat(BadInput):
    pass


def revision_of(database: Database) -> str | None:
    """None for an empty database. One that this version cannot know is refused, untouched."""
    names = {name for (name,) in database.execute(text("SELECT name FROM sqlite_master"))}
    if not names:
        return None
    if _version.name not in names:
        raise BadInput(f"{database.path} is not a paperfund database. Move it out of the fund's folder.")
    revision = str(database.execute(select(_version))[0][0])
    if revision not in REVISIONS:
        raise NewerFormat(f"{database.path} was written by a newer paperfund (format {revision}). {_cure(database)}")
    return revision


def _cure(database: Database) -> str:
    with suppress(StoreError):
        for row in database.execute(select(runs.c.release, runs.c.commit).order_by(runs.c.run_id.desc()).limit(1)):
            return f"Upgrade to open it: its last run was made by {Release(*row)}."
    return "Upgrade to open it."


def prepare(database: Database) -> None:
    revision = revision_of(database)
    database.write_ahead()
    if revision is None:
        with database.transaction() as connection:
            metadata.create_all(connection)
            _version.create(connection)
            database.insert(_version, [{"version_num": REVISIONS[-1]}])
    elif revision != REVISIONS[-1]:
        safety = database.path.with_name(f"{database.path.name}.format-{revision}")
        with closing(Database(safety, writable=True)) as copy:
            database.copy_into(copy)
        _migrate(database)


def _migrate(database: Database) -> None:
    from alembic import command
    from alembic.config import Config

    with database.transaction() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
