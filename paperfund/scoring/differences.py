"""Whether the difference between two funds could be luck, allowing for the number of comparisons."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from paperfund.fund.analysis.indicators import YEAR, Floats
from paperfund.scoring.luck import SIGNIFICANCE, excess_interval
from paperfund.scoring.rounding import figure


@dataclass(frozen=True)
class Difference:
    """An estimate and its confidence interval. The interval is None if there are too few days."""

    estimate: float
    low: float | None = None
    high: float | None = None

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


def growth_difference(excess: Floats, comparisons: int, fewest_days: int) -> Difference:
    """One fund's return relative to another's. `excess` is the log of their ratio at each close, and starts at zero."""
    if len(excess) < fewest_days:
        return Difference(figure(np.expm1(excess[-1])))
    daily = np.diff(excess)
    return Difference(*(figure(np.expm1(end)) for end in mean_interval(daily * len(daily), comparisons)))


def mean_interval(daily: Floats, comparisons: int) -> tuple[float, float, float]:
    """The mean, and the ends of the scorecard's interval, widened so that `comparisons` of them all hold at 95%."""
    # `excess_interval` takes a price series, so the standardised values are turned into one.
    mean, spread = float(daily.mean()), float(daily.std()) or 1.0
    level = np.exp(np.cumsum([0, *(daily - mean)]) / spread / YEAR)
    margin = float(np.log1p(excess_interval(level, np.ones(len(level))).high)) * spread
    margin *= _critical_value(comparisons) / _critical_value(1)
    return mean, mean - margin, mean + margin


def _critical_value(comparisons: int) -> float:
    """The Bonferroni critical value, plus the largest fixed-bandwidth correction, which grows as 4z + z³."""
    z = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2 / comparisons)
    return z + 2.97 / 2 * (4 * z + z**3) / (4 * 1.96 + 1.96**3)
