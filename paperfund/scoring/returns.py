"""The days and stocks of a fund's life, and what each stock returned on each day."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paperfund.fund.analysis.indicators import Floats
from paperfund.fund.mandate import FORECAST_DAYS, Mandate
from paperfund.fund.runs import Run
from paperfund.stores.fund.history import daily_quotes
from paperfund.stores.fund.record import Record

Mask = NDArray[np.bool_]
# Styles also use the year before: a manager picks on past data, and a short record gives too noisy a beta.
_LEAD_IN = timedelta(days=365)


class Timeline:
    """A renamed stock is one column, under its present ticker. The benchmark has a column too."""

    def __init__(self, settled: Sequence[Run]) -> None:
        self.days = [run.day for run in settled]
        self.rows = {day: row for row, day in enumerate(self.days)}
        self.mandates: list[Mandate] = [run.terms.mandate for run in settled]
        declared = dict.fromkeys(event for mandate in self.mandates for event in mandate.events)
        self._renames = sorted((e.day, e.ticker, e.to) for e in declared if e.to)

        benchmark = self.mandates[0].benchmark
        ever = {benchmark}.union(*(mandate.universe for mandate in self.mandates))
        self.tickers = sorted({self.present(ticker) for ticker in ever})
        self._present_columns = {ticker: column for column, ticker in enumerate(self.tickers)}
        # A holding that has left the universe can still be renamed.
        ever |= {new for _, _, new in self._renames if self.present(new) in self._present_columns}
        self.columns = {ticker: self._present_columns[self.present(ticker)] for ticker in ever}
        self.benchmark = self.columns[benchmark]
        self.shape = len(self.days), len(self.tickers)

    def present(self, ticker: str) -> str:
        for _, old, new in self._renames:
            ticker = new if ticker == old else ticker
        return ticker

    def columns_on(self, day: date) -> dict[str, int]:
        """Columns by the ticker that each stock had on `day`. A source may list its history under both tickers."""
        columns = dict(self._present_columns)
        for since, old, new in reversed(self._renames):
            if day < since and new in columns:
                columns[old] = columns.pop(new)
        return columns


@dataclass(frozen=True)
class Returns:
    """Rows are days and columns are stocks. A day with no bar returns nothing, and the next bar makes up for it."""

    daily: Floats  # total return since the close before
    since_open: Floats  # from where orders fill to the close
    known: Mask  # it has a bar that day, or has been cashed out
    listed: Mask  # it was in the universe at the close before, and had a price by then
    styles: dict[str, Floats]  # a measure of each stock, over the fund's life and the year before


class DayQuotes(NamedTuple):
    day: date
    tickers: tuple[str, ...]
    figures: Floats  # a row for each ticker: its first price, close, dividend and split


def read_quotes(record: Record, first: date, last: date) -> list[DayQuotes]:
    """From the year before `first`."""
    found: list[DayQuotes] = []
    for day, quotes in daily_quotes(record, first - _LEAD_IN, last):
        tickers, *figures = zip(*quotes, strict=True)
        # Most days have the same tickers as the day before, and sharing them saves memory.
        tickers = found[-1].tickers if found and found[-1].tickers == tickers else tickers
        found.append(DayQuotes(day, tickers, np.array(figures).T))
    return found


def read_returns(record: Record, timeline: Timeline) -> Returns:
    return returns_from(read_quotes(record, timeline.days[0], timeline.days[-1]), timeline)


def returns_from(quotes: Sequence[DayQuotes], timeline: Timeline) -> Returns:
    quotes = [each for each in quotes if each.day <= timeline.days[-1]]
    stored = [each.day for each in quotes]
    start = bisect_left(stored, timeline.days[0])
    days = stored[:start] + timeline.days
    shape = len(days), len(timeline.tickers)
    close, actions, since_open = np.full(shape, np.nan), np.ones(shape), np.zeros(shape)
    for day, tickers, figures in quotes:
        # A bar dated on a day when the fund's exchange was shut still brings its split or dividend to the next.
        row, columns = bisect_left(days, day), timeline.columns_on(day)
        if wanted := [number for number, ticker in enumerate(tickers) if ticker in columns]:
            at = row, np.array([columns[tickers[number]] for number in wanted])
            first, last, dividend, split = figures.take(wanted, axis=0).T
            close[at], since_open[at] = last, last / first - 1
            actions[at] *= split * (1 + dividend / last)
    for column, (row, price) in cash_outs(timeline).items():
        after = slice(start + row, None), column
        close[after], actions[after], since_open[after] = price, 1, 0

    known = ~np.isnan(close)
    latest_bar = np.maximum.accumulate(np.where(known, np.arange(len(close))[:, None], 0), axis=0)
    mark = np.take_along_axis(close, latest_bar, axis=0)
    priced = mark[:-1] > 0
    daily, listed = np.zeros(shape), np.zeros(shape, dtype=bool)
    daily[1:] = np.divide(mark[1:] * actions[1:], mark[:-1], out=np.ones(priced.shape), where=priced) - 1
    for row, mandate in enumerate(timeline.mandates[:-1], start + 1):
        listed[row, [timeline.columns[ticker] for ticker in mandate.universe]] = True
    listed[1:] &= priced
    return Returns(daily[start:], since_open[start:], known[start:], listed[start:], styles(daily, timeline.benchmark))


def styles(daily: Floats, benchmark: int) -> dict[str, Floats]:
    """Each column's volatility and beta, over the days on which it moved."""
    moved = daily != 0
    days = np.maximum(moved.sum(axis=0), 1)
    deviations = (daily - daily.sum(axis=0) / days) * moved
    market = deviations[:, benchmark]
    return {
        "volatility": np.sqrt((deviations**2).sum(axis=0) / days),
        "beta": market @ deviations / np.maximum(market**2 @ moved, 1e-18),
    }


def cash_outs(timeline: Timeline) -> dict[int, tuple[int, float]]:
    """By column, the row and price of a delisting or takeover. Like the book, it counts from when it was declared."""
    found: dict[int, tuple[int, float]] = {}
    for row, mandate in enumerate(timeline.mandates):
        for event in mandate.events:
            if event.price is not None and event.ticker in timeline.columns:
                found.setdefault(timeline.columns[event.ticker], (row, float(event.price)))
    return found


def excess_ahead(returns: Returns, benchmark: int) -> Floats:
    """Each stock's total return less the benchmark's, from each close over a forecast's days, rounded as a forecast's.

    It is NaN if that is still to come, or if either has no price at the start or the end.
    """
    excess, due = np.full(returns.daily.shape, np.nan), max(len(returns.daily) - FORECAST_DAYS, 0)
    growth = np.ones_like(excess[:due])
    for later in range(1, FORECAST_DAYS + 1):
        growth *= 1 + returns.daily[later : later + due]
    total = np.where(returns.known[:due] & returns.known[FORECAST_DAYS:], growth - 1, np.nan).round(6)
    excess[:due] = (total - total[:, [benchmark]]).round(6)
    return excess


def equal_weights(returns: Returns) -> Floats:
    """The growth of one unit in the universe, in equal parts, rebalanced at each close for nothing."""
    earned = returns.daily.copy()
    earned[1:2] = returns.since_open[1:2]  # like the benchmark, it is bought at the fund's first possible fill
    mean = (earned * returns.listed).sum(axis=1) / np.maximum(returns.listed.sum(axis=1), 1)
    return np.cumprod(1 + mean, dtype=np.float64)
