"""A confidence interval for an excess return, allowing for autocorrelation since positions last many days."""

from dataclasses import dataclass

import numpy as np

from paperfund.fund.analysis.indicators import YEAR, Floats
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.scoring.rounding import figure

_WINDOW = 3 * FORECAST_DAYS  # the kernel discounts long lags, so it has to reach well past a forecast's horizon
_FLOOR = 1e-9  # stands for a level of zero, which has no logarithm


@dataclass(frozen=True)
class Interval:
    """A yearly rate, and its 95% interval."""

    estimate: float
    low: float
    high: float


def excess_interval(fund: Floats, other: Floats) -> Interval:
    """The annualised excess growth of `fund` over `other`, with a Newey-West standard error."""
    excess = np.diff(np.log(np.maximum(fund, _FLOOR) / np.maximum(other, _FLOOR)))
    days, mean = len(excess), excess.mean()
    width = min(_WINDOW, days // 2)
    # Squared sums over every window weigh each lag just as Bartlett's kernel does.
    windows = np.convolve(excess - mean, np.ones(width))
    error = np.sqrt((windows**2).sum() / width) / days
    # A short record holds few windows, so 1.96 errors would be too narrow. This is the fixed-bandwidth correction.
    margin = (1.96 + 2.97 * width / days) * error
    return Interval(*(figure(np.expm1(rate * YEAR)) for rate in (mean, mean - margin, mean + margin)))
