"""Facts, which are the only figures that a writer may state, and how their values are formatted."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from math import isfinite
from typing import NamedTuple

from paperfund.fund.analysis.metrics import METRICS, Metric, Unit
from paperfund.fund.money import show_money

FUND = "FUND"
STATED = "you"  # the source of a figure that the user gave
SCALES = ((1e12, " trillion"), (1e9, " billion"), (1e6, " million"))
_new = tuple.__new__  # twice as quick as the constructor


class Fact(NamedTuple):
    """A tuple, since a day has hundreds: it is quick to make, and is stored without its field names."""

    id: str
    subject: str
    name: str  # what prose calls the subject
    metric: str
    value: float | str
    unit: Unit
    as_of: date
    source: str = ""


def number_facts(subject: str, name: str, values: Mapping[str, float], as_of: date, source: str) -> list[Fact]:
    """Facts for the values that could be worked out; NaN stands for one that could not."""
    # Rounded, so that the last bits of a float, which vary by machine, stay out of the record.
    return [
        _new(Fact, (f"{subject}.{m}", subject, name, m, round(value, 6) + 0.0, METRICS[m].unit, as_of, source))
        for m, value in values.items()
        if isfinite(value)
    ]


def show_value(value: float | str, metric: Metric, currency: str, more: int = 0) -> str:
    """Formats a value. `more` adds decimals, where two figures must be told apart."""
    if isinstance(value, str):
        return value if metric.display == "words" else f"“{value}”"
    match metric.display:
        case "percent" | "change":
            # A small move keeps a second decimal, so that it does not read as no move.
            places = more + (2 if 0 < abs(value) < 0.01 else 1)
            return f"{value:{'+' if metric.display == 'change' and value else ''}.{places}%}"
        case "rate":
            return f"{value * 100:.{3 + more}f}".rstrip("0").removesuffix(".") + "%"
        case "price":
            return show_money(value, currency, more + (2 if abs(value) >= 1 else 4))
        case "amount":
            return show_money(value, currency, 2 + more)
        case "scaled":
            size, word = next((scale for scale in SCALES if abs(value) >= scale[0]), (1, ""))
            return show_money(value / size, currency, 2 + more) + word
        case "score" | "multiple":
            return f"{value:.{more + (3 if metric.display == 'score' else 2)}f}"
        case "figure":
            return f"{value:,.{more}f}" if abs(value) >= 1000 else f"{Decimal(f'{value:.{4 + more}g}'):f}"
        case "count" | "days":
            return f"{value:,.{8 + more}f}".rstrip("0").removesuffix(".")
        case _:
            return f"{value:,.{1 + more}f}"
