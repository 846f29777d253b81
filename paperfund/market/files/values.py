"""From the text of one cell to its value.

A parser raises ValueError with the rest of a sentence that begins with the cell: what is wrong, then the
cure. Forms that could be read two ways (01/02/2024, 1,234) are refused, not guessed.
"""

import re
import unicodedata
from datetime import UTC, date, datetime, time
from decimal import Decimal, InvalidOperation
from functools import lru_cache

# The digits are counted here because `fromisoformat` takes some Unix times for dates.
_DATE = re.compile(r"(\d{4})([-/]?)(\d\d)\2(\d\d)(?:[T ](\d.*))?")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_INVISIBLE = {"Cc", "Cf", "Cs"}  # controls, direction and zero-width marks, lone surrogates
_MAX_MAGNITUDE = 17  # powers of ten, either way: whole numbers then fit in 64 bits


def number(cell: str) -> Decimal:
    try:
        value = Decimal(cell)
    except InvalidOperation:
        raise ValueError(
            "is not a plain number. Write it like 1234.5: a decimal point, no thousands separator, no unit."
        ) from None
    if not value.is_finite() or abs(value.adjusted()) > _MAX_MAGNITUDE:
        raise ValueError("is not a usable number. Write the true figure, or leave an unknown one blank.")
    # 1E+3 would otherwise keep that spelling wherever it is shown or stored.
    return Decimal(f"{value:f}") if "e" in cell or "E" in cell else value


def price(cell: str) -> Decimal:
    value = number(cell)
    if value <= 0:
        raise ValueError("is not above zero. Correct it, or delete the row if nothing traded that day.")
    return value


def not_negative(cell: str) -> Decimal:
    value = number(cell)
    if value < 0:
        raise ValueError("is negative. Correct it, or leave it blank.")
    return value


def count(cell: str) -> int:
    value = not_negative(cell)
    whole = int(value)
    if whole != value:
        raise ValueError("is not a whole number. Write it like 1234, with no thousands separator.")
    return whole


def split_ratio(cell: str) -> Decimal:
    """Vendors write 0 on days with no split."""
    return not_negative(cell) or Decimal(1)


@lru_cache(maxsize=2**15)  # every price file has the same days
def day(cell: str) -> date:
    written, clock = _date_and_time(cell)
    # Midnight is how tables spell a plain date. Any other time may be the day before, in another zone.
    if clock is not None and clock.replace(tzinfo=None) != time.min:
        raise ValueError("has a time of day. Write the date alone, like 2024-01-31.")
    return written


def moment(cell: str) -> datetime:
    """In UTC. A date alone is the very end of that day, so that the day's own run cannot see ahead."""
    written, clock = _date_and_time(cell)
    if clock is None:
        return datetime.combine(written, time.max, UTC)
    if clock.tzinfo is None:
        # New York time taken for UTC would show the evening's news before the close.
        raise ValueError("has no time zone. End it with Z for UTC, or with an offset like -05:00.")
    return datetime.combine(written, clock).astimezone(UTC)


def _date_and_time(cell: str) -> tuple[date, time | None]:
    match = _DATE.fullmatch(cell)
    if match is None:
        raise ValueError("is not a date with the year first. Write it like 2024-01-31.")
    year, _, month, day_of_month, clock = match.groups()
    if not 1800 <= int(year) < 2200:
        raise ValueError("has an unlikely year. Correct it.")
    try:
        return date(int(year), int(month), int(day_of_month)), time.fromisoformat(clock) if clock else None
    except ValueError:
        raise ValueError(
            "is not a real date or time. Write a date like 2024-01-31, and a time like 2024-01-31T21:00:00Z."
        ) from None


def text(cell: str) -> str:
    """Untrusted words as one line, with nothing that a reader cannot see or that a terminal would obey."""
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
    raise ValueError("has no visible text. Fill it in, or delete the line.")


def ticker(cell: str) -> str:
    """The spelling under which tickers are matched. London's "BP." is also written "BP"."""
    return unicodedata.normalize("NFKC", text(cell)).upper().rstrip(".")
