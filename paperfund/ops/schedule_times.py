"""When a fund's cycle is due. Nothing here reads a clock or waits."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from paperfund.market.calendar import Calendar

RETRY_WAITS = (timedelta(minutes=10), timedelta(minutes=30), timedelta(minutes=90))

# The first allows for Yahoo's delay. Both avoid the hour and half hour, when GitHub drops the most jobs.
_CRON_MARGINS = (timedelta(minutes=47), timedelta(hours=3, minutes=47))
_TRADING_DAYS_IN_A_YEAR = 260


@dataclass(frozen=True)
class Start:
    at: datetime
    retry: int = 0  # 0 is a day's first try


def next_start(calendar: Calendar, delay: timedelta, last: Start, ended: datetime, *, failed: bool) -> Start:
    """Counts from when the last cycle began, so that a close which passed while it ran is not skipped."""
    day_run = calendar.latest_closed(last.at - delay)
    next_due = calendar.close_of(calendar.next_day(day_run)) + delay
    if failed and last.retry < len(RETRY_WAITS) and (again := ended + RETRY_WAITS[last.retry]) < next_due:
        return Start(again, last.retry + 1)
    return Start(max(next_due, ended))


def cron_times(calendar: Calendar, today: date, delay: timedelta = timedelta(0)) -> list[str]:
    """Cron lines in UTC for a first and a second try. They follow the year's latest close, to allow for DST."""
    midnights = [datetime.combine(day, time.min, UTC) for day in calendar.days_ending(today, _TRADING_DAYS_IN_A_YEAR)]
    latest_close = max(calendar.close_of(midnight.date()) - midnight for midnight in midnights)
    lines = []
    for margin in _CRON_MARGINS:
        moments = [midnight + latest_close + delay + margin for midnight in midnights]
        weekdays = sorted({moment.strftime("%w") for moment in moments})
        lines.append(f"{moments[0].minute} {moments[0].hour} * * {','.join(weekdays)}")
    return lines
