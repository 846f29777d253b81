"""From a file's bytes to numbered records: size, encoding, delimiter and header."""

import codecs
import csv
import io
import json
import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from paperfund.fund.errors import BadInput

MAX_BYTES = 100_000_000
_DELIMITERS = ",;\t"

# A line number, and that line's parsed values by column.
Record = tuple[int, dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Column:
    parse: Callable[[str], object]
    required: bool = False
    blank: object = None  # what an empty cell, or an absent column, stands for


class BadLine(BadInput):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}, line {line}: {problem}")


def read_table(path: Path, columns: Mapping[str, Column]) -> list[Record]:
    """The rows of a CSV file whose first row names its columns. Other columns are ignored."""
    rows = _rows(path, read_text(path))
    header_line, header = next(rows, (0, []))
    if not header:
        raise BadInput(f"{path} is empty. Fill it in, starting with the line {','.join(columns)}")
    names = [_column_name(cell) for cell in header]
    if problem := _header_problem(names, columns):
        raise BadLine(path, header_line, problem)
    body = dict(rows)
    for line, cells in body.items():
        if len(cells) != len(header):
            raise BadLine(
                path,
                line,
                f"the header has {len(header)} cells but this row has {len(cells)}. Complete or delete the "
                "row; write numbers without commas, and put quotes around text that has one.",
            )
    return _parse(path, columns, names, body)


def read_json_lines(path: Path, columns: Mapping[str, Column]) -> list[Record]:
    """The objects of a file that has one on each line. Other keys are ignored."""
    # Numbers stay as written, for the column's parser. NaN is how pandas writes a missing text.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    body = {}
    for line, written in enumerate(io.StringIO(read_text(path)), start=1):
        if not written.strip():
            continue
        try:
            fields = decoder.decode(written)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            keys = ", ".join(name for name, column in columns.items() if column.required)
            raise BadLine(path, line, f"this is not a JSON object. Write one on each line, with {keys}.")
        fields = {key.strip().lower(): value for key, value in fields.items() if value is not None}
        cells = [fields.get(name, "") for name in columns]
        for name, cell in zip(columns, cells, strict=True):
            if not isinstance(cell, str):
                raise BadLine(path, line, f"{name} is not text. Write it as one string, in double quotes.")
        body[line] = cells
    return _parse(path, columns, list(columns), body)


def without_repeats(path: Path, records: Iterable[Record], *key: str) -> list[Record]:
    """Sorted by the `key` columns. Exact repeats are dropped, and rows that disagree are refused."""
    first_seen: dict[tuple[Any, ...], Record] = {}
    for line, row in records:
        identity = tuple([row[name] for name in key])
        first_line, first_row = first_seen.setdefault(identity, (line, row))
        if first_line != line and first_row != row:
            shared = ", ".join(f"{name} {row[name]}" for name in key)
            raise BadLine(path, line, f"line {first_line} has other values for {shared}. Delete the wrong row.")
    return [first_seen[identity] for identity in sorted(first_seen)]


def read_text(path: Path) -> str:
    """The file's text, with every kind of line end made a newline."""
    try:
        if not path.is_file():
            raise BadInput(f"{path} is not a file. Put a file in its place, or remove it.")
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(
                f"{path} is over {MAX_BYTES // 1_000_000} MB. Cut it down to the tickers and years you need."
            )
        raw = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path} cannot be read ({error.strerror}). Check its permissions.") from error
    encoding = "utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return raw.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadLine(
            path, line, 'this is not UTF-8 text. Save the file as UTF-8 (in a spreadsheet, "CSV UTF-8").'
        ) from None


def _rows(path: Path, text: str) -> Iterator[tuple[int, list[str]]]:
    """Rows that are not blank, each with the line on which it begins."""
    first_line = text.lstrip().partition("\n")[0]
    delimiter = max(_DELIMITERS, key=first_line.count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadLine(path, line, f"this is not a CSV row ({error}). Look for a stray quote mark.") from None


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def _header_problem(names: list[str], columns: Mapping[str, Column]) -> str | None:
    unknown = [name for name in names if name not in columns]
    for name, column in columns.items():
        if names.count(name) > 1:
            return f"two columns are named {name}. Remove one."
        if name in names:
            continue
        if column.required:
            needed = ", ".join(other for other in columns if columns[other].required)
            return (
                f"there is no {name} column in {reprlib.repr(names)}. The first line must name the columns, "
                f"{needed} among them: rename them, or delete any lines above them."
            )
        # Ignoring "Stock Splits" as just another extra column would make every split a crash in price.
        alike = [other for other in unknown if f"_{name}" in f"_{other}"]
        if alike := alike or get_close_matches(name, unknown, cutoff=0.85):
            return (
                f"there is no {name} column, but there is {reprlib.repr(alike[0])}. "
                f"Rename it to {name} to have it used, or remove it."
            )
    return None


def _parse(path: Path, columns: Mapping[str, Column], names: list[str], body: Mapping[int, list[str]]) -> list[Record]:
    """`body` has each line's cells, in the order of `names`."""
    lines = list(body)
    written = dict(zip(names, zip(*body.values(), strict=True), strict=False))
    parsed = [
        _parse_column(path, name, column, lines, written.get(name, [""] * len(lines)))
        for name, column in columns.items()
    ]
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*parsed, strict=True)]
    return list(zip(lines, rows, strict=True))


def _parse_column(path: Path, name: str, column: Column, lines: list[int], cells: Sequence[str]) -> list[object]:
    # Dividends, splits, tickers and publishers mostly repeat, so each spelling is parsed once.
    meanings = dict.fromkeys(cells, column.blank)
    for written in meanings:
        if cell := written.strip():
            try:
                meanings[written] = column.parse(cell)
            except ValueError as problem:
                line = lines[cells.index(written)]
                raise BadLine(path, line, f"{name} {reprlib.repr(cell)} {problem}") from None
        elif column.required:
            line = lines[cells.index(written)]
            raise BadLine(path, line, f"{name} is missing. Fill it in, or delete the line.")
    return [meanings[written] for written in cells]
