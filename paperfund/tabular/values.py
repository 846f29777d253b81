"""Parsers for single cells. Dates and numbers have already been normalised by `dates.py` and `numbers.py`."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal, InvalidOperation
from functools import lru_cache

from paperfund.fund.money import from_float
from paperfund.fund.validation import BadValue

# The digits are counted here because `fromisoformat` takes some Unix times for dates.
_DATE = re.compile(r"(\d{4})([-/]?)(\d\d)\2(\d\d)(?:[T ](\d.*))?")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_INVISIBLE = {"Cc", "Cf", "Cs"}  # controls, direction and zero-width marks, lone surrogates
_MAX_MAGNITUDE = 17  # powers of ten, either way: whole numbers then fit in 64 bits
_NOISY_DECIMALS = 6  # as in Yahoo's 150.580002. Anything shorter was meant as written.
_NEW_FOR_OLD = re.compile(r"(?i)([\d.]+)[ -]?(?::|for)[ -]?([\d.]+)")
_FIRST_MIDNIGHT_IN_UTC = 11  # the UTC hour at which the next day begins in New Zealand


def number(cell: str) -> Decimal:
    try:
        value = Decimal(cell)
    except InvalidOperation:
        raise BadValue("is not a number. Write it like 1234.5, or leave an unknown one blank.") from None
    if not value.is_finite() or abs(value.adjusted()) > _MAX_MAGNITUDE:
        raise BadValue("is not a usable number. Write the true figure, or leave an unknown one blank.")
    return value


def price(cell: str) -> Decimal:
    """Zero and negative prices are allowed here; `market/checks` flags them later."""
    value = number(cell)
    return from_float(value) if "." in cell[:-_NOISY_DECIMALS] else value


def dividend(cell: str) -> Decimal:
    not_negative(cell)
    return price(cell)


def not_negative(cell: str) -> Decimal:
    value = number(cell)
    if value < 0:
        raise BadValue("is negative. Correct it, or leave it blank.")
    return value


def count(cell: str) -> int:
    """Volumes that were adjusted for a split have fractions."""
    return round(not_negative(cell))


def split_ratio(cell: str) -> Decimal:
    """Vendors write 0 on days with no split."""
    if shares := _NEW_FOR_OLD.fullmatch(cell):
        new, old = map(number, shares.groups())
        if not (new and old):
            raise BadValue("is not a split. Write new shares per old share, like 2 or 2:1.")
        return new / old
    return not_negative(cell) or Decimal(1)


@lru_cache(maxsize=2**15)  # every price file has the same days
def day(cell: str) -> date:
    written, clock = _date_and_time(cell)
    if clock is not None and clock.utcoffset() == timedelta(0) and clock.hour >= _FIRST_MIDNIGHT_IN_UTC:
        raise BadValue("is in UTC, and may be the next day at the exchange. Write the date alone, like 2024-01-31.")
    return written


def moment(cell: str) -> datetime:
    """In UTC. A date alone is the very end of that day, so that the day's own run cannot see ahead."""
    written, clock = _date_and_time(cell)
    if clock is None:
        return datetime.combine(written, time.max, UTC)
    if clock.tzinfo is None:
        # New York time taken for UTC would show the evening's news before the close.
        raise BadValue("has no time zone. End it with Z for UTC, or with an offset like -05:00.")
    return datetime.combine(written, clock).astimezone(UTC)


def _date_and_time(cell: str) -> tuple[date, time | None]:
    match = _DATE.fullmatch(cell)
    if match is None:
        raise BadValue("is not a date. Write it like 2024-01-31.")
    year, _, month, day_of_month, clock = match.groups()
    if not 1800 <= int(year) < 2200:
        raise BadValue("has an unlikely year. Correct it.")
    try:
        return date(int(year), int(month), int(day_of_month)), time.fromisoformat(clock) if clock else None
    except ValueError:
        raise BadValue(
            "is not a real date or time. Write a date like 2024-01-31, and a time like 2024-01-31T21:00:00Z."
        ) from None


def text(cell: str) -> str:
    """Untrusted text on one line, without invisible characters or terminal escape codes."""
    if not cell.isprintable():
        cell = "".join(
            character
            for character in _COLOUR_CODE.sub("", cell)
            if character.isspace() or unicodedata.category(character) not in _INVISIBLE
        )
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def visible_text(cell: str) -> str:
    if cleaned := text(cell):
        return cleaned
    raise BadValue("has no visible text. Fill it in, or delete the line.")


@lru_cache(maxsize=2**12)  # asked for every stock, several times a day
def ticker(cell: str) -> str:
    """The spelling under which tickers are matched. London's "BP." is also written "BP"."""
    return unicodedata.normalize("NFKC", text(cell)).upper().rstrip(".")
