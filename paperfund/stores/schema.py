"""Creates a database, or brings an older one up to date."""

from contextlib import closing
from pathlib import Path

from sqlalchemy import Column, MetaData, Table, Text, select, text

from paperfund.fund.errors import BadInput
from paperfund.stores.database import Database
from paperfund.stores.tables import metadata

# Oldest first. Listed here so that opening a current database need not import Alembic.
REVISIONS = ("0001",)
MIGRATIONS = Path(__file__).with_name("migrations")

_version = Table("alembic_version", MetaData(), Column("version_num", Text, primary_key=True))


def revision_of(database: Database) -> str | None:
    """None for an empty database. One that this version cannot know is refused, untouched."""
    names = {name for (name,) in database.execute(text("SELECT name FROM sqlite_master"))}
    if not names:
        return None
    if _version.name not in names:
        raise BadInput(f"{database.path} is not a paperfund database. Move it out of the fund's folder.")
    revision = str(database.execute(select(_version))[0][0])
    if revision not in REVISIONS:
        raise BadInput(f"{database.path} was written by a newer paperfund (format {revision}). Upgrade to open it.")
    return revision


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
