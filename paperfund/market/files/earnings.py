"""Reads earnings.csv: the days on which companies were to report, and when each was announced."""

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from paperfund.tabular import values
from paperfund.tabular.sheet import Column
from paperfund.tabular.table import read_sheet, records

_COLUMNS = {
    "ticker": Column(values.ticker, aliases="symbol", required=True),
    "date": Column(values.day, "date", "earningsdate reportdate", required=True),
    "announced": Column(values.day, "date", "announcedon", required=True),
}
_SAME_REPORT = timedelta(days=45)


class Announcement(NamedTuple):
    announced: date
    due: date


def read_earnings(path: Path) -> dict[str, list[Announcement]]:
    found: dict[str, list[Announcement]] = {}
    for _, row in records(read_sheet(path, _COLUMNS), _COLUMNS):
        found.setdefault(row["ticker"], []).append(Announcement(row["announced"], row["date"]))
    return found


def next_report(announcements: Sequence[Announcement], day: date) -> date | None:
    """A later announcement of a nearby day moves the report."""
    known = [each for each in announcements if each.announced < day]
    standing = (max(other for other in known if abs(other.due - each.due) <= _SAME_REPORT).due for each in known)
    return min((due for due in standing if due >= day), default=None)
