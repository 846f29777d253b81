"""The schema. A change here needs a migration."""

from typing import Any

from sqlalchemy import Boolean, Column, Date, Float, ForeignKey, Index, Integer, MetaData, Table, Text, text

from paperfund.stores.columns import CompressedText, ExactDecimal, Moment

metadata = MetaData()

IS_SPLIT = "CAST(split AS REAL) != 1"


def _key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def _added(kind: Any, name: str, default: str | int | None = None) -> Column[Any]:
    """A column that older databases and backups lack, and the value that their rows take."""
    given = None if default is None else str(default)
    return Column(name, kind, nullable=default is None, server_default=given, info={"default": default})


def _run_key() -> Column[str]:
    return Column("run_id", ForeignKey("runs.run_id"), primary_key=True)


def _first_seen_by() -> Column[str]:
    return Column("run_id", ForeignKey("runs.run_id"), nullable=False, index=True)


def _bar_columns() -> list[Column[Any]]:
    return [
        *_optional(ExactDecimal, "open", "high", "low"),
        *_required(ExactDecimal, "close", "dividend", "split"),
        *_optional(Integer, "volume"),
        _added(Text, "source", ""),
    ]


flags = Table("flags", metadata, _key("name"), *_required(Text, "value"))

runs = Table(
    "runs",
    metadata,
    _key("run_id"),
    # `engine` is empty except in runs of the first digest format, whose digests cover it.
    *_required(Text, "mode", "agenda", "engine", "status", "error"),
    *_required(Moment, "cutoff"),
    *_optional(Text, "digest", "interim_digest"),
    *_required(CompressedText, "terms"),
    _added(Integer, "accounting", 1),
    _added(Integer, "digest_format", 1),
    _added(Text, "release", "0.1.0"),
    _added(Text, "commit", "9b69eb8"),
    _added(Boolean, "backtest"),
    _added(Text, "salt", ""),
)

steps = Table("steps", metadata, _run_key(), _key("name"), *_required(CompressedText, "result"))

bars = Table(
    "bars",
    metadata,
    _key("day", Date),
    _key("ticker"),
    _first_seen_by(),
    *_bar_columns(),
    Index("ix_bars_splits", "day", sqlite_where=text(IS_SPLIT)),
    sqlite_with_rowid=False,
)

corrections = Table("corrections", metadata, _run_key(), _key("day", Date), _key("ticker"), *_bar_columns())

headlines = Table(
    "headlines",
    metadata,
    _key("published", Moment),
    _key("ticker"),
    _key("text"),
    _first_seen_by(),
    *_required(Text, "summary", "publisher"),
)

filings = Table(
    "filings",
    metadata,
    _key("filed", Date),
    _key("ticker"),
    _key("period_end", Date),
    _key("timeframe"),
    _first_seen_by(),
    *_required(Date, "period_start"),
    *_optional(ExactDecimal, "revenue", "operating_income", "net_income", "eps_diluted", "shares_diluted"),
    *_optional(ExactDecimal, "assets", "liabilities", "equity", "operating_cash_flow"),
)

companies = Table("companies", metadata, _run_key(), _key("ticker"), *_required(Text, "name", "sector"))

orders = Table(
    "orders",
    metadata,
    _run_key(),
    _key("ticker"),
    *_required(Text, "side"),
    _key("reason"),
    *_required(Integer, "shares"),
    *_required(Date, "fill_on"),
)

# `run_id` is the run that settled the fill, which is also its date.
fills = Table(
    "fills",
    metadata,
    _run_key(),
    _key("number", Integer),
    *_required(Text, "ordered_by", "ticker", "side", "reason"),
    *_required(Integer, "shares", "fee"),
    *_required(ExactDecimal, "price"),
)

postings = Table(
    "postings",
    metadata,
    _run_key(),
    _key("entry", Integer),
    _key("line", Integer),
    *_required(Text, "kind", "ticker", "account"),
    *_required(Integer, "cents", "shares"),
)

valuations = Table(
    "valuations",
    metadata,
    _run_key(),
    *_required(Integer, "cash", "nav"),
    *_required(ExactDecimal, "benchmark"),
)

memories = Table(
    "memories",
    metadata,
    _key("key"),
    _first_seen_by(),
    *_required(Text, "kind", "ticker", "source", "text"),
    *_required(Date, "known"),
    Index("ix_memories_kind", "kind", "known"),
)

# The text of blocked claims. It is for the raw record only, and is never displayed.
blocks = Table(
    "blocks",
    metadata,
    _run_key(),
    _key("step"),
    _key("number", Integer),
    *_required(Text, "role", "author", "kind", "words"),
    *_required(Boolean, "repaired"),
)

# `after` is the last run when the letter was written. The next run's digest covers it; until then `digest` does.
letters = Table(
    "letters",
    metadata,
    _key("day", Date),
    *_required(CompressedText, "letter"),
    _added(Text, "after", ""),
    _added(Text, "digest"),
)

timestamps = Table("timestamps", metadata, _key("digest"), *_required(Text, "token"))

posts = Table("posts", metadata, _key("key"), *_required(Text, "text"))

# `scope` is a run_id, or names work outside any run, such as a dry run.
attempts = Table(
    "attempts",
    metadata,
    _key("scope"),
    _key("role"),
    _key("round", Integer),
    _key("purpose"),
    _key("number", Integer),
    *_required(Text, "model", "status", "problem"),
    *_required(Moment, "started_at"),
    *_required(Integer, "input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens"),
    *_required(Integer, "cost_micros"),
    *_required(Float, "seconds"),
    *_required(CompressedText, "request", "reply"),
    Index("ix_attempts_spend", "started_at", "cost_micros"),
)
