"""How two variants differ, and how two repeats of one do."""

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
from paperfund.scoring.interval import excess_interval
from paperfund.scoring.luck import DAYS_FOR_A_VERDICT, SIGNIFICANCE
from paperfund.scoring.rounding import figure
from paperfund.scoring.scorecard import Scorecard

DAYS_FOR_A_RETURN_INTERVAL = FORECAST_DAYS
DAYS_FOR_A_BRIER_INTERVAL = DAYS_FOR_A_VERDICT  # neighbouring days' forecasts share most of their outcome


Question = tuple[date, str, str]  # from this day, will this stock beat this benchmark?


@dataclass(frozen=True)
class TrialResult:
    card: Scorecard
    outcomes: dict[Question, ForecastOutcome]
    trades: dict[date, dict[str, bool]]  # for each day with a decision, whether each stock traded was bought


@dataclass(frozen=True)
class Difference:
    """A record that is too short has no interval."""

    estimate: float
    low: float | None = None
    high: float | None = None

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


@dataclass(frozen=True)
class Flips:
    """Over every pair of repeats. To buy a stock, to sell it and to leave it are three different decisions."""

    days: int
    days_flipped: int  # on which the two differed on any stock
    trades: int  # stocks that either traded, day by day
    trades_flipped: int


def log_growth(repeats: Sequence[TrialResult]) -> Floats:
    """At each close, as the mean over the repeats."""
    levels = [np.array(result.card.series.nav) / float(result.card.capital) for result in repeats]
    growth: Floats = np.log(np.maximum(levels, 1e-9)).mean(axis=0)
    return growth


def return_difference(variant: Sequence[TrialResult], other: Sequence[TrialResult], comparisons: int) -> Difference:
    """How much more a dollar became in one than in the other, over the whole period."""
    excess = log_growth(variant) - log_growth(other)
    if len(excess) < DAYS_FOR_A_RETURN_INTERVAL:
        return Difference(figure(np.expm1(excess[-1])))
    daily = np.diff(excess)
    return Difference(*(figure(np.expm1(end)) for end in mean_interval(daily * len(daily), comparisons)))


def brier_difference(
    variant: Sequence[TrialResult], other: Sequence[TrialResult], common: Collection[Question], comparisons: int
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
    # That interval is of a level's yearly growth, so it is given a level which grows by the values' spread.
    mean, spread = float(daily.mean()), float(daily.std()) or 1.0
    level = np.exp(np.cumsum([0, *(daily - mean)]) / spread / YEAR)
    reach = float(np.log1p(excess_interval(level, np.ones(len(level))).high)) * spread
    reach *= _critical_value(comparisons) / _critical_value(1)
    return mean, mean - reach, mean + reach


def overlapping_interval(daily: Floats, comparisons: int) -> tuple[float, float, float]:
    """As `mean_interval`, for values that each span a forecast's days. Newey-West's is far too narrow for those.

    It is a t interval from the slowest cosines, one for each span that the record holds. Under full overlap a cosine
    varies less than the mean does, so each is scaled up by that ratio.
    """
    days, terms = len(daily), len(daily) // FORECAST_DAYS
    waves = np.cos(np.pi * np.outer(np.arange(terms + 1), np.arange(days) + 0.5) / days)  # the first is level
    spreads = np.array([np.linalg.norm(np.convolve(wave, np.ones(FORECAST_DAYS))) for wave in waves])
    error = np.sqrt(np.mean((waves[1:] @ daily * spreads[0] / spreads[1:]) ** 2)) / days
    mean, reach = float(daily.mean()), float(error) * _student(terms, SIGNIFICANCE / comparisons)
    return mean, mean - reach, mean + reach


def _student(freedom: int, tails: float) -> float:
    """The t that is passed, either way, with that chance. Its arctangent's density is a power of the cosine."""
    angles = np.linspace(np.pi / 2, 0, 20_001)
    beyond = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))
    return float(np.sqrt(freedom) * np.tan(np.interp(tails, beyond / beyond[-1], angles[1:])))


def _critical_value(comparisons: int) -> float:
    """Bonferroni's, with the fixed-bandwidth correction at its largest. That grows as 4z + z³, faster than z."""
    z = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2 / comparisons)
    return z + 2.97 / 2 * (4 * z + z**3) / (4 * 1.96 + 1.96**3)


def flips(repeats: Sequence[TrialResult]) -> Flips | None:
    if len(repeats) < 2:
        return None
    pairs = [(a.trades[day], b.trades[day]) for a, b in combinations(repeats, 2) for day in a.trades if day in b.trades]
    traded = [(one.get(ticker), two.get(ticker)) for one, two in pairs for ticker in one | two]
    return Flips(len(pairs), sum(a != b for a, b in pairs), len(traded), sum(a != b for a, b in traded))
