"""Random funds for the luck test: each holds the fund's daily weights in other stocks of its universe."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import factorial, prod

import numpy as np
from numpy.typing import NDArray

from paperfund.fund.accounting.orders_and_fills import Fill
from paperfund.fund.analysis.indicators import Floats
from paperfund.scoring.days import ScoredDay
from paperfund.scoring.performance import daily_returns
from paperfund.scoring.returns import Mask, Returns, Timeline

Columns = NDArray[np.intp]
FUNDS_PER_STYLE = 1000
_SMALLEST_GROUP = 5  # if there are enough stocks for two such groups
_SEED = 0
_DAYS_AT_ONCE = 100


@dataclass(frozen=True)
class Weights:
    """Rows are days and columns are stocks."""

    closing: Floats  # fractions of NAV
    traded: Floats  # at the open, as fractions of NAV at the close before; a sale is negative

    @cached_property
    def held(self) -> Floats:
        """At the close before, which is what earns a day's return."""
        return np.vstack([np.zeros_like(self.closing[:1]), self.closing[:-1]])


def weights_from(days: Iterable[ScoredDay], timeline: Timeline, navs: Floats, fills: Iterable[Fill]) -> Weights:
    """`navs` are in cents."""
    closing, traded = np.zeros(timeline.shape), np.zeros(timeline.shape)
    for each in days:
        row = closing[timeline.rows[each.day]]
        for ticker, value in each.holdings.items():
            row[timeline.columns[ticker]] += value
    for fill in fills:
        if fill.reason != "event":  # its price is that day's return on what was held
            sign = 1 if fill.side == "buy" else -1
            traded[timeline.rows[fill.day], timeline.columns[fill.ticker]] += sign * fill.shares * float(fill.price)
    worth = np.maximum(navs, 1)[:, None] / 100
    return Weights(closing / worth, traded / np.roll(worth, 1))


@dataclass(frozen=True)
class RandomFunds:
    levels: dict[str, Floats]  # by style, the growth of one unit: rows are days and columns are funds
    arrangements: int  # the number of permutations of the stocks within their groups

    def band(self) -> Floats:
        """Rows for the 5th, 50th and 95th percentiles of all the funds, on each day."""
        tables = list(self.levels.values())
        starts = range(0, len(tables[0]), _DAYS_AT_ONCE)
        pooled = (np.hstack([table[start : start + _DAYS_AT_ONCE] for table in tables]) for start in starts)
        # Sorting is quicker than the partitions that a percentile would otherwise make.
        return np.hstack([np.percentile(np.sort(days), (5, 50, 95), axis=1) for days in pooled])


def random_funds(fund: Floats, weights: Weights, returns: Returns) -> RandomFunds:
    """`fund` is the growth of one unit."""
    rng = np.random.default_rng(_SEED)
    available = returns.listed | (weights.held != 0) | (weights.traded != 0)
    stocks = np.flatnonzero(available.any(axis=0))
    # Costs, and whatever else the weights do not explain, fall on every random fund as they fell on this one.
    explained = (weights.held * returns.daily + weights.traded * returns.since_open).sum(axis=1)
    unexplained = np.r_[0, daily_returns(fund)] - explained
    count = max(min(round(len(stocks) ** 0.5), len(stocks) // _SMALLEST_GROUP), 2)
    levels = {}
    for style, measure in returns.styles.items():
        groups = np.array_split(stocks[np.argsort(measure[stocks].round(9), kind="stable")], count)
        swaps = np.tile(np.arange(len(measure))[:, None], FUNDS_PER_STYLE)
        for group in groups:
            swaps[group] = rng.permuted(swaps[group], axis=0)
        # In place, since each copy of a long fund's table is many megabytes.
        growth = _earnings(swaps, available, weights, returns)
        growth += unexplained[:, None]
        growth += 1
        levels[style] = np.cumprod(np.maximum(growth, 0, out=growth), axis=0, out=growth)
    return RandomFunds(levels, prod(factorial(len(group)) for group in groups))


def _earnings(swaps: Columns, available: Mask, weights: Weights, returns: Returns) -> Floats:
    """Each fund's daily returns. `swaps[stock, fund]` is what that fund holds in the stock's place."""
    earned, substitutes = np.zeros((len(available), swaps.shape[1])), swaps
    changed = (available[1:] != available[:-1]).any(axis=1)
    for day in range(1, len(available)):
        if changed[day - 1]:
            substitutes = _available_swaps(swaps, available[day])
        for sizes, gains in ((weights.held[day], returns.daily[day]), (weights.traded[day], returns.since_open[day])):
            if len(stocks := sizes.nonzero()[0]):
                earned[day] += sizes[stocks] @ gains.take(substitutes[stocks])
    return earned


def _available_swaps(swaps: Columns, available: Mask) -> Columns:
    """Replaces each unavailable stock with its substitute, repeatedly. The result is still a uniform permutation."""
    substitutes = swaps.copy()
    stocks, funds = np.nonzero(available[:, None] & ~available[swaps])
    while len(stocks):
        substitutes[stocks, funds] = swaps[substitutes[stocks, funds], funds]
        absent = ~available[substitutes[stocks, funds]]
        stocks, funds = stocks[absent], funds[absent]
    return substitutes
