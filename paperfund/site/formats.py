"""The one form that the site gives to dates, numbers and signs."""

import re
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import isclose

from markupsafe import Markup, escape

from paperfund.fund.money import from_cents, show_money

MINUS, ABSENT = "\N{MINUS SIGN}", "\N{EN DASH}"

_SPECIAL = re.compile("[&<>'\"]")
# Each pattern begins with a character rather than with what precedes it, which makes the search several times quicker.
_HYPHEN_AS_MINUS = re.compile(r"-(?<![^\s(\[“]-)(?=(?:[$€£¥]|[A-Z]{3} )?\d)")
# Not within a longer name, such as a model's or a file's.
_ISO_DATE = re.compile(r"\d(?<![\w/-]\d)\d{3}-\d\d-\d\d(?![\w/-]|\.\w)")


@lru_cache(maxsize=4096)
def long_date(day: date | str) -> str:
    """As in "6 June 2022". A string is a run's id."""
    day = date.fromisoformat(day) if isinstance(day, str) else day
    return f"{day.day} {day:%B %Y}"


def moment(time: datetime) -> str:
    return f"{long_date(time.date())}, {time:{'%H:%M:%S' if time.second else '%H:%M'}} UTC"


def true_minus(text: str) -> str:
    """Keeps the text's length, so that citations still point at their figures."""
    return _HYPHEN_AS_MINUS.sub(MINUS, text) if "-" in text else text


def long_dates(text: str) -> str:
    return _ISO_DATE.sub(_spelled, text) if "-" in text else text


def _spelled(found: re.Match[str]) -> str:
    try:
        return long_date(found[0])
    except ValueError:
        return found[0]


def typeset(text: str) -> str:
    """Stored text, with its dates and minus signs in the site's form."""
    return long_dates(true_minus(text))


def escaped(text: str) -> str:
    """As a template escapes it. Most texts need nothing, and making `Markup` of each would cost more than the test."""
    return str(escape(text)) if _SPECIAL.search(text) else text


def number(value: float | Decimal | None, places: int = 0) -> str:
    return ABSENT if value is None else true_minus(f"{value:z,.{places}f}")


def percent(ratio: float | Decimal | None, places: int = 1) -> str:
    return ABSENT if ratio is None else true_minus(f"{ratio:z.{places}%}")


def exact_percent(ratio: Decimal) -> str:
    """For a setting, in which any digit may be the one that changed."""
    return f"{(ratio * 100).normalize():f}%"


def change(ratio: float | None) -> str:
    if ratio is None:
        return ABSENT
    shown = f"{abs(ratio):.{2 if 0 < abs(ratio) < 0.00995 else 1}%}"
    return (MINUS if ratio < -5e-5 else "+" if ratio > 5e-5 else "") + shown


def money(amount: int | Decimal, places: int = 2, *, currency: str, signed: bool = False) -> str:
    """An int is cents. `signed` is for a gain or a loss."""
    exact = from_cents(amount) if isinstance(amount, int) else amount
    return "+" * (signed and round(exact, places) > 0) + true_minus(show_money(exact, currency, places))


def tone(shown: str) -> str:
    """The class that colours a signed figure. It follows the sign, so colour never says more than the text."""
    return {"+": "up", MINUS: "down"}.get(shown[:1], "level")


def toned(shown: str) -> Markup:
    return Markup('<span class="{}">{}</span>').format(tone(shown), shown)


def split_ratio(ratio: float | Decimal) -> str:
    """New shares for old, as in "3 for 2"."""
    simple = Fraction(ratio).limit_denominator(100)
    is_simple = isclose(simple, ratio, rel_tol=1e-5) and min(simple.numerator, simple.denominator) < 10
    return f"{simple.numerator} for {simple.denominator}" if is_simple else f"{float(ratio):g} for 1"


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:]


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
