"""The public record as plain tables. Amounts are decimal strings, dates are ISO, and lists are oldest first."""

import csv
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

from paperfund.fund.money import Cents, from_cents
from paperfund.stores.journal import read_standing
from paperfund.stores.record import Record

VERSION = 1

Rows = Iterable[tuple[object, ...]]

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")


def amount(cents: Cents) -> str:
    return f"{from_cents(cents):f}"


def dollars(micros: int) -> str:
    return f"{Decimal(micros).scaleb(-6):f}"


def _runs(record: Record) -> Rows:
    return ((run.run_id, run.status, run.mode, run.digest) for run in record.runs.all())


def _fills(record: Record) -> Rows:
    return (
        (f.run_id, str(f.day), f.ticker, f.side, f.shares, f"{f.price:f}", amount(f.fee), f.reason)
        for f in record.books.fills()
    )


def _nav(record: Record) -> Rows:
    return ((str(row.day), amount(row.cash), amount(row.nav)) for row in record.books.valuations())


def _positions(record: Record) -> Rows:
    standing = read_standing(record)
    return [(t, held.shares, amount(held.cost)) for t, held in standing.book.positions.items()] if standing else []


def _calls(record: Record) -> Rows:
    return (
        (
            a.scope,
            a.role,
            a.model,
            a.input_tokens,
            a.output_tokens,
            dollars(a.cost_micros),
            a.round,
            a.purpose,
            a.status,
        )
        for a in record.calls.attempts()
    )


_TABLES: dict[str, tuple[str, Callable[[Record], Rows]]] = {
    "runs": ("run_id status mode digest", _runs),
    "fills": ("run_id date ticker side shares price fee reason", _fills),
    "nav": ("date cash nav", _nav),
    "positions": ("ticker shares cost", _positions),
    "calls": ("run_id role model input_tokens output_tokens cost round purpose status", _calls),
    "blocks": ("run_id role model kind blocked withheld", lambda record: record.steps.block_counts()),
}


def export(record: Record) -> dict[str, Any]:
    tables = {
        name: [dict(zip(columns.split(), row, strict=True)) for row in rows(record)]
        for name, (columns, rows) in _TABLES.items()
    }
    return {"version": VERSION, **tables}


def write_csv(record: Record, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (columns, rows) in _TABLES.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(columns.split())
            writer.writerows(map(_cell, row) for row in rows(record))
    return [folder / f"{name}.csv" for name in _TABLES]


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
