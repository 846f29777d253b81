"""Runs say what made them, letters join the chain, and digests can be stamped."""

from alembic import op
from sqlalchemy import Boolean, Column, Integer, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", Column("accounting", Integer, nullable=False, server_default="1"))
    op.add_column("runs", Column("digest_format", Integer, nullable=False, server_default="1"))
    op.add_column("runs", Column("release", Text, nullable=False, server_default="0.1.0"))
    op.add_column("runs", Column("commit", Text, nullable=False, server_default="9b69eb8"))
    op.add_column("runs", Column("backtest", Boolean))
    op.add_column("runs", Column("salt", Text, nullable=False, server_default=""))
    op.add_column("letters", Column("after", Text, nullable=False, server_default=""))
    op.add_column("letters", Column("digest", Text))
    op.create_table("timestamps", Column("digest", Text, primary_key=True), Column("token", Text, nullable=False))
