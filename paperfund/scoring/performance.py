"""Return and risk. Cash earns nothing in the fund, so the risk-free rate is zero."""

from dataclasses import dataclass

import numpy as np

from paperfund.fund.analysis.indicators import YEAR, Floats
from paperfund.scoring.rounding import figure, figure_if_any

# A yearly rate from fewer days than this would only mislead.
FEWEST_DAYS = 20
_FLAT = 1e-12


@dataclass(frozen=True)
class ReturnAndRisk:
    """Ratios: 0.05 is 5%. A figure is None if the series is too short or too flat to give it."""

    total_return: float = 0.0
    max_drawdown: float = 0.0  # zero or less
    annual_return: float | None = None
    volatility: float | None = None
    sharpe: float | None = None


@dataclass(frozen=True)
class BenchmarkComparison:
    """A benchmark's performance, and the fund's relative to it."""

    performance: ReturnAndRisk = ReturnAndRisk()
    excess_return: float = 0.0  # the fund's total return less this one's
    beta: float | None = None
    alpha: float | None = None  # annualised


def daily_returns(levels: Floats) -> Floats:
    """One return fewer than there are levels. After a level of zero, the return is zero."""
    growth: Floats = np.divide(levels[1:], levels[:-1], out=np.ones(len(levels) - 1), where=levels[:-1] > 0)
    return growth - 1


def drawdowns(levels: Floats) -> Floats:
    return levels / np.maximum.accumulate(levels) - 1


def performance(levels: Floats) -> ReturnAndRisk:
    """`levels` are the growth of one unit, from the fund's first close."""
    daily = daily_returns(levels)
    total, worst = figure(levels[-1] - 1), figure(drawdowns(levels).min())
    if len(daily) < FEWEST_DAYS:
        return ReturnAndRisk(total, worst)
    volatility = daily.std(ddof=1) * np.sqrt(YEAR)
    sharpe = figure(daily.mean() * YEAR / volatility) if volatility > _FLAT else None
    return ReturnAndRisk(total, worst, figure_if_any(levels[-1] ** (YEAR / len(daily)) - 1), figure(volatility), sharpe)


def compare(fund: Floats, other: Floats) -> BenchmarkComparison:
    ours, theirs, excess = daily_returns(fund), daily_returns(other), figure(fund[-1] - other[-1])
    if len(ours) < FEWEST_DAYS or theirs.std() < _FLAT:
        return BenchmarkComparison(performance(other), excess)
    beta = np.cov(ours, theirs)[0, 1] / theirs.var(ddof=1)
    alpha = (1 + (ours - beta * theirs).mean()) ** YEAR - 1
    return BenchmarkComparison(performance(other), excess, figure(beta), figure_if_any(alpha))
