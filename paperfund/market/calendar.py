"""An exchange's trading days and hours, in plain dates and UTC datetimes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from difflib import get_close_matches
from functools import lru_cache
from statistics import mode
from typing import Any

from paperfund.fund.errors import BadInput

_HISTORY = timedelta(days=2 * 366 + 14)
_NOTICE = timedelta(days=60)
_FUTURE = timedelta(days=92 + 14)
# For exchanges with no bounds of their own: the years over which pandas works out holidays.
_EARLIEST = date(1970, 1, 1)
_LATEST = date(2199, 12, 31)


class Calendar:
    """Answers from two years before `first` to three months after `last`."""

    def __init__(self, name: str, first: date, last: date, holidays: Iterable[date] = ()) -> None:
        self.name, self._holidays = name, frozenset(holidays)
        exchange = _exchange_type(name)
        lower, upper = exchange.bound_min(), exchange.bound_max()
        self._known_from: date = _EARLIEST if lower is None else lower.date()
        self._known_to: date = _LATEST if upper is None else upper.date()
        # Clamped before the margins are added too, since date.min less two years overflows.
        earlier, later = sorted((self._clamp(first), self._clamp(last)))
        self._start = self._clamp(earlier - _HISTORY)
        self._end = self._clamp(later + _FUTURE)
        self._days, self._opens, self._closes = _sessions(name, self._start, self._end, self._known_to, self._holidays)

    def is_guessed(self, day: date) -> bool:
        """Past the exchange's last known year, every weekday that is not among `holidays` is taken to trade."""
        return day > self._known_to

    def warning(self, today: date) -> str:
        ahead = today + _NOTICE
        if not self.is_guessed(ahead) or any(day.year == ahead.year for day in self._holidays):
            return ""
        return (
            f"The {self.name} calendar ends on {self._known_to}, and after that every weekday is taken for a trading "
            f"day. List the holidays of {ahead.year} as holidays under [fund], or upgrade exchange-calendars."
        )

    def is_trading_day(self, day: date) -> bool:
        return self._count_before(day) < self._count_through(day)

    def require_trading_day(self, day: date) -> None:
        if not self.is_trading_day(day):
            position = self._count_before(day)
            either_side = " or ".join(map(str, self._days[max(position - 1, 0) : position + 1]))
            raise BadInput(f"{day}, a {day:%A}, is not a trading day on {self.name}. Use {either_side}.")

    def days(self, first: date, last: date) -> list[date]:
        """The trading days from `first` to `last`, both included."""
        return self._days[self._count_before(first) : self._count_through(last)]

    def days_ending(self, day: date, count: int) -> list[date]:
        """The last `count` trading days up to and including `day`; fewer if the calendar runs out."""
        end = self._count_through(day)
        return self._days[max(end - count, 0) : end]

    def next_day(self, day: date) -> date:
        return self._day_at(self._count_through(day), day)

    def previous_day(self, day: date) -> date:
        return self._day_at(self._count_before(day) - 1, day)

    def open_of(self, day: date) -> datetime:
        self.require_trading_day(day)
        return self._opens[self._count_before(day)]

    def close_of(self, day: date) -> datetime:
        self.require_trading_day(day)
        return self._closes[self._count_before(day)]

    def latest_closed(self, now: datetime) -> date:
        """The last trading day whose close is at or before `now`."""
        self._require_in_range(now.date())
        return self._day_at(bisect_right(self._closes, now) - 1, now.date())

    def first_open_after(self, moment: datetime) -> date:
        """The first trading day whose open is strictly after `moment`."""
        self._require_in_range(moment.date())
        return self._day_at(bisect_right(self._opens, moment), moment.date())

    def _count_before(self, day: date) -> int:
        self._require_in_range(day)
        return bisect_left(self._days, day)

    def _count_through(self, day: date) -> int:
        self._require_in_range(day)
        return bisect_right(self._days, day)

    def _day_at(self, position: int, near: date) -> date:
        if position < 0:
            raise self._too_early(f"The trading day before {near}")
        if position >= len(self._days):
            raise self._too_late(f"The trading day after {near}")
        return self._days[position]

    def _clamp(self, day: date) -> date:
        return min(max(day, self._known_from), _LATEST)

    def _require_in_range(self, day: date) -> None:
        if day < self._start:
            raise self._too_early(str(day))
        if day > self._end:
            raise self._too_late(str(day))

    def _too_early(self, what: str) -> BadInput:
        return BadInput(f"{what} is outside the {self.name} calendar, which begins on {self._start}. Use a later date.")

    def _too_late(self, what: str) -> BadInput:
        return BadInput(f"{what} is outside the {self.name} calendar, which ends on {self._end}. Use an earlier date.")


@lru_cache(maxsize=32)
def _sessions(
    name: str, start: date, end: date, known_to: date, holidays: frozenset[date]
) -> tuple[list[date], list[datetime], list[datetime]]:
    exchange, known = _known_sessions(name, min(start, known_to - _FUTURE).year, min(end, known_to).year)
    sessions = [session for session in known if session[0] <= end]
    _, opens, closes = zip(*sessions, strict=True)
    if end > known_to:
        hours = [mode(at.astimezone(exchange.tz).time() for at in moments[-60:]) for moments in (opens, closes)]
        for day in (known_to + timedelta(days=n) for n in range(1, (end - known_to).days + 1)):
            opening, closing = (datetime.combine(day, at, exchange.tz).astimezone(UTC) for at in hours)
            sessions += [(day, opening, closing)] if exchange.weekmask[day.weekday()] == "1" else []
    kept = [session for session in sessions if session[0] >= start and session[0] not in holidays]
    return [each[0] for each in kept], [each[1] for each in kept], [each[2] for each in kept]


@lru_cache(maxsize=8)  # by the year, since building one takes a third of a second
def _known_sessions(name: str, first_year: int, last_year: int) -> tuple[Any, list[tuple[date, datetime, datetime]]]:
    kind = _exchange_type(name)
    start, end, lower, upper = date(first_year, 1, 1), date(last_year, 12, 31), kind.bound_min(), kind.bound_max()
    exchange = kind(start=max(start, lower.date()) if lower else start, end=min(end, upper.date()) if upper else end)
    opens, closes = (exchange.schedule[column].dt.to_pydatetime() for column in ("open", "close"))
    return exchange, list(zip(exchange.schedule.index.date, opens, closes, strict=True))


def _exchange_type(name: str) -> Any:
    """The exchange's class, which knows its bounds before a calendar is built."""
    import exchange_calendars  # brings in pandas, which commands without a calendar should not wait for

    names = exchange_calendars.get_calendar_names()
    if name not in names:
        near = ["XBOM"] if name.upper() in ("XNSE", "NSE") else get_close_matches(name.upper(), names, n=3)
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        raise BadInput(
            f"There is no calendar named {name!r}.{hint} "
            "Set calendar in [fund] to an exchange's code, such as XNYS (New York) or XLON (London)."
        )
    # The public way to the class is to build its default twenty years first, which takes seconds for some.
    factories = exchange_calendars.calendar_utils.global_calendar_dispatcher._calendar_factories
    return factories[exchange_calendars.resolve_alias(name)]
