"""Signals: custom metrics, and their values as known to a run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from paperfund.fund.analysis.facts import Fact
from paperfund.fund.analysis.metrics import METRICS, REPLACEABLE_METRICS, Metric

MAX_SIGNALS = 20  # each is a column in four prompts


class SignalValue(NamedTuple):
    ticker: str
    metric: str
    value: float
    known: date
    source: str


@dataclass(frozen=True)
class Signals:
    metrics: tuple[Metric, ...] = ()
    readings: tuple[SignalValue, ...] = ()
    market_wide: tuple[str, ...] = ()  # subjects that are not stocks, such as MACRO

    def facts(self, names: Mapping[str, str], day: date) -> list[Fact]:
        """The facts for the tickers in `names` and for the market-wide subjects."""
        names = {subject: subject for subject in self.market_wide} | dict(names)
        units = {metric.name: metric.unit for metric in self.metrics}
        return [
            Fact(f"{r.ticker}.{r.metric}", r.ticker, names[r.ticker], r.metric, r.value, units[r.metric], *r[3:])
            for r in self.readings
            if r.ticker in names and r.known <= day
        ]


def name_problem(name: str) -> str:
    """Why the name is invalid, as the rest of a sentence, or an empty string if it is valid."""
    if not re.fullmatch("[a-z][a-z0-9_]{0,39}", name):
        return "is not a usable name. Use up to 40 of a to z, digits and underscores, starting with a letter."
    return "is the name of a built-in metric. Rename it." if name in METRICS.keys() - REPLACEABLE_METRICS else ""
