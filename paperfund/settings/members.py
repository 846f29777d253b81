"""Reads and writes the file of a universe with dated membership."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import accumulate
from pathlib import Path

from paperfund.fund.errors import BadInput
from paperfund.fund.mandate import Membership
from paperfund.fund.validation import BadValue
from paperfund.settings.sections import MAX_UNIVERSE, checked_ticker
from paperfund.tabular import values
from paperfund.tabular.numbers import MISSING
from paperfund.tabular.sheet import Column, Sheet
from paperfund.tabular.table import read_sheet, records
from paperfund.tabular.text import BadLine

MEMBERS_FILE = "members.csv"

_NO_DATE = MISSING | {"nat", "present", "current", "9999-12-31"}
_ABOUT_DATES = re.compile(r"(?i)date|start|(?<![a-z])end|begin|since|until|add|remov|join|left|entry|exit|action")


def _ticker(cell: str) -> str:
    try:
        return checked_ticker(values.ticker(cell))
    except ValueError:
        raise BadValue("cannot be a ticker. Write one on each line, such as AAPL or BRK-B.") from None


def _day(cell: str) -> date | None:
    return None if cell.lower() in _NO_DATE else values.day(cell)


_COLUMNS = {
    "ticker": Column(_ticker, aliases="symbol", required=True),
    "start_date": Column(_day, "date", "start from fromdate added dateadded"),
    "end_date": Column(_day, "date", "end to todate removed dateremoved"),
}


def read_members(path: Path) -> tuple[Membership, ...]:
    """Sorted, so that the order of the file's rows changes nothing."""
    if not path.is_file():
        raise BadInput(
            f"There is no file {path}. Give the universe as a file of members, or as a list such as "
            '["AAPL", "MSFT"] in fund.toml.'
        )
    sheet, members = read_sheet(path, _COLUMNS), set()
    _require_no_unread_dates(sheet)
    for line, row in records(sheet, _COLUMNS):
        member = Membership(row["ticker"], row["start_date"] or date.min, row["end_date"] or date.max)
        if member.end <= member.start:
            raise BadLine(
                path,
                line,
                f"{member.ticker} ends on {member.end}, which is not after its start on {member.start}. "
                "Correct the dates: end_date is its first day out of the universe.",
            )
        members.add(member)
    if not members:
        raise BadInput(f"{path} has no members. Add a line for each stock, under the heading ticker.")
    if (most := _most_at_once(members)) > MAX_UNIVERSE:
        raise BadInput(f"{path} has {most:,} members at once. Keep it to {MAX_UNIVERSE:,} on any day.")
    return tuple(sorted(members))


def write_members(path: Path, members: Sequence[Membership]) -> None:
    def cell(day: date) -> str:
        return "" if day in (date.min, date.max) else str(day)

    rows = (f"{member.ticker},{cell(member.start)},{cell(member.end)}" for member in members)
    path.write_text("\n".join([",".join(_COLUMNS), *rows, ""]), encoding="utf-8")


def _require_no_unread_dates(sheet: Sheet) -> None:
    """With its dates ignored, every stock would be a member on every day."""
    absent = [name for name in _COLUMNS if name not in sheet.cells]
    if absent and (unread := next(filter(_ABOUT_DATES.search, sheet.unused), None)):
        raise BadInput(
            f"{sheet.path} has no {' or '.join(absent)} column, but has {values.text(unread)[:40]!r}. "
            "If that is when a stock joins or leaves, rename it to start_date or end_date. Otherwise remove it."
        )


def _most_at_once(members: Iterable[Membership]) -> int:
    changes, covered = Counter[date](), dict[str, date]()
    for member in sorted(members):  # a ticker's rows may overlap
        start = max(member.start, covered.get(member.ticker, date.min))
        if start < member.end:
            changes[start] += 1
            changes[member.end] -= 1
            covered[member.ticker] = member.end
    return max(accumulate(changes[day] for day in sorted(changes)))
