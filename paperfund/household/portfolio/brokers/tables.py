"""Finds a broker's tables in a file, which may hold several among titles and notices."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from paperfund.household.portfolio.brokers.layouts import Layout, layouts
from paperfund.tabular.delimited import DELIMITERS, split_rows
from paperfund.tabular.sheet import Row

_MAX_TITLE_LINES = 3000  # an Interactive Brokers statement has many tables of summaries before its trades
_NOTICE = re.compile(r"[#*©].*|.*:.*|(\S+ ){4}.*")
_NAME_AND_NUMBER = re.compile(r',"([^",\n]+)" (\w+),')  # until 2024 Fidelity closed the quote before the number
_TOTAL = re.compile(r"(?i)(\w+ )?(sub)?totals?\b.*")


@dataclass
class Table:
    layout: Layout
    header: Row
    above: list[str]  # the lines that are in no table, up to this one
    rows: list[Row] = field(default_factory=list)


@dataclass
class Tables:
    tables: list[Table] = field(default_factory=list)
    other_lines: list[str] = field(default_factory=list)  # titles, notices, and tables of summaries
    strays: list[int] = field(default_factory=list)  # the lines of rows under a header that no layout knows
    decimal_point: bool = True


def find_tables(path: Path, text: str) -> Tables | None:
    """None if no layout's header is in the file."""
    start = text.split("\n", _MAX_TITLE_LINES)[:_MAX_TITLE_LINES]
    for delimiter in sorted(DELIMITERS, key="".join(start).count, reverse=True):
        if any(_layout_of(line[:20_000].replace('"', "").split(delimiter)) for line in start if delimiter in line):
            found = Tables(decimal_point=delimiter == ",")
            found.tables = list(_tables(split_rows(path, _NAME_AND_NUMBER.sub(r',"\1 \2",', text), delimiter), found))
            return found
    return None


def _layout_of(cells: list[str]) -> Layout | None:
    if any(cell.strip()[:1].isdigit() for cell in cells):  # a row of data, as most are
        return None
    return next((layout for layout in layouts() if layout.matches(cells)), None)


def _is_total(cells: list[str], table: Table) -> bool:
    """A fund may be called Total something, but its row is a full one."""
    is_sparse = sum(map(bool, cells)) <= len(table.header[1]) / 2 + 1
    return bool(_TOTAL.fullmatch(cells[0])) and (is_sparse or cells[0].lower() in ("total", "totals"))


def _is_notice(text: str, layout: Layout) -> bool:
    """In a typed list, a few words alone on a line are more likely a holding."""
    return " " in text if layout.broker else bool(_NOTICE.fullmatch(text))


def _tables(rows: list[Row], found: Tables) -> Iterator[Table]:
    table, previous_line = None, 0
    has_sections = any(cells[1:2] == ["Header"] for _, cells in rows[:_MAX_TITLE_LINES])
    for line, cells in rows:
        cells = [cell.strip() for cell in cells]
        filled, is_after_a_gap, previous_line = list(filter(None, cells)), line > previous_line + 1, line
        if (layout := _layout_of(cells)) and has_sections == bool(layout.section):
            table = Table(layout, (line, cells), list(found.other_lines))
            yield table
        elif has_sections:
            table = table if table and cells[0] == table.header[1][0] and cells[1:2] != ["Header"] else None
            if not table:
                found.other_lines.append(",".join(filled))
            elif cells[1:2] == ["Data"] and not _TOTAL.fullmatch("".join(cells[2:3])):
                table.rows.append((line, cells))
        elif len(filled) == 1 and (not table or _is_notice(filled[0], table.layout)):
            found.other_lines.append(filled[0])
        elif table and is_after_a_gap and not re.search(r"\d", "".join(filled)):  # the header of an unknown table
            table = None
            found.strays.append(line)
        elif table and not _is_total(cells, table):
            table.rows.append((line, cells))
        elif not table and found.strays:
            found.strays.append(line)
        else:
            found.other_lines.append(",".join(filled))
