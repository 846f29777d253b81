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
    minor: bool = False  # losing it does little harm, so a heading that only resembles it is let be


@dataclass(slots=True)
class Sheet:
    path: Path
    lines: Sequence[int]  # where each row begins
    cells: dict[str, Sequence[str]]  # by column name, of those columns that the file has
    headings: dict[str, str] = field(default_factory=dict)  # each column's own, spelled like an alias
    unused: set[str] = field(default_factory=set)  # the other headings
    unused_as_written: list[str] = field(default_factory=list)
    units: dict[str, Sequence[str]] = field(default_factory=dict)  # each cell's currency mark, or ""
    currency: str = ""  # as stated for the whole file
    decimal_point: bool = True  # whether the format itself speaks for a point, as JSON and commas between cells do
    notes: list[str] = field(default_factory=list)  # what was assumed

    def refusal(self, name: str, cell: str, problem: str) -> BadLine:
        """Points at the first such cell of that column."""
        line = self.lines[self.cells[name].index(cell)]
        return BadLine(self.path, line, f"{name} {reprlib.repr(cell.strip())} {problem}")
