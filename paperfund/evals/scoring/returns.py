"""What every stock returned on each of the fund's days, from the stored bars."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from paperfund.evals.scoring.timeline import Timeline
from paperfund.fund.indicators import Floats
from paperfund.stores.history import daily_quotes
from paperfund.stores.record import Record

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Returns:
    """Rows are days and columns are stocks. A day with no bar returns nothing, and the next bar makes up for it."""

    daily: Floats  # total return since the close before
    since_open: Floats  # from where orders fill to the close
    known: Mask  # it has a bar that day, or has been cashed out
    listed: Mask  # it was in the universe at the close before, and had a price by then


def read_returns(record: Record, timeline: Timeline) -> Returns:
    close = np.full(timeline.shape, np.nan)
    actions, since_open = np.ones(timeline.shape), np.zeros(timeline.shape)
    for day, quotes in daily_quotes(record, timeline.days[0], timeline.days[-1]):
        # A bar dated on a day when the fund's exchange was shut still brings its split or dividend to the next.
        row, columns = bisect_left(timeline.days, day), timeline.columns_on(day)
        if wanted := [quote for quote in quotes if quote[0] in columns]:
            at = row, [columns[quote[0]] for quote in wanted]
            first, last, dividend, split = np.array([quote[1:] for quote in wanted]).T
            close[at], since_open[at] = last, last / first - 1
            actions[at] *= split * (1 + dividend / last)

    known = ~np.isnan(close)
    for column, (row, price) in _cash_outs(timeline).items():
        close[row:, column], actions[row:, column], since_open[row:, column], known[row:, column] = price, 1, 0, True

    latest_bar = np.maximum.accumulate(np.where(known, np.arange(len(close))[:, None], 0), axis=0)
    mark = np.take_along_axis(close, latest_bar, axis=0)
    priced = mark[:-1] > 0
    daily, listed = np.zeros(timeline.shape), np.zeros(timeline.shape, dtype=bool)
    daily[1:] = np.divide(mark[1:] * actions[1:], mark[:-1], out=np.ones(priced.shape), where=priced) - 1
    for row, mandate in enumerate(timeline.mandates[:-1], 1):
        listed[row, [timeline.columns[ticker] for ticker in mandate.universe]] = True
    listed[1:] &= priced
    return Returns(daily, since_open, known, listed)


def _cash_outs(timeline: Timeline) -> dict[int, tuple[int, float]]:
    """By column, the row and price of a delisting or takeover. Like the book, it counts from when it was declared."""
    found: dict[int, tuple[int, float]] = {}
    for row, mandate in enumerate(timeline.mandates):
        for event in mandate.events:
            if event.price is not None and event.ticker in timeline.columns:
                found.setdefault(timeline.columns[event.ticker], (row, float(event.price)))
    return found


def equal_weights(returns: Returns) -> Floats:
    """The growth of one unit in the universe, in equal parts, rebalanced at each close for nothing."""
    earned = returns.daily.copy()
    earned[1:2] = returns.since_open[1:2]  # like the benchmark, it is bought at the fund's first possible fill
    mean = (earned * returns.listed).sum(axis=1) / np.maximum(returns.listed.sum(axis=1), 1)
    return np.cumprod(1 + mean, dtype=np.float64)
