import shutil
from dataclasses import replace

import pytest
from alembic.script import ScriptDirectory

from paperfund.stores.fund import record
from paperfund.stores.private import database
from paperfund.stores.schema import MIGRATIONS
from tests.support.funds import Fund

NEXT = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "next", "{last}"


def upgrade():
    op.add_column("runs", sa.Column("mood", sa.Text))
    {then}
"""


@pytest.fixture
def fund(tmp_path):
    fund = Fund(tmp_path / "fund")
    fund.run("2024-06-03")
    return fund


def add_a_migration(tmp_path, monkeypatch, then="pass"):
    schema = record.SCHEMA
    folder = shutil.copytree(schema.migrations, tmp_path / "migrations")
    (folder / "next.py").write_text(NEXT.format(last=schema.revisions[-1], then=then))
    monkeypatch.setattr(record, "SCHEMA", replace(schema, migrations=folder, revisions=(*schema.revisions, "next")))


@pytest.mark.parametrize("schema", [record.SCHEMA, database.SCHEMA])
def test_the_listed_revisions_are_alembics(schema):
    scripts = ScriptDirectory(str(MIGRATIONS), version_locations=[schema.migrations]).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == schema.revisions


def test_a_migration_runs_by_itself_after_a_safety_copy(fund, tmp_path, monkeypatch):
    before, old = fund.export(), record.SCHEMA.revisions[-1]
    add_a_migration(tmp_path, monkeypatch)
    assert fund.export() == before
    assert fund.sql("SELECT mood FROM runs") == [(None,)]
    assert fund("verify").code == 0
    monkeypatch.undo()
    (fund.folder / f"fund.db.format-{old}").replace(fund.folder / "fund.db")
    assert fund.export() == before


def test_a_migration_that_fails_changes_nothing(fund, tmp_path, monkeypatch):
    before = fund.sql("SELECT * FROM runs")
    add_a_migration(tmp_path, monkeypatch, then="raise ValueError")
    assert fund("status").code == 1
    assert fund.sql("SELECT * FROM runs") == before


@pytest.mark.parametrize("command", [["status"], ["run", "--date", "2024-06-04"], ["halt"]])
def test_a_newer_database_is_refused_untouched(fund, command):
    fund.sql("UPDATE alembic_version SET version_num = '9999'")
    before = (fund.folder / "fund.db").read_bytes()
    result = fund(*command)
    assert result.code == 2
    assert "newer paperfund" in result.err
    assert (fund.folder / "fund.db").read_bytes() == before


def test_a_file_that_is_no_database_is_named(fund):
    fund.write("fund.db", "not a database, " * 100)
    assert "is damaged" in fund("status").err
