"""Reads periods, dates, and names that have digits in them."""

import re
from dataclasses import dataclass
from datetime import date

from paperfund.guardrails.grounding.quantities import SPELLED, to_number
from paperfund.guardrails.grounding.vocabulary import Tags, vocabulary

_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_MONTH = "(?P<month>" + "|".join(f"{name}|{name[:3]}" for name in _MONTHS) + r"|Sept)\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b(?![.,]\d|%)"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"(?P<month>1?\d)/(?P<day>[0-3]?\d)/{_YEAR}",
        rf"{_MONTH} {_DAY}(?:,? {_YEAR})?",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
        rf"{_MONTH} {_YEAR}",
        rf"(?i:(?<=\bin )|(?<=since )|(?<=\bof )|(?<=\bby )|(?<=during ))(?:{_MONTH}|{_YEAR}(?![.,]\d| ?%| shares))",
        "(?P<weekday>" + "|".join(f"{name}|{name[:3]}" for name in _WEEKDAYS[:5]) + r"|Saturday|Sunday)\b",
    )
]
_COUNT = rf"\d{{1,3}}|{SPELLED}"
_PERIOD = re.compile(
    rf"(?:(?P<first>{_COUNT})-?(?: and | or |/|, ))?(?P<count>{_COUNT})[ -]?(?:(?:trading|business|market)[ -])?"
    r"(?P<unit>days?|sessions?|weeks?|wks?|months?|mos?|quarters|years?|yrs?|dma|sma|(?<=\d)[dwy])\b(?:'s?)?",
    re.I,
)
_INDICATOR = re.compile(
    r"(?P<name>rsi|sma|dma|ma)(?:[ ]?\((?=\d+\))|-|(?=\d)| (?=(?:50|200)\b(?!\.\d)))"
    r"(?P<count>14|50|200|\d+(?=\)))\b\)?",
    re.I,
)
_NUMBERED = sorted(vocabulary().words["numbered"])
_NAMES_WITH_DIGITS = (
    r"(?:Q[1-4]|H[12]|[1-4]Q|FY|fiscal(?: year)?|full[- ]year)[ -]?'?(?:20\d\d|\d\d(?![\d.%]))?",
    rf"(?:{'|'.join(_NUMBERED)}) (?:\d{{1,2}}[a-z]?|I+)(?![.,]?\d|%)",
    r"\d{1,2}[- ](?:for|to)[- ]\d{1,2}(?= (?:stock |share |reverse )?split)|\d{1,2}-for-\d{1,2}",
    r"10-[KQ]|8-K|13[DF]|[345]G|\d+nm|7[0-8]7(?: MAX|(?= (?:jets|planes|aircraft|production|deliveries)))|401\(k\)",
    r"20\d\d(?= (?:outlook|guidance|forecast|profit|revenue|sales|earnings|target))",
)
_LABEL = re.compile(rf"(?:{'|'.join(_NAMES_WITH_DIGITS)})(?!\w)", re.I)
_TRADING_DAYS = {"d": 1, "s": 1, "w": 5, "m": 20, "q": 60, "y": 252}
_A_YEAR = (260, 240)  # 52 weeks, and 12 months or four quarters
FIRST_WORDS = frozenset(
    [name.lower()[:length] for name in _MONTHS + _WEEKDAYS for length in (3, 4, 9)]
    + [*_NUMBERED, *vocabulary().words["before_a_number"]]
)


@dataclass(frozen=True, slots=True)
class PartialDate:
    """As much of a date as was written."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None

    def matches(self, known: date) -> bool:
        actual = (known.year, known.month, known.day, known.weekday())
        written = (self.year, self.month, self.day, self.weekday)
        return all(part in (None, real) for part, real in zip(written, actual, strict=True))


def read_date(text: str, start: int) -> tuple[PartialDate, int] | None:
    for pattern in _DATES:
        if match := pattern.match(text, start):
            parts = match.groupdict()
            year, day = (int(parts[name]) if parts.get(name) else None for name in ("year", "day"))
            month, weekday = _position(parts.get("month"), _MONTHS), _position(parts.get("weekday"), _WEEKDAYS)
            return PartialDate(year, month, day, weekday and weekday - 1), match.end()
    return None


def read_term(text: str, start: int) -> tuple[Tags, int] | None:
    """A period, as trading days; an indicator with its window; or a name such as "Phase 3", as "p3"."""
    if match := _INDICATOR.match(text, start):
        return {"topic": "rsi" if match["name"].lower() == "rsi" else "average", "period": match["count"]}, match.end()
    if match := _PERIOD.match(text, start):
        unit = match["unit"].lower()
        counts = [to_number(count) for count in (match["first"], match["count"]) if count]
        if all(count.isdigit() for count in counts) and (
            len(counts) == 1 or int(counts[0]) in (1, 2, 3, 5, 20, 50, 60)
        ):
            days = [int(count) * _TRADING_DAYS[unit[0]] for count in counts]
            period = " ".join(str(252 if n in _A_YEAR and unit[0] in "wmq" else n) for n in days)
            return {"period": period} | ({"topic": "average"} if unit.endswith("ma") else {}), match.end()
    if match := _LABEL.match(text, start):
        return {"label": match[0][0].lower() + re.sub(r"\D|20(?=\d\d)", "", match[0])}, match.end()
    return None


def _position(written: str | None, names: list[str]) -> int | None:
    if not written:
        return None
    return int(written) if written.isdigit() else 1 + [name[:3] for name in names].index(written[:3])
