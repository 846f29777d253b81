"""The days that a period's name stands for."""

import re
from datetime import date, timedelta

from paperfund.fund.errors import BadInput

DAY = timedelta(days=1)
# Longer than any weekend with its holidays.
STALE_AFTER = timedelta(days=7)


def local_today() -> date:
    return date.today()  # noqa: DTZ011 - a person's day is that of their own clock


def span(period: str, today: date) -> tuple[date, date]:
    """The day whose close it starts from, and its last day."""
    if re.fullmatch("(19|2[01])[0-9][0-9]", period):
        if int(period) > today.year:
            raise BadInput(f"{period} has not begun. Ask for a year up to {today.year}.")
        return date(int(period) - 1, 12, 31), min(date(int(period), 12, 31), today)
    starts = {
        "1d": today - DAY,
        "wtd": today - DAY * today.isoweekday(),
        "mtd": today.replace(day=1) - DAY,
        "ytd": date(today.year - 1, 12, 31),
        "1y": _years_before(today, 1),
        "5y": _years_before(today, 5),
        "max": date.min,
    }
    if period not in starts:
        raise BadInput(f"{period[:20]!r} is not a period. Use {', '.join(starts)}, or a year such as 2024.")
    return starts[period], today


def _years_before(day: date, years: int) -> date:
    return date(day.year - years, day.month, min(day.day, 28) if day.month == 2 else day.day)
