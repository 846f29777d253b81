"""The SHA-256 chain over runs and letters. Digests are published, so what a format covers never changes."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import sha256
from typing import Any

from sqlalchemy import Row, Select, Table, Text, bindparam, select, type_coerce

from paperfund.stores.columns import CompressedText
from paperfund.stores.database import Database
from paperfund.stores.fund import tables
from paperfund.stores.fund.tables import attempts, letters, runs
from paperfund.stores.prepared import Prepared

# The parts that are published only as hashes.
HIDDEN = ("prompts", "market data", "workings", "replies", "blocked words", "memories", "ledger")

_RUN_ID = bindparam("run_id", type_=Text)
_HIDDEN_STEPS = ("fetch", "signals", "observe", "recall")  # the replies of custom desks are hidden too


def _select(table: Table, names: str, run_column: str = "run_id") -> Select[Any]:
    # Values are read as SQLite stores them, but uncompressed: that is quicker, and needs no Python to reproduce.
    columns = [table.c[name] for name in names.split()]
    plain = [c if isinstance(c.type, CompressedText) else type_coerce(c, Text).label(c.name) for c in columns]
    return select(*plain).where(table.c[run_column] == _RUN_ID).order_by(*table.primary_key)


def _rows(table: Table, names: str) -> Prepared:
    return Prepared(_select(table, names))


def _accepted(names: str) -> Prepared:
    return Prepared(_select(attempts, names, "scope").where(attempts.c.status == "accepted"))


_ROWS = {
    "bars": _rows(tables.bars, "day ticker open high low close volume dividend split"),
    "corrections": _rows(tables.corrections, "day ticker open high low close volume dividend split"),
    "headlines": _rows(tables.headlines, "published ticker text summary publisher"),
    "filings": _rows(
        tables.filings,
        "filed ticker period_start period_end timeframe revenue operating_income net_income eps_diluted "
        "shares_diluted assets liabilities equity operating_cash_flow",
    ),
    "companies": _rows(tables.companies, "ticker name sector"),
    "replies": _accepted("role round purpose model reply"),
    "steps": _rows(tables.steps, "name result"),
    "memories": _rows(tables.memories, "kind known ticker source text"),
    "blocks": _rows(tables.blocks, "step role author kind words repaired"),
    "orders": _rows(tables.orders, "ticker side shares reason fill_on"),
    "fills": _rows(tables.fills, "ordered_by ticker side shares price fee reason"),
    "postings": _rows(tables.postings, "entry kind ticker account cents shares"),
    "valuation": _rows(tables.valuations, "cash nav benchmark"),
}
_RUN_IN_FORMAT_1 = _rows(runs, "run_id mode agenda engine status cutoff terms")
_RUN = _rows(runs, "run_id mode agenda status cutoff accounting backtest digest_format error salt terms")
_SOURCES = _rows(tables.bars, "source")
_CALLS = _accepted("role round purpose model input_tokens output_tokens cost_micros")
_PREVIOUS = Prepared(
    select(runs.c.run_id, runs.c.digest, runs.c.digest_format)
    .where(runs.c.run_id < _RUN_ID)
    .order_by(runs.c.run_id.desc())
    .limit(1)
)
_LETTERS = Prepared(
    select(letters.c.letter)
    .where(letters.c.after >= bindparam("since"), letters.c.after < _RUN_ID)
    .order_by(letters.c.after, letters.c.day)
)


def chained(previous: str | None, lines: Iterable[str]) -> str:
    """A digest: the hash of the previous digest and of each line's hash, all in hex, with a newline after each."""
    return hashed("".join(f"{each}\n" for each in (previous or "", *map(hashed, lines))))


def hashed(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def letter_line(letter: str) -> str:
    return inert(f'{{"part":"letter","value":{letter}}}')


def digest_of(database: Database, run_id: str) -> str:
    previous = next(iter(database.execute(_PREVIOUS, {"run_id": run_id})), None)
    run = database.execute(_RUN, {"run_id": run_id})[0]
    if run.digest_format > 1:
        return chained(previous.digest if previous else None, _lines(database, run, previous))
    queries = {"run": _RUN_IN_FORMAT_1} | _ROWS
    parts = {name: rows for name, query in queries.items() if (rows := _read(database, query, run_id))}
    return hashed(_compact([previous.digest if previous else None, parts]))


def lines_of(database: Database, run_id: str) -> list[str]:
    """A run's parts, each as a line of JSON that is safe to publish."""
    previous = next(iter(database.execute(_PREVIOUS, {"run_id": run_id})), None)
    return _lines(database, database.execute(_RUN, {"run_id": run_id})[0], previous)


def first_broken_link(database: Database) -> str | None:
    rows = database.execute(select(runs.c.run_id, runs.c.digest).order_by(runs.c.run_id))
    return next((run.run_id for run in rows if run.digest and run.digest != digest_of(database, run.run_id)), None)


def _lines(database: Database, run: Row[Any], previous: Row[Any] | None) -> list[str]:
    rows = {name: _read(database, query, run.run_id) for name, query in _ROWS.items()}
    private = [(name, result) for name, result in rows["steps"] if name in _HIDDEN_STEPS or name.endswith("_reply")]
    public = [(name, result) for name, result in rows["steps"] if name not in dict(private)]
    # The first run in this format covers every earlier letter.
    since = previous.run_id if previous and previous.digest_format > 1 else ""
    written = database.execute(_LETTERS, {"since": since, "run_id": run.run_id}) if run.digest_format > 1 else ()
    blocked = Counter((role, author, kind, bool(repaired)) for _, role, author, kind, _, repaired in rows["blocks"])
    run_part = {name: getattr(run, name) for name in ("run_id", "mode", "agenda", "status", "cutoff", "accounting")}
    is_first = previous is not None and previous.digest_format == 1 < run.digest_format
    run_part |= {"backtest": bool(run.backtest), "older": _format_1_chain(database) if is_first else None}
    parts = {
        "run": run_part | {"mandate": _mandate(run.terms)},
        "calls": [row._asdict() for row in database.execute(_CALLS, {"run_id": run.run_id})],
        "blocked": [
            dict(zip(("role", "model", "kind", "repaired", "count"), (*key, count), strict=True))
            for key, count in blocked.items()
        ],
        "letters": [hashed(letter_line(row.letter)) for row in written],
    }
    hidden = (
        [run.terms],
        [rows[name] for name in ("bars", "corrections", "headlines", "filings", "companies")]
        + ([_read(database, _SOURCES, run.run_id)] if run.digest_format > 1 else []),
        [run.error.partition(". ")[0], private],  # the rest of an error may hold a path or an address
        rows["replies"],
        rows["blocks"],
        rows["memories"],
        [rows[name] for name in ("orders", "fills", "postings", "valuation")],
    )
    return [
        *(inert(_compact({"part": name, "value": value})) for name, value in parts.items()),
        *(inert(f'{{"step":{_compact(name)},"value":{result}}}') for name, result in public),
        *(_compact({"part": name, "hash": each}) for name, each in zip(HIDDEN, _salted(hidden, run.salt), strict=True)),
    ]


def _format_1_chain(database: Database) -> str | None:
    """A separate chain over the public lines of format 1 runs, whose digests a site cannot recompute."""
    older = None
    for run in database.execute(select(runs).where(runs.c.digest_format == 1).order_by(runs.c.run_id)):
        older = chained(older, [run.digest or "", *lines_of(database, run.run_id)])
    return older


def inert(line: str) -> str:
    """Escapes the characters that a browser could take for markup, or a parser for a line break."""
    for character in "<\x85\u2028\u2029":
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line


def _salted(parts: Sequence[object], salt: str) -> list[str]:
    """Each part is salted with all the others too, so that a guess at one can be tested only by knowing them all."""
    hashes = [hashed(_compact(part)) for part in parts]
    return [hashed(_compact([salt, hashes, number])) for number in range(len(hashes))]


@lru_cache(maxsize=8)
def _mandate(terms: str) -> Any:
    return json.loads(terms)["mandate"]


def _read(database: Database, query: Prepared, run_id: str) -> list[Any]:
    return list(database.execute(query, {"run_id": run_id}))


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
