"""Creates a database, or brings an older one up to date with Alembic. It serves both `fund.db` and `private.db`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, Table, Text, create_mock_engine, select, text
from sqlalchemy.dialects import sqlite

from paperfund.fund.errors import BadInput
from paperfund.stores.database import Database

MIGRATIONS = Path(__file__).with_name("migrations")

_version = Table("alembic_version", MetaData(), Column("version_num", Text, primary_key=True))


class NewerFormat(BadInput):
    pass


@dataclass(frozen=True)
class Schema:
    metadata: MetaData
    migrations: Path
    revisions: tuple[str, ...]  # oldest first; listed so that opening a current database need not import Alembic
    if_foreign: str  # what to do with another program's file
    if_newer: Callable[[Database], str] = lambda _: "Upgrade to open it."

    def revision_of(self, database: Database) -> str | None:
        """None for an empty database. One that this version cannot read is refused, untouched."""
        names = {name for (name,) in database.execute(text("SELECT name FROM sqlite_master"))}
        if not names:
            return None
        if _version.name in names:
            revision = str(database.execute(select(_version))[0][0])
        elif "exchanges" in names & self.metadata.tables.keys():  # the first private.db was not stamped
            revision = self.revisions[0]
        else:
            raise BadInput(f"{database.path} is not a paperfund database. {self.if_foreign}")
        if revision not in self.revisions:
            cure = self.if_newer(database)
            raise NewerFormat(f"{database.path} was written by a newer paperfund (format {revision}). {cure}")
        return revision

    def prepare(self, database: Database) -> None:
        """In one transaction, so that a migration that fails changes nothing."""
        with database.transaction() as connection:
            revision = self.revision_of(database)
            if revision is None:
                for statement in self._definitions:
                    connection.exec_driver_sql(statement)
                database.insert(_version, [{"version_num": self.revisions[-1]}])
            elif revision != self.revisions[-1]:
                self._migrate(connection)

    @cached_property
    def _definitions(self) -> list[str]:
        """Compiled once, since each look at a fund that has yet to run makes an empty database."""
        statements: list[str] = []
        engine = create_mock_engine(
            "sqlite://", lambda ddl, *_, **__: statements.append(str(ddl.compile(dialect=sqlite.dialect())))
        )
        self.metadata.create_all(engine, checkfirst=False)
        _version.create(engine)
        return statements

    def _migrate(self, connection: Connection) -> None:
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": connection})
        config.set_main_option("path_separator", "newline")
        for option, folder in ("script_location", MIGRATIONS), ("version_locations", self.migrations):
            config.set_main_option(option, str(folder).replace("%", "%%"))
        command.upgrade(config, "head")
