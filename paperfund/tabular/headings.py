"""Matches a file's headings to the expected columns."""

import re
import reprlib
import unicodedata
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from paperfund.fund.currencies import MARK
from paperfund.tabular.sheet import Column, Row, Sheet
from paperfund.tabular.text import BadLine

_UNIT = re.compile(rf"[\s_(\[]+(?:in )?({MARK})[)\]]?\s*$")
_DECORATION = re.compile(r"^\d+\. |[\W_]+")  # Alpha Vantage numbers its fields


@lru_cache(maxsize=1024)
def key(heading: str) -> str:
    """One spelling for "Adj Close", "<ADJCLOSE>" and "adj_close (USD)"."""
    return _DECORATION.sub("", _UNIT.sub("", unicodedata.normalize("NFKC", heading)).strip().lower())


def positions(headings: Sequence[str], columns: Mapping[str, Column]) -> dict[str, int]:
    keys = _keys(headings)
    found = {}
    for name, column in columns.items():
        if spelling := next((each for each in (key(name), *column.aliases.split()) if each in keys), None):
            found[name] = keys.index(spelling)
    return found


def require(path: Path, line: int, headings: Sequence[str], columns: Mapping[str, Column]) -> dict[str, int]:
    """The columns' positions. Raises if a column is missing, repeated or seems misspelled."""
    found = positions(headings, columns)
    if problem := _problem(_keys(headings), found, columns):
        raise BadLine(path, line, problem)
    return found


def named_sheet(
    path: Path, header_line: int, headings: Sequence[str], rows: Sequence[Row], columns: Mapping[str, Column]
) -> Sheet:
    """A sheet of the expected columns. The other headings are listed in `unused`."""
    keys, found = _keys(headings), require(path, header_line, headings, columns)
    across = list(zip(*(cells for _, cells in rows), strict=False)) or [()] * len(headings)
    sheet = Sheet(path, [line for line, _ in rows], {name: across[at] for name, at in found.items()})
    sheet.headings = {name: keys[at] for name, at in found.items()}
    unused_keys = set(keys) - set(sheet.headings.values())
    for name, at in found.items():
        if unit := _UNIT.search(headings[at]):
            sheet.units[name] = [unit[1]] * len(rows)
    sheet.unused = [heading for heading in headings if key(heading) in unused_keys]
    if sheet.unused:
        sheet.notes.append(f"Columns not used: {', '.join(map(reprlib.repr, sheet.unused[:12]))}.")
    return sheet


def _keys(headings: Sequence[str]) -> list[str]:
    # pandas gives its index no heading, and calls it this when it reads the file back.
    return [key(heading) or f"unnamed{at}" for at, heading in enumerate(headings)]


def _problem(keys: list[str], found: Mapping[str, int], columns: Mapping[str, Column]) -> str | None:
    unknown = [each for at, each in enumerate(keys) if at not in found.values()]
    for name, column in columns.items():
        if name in found:
            if keys.count(keys[found[name]]) > 1:
                return f"two columns are named {name}. Remove one."
        elif column.required:
            needed = ", ".join(other for other in columns if columns[other].required)
            return (
                f"there is no {name} column in {reprlib.repr(keys)}. "
                f"A line above the rows must name the columns, {needed} among them: add it, or rename them."
            )
        # Ignoring "Split Adj" as just another extra column would make every split look like a price crash.
        elif not column.minor and (
            alike := [each for each in unknown if key(name) in each] or get_close_matches(key(name), unknown, 1, 0.85)
        ):
            return (
                f"there is no {name} column, but there is {reprlib.repr(alike[0])}. "
                f"Rename it to {name} if it holds just that, in full figures. Otherwise remove it."
            )
    return None
