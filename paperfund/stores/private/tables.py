"""The tables of `private.db`. A change here needs a migration."""

from sqlalchemy import DDL, Boolean, Column, Float, Integer, MetaData, Table, Text, event

from paperfund.stores.columns import ExactDecimal, Moment
from paperfund.stores.fund.tables import attempts

metadata = MetaData()

# Release 0.1 knows nothing of Alembic's stamp here, and refuses a newer file only by this number.
event.listen(metadata, "after_create", DDL("PRAGMA user_version = 2"))  # type: ignore[no-untyped-call]

attempts.to_metadata(metadata)  # model calls are logged as in a fund

exchanges = Table(
    "exchanges",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("conversation", Text, nullable=False, index=True),
    Column("asked_at", Moment, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("question", "answer", "status")),
    *(Column(name, Float, nullable=False) for name in ("confidence", "seconds")),
    *(Column(name, Integer, nullable=False) for name in ("tool_calls", "tool_failures", "claims_blocked")),
    Column("traced", Boolean, nullable=False),
    Column("helpful", Boolean),
    Column("comment", Text, nullable=False, server_default=""),
    *(Column(name, Text, nullable=False, server_default="") for name in ("target", "visitor", "form")),
    Column("document", Text),
)

proposals = Table(
    "proposals",
    metadata,
    Column("id", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("action", "target", "entry", "status")),
    Column("proposed_at", Moment, nullable=False),
    *(Column(name, Text, nullable=False, server_default="") for name in ("exchange", "record", "outcome")),
)

properties = Table(
    "properties",
    metadata,
    Column("key", Text, primary_key=True),  # the name without its case, which SQLite folds only for ASCII
    *(Column(name, Text, nullable=False) for name in ("name", "linked_holding", "linked_liability")),
    *(Column(name, ExactDecimal, nullable=False) for name in ("value", "mortgage")),
    *(Column(name, ExactDecimal) for name in ("rate", "monthly_rent")),
    Column("years_left", Integer),
    Column("changed_at", Moment, nullable=False),
)
