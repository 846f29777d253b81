"""The SHA-256 chain over runs. Columns are named here, so that a later format can add more without moving it."""

import json
from hashlib import sha256
from typing import Any

from sqlalchemy import Select, Table, Text, bindparam, select, type_coerce

from paperfund.stores import tables
from paperfund.stores.columns import CompressedText
from paperfund.stores.database import Database

_RUN_ID = bindparam("run_id", type_=Text)


def _rows(table: Table, names: str, run_column: str = "run_id") -> Select[Any]:
    # As SQLite holds them, but uncompressed: that is quicker, and needs no Python to reproduce.
    columns = [table.c[name] for name in names.split()]
    plain = [c if isinstance(c.type, CompressedText) else type_coerce(c, Text) for c in columns]
    return select(*plain).where(table.c[run_column] == _RUN_ID).order_by(*table.primary_key)


PARTS = {
    "run": _rows(tables.runs, "run_id mode agenda engine status cutoff terms"),
    "bars": _rows(tables.bars, "day ticker open high low close volume dividend split"),
    "corrections": _rows(tables.corrections, "day ticker open high low close volume dividend split"),
    "headlines": _rows(tables.headlines, "published ticker text summary publisher"),
    "filings": _rows(
        tables.filings,
        "filed ticker period_start period_end timeframe revenue operating_income net_income eps_diluted "
        "shares_diluted assets liabilities equity operating_cash_flow",
    ),
    "companies": _rows(tables.companies, "ticker name sector"),
    "replies": _rows(tables.attempts, "role round purpose model reply", "scope").where(
        tables.attempts.c.status == "accepted"
    ),
    "steps": _rows(tables.steps, "name result"),
    "memories": _rows(tables.memories, "kind known ticker source text"),
    "blocks": _rows(tables.blocks, "step role author kind words repaired"),
    "orders": _rows(tables.orders, "ticker side shares reason fill_on"),
    "fills": _rows(tables.fills, "ordered_by ticker side shares price fee reason"),
    "postings": _rows(tables.postings, "entry kind ticker account cents shares"),
    "valuation": _rows(tables.valuations, "cash nav benchmark"),
}
_PREVIOUS = (
    select(tables.runs.c.digest).where(tables.runs.c.run_id < _RUN_ID).order_by(tables.runs.c.run_id.desc()).limit(1)
)


def contents(database: Database, run_id: str) -> dict[str, list[tuple[Any, ...]]]:
    """Everything that a run's digest covers, by part."""
    return {name: [tuple(row) for row in database.execute(query, {"run_id": run_id})] for name, query in PARTS.items()}


def digest_of(database: Database, run_id: str) -> str:
    previous = database.execute(_PREVIOUS, {"run_id": run_id})
    parts = {name: rows for name, rows in contents(database, run_id).items() if rows}
    chained = [previous[0][0] if previous else None, parts]
    return sha256(json.dumps(chained, separators=(",", ":")).encode()).hexdigest()


def first_broken_link(database: Database) -> str | None:
    runs = database.execute(select(tables.runs.c.run_id, tables.runs.c.digest).order_by(tables.runs.c.run_id))
    return next((run.run_id for run in runs if run.digest and run.digest != digest_of(database, run.run_id)), None)
