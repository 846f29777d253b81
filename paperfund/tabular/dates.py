"""Rewrites a sheet's dates and times with the year first."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from statistics import median_low

from dateutil import parser

from paperfund.tabular.sheet import Column, Sheet

_PLAIN_COLUMN = re.compile(r"(?:\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?\n)*+", re.ASCII)
_WEEKDAY = re.compile(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* ")
_PART = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_DATE = re.compile(rf"(?i){_PART}[-/., ]+{_PART}[-/., ]+(\d{{1,4}})\.?(?:(?:T|,? |,? at )(\d.*))?")
_NAMES = parser.parserinfo()
# dateutil would drop a zone that it does not know, and read GMT-5 as east of Greenwich.
_CLOCK = re.compile(r"(?i)(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?([ap]m)? ?(.*)")
_ZONES = {"UTC": "Z", "GMT": "Z", "EST": "-05:00", "EDT": "-04:00"}
_SERIAL = re.compile(r"[2-6]\d{4}(\.0+)?")
_SERIAL_ZERO = date(1899, 12, 30)
_UNIX_TIME = re.compile(r"(1\d{9})(\d{3}|\.\d+)?")
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}

_Readings = dict[str, str]  # the date, year first, under each order that makes it a real one


@dataclass(frozen=True)
class DateOrder:
    """What to do when no date in a file shows whether the day or the month comes first."""

    usual: str | None = None  # "dmy" or "mdy"
    cure: str = "Write dates like 2024-01-31."


def rewrite_dates(sheet: Sheet, columns: Mapping[str, Column], if_unclear: DateOrder | None = None) -> list[str]:
    """Says what was assumed. A cell that is no date is left as it is, for its column's parser to refuse."""
    names = [name for name in sheet.cells if columns[name].notation == "date"]
    if all(_PLAIN_COLUMN.fullmatch("\n".join([*sheet.cells[name], ""])) for name in names):
        return []
    written = {(name, cell): _read(cell) for name in names for cell in dict.fromkeys(sheet.cells[name])}
    order, notes = _order(sheet, {place: each for place, each in written.items() if each}, if_unclear or DateOrder())
    if any(_SERIAL.fullmatch(cell.strip()) for _, cell in written):
        notes.append("Dates are a spreadsheet's serial numbers, counted from 1900.")
    for name in names:
        sheet.cells[name] = [written[name, cell].get(order, cell) for cell in sheet.cells[name]]
    return notes


def _read(cell: str) -> _Readings:
    cell = _WEEKDAY.sub("", unicodedata.normalize("NFKC", cell).strip())
    if _SERIAL.fullmatch(cell):
        return dict.fromkeys(_ORDERS, str(_SERIAL_ZERO + timedelta(int(cell[:5]))))
    if seconds := _UNIX_TIME.fullmatch(cell):
        return dict.fromkeys(_ORDERS, datetime.fromtimestamp(int(seconds[1]), UTC).isoformat())
    if not (parts := _DATE.fullmatch(cell)):
        return {}
    first, second, third, clock = parts.groups()
    only = (
        "ymd"
        if len(first) == 4 and first.isdigit()
        else "mdy"
        if first.isalpha()
        else "dmy"
        if second.isalpha()
        else ""
    )
    readings = {}
    for order in _ORDERS:
        if only or order != "ymd" or (len(first) == 2 and len(third) <= 2):
            with suppress(ValueError):
                day = _day(dict(zip(only or order, (first, second, third), strict=True)))
                readings[order] = f"{day}T{_clock(clock)}" if clock else str(day)
    return readings


def _day(parts: Mapping[str, str]) -> date:
    year, month = int(parts["y"]), parts["m"].lower()
    if len(parts["y"]) == 2:
        year += 2000 if year < 50 else 1900
    return date(year, _NAMES.month(month) or int(month), int(parts["d"]))


def _clock(written: str) -> str:
    if not (parts := _CLOCK.fullmatch(written)):
        return written
    hour, rest, half, zone = parts.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return f"{hours:02}{rest}{_ZONES.get(zone.upper(), zone.upper())}"


def _order(sheet: Sheet, written: Mapping[tuple[str, str], _Readings], if_unclear: DateOrder) -> tuple[str, list[str]]:
    """One date that can be read in only one way settles the whole file."""
    orders = list(_ORDERS)
    for place, readings in written.items():
        if not readings.keys() & orders:
            raise sheet.refusal(*place, f"is not {_ORDERS[orders[0]]}, as other dates are. Write all like 2024-01-31.")
        orders = [order for order in orders if order in readings]
    doubtful = [place for place, readings in written.items() if len({readings[order] for order in orders}) > 1]
    if doubtful:
        daily = [order for order in orders if _is_daily(readings[order] for readings in written.values())]
        if len(daily) == 1:
            orders = daily
        elif if_unclear.usual in orders:
            orders = [if_unclear.usual]
        elif "dmy" not in orders or not all(re.match(r"\s*\d+\.", cell) for _, cell in doubtful):  # dots are day first
            either = " or ".join(dict.fromkeys(written[doubtful[0]][order][:10] for order in orders))
            raise sheet.refusal(*doubtful[0], f"may be {either}, and no other date settles it. {if_unclear.cure}")
    return orders[0], [f"Dates are {_ORDERS[orders[0]]}."] * bool(len(orders) < len(_ORDERS) or doubtful)


def _is_daily(readings: Iterable[str]) -> bool:
    """Days that follow each other and step over a weekend are no accident."""
    days = sorted({date.fromisoformat(reading[:10]) for reading in readings})
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    return len(days) > 5 and median_low(gaps) == 1 and all(day.weekday() < 5 for day in days)
