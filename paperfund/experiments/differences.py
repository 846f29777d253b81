"""Compares variants by return and Brier score, with confidence intervals, and repeats by their trades."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from statistics import fmean

import numpy as np

from paperfund.fund.analysis.indicators import Floats
from paperfund.fund.decisions.forecasts import ForecastOutcome
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.scoring.differences import Difference, growth_difference
from paperfund.scoring.luck import DAYS_FOR_A_VERDICT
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
    return growth_difference(log_growth(variant) - log_growth(other), comparisons, DAYS_FOR_A_RETURN_INTERVAL)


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


def flips(repeats: Sequence[TrialResult]) -> Flips | None:
    if len(repeats) < 2:
        return None
    pairs = [(a.trades[day], b.trades[day]) for a, b in combinations(repeats, 2) for day in a.trades if day in b.trades]
    traded = [(one.get(ticker), two.get(ticker)) for one, two in pairs for ticker in one | two]
    return Flips(len(pairs), sum(a != b for a, b in pairs), len(traded), sum(a != b for a, b in traded))
