"""The fund's history of weights: all that the random funds copy from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from paperfund.evals.scoring.timeline import Timeline
from paperfund.fund.indicators import Floats
from paperfund.fund.orders import Fill
from paperfund.fund.runs import SETTLE
from paperfund.stores.history import results
from paperfund.stores.record import Record


@dataclass(frozen=True)
class Weights:
    """Rows are days and columns are stocks."""

    closing: Floats  # fractions of NAV
    traded: Floats  # at the open, as fractions of NAV at the close before; a sale is negative

    @cached_property
    def held(self) -> Floats:
        """At the close before, which is what earns a day's return."""
        return np.vstack([np.zeros_like(self.closing[:1]), self.closing[:-1]])


def read_weights(record: Record, timeline: Timeline, navs: Floats, fills: Iterable[Fill]) -> Weights:
    """`navs` are in cents."""
    closing, traded = np.zeros(timeline.shape), np.zeros(timeline.shape)
    for day, settlement in results(record, SETTLE):
        for ticker, position in settlement.book.positions.items():
            closing[timeline.rows[day], timeline.columns[ticker]] += position.shares * float(position.mark)
    for fill in fills:
        if fill.reason != "event":  # its price is that day's return on what was held
            sign = 1 if fill.side == "buy" else -1
            traded[timeline.rows[fill.day], timeline.columns[fill.ticker]] += sign * fill.shares * float(fill.price)
    worth = np.maximum(navs, 1)[:, None] / 100
    return Weights(closing / worth, traded / np.roll(worth, 1))
