"""Reads a figure, and says which values it could fairly stand for."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from text_to_num import alpha2digit

from paperfund.guardrails.grounding.vocabulary import vocabulary

FigureUnit = Literal["percent", "money", "multiple", "plain"]

NUMBER_WORDS = vocabulary().words["number"]
_WORD = "(?:" + "|".join(sorted(NUMBER_WORDS, key=lambda word: (-len(word), word))) + r")\b"
SPELLED = rf"{_WORD}(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and | point ){_WORD}){{0,8}}"
_NUMBER = rf"(?:\d{{1,3}}(?:,\d{{3}}){{1,6}}(?!\d)|\d{{1,18}})(?:\.\d{{1,12}})?|\.\d{{1,12}}|{SPELLED}"
CURRENCY = r"(?:US)?\$|[€£¥]|(?-i:USD|EUR|GBP|JPY|CHF|CAD|AUD) ?"
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "mln": 1e6, "million": 1e6}
_SCALES |= {"b": 1e9, "bn": 1e9, "bln": 1e9, "billion": 1e9, "t": 1e12, "tn": 1e12, "trillion": 1e12}
_UNITS: tuple[tuple[str, FigureUnit, float], ...] = (
    (r"basis[ -]points?|bps?", "percent", 1e-4),
    (
        r"%|per ?cent(?:age[ -]points?)?|pct|points?|pts?|ppts?|pp|cents(?= (?:of|on|in) (?:every|each|the) )",
        "percent",
        1e-2,
    ),
    (r"dollars?|euros?|pounds?|bucks|usd", "money", 1),
    (r"cents?", "money", 1e-2),
    (r"x|times|fold", "multiple", 1),
)
_ANY_UNIT = "|".join(f"(?P<unit{number}>{pattern})" for number, (pattern, _, _) in enumerate(_UNITS))
_FIGURE = re.compile(
    rf"(?P<sign>[-+])?(?P<currency>{CURRENCY})?(?P<inner_sign>[-+])?(?P<number>{_NUMBER})(?P<half> and a half)?"
    rf"(?:[ -]?(?P<scale>{'|'.join(sorted(_SCALES, reverse=True))})\b)?(?:[ -]{{0,3}}(?:{_ANY_UNIT})(?![a-z]))?",
    re.I,
)
_RANGE_LINK = re.compile(r" ?[-\N{EN DASH}] ?| to | and ")
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8, "tenth": 10}
_FRACTION = re.compile(
    rf"(?:(?P<count>an?|one|two|three|four)[ -](?P<part>{'|'.join(_PARTS)})s?|half)\b"
    r"(?P<of_percent>(?: of)? (?:an?|one) (?:per ?cent(?:age point)?|point)\b)?"
    r"(?P<of_million> a [mb]illion(?: dollars)?)?",
    re.I,
)
_MULTIPLES = {"twice": 2, "double": 2, "triple": 3, "doubled": 2, "tripled": 3, "quadrupled": 4, "halved": 0.5}
_MULTIPLES |= {"doubling": 2, "tripling": 3}
FIRST_WORDS = NUMBER_WORDS | {*_MULTIPLES, "a", "an", "half", "usd", "eur", "gbp", "jpy", "chf", "cad", "aud", "us"}
_DECADES = ("teen", "twentie", "thirtie", "fortie", "fiftie", "sixtie", "seventie", "eightie", "ninetie")
# Where each starts, and its width.
_BANDS = {"single digit": (0, 10), "double digit": (10, 90), "triple digit": (100, 900)}
_BANDS |= {name: (10 * number, 10) for number, name in enumerate(_DECADES, start=1)}
_THIRDS = {"low": (0, 0.45), "mid": (0.3, 0.75), "high": (0.6, 1), "upper": (0.6, 1)}
_BAND = re.compile(
    rf"(?:(?P<part>{'|'.join(_THIRDS)})[ -]|(?<=in the )|(?=[a-z]{{6}}[ -]digit))"
    rf"(?:(?P<band>(?:single|double|triple)[ -]digits?|(?:{'|'.join(_DECADES)})s)|(?P<decade>[1-9]0)s)\b",
    re.I | re.A,
)
BAND_WORDS = frozenset({*_THIRDS, "single", "double", "triple"}) | {
    word for number, name in enumerate(_DECADES, start=1) for word in (f"{name}s", f"{number}0s")
}
_EPSILON = 1e-9
_SYMBOLS = {"$": "USD CAD AUD NZD HKD SGD", "US$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY"}


@dataclass(frozen=True, slots=True)
class Quantity:
    """Sizes are without sign. A percentage is held as a fraction."""

    size: float
    unit: FigureUnit
    step: float  # of the last digit written
    sign: int = 0  # only if one was written
    hedge: str = ""
    up_to: float | None = None  # the top of a range
    currency: str = ""
    spelled: bool = False
    is_band: bool = False  # "the low 30s", which may or may not be a percentage
    is_growth: bool = False  # "doubled": a multiple of where the price was

    def allows(self, size: float, *, countable: bool = False) -> bool:
        """A count of shares is exact unless hedged. A large amount may be rounded to three digits."""
        written, round_step = self.size, self._round_step()
        half = self.step / 2 + _EPSILON * max(written, 1e-3)
        if self.up_to is not None:
            return written - half <= size <= self.up_to + half
        # The fewer digits a hedged figure has, the rougher it is meant.
        rough = max(half, min(round_step / 2, 0.1 * written), (0.05 if written < 100 * round_step else 0.01) * written)
        near = max(2 * half, min(round_step, 0.1 * written), rough)
        match self.hedge:
            case "about":
                return abs(size - written) <= rough
            case "nearly":
                return written - near <= size <= written + _EPSILON
            case "just_over":
                return written - _EPSILON <= size <= written + near
            case "over":
                return size >= written - _EPSILON
            case "under":
                return size <= written + _EPSILON
        if written >= 10_000 and not countable:
            half = max(half, min(round_step, 10 ** (len(str(int(written))) - 3)) / 2)
        return abs(size - written) <= half

    def _round_step(self) -> float:
        step = self.step
        while self.size >= 10 * step * (1 - _EPSILON) and round(self.size / step) % 10 == 0:
            step *= 10
        return step


def read_quantity(
    text: str, start: int, after_between: bool = False, after_from: bool = False
) -> tuple[Quantity, int] | None:
    """The figure or range that starts here, and where it ends."""
    if found := _in_words(text, start):
        return found
    if not (first := _figure(text, start)):
        return None
    low, end = first
    link = _RANGE_LINK.match(text, end)
    if link and not after_from and (link[0] == " and ") == after_between and (second := _figure(text, link.end())):
        high, high_end = second
        if low.unit == "plain" or (low.unit == "money" and high.unit == "plain") or low.unit == high.unit:
            # In "10-15%" and "$3-4 million", the low end takes the high end's unit and scale.
            bare = (not text[end - 1].isalpha() and text[end - 1] != "%") or low.spelled
            factor = _factor(text[link.end() : high_end]) if bare and low.unit != "percent" else 1
            unit = high.unit if low.unit == "plain" else low.unit
            if low.size * factor < high.size and not high.sign and (link[0] != " to " or low.unit in ("plain", unit)):
                whole = replace(low, size=low.size * factor, step=low.step * factor, unit=unit, up_to=high.size)
                return whole, high_end
    return first


def currencies_meant(mark: str) -> set[str]:
    """The currency codes that a symbol or a code may stand for."""
    return set(_SYMBOLS.get(mark, mark).split())


def read_band(text: str, start: int) -> tuple[Quantity, int] | None:
    """ "Double-digit", "the mid-fifties" or "the low 30s", as a range."""
    if not (match := _BAND.match(text, start)):
        return None
    name, part = (match["band"] or "").lower(), (match["part"] or "").lower()
    low, width = _BANDS[name.removesuffix("s").replace("-", " ")] if name else (int(match["decade"]), 10)
    first, last = _THIRDS.get(part, (0, 1)) if width <= 10 else (0, 1)
    return Quantity(low + first * width, "plain", 0.01, up_to=low + last * width - 0.01, is_band=True), match.end()


def to_number(written: str) -> str:
    """Digits for a number that may be spelled out. Words that make no one number give an empty string."""
    if not written[0].isalpha():
        return written.replace(",", "")
    words = written.lower()
    digits = alpha2digit(f"one {words}" if words.startswith(("hundred", "thousand")) else words, "en", 0)
    return digits if re.fullmatch(r"\d+(\.\d+)?", digits) else ""


def _figure(text: str, start: int) -> tuple[Quantity, int] | None:
    if not (match := _FIGURE.match(text, start)):
        return None
    digits = to_number(match["number"]) or "nan"
    digits += ".5" if match["half"] and digits.isdigit() else ""
    unit, factor = _unit_and_factor(match)
    sign = match["sign"] or match["inner_sign"]
    currency = (match["currency"] or "").strip()
    if currency and unit in ("percent", "multiple"):
        digits = "nan"  # "$16.1%" is no figure, and so matches no fact
    step = 10.0 ** -len(digits.partition(".")[2]) * factor
    spelled = match["number"][0].isalpha()
    direction = {"+": 1, "-": -1, None: 0}[sign]
    return Quantity(float(digits) * factor, unit, step, direction, currency=currency, spelled=spelled), match.end()


def _unit_and_factor(match: re.Match[str]) -> tuple[FigureUnit, float]:
    scale = _SCALES[match["scale"].lower()] if match["scale"] else 1
    for number, (_, unit, factor) in enumerate(_UNITS):
        if match[f"unit{number}"]:
            return unit, scale * factor
    return "money" if match["currency"] else "plain", scale


def _factor(figure: str) -> float:
    match = _FIGURE.match(figure)
    return _unit_and_factor(match)[1] if match else 1


def _in_words(text: str, start: int) -> tuple[Quantity, int] | None:
    if not text[start].isalpha():
        return None
    word = re.split(r"\W", text[start : start + 12].lower(), maxsplit=1)[0]
    if word in _MULTIPLES and not text.startswith(("-", " down", " digit"), start + len(word)):
        growth, end = word.endswith(("ed", "ing")), start + len(word)
        return Quantity(_MULTIPLES[word], "multiple", 0.1, hedge="about", spelled=True, is_growth=growth), end
    if match := _FRACTION.match(text, start):
        count = {"two": 2, "three": 3, "four": 4}.get((match["count"] or "").lower(), 1)
        size = count / _PARTS[(match["part"] or "half").lower()]
        if scale := match["of_million"]:
            size *= 1e6 if "million" in scale else 1e9
            return Quantity(size, "money" if "dollars" in scale else "plain", size / 10, hedge="about"), match.end()
        size *= 0.01 if match["of_percent"] else 1
        return Quantity(size, "percent", size / 10, hedge="about", spelled=not match["of_percent"]), match.end()
    return None
