"""Compares variants by return and Brier score, with confidence intervals, and repeats by their trades."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from statistics import NormalDist, fmean

import numpy as np

from paperfund.fund.analysis.indicators import YEAR, Floats
from paperfund.fund.decisions.forecasts import ForecastOutcome
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.scoring.luck import DAYS_FOR_A_VERDICT, SIGNIFICANCE, excess_interval
from paperfund.scoring.overlap import overlapping_interval
from paperfund.scoring.rounding import figure
from paperfund.scoring.scorecard import Scorecard

DAYS_FOR_A_RETURN_INTERVAL = FORECAST_DAYS
DAYS_FOR_A_BRIER_INTERVAL = DAYS_FOR_A_VERDICT  # neighbouring days' forecasts share most of their outcome


ForecastKey = tuple[date, str, str]  # from this day, will this stock beat this benchmark?


@dataclass(frozen=True)
class TrialResult:
    card: Scorecard
    outcomes: dict[ForecastKey, ForecastOutcome]
    trades: dict[date, dict[str, bool]]  # for each day with a decision, whether each stock traded was bought


@dataclass(frozen=True)
class Difference:
    """An estimate and its confidence interval. The interval is None if there are too few days."""

    estimate: float
    low: float | None = None
    high: float | None = None

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


@dataclass(frozen=True)
class Flips:
    """Disagreements over every pair of repeats. Buy, sell and no trade count as three different decisions."""

    days: int
    days_flipped: int  # on which the two differed on any stock
    trades: int  # stocks that either traded, day by day
    trades_flipped: int


def log_growth(repeats: Sequence[TrialResult]) -> Floats:
    """The log of NAV over capital at each close, averaged over the repeats."""
    levels = [np.array(result.card.series.nav) / float(result.card.capital) for result in repeats]
    growth: Floats = np.log(np.maximum(levels, 1e-9)).mean(axis=0)
    return growth


def return_difference(variant: Sequence[TrialResult], other: Sequence[TrialResult], comparisons: int) -> Difference:
    """The return of `variant` relative to `other`, over the whole period."""
    excess = log_growth(variant) - log_growth(other)
    if len(excess) < DAYS_FOR_A_RETURN_INTERVAL:
        return Difference(figure(np.expm1(excess[-1])))
    daily = np.diff(excess)
    return Difference(*(figure(np.expm1(end)) for end in mean_interval(daily * len(daily), comparisons)))


def brier_difference(
    variant: Sequence[TrialResult], other: Sequence[TrialResult], common: Collection[ForecastKey], comparisons: int
) -> Difference | None:
    if not common:
        return None
    by_day = defaultdict[date, list[float]](list)
    for question in sorted(common):
        ours, theirs = (fmean(r.outcomes[question].squared_error for r in side) for side in (variant, other))
        by_day[question[0]].append(ours - theirs)
    # Scaled so that the mean over the days is the mean over the forecasts.
    daily = np.array([sum(gaps) for gaps in by_day.values()]) * len(by_day) / len(common)
    if len(daily) < DAYS_FOR_A_BRIER_INTERVAL:
        return Difference(figure(daily.mean()))
    return Difference(*map(figure, overlapping_interval(daily, comparisons)))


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


def flips(repeats: Sequence[TrialResult]) -> Flips | None:
    if len(repeats) < 2:
        return None
    pairs = [(a.trades[day], b.trades[day]) for a, b in combinations(repeats, 2) for day in a.trades if day in b.trades]
    traded = [(one.get(ticker), two.get(ticker)) for one, two in pairs for ticker in one | two]
    return Flips(len(pairs), sum(a != b for a, b in pairs), len(traded), sum(a != b for a, b in traded))
