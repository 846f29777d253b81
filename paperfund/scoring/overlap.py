"""The confidence interval for a mean of outcomes that each span a forecast's days, and so overlap."""

from functools import lru_cache

import numpy as np

from paperfund.fund.analysis.indicators import Floats
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.scoring.luck import SIGNIFICANCE


def overlapping_interval(daily: Floats, comparisons: int, counts: Floats | None = None) -> tuple[float, float, float]:
    """The mean and its interval, widened so that `comparisons` of them all hold at 95%.

    `daily` is the sum of each day's outcomes, and `counts` how many there were, or one a day. A day's outcomes are
    taken to move together.

    Newey-West's interval is far too narrow for these. This is a t interval from the slowest cosines, one for each span
    that the record holds. Under full overlap a cosine varies less than the mean does, so each is scaled up by that
    ratio.
    """
    counts = np.ones(len(daily)) if counts is None else counts
    total, terms = counts.sum(), separate_spans(counts)
    # Time is measured in outcomes, so that no cosine is spent on a stretch that has none.
    cosines = np.cos(np.pi * np.outer(np.arange(1, terms + 1), counts.cumsum() - counts / 2) / total)
    cosines -= (cosines @ counts / total)[:, None]
    spreads = np.array([_spread(cosine * counts) for cosine in cosines])
    error = np.sqrt(np.mean((cosines @ daily * _spread(counts) / spreads) ** 2)) / total
    mean, margin = float(daily.sum() / total), float(error) * _t_critical_value(terms, SIGNIFICANCE / comparisons)
    return mean, mean - margin, mean + margin


def separate_spans(counts: Floats) -> int:
    """How many spans that do not overlap these outcomes are worth. Outcomes that come in bursts are worth fewer."""
    days = np.flatnonzero(counts)
    if not len(days):
        return 0
    worth = FORECAST_DAYS * (counts.sum() / _spread(counts)) ** 2
    return int(min(worth + 1e-9, (days[-1] - days[0] + 1) // FORECAST_DAYS, len(days) - 1))


def _spread(weights: Floats) -> float:
    """The standard deviation of a weighted sum of spans, when each day brings an independent shock of one."""
    return float(np.linalg.norm(np.convolve(weights, np.ones(FORECAST_DAYS))))


@lru_cache
def _t_critical_value(degrees: int, tails: float) -> float:
    """Student's two-sided critical value, integrated over arctan(t), whose density is a power of the cosine."""
    angles = np.linspace(np.pi / 2, 0, 20_001)
    beyond = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (degrees - 1))
    return float(np.sqrt(degrees) * np.tan(np.interp(tails, beyond / beyond[-1], angles[1:])))
