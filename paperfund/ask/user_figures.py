"""Figures that the user gave, as facts with the user as their source."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from paperfund.ask.tools.evidence import PORTFOLIO, Evidence
from paperfund.fund.analysis.facts import STATED
from paperfund.fund.analysis.metrics import Display, Metric
from paperfund.guardrails.grounding.quantities import Quantity, read_quantity

_MOST = 20
_LABEL = "figure that you gave"
_CODES = ("USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "ZAR", "INR", "HKD", "SGD")
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "HKD", "SGD")
_MARKS: dict[str, tuple[str, ...]] = {code.lower(): (code,) for code in _CODES}
_MARKS |= {"$": _DOLLARS, "dollar": _DOLLARS, "€": ("EUR",), "euro": ("EUR",), "£": ("GBP",), "pound": ("GBP",)}
_MARKS |= {"¥": ("JPY",), "yen": ("JPY",), "franc": ("CHF",)}
_MARK = rf"(?<![a-z])({'|'.join(map(re.escape, _MARKS))})s?(?![a-z])"
_MARK_BEFORE, _MARK_WITHIN = re.compile(rf"{_MARK} ?$", re.I), re.compile(_MARK, re.I)
_MARK_AFTER = re.compile(rf" ?{_MARK}(?! ?\d)", re.I)
_START = re.compile(r"(?<![\w.,$€£/-])[$€£]?\d")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|(?:19|20)\d\d(?![\d,.]?\d|\s?[%kKmM]\b)")


def stated_figures(questions: Iterable[str], today: date, currency: str) -> Evidence:
    evidence = Evidence(STATED, today, currency)
    found = dict.fromkeys(
        (quantity.size, _display(quantity), foreign_currency(question, span, currency))
        for question in questions
        for span, quantity in quantities_in(question)
    )
    for number, (size, display, foreign) in enumerate(list(found)[-_MOST:], start=1):
        # An amount would be shown in the portfolio's currency, so a foreign one is a bare number.
        label = f"{_LABEL} in {foreign}" if foreign else _LABEL
        metric = Metric(f"stated_{number}", label, "count" if foreign else display, "as you gave it")
        evidence.figure(PORTFOLIO, metric, size)
    return evidence


def foreign_currency(text: str, span: tuple[int, int], currency: str) -> str:
    """That which a figure is written in, unless it may be this one."""
    start, end = span
    marks = [
        _MARK_BEFORE.search(text[max(start - 5, 0) : start]),
        _MARK_WITHIN.search(text[start:end]),
        _MARK_AFTER.match(text, end),
    ]
    meant = [_MARKS[mark[1].lower()] for mark in marks if mark]
    return min(meant, key=len)[0] if any(currency not in codes for codes in meant) else ""


def quantities_in(text: str) -> Iterator[tuple[tuple[int, int], Quantity]]:
    """Figures in digits, but for dates and years, each with where it stands."""
    position = 0
    while start := _START.search(text, position):
        position = start.end()
        if dated := _DATE.match(text, start.start()):
            position = dated.end()
        elif found := read_quantity(text, start.start(), after_from=True):
            position = found[1]
            if found[0].size < 1e15:
                yield (start.start(), position), found[0]


def _display(quantity: Quantity) -> Display:
    if quantity.unit == "percent":
        return "rate"
    return "amount" if quantity.unit == "money" or quantity.step >= 1000 else "figure"
