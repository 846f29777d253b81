"""The entry point: reads a CSV or JSON file into rows of typed values."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from paperfund.tabular.dates import rewrite_dates
from paperfund.tabular.delimited import read_delimited
from paperfund.tabular.json_rows import is_json, read_json
from paperfund.tabular.numbers import rewrite_numbers
from paperfund.tabular.sheet import Column, Sheet
from paperfund.tabular.text import BadLine, read_text

# A line number, and that line's values by column.
Record = tuple[int, dict[str, Any]]


def read_sheet(path: Path, columns: Mapping[str, Column]) -> Sheet:
    text = read_text(path)
    return (read_json if is_json(path, text) else read_delimited)(path, text, columns)


def parse(sheet: Sheet, columns: Mapping[str, Column]) -> dict[str, list[Any]]:
    """Every column's values, in the order of the rows."""
    sheet.notes += rewrite_dates(sheet, columns)
    rewrite_numbers(sheet, columns)
    return {name: _parse_column(sheet, name, column) for name, column in columns.items()}


def records(sheet: Sheet, columns: Mapping[str, Column]) -> list[Record]:
    rows = zip(*parse(sheet, columns).values(), strict=True)
    return [(line, dict(zip(columns, row, strict=True))) for line, row in zip(sheet.lines, rows, strict=True)]


def without_repeats(path: Path, rows: Iterable[Record], *key: str) -> list[Record]:
    """Sorted by the `key` columns. Exact repeats are dropped, and rows that disagree are refused."""
    first_seen: dict[tuple[Any, ...], Record] = {}
    for line, row in rows:
        identity = tuple([row[name] for name in key])
        first_line, first_row = first_seen.setdefault(identity, (line, row))
        if first_row != row:
            shared = ", ".join(f"{name} {row[name]}" for name in key)
            raise BadLine(path, line, f"line {first_line} has other values for {shared}. Delete the wrong row.")
    return [first_seen[identity] for identity in sorted(first_seen)]


def _parse_column(sheet: Sheet, name: str, column: Column) -> list[object]:
    if name not in sheet.cells:
        return [column.blank] * len(sheet.lines)
    cells = sheet.cells[name]
    # Dividends, splits, tickers and publishers mostly repeat, so each spelling is parsed once.
    parsed = dict.fromkeys(cells, column.blank)
    for written in parsed:
        if cell := written.strip():
            try:
                parsed[written] = column.parse(cell)
            except ValueError as problem:
                raise sheet.refusal(name, written, str(problem)) from None
        elif column.required and column.notation != "number":  # the caller skips rows with no price
            line = sheet.lines[cells.index(written)]
            raise BadLine(sheet.path, line, f"{name} is missing. Fill it in, or delete the line.")
    return [parsed[written] for written in cells]
