"""Exchanges keep their whole answer and say whose they are, and proposals name their answer and their record."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("target", "visitor", "form"):
        op.add_column("exchanges", Column(name, Text, nullable=False, server_default=""))
    op.add_column("exchanges", Column("document", Text))
    # A conversation was stored as "TARGET NAME".
    op.execute(
        "UPDATE exchanges SET target = substr(conversation, 1, instr(conversation, ' ') - 1), "
        "conversation = substr(conversation, instr(conversation, ' ') + 1)"
    )
    for name in ("exchange", "record", "outcome"):
        op.add_column("proposals", Column(name, Text, nullable=False, server_default=""))
    # These do not say what their record held, so nothing could tell whether it has changed.
    op.execute("UPDATE proposals SET status = 'withdrawn' WHERE action = 'change_property' AND status = 'waiting'")
    op.execute("PRAGMA user_version = 2")  # all that release 0.1 looks at
