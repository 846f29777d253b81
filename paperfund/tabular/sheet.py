"""A file of any layout, reduced to columns of text."""

import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from paperfund.tabular.text import BadLine

Row = tuple[int, list[str]]  # with the line on which it begins


@dataclass(frozen=True, slots=True)
class Column:
    parse: Callable[[str], object]
    notation: Literal["text", "date", "number", "count"] = "text"
    aliases: str = ""  # other headings, best first, in lower case and without spaces or punctuation
    required: bool = False
    blank: object = None  # what an empty cell, or an absent column, stands for
    minor: bool = False  # if it is absent, a heading that resembles it is not an error


@dataclass(slots=True)
class Sheet:
    path: Path
    lines: Sequence[int]  # where each row begins
    cells: dict[str, Sequence[str]]  # by column name, of those columns that the file has
    headings: dict[str, str] = field(default_factory=dict)  # the heading found for each column, as `headings.key`
    unused: list[str] = field(default_factory=list)  # the other headings, as written
    units: dict[str, Sequence[str]] = field(default_factory=dict)  # each cell's currency mark, or ""
    currency: str = ""  # as stated for the whole file
    decimal_point: bool = True  # whether the format implies a decimal point, as JSON and comma delimiters do
    skipped: Sequence[int] = ()  # the lines that are not data
    notes: list[str] = field(default_factory=list)  # what was assumed

    def refusal(self, name: str, cell: str, problem: str) -> BadLine:
        """An error at the first line where column `name` holds `cell`."""
        line = self.lines[self.cells[name].index(cell)]
        return BadLine(self.path, line, f"{name} {reprlib.repr(cell.strip())} {problem}")
