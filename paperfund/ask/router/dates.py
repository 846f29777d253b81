"""The dates and periods in a question. One with a word before it that is not understood is left in place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta

from paperfund.ask.router.words import Remainder
from paperfund.household.portfolio.periods import DAY

_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may(?! (?:i|we)\b)|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?|(?:oct|nov|dec)(?:[oe]m?ber)?"
)
_YEAR, _NTH = r"(?:19[7-9]|20\d)\d", r"\d\d?(?:st|nd|rd|th)?"
_RELATIVE = r"(?:this|last|the previous|that) (?:year|quarter|month|week)"
_PART = r"q[1-4]|(?:the )?(?:first|second|third|fourth) quarter|(?:the )?(?:first|second) half"
_DATE = (
    rf"{_YEAR}-\d\d-\d\d|(?:(?:{_MONTH})\.? {_NTH}(?!\d)|(?:the )?{_NTH} (?:of )?(?:{_MONTH})|{_MONTH}|{_PART})"
    rf"(?:,? (?:of )?(?:{_YEAR}|(?:this|last) year))?|{_YEAR}|{_RELATIVE}|yesterday"
)
_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "nine": 9, "ten": 10, "twelve": 12}
_NAMED = {
    r"(?:(?:this )?year[ -]to[ -]date|ytd)|since the (?:start|beginning) of (?:the|this) year": "ytd",
    r"month[ -]to[ -]date|mtd": "mtd",
    r"all[ -]time|since (?:the (?:start|beginning)(?! of)|inception|launch|day one)"
    r"|since (?:i|we|it|the fund) (?:started|began)(?: investing)?"
    r"|since (?:i|we) (?:first )?bought(?: it| them|(?=\W*$))|to date|lifetime": "max",
}
_UNCLEAR_BEFORE = re.compile(r"(?i)\b(?:to|from|by|with|about) +$")
_FOLLOWS_UP = re.compile(r"(?i)\b(?:what|how) about +$|\bcompared? (?:to|with) +$")


@dataclass(frozen=True)
class When:
    """A period, a day, or both: "on 3 June" is either, and "at the end of 2024" only a day."""

    period: str | None  # as the tools take it
    day: date | None = None
    is_now: bool = False
    last: date | None = None  # of a period that has ended


def take_dates(rest: Remainder, today: date, year: int | None) -> list[When]:
    """`year` is that of the previous question, for a month that comes without one."""
    return [when for _, when in sorted(_dates(rest, _Calendar(today, year)), key=lambda found: found[0])]


def _dates(rest: Remainder, calendar: "_Calendar") -> Iterator[tuple[int, When]]:
    today = calendar.today
    for pattern, name in _NAMED.items():
        yield from ((match.start(), When(name)) for match in rest.take(pattern))
    counts = rf"\d{{1,3}}|{'|'.join(_NUMBERS)}"
    recent = rf"(?:over |during )?(?:(?:the )?past|the last|last(?= (?:{counts}) ))"
    for match in rest.take(rf"{recent}(?: ({counts}))? (day|week|month|year)s?"):
        start = today - _length(match[1] or "one", match[2])
        yield match.start(), When("1y" if start == today - relativedelta(years=1) else f"{start + DAY}..")
    yield from ((match.start(), When("1d", is_now=True)) for match in rest.take("(?:as of )?today"))
    for match in rest.take(rf"(?<!from )(?<!to )(?<!by )(a|{counts}) (day|week|month|year)s? ago"):
        yield match.start(), When(None, today - _length(match[1].lower().replace("a", "one"), match[2]))
    for match in list(re.finditer(_FORMS, rest.text, re.I)):
        before, later = rest.text[: match.start()], re.search(_YEAR, rest.text[match.end() :])
        # "May and June 2025" are of one year, but "this month last year" is not two periods.
        calendar = replace(calendar, year=int(later[0])) if later else calendar
        if re.match(rf"(?i) (?:in |of )?(?:{_RELATIVE}|{_YEAR})", rest.text[match.end() :]):
            return
        if match["plain"] and _UNCLEAR_BEFORE.search(before) and not _FOLLOWS_UP.search(before):
            continue
        try:
            yield match.start(), _read(match, calendar)
        except ValueError:  # such as 30 February
            continue
        rest.blank(*match.span())


_FORMS = (
    rf"(?<![\w$.,-])(?:(?:from|between) (?P<first>{_DATE}) (?:to|and|through|until) (?:the end of )?(?P<last>{_DATE})"
    rf"|since (?:the (?:start|beginning) of )?(?P<since>{_DATE})"
    rf"|(?:as of|(?:as of )?(?:the )?(?:end|close) of) (?P<end>{_DATE}|the year)"
    rf"|(?P<year_end>{_YEAR}) year[- ]end|year[- ]end (?P<end_year>{_YEAR})"
    rf"|(?:the )?(?:start|beginning) of (?P<start>{_DATE}|the year)"
    rf"|(?:during |over |back in )?(?P<plain>{_DATE}))(?:'s)?(?![\w%-]|[.,]\d)"
)


def _length(count: str, unit: str) -> relativedelta:
    one = {"day": relativedelta(days=1), "week": relativedelta(weeks=1), "month": relativedelta(months=1)}
    return one.get(unit.lower(), relativedelta(years=1)) * (_NUMBERS.get(count.lower()) or int(count))


def _read(match: re.Match[str], calendar: "_Calendar") -> When:
    today = calendar.today
    if match["first"]:
        last = calendar.bounds(match["last"])[1]
        first = _Calendar(today, last.year).bounds(match["first"])[0]
        return When(f"{first - relativedelta(years=first > last and not re.search(_YEAR, match['first']))}..{last}")
    if match["since"]:
        return When(f"{calendar.bounds(match['since'])[0]}..")
    if written := match["end"] or match["year_end"] or match["end_year"]:
        day = calendar.bounds(written.replace("the year", "that year"))[1]
        return When(None, is_now=True) if today <= day <= today + 4 * DAY else When(None, day)
    if match["start"]:
        return When(None, calendar.bounds(match["start"].replace("the year", "this year"))[0] - DAY)
    first, last = calendar.bounds(match["plain"])
    if first == last:
        return When(str(first), first)
    names = {"this year": "ytd", "this month": "mtd", "this week": "wtd"}
    is_month = first.day == 1 and last + DAY == first + relativedelta(months=1)
    is_year = first.timetuple().tm_yday == 1 and last + DAY == first + relativedelta(years=1)
    period = str(first.year) if is_year else f"{first:%Y-%m}" if is_month else f"{first}..{last}"
    return When(names.get(match["plain"].lower(), period), last=last if last < today else None)


@dataclass(frozen=True)
class _Calendar:
    today: date
    year: int | None

    def bounds(self, written: str) -> tuple[date, date]:
        """The first and last day that the words name. Raises ValueError if there is none."""
        written = written.lower()
        if re.fullmatch(r"\d{4}-\d\d-\d\d", written):
            return date.fromisoformat(written), date.fromisoformat(written)
        if written == "yesterday":
            return self.today - DAY, self.today - DAY
        if re.fullmatch(_RELATIVE, written):
            return self._relative(written)
        stated = re.search(rf"{_YEAR}|(this|last) year", written)
        year = self.year if not stated else self.today.year - (stated[1] == "last") if stated[1] else int(stated[0])
        month, months, day = _within_a_year(written[: stated.start()] if stated else written)
        first = date(year or self.today.year, month, day or 1)
        if not year and first > self.today:
            first -= relativedelta(years=1)
        return first, first if day else first + relativedelta(months=months) - DAY

    def _relative(self, written: str) -> tuple[date, date]:
        today, unit = self.today, written.split()[-1]
        if written.startswith("that"):
            if not (self.year and unit == "year"):
                raise ValueError
            return date(self.year, 1, 1), date(self.year, 12, 31)
        months = {"year": 12, "quarter": 3, "month": 1}.get(unit)
        length = relativedelta(months=months) if months else relativedelta(weeks=1)
        first = (
            date(today.year, today.month - (today.month - 1) % months, 1)
            if months
            else today - timedelta(today.weekday())
        )
        first -= length * (not written.startswith("this"))
        return first, first + length - DAY


def _within_a_year(written: str) -> tuple[int, int, int | None]:
    """The first month, how many months, and the day if it is only one."""
    if part := re.search(r"q(\d)|(first|second|third|fourth) (quarter|half)", written):
        months = 6 if part[3] == "half" else 3
        number = int(part[1]) - 1 if part[1] else ["first", "second", "third", "fourth"].index(part[2])
        return number * months + 1, months, None
    if not (name := re.search(_MONTH, written)):
        return 1, 12, None
    day = re.search(r"\d+", written)
    if day and not int(day[0]):
        raise ValueError
    return parserinfo().month(name[0]) or 0, 1, int(day[0]) if day else None
