"""Whether the result could be luck: the test against random funds, and the excess return's confidence interval."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from paperfund.fund.analysis.indicators import YEAR, Floats
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.scoring.random_funds import RandomFunds
from paperfund.scoring.rounding import figure

_WINDOW = 3 * FORECAST_DAYS  # the kernel discounts long lags, so it has to reach well past a forecast's horizon
_FLOOR = 1e-9  # stands for a level of zero, which has no logarithm
Verdict = Literal["too_early", "no_evidence", "better_than_random", "worse_than_random"]
DAYS_FOR_A_VERDICT = 60
SIGNIFICANCE = 0.05
NO_VERDICT = "No verdict is possible"
STYLE = "A style can still explain a result: the random funds match volatility and beta, not sector, size or momentum."
SMALL_UNIVERSE = "A small universe allows no verdict: there are too few other stocks to have picked."
MANY_LOOKS = "Looking every day, or trying many funds, makes a lucky verdict likelier."
_HINDSIGHT = "A backtest on today's survivors flatters, and a model may remember how those days ended."
_TIE = 1e-9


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


@dataclass(frozen=True)
class Luck:
    """While it is too early there are no figures, so that none is mistaken for a finding."""

    verdict: Verdict
    sentence: str
    p_value: float | None = None  # the larger of `p_values`
    p_values: dict[str, float] = field(default_factory=dict)  # two-sided, by the style that was matched
    random_funds: int = 0
    beaten: float | None = None  # the share of them that the fund beat; a tie is half
    random_return: float | None = None  # their median total return
    interval: Interval | None = None  # of the yearly excess return over the benchmark
    caveats: tuple[str, ...] = (STYLE, SMALL_UNIVERSE, MANY_LOOKS, _HINDSIGHT)  # of the test, whatever its result

    @property
    def headline(self) -> str:
        return self.sentence.partition(":")[0]

    @property
    def percent_beaten(self) -> int:
        """Rounded down, as in the sentence."""
        return int((self.beaten or 0) * 100)


def too_early(days: int) -> Luck:
    return Luck(
        "too_early", f"Too early to tell: a verdict takes {DAYS_FOR_A_VERDICT} trading days, and it has {days}."
    )


def judge(fund: Floats, benchmark: Floats, peers: RandomFunds) -> Luck:
    """`fund` and `benchmark` are the growth of one unit."""
    if len(fund) < DAYS_FOR_A_VERDICT:
        return too_early(len(fund))
    ends = {style: levels[-1] for style, levels in peers.levels.items()}
    # Drawing the same few arrangements many times over is no more evidence than drawing each once.
    floor = 2 / peers.arrangements
    p_values = {style: figure(min(max(_p_value(fund[-1], others), floor), 1)) for style, others in ends.items()}
    p_value, shares = max(p_values.values()), [_beaten(fund[-1], others) for others in ends.values()]
    pooled = np.concatenate(list(ends.values()))
    beaten = _beaten(fund[-1], pooled)

    verdict: Verdict = "no_evidence"
    # Rounded down, so that 100% means all of them.
    rank = f"it beat {int(beaten * 100)}% of {len(pooled):,} funds that traded as it did but picked stocks at random"
    if np.ptp(pooled) < _TIE:
        sentence = "No evidence of skill: it has made no pick that could have turned out differently."
    elif floor >= SIGNIFICANCE:
        sentence = f"{NO_VERDICT}: the universe is too small to tell skill from luck."
    elif p_value < SIGNIFICANCE and min(shares) > 0.5:
        verdict, sentence = "better_than_random", f"Better than random: {rank}, which luck seldom does."
    elif p_value < SIGNIFICANCE and max(shares) < 0.5:
        verdict, sentence = "worse_than_random", f"Worse than random: {rank}, and bad luck is seldom that bad."
    else:
        sentence = f"No evidence of skill: {rank}, which luck or style can explain."
    median, interval = figure(float(np.median(pooled)) - 1), excess_interval(fund, benchmark)
    return Luck(verdict, sentence, p_value, p_values, len(pooled), figure(beaten), median, interval)


def _p_value(result: float, others: Floats) -> float:
    """The fund counts as one of the draws, and a tie counts against it on both sides."""
    as_extreme = min(int((others >= result - _TIE).sum()), int((others <= result + _TIE).sum()))
    return 2 * (as_extreme + 1) / (len(others) + 1)


def _beaten(result: float, others: Floats) -> float:
    return float((others < result - _TIE).mean() + (others <= result + _TIE).mean()) / 2
