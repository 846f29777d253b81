"""Runs say what made them, letters join the chain, digests can be stamped, and bars name their source."""

from alembic import op
from sqlalchemy import Boolean, Column, Date, ForeignKey, Integer, Text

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
    for table in ("bars", "corrections"):
        op.add_column(table, Column("source", Text, nullable=False, server_default=""))
    _key_orders_by_reason()
    op.create_table("timestamps", Column("digest", Text, primary_key=True), Column("token", Text, nullable=False))


def _key_orders_by_reason() -> None:
    """A trim and the manager may both sell a stock."""
    op.rename_table("orders", "old_orders")
    op.create_table(
        "orders",
        Column("run_id", Text, ForeignKey("runs.run_id"), primary_key=True),
        Column("ticker", Text, primary_key=True),
        Column("side", Text, nullable=False),
        Column("reason", Text, primary_key=True),
        Column("shares", Integer, nullable=False),
        Column("fill_on", Date, nullable=False),
    )
    op.execute("INSERT INTO orders SELECT run_id, ticker, side, reason, shares, fill_on FROM old_orders")
    op.drop_table("old_orders")
