"""Figures that the user gave, as facts with the user as their source."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from paperfund.ask.evidence import PORTFOLIO, Evidence
from paperfund.fund.facts import STATED
from paperfund.fund.metrics import Display, Metric
from paperfund.guardrails.grounding.quantities import Quantity, read_quantity

_MOST = 20
_START = re.compile(r"(?<![\w.,$€£/-])[$€£]?\d")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|(?:19|20)\d\d(?![\d,.]?\d|\s?[%kKmM]\b)")


def stated_figures(questions: Iterable[str], today: date, currency: str) -> Evidence:
    evidence = Evidence(STATED, today, currency)
    found = dict.fromkeys((q.size, _display(q)) for question in questions for _, q in quantities_in(question))
    for number, (size, display) in enumerate(list(found)[-_MOST:], start=1):
        evidence.figure(PORTFOLIO, Metric(f"stated_{number}", "figure that you gave", display, "as you gave it"), size)
    return evidence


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
        return "percent"
    return "amount" if quantity.unit == "money" or quantity.step >= 1000 else "figure"
