"""The days that a period's name stands for."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from paperfund.fund.errors import BadInput

DAY = timedelta(days=1)
# Longer than any weekend with its holidays.
STALE_AFTER = timedelta(days=7)
_DATE = r"(?:19|2[01])\d\d(?:-\d\d){0,2}"
_RANGE = re.compile(rf"{_DATE}|{_DATE}\.\.(?:{_DATE})?|\.\.{_DATE}")


def local_today() -> date:
    return date.today()  # noqa: DTZ011 - a person's day is that of their own clock


def past_day(day: date | None, today: date) -> date:
    if day and day > today:
        raise BadInput(f"{day} has not come yet. Ask for a day up to {today}.")
    return day or today


def span(period: str, today: date) -> tuple[date, date]:
    """The day whose close it starts from, and its last day.

    It is a name such as ytd; a year, month or day such as 2024, 2024-03 or 2024-03-15; or FIRST..LAST, of which
    either may be left out.
    """
    if _RANGE.fullmatch(period):
        first, dots, last = period.partition("..")
        start, end = (
            _bounds(first)[0] if first else date.min + DAY,
            _bounds(last or first)[1] if last or not dots else today,
        )
        if start > today:
            raise BadInput(f"{first} has not begun. Ask for a period up to {today}.")
        if end < start:
            raise BadInput(f"{period} ends before it begins. Give the earlier date first.")
        return start - DAY, min(end, today)
    starts = {
        "1d": today - DAY,
        "wtd": today - DAY * today.isoweekday(),
        "mtd": today.replace(day=1) - DAY,
        "ytd": date(today.year - 1, 12, 31),
        "1y": today - relativedelta(years=1),
        "5y": today - relativedelta(years=5),
        "max": date.min,
    }
    if period not in starts:
        raise BadInput(
            f"{period[:20]!r} is not a period. Use {', '.join(starts)}, 2024, 2024-03, or 2024-03-01..2024-06-30."
        )
    return starts[period], today


def _bounds(written: str) -> tuple[date, date]:
    """The first and last day of a year, a month or a day."""
    parts = [int(part) for part in written.split("-")]
    try:
        first = date(*[*parts, 1, 1][:3])
    except ValueError:
        raise BadInput(f"{written} is not a real date. Write it like 2024-03-15.") from None
    return first, first + (relativedelta(years=1), relativedelta(months=1), DAY)[len(parts) - 1] - DAY
