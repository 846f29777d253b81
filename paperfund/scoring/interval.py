"""How sure an excess return is, when one position spans many days and so the days are not independent."""

from dataclasses import dataclass

import numpy as np

from paperfund.fund.analysis.indicators import YEAR, Floats
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.scoring.rounding import figure

_WINDOW = 3 * FORECAST_DAYS  # the kernel discounts long lags, so it has to reach well past a forecast's horizon
_NOTHING = 1e-9  # stands for a level of zero, which has no logarithm


@dataclass(frozen=True)
class Interval:
    """A yearly rate, and its 95% interval."""

    estimate: float
    low: float
    high: float


def excess_interval(fund: Floats, other: Floats) -> Interval:
    """How much faster one level grew than the other, with a Newey-West error."""
    excess = np.diff(np.log(np.maximum(fund, _NOTHING) / np.maximum(other, _NOTHING)))
    days, mean = len(excess), excess.mean()
    width = min(_WINDOW, days // 2)
    # Squared sums over every window weigh each lag just as Bartlett's kernel does.
    windows = np.convolve(excess - mean, np.ones(width))
    error = np.sqrt((windows**2).sum() / width) / days
    # A short record holds few windows, so 1.96 errors would be too narrow. This is the fixed-bandwidth correction.
    reach = (1.96 + 2.97 * width / days) * error
    return Interval(*(figure(np.expm1(rate * YEAR)) for rate in (mean, mean - reach, mean + reach)))
