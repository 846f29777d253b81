"""How good each model's forecasts were, from the outcomes that the runs stored."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from paperfund.fund.analysis.indicators import Floats
from paperfund.fund.decisions.forecasts import ForecastOutcome, Tally
from paperfund.scoring.rounding import figure, figure_if_any

COIN_BRIER_SCORE = 0.25
_BINS = 10


@dataclass(frozen=True)
class Bin:
    """A point on the calibration curve: the forecasts from `low` to just under `high`."""

    low: float
    high: float
    count: int
    forecast: float  # their mean probability
    observed: float  # the share that came true


@dataclass(frozen=True)
class ForecastScore:
    model: str  # or "rules"
    made: int
    resolved: int
    hit_rate: float | None
    brier_score: float | None  # lower is better
    coin_brier_score: float
    base_rate: float | None  # the share of these stocks that beat the benchmark
    base_rate_brier_score: float | None  # of always forecasting that share, which only hindsight knows
    calibration: tuple[Bin, ...]  # empty bins are left out


def forecast_scores(made: Counter[str], outcomes: Iterable[ForecastOutcome]) -> tuple[ForecastScore, ...]:
    """`made` counts each model's forecasts, resolved or not."""
    by_model = defaultdict[str, list[ForecastOutcome]](list)
    for outcome in outcomes:
        by_model[outcome.author].append(outcome)
    return tuple(_score(model, made[model], by_model[model]) for model in sorted({*+made, *by_model}))


def _score(model: str, made: int, outcomes: Sequence[ForecastOutcome]) -> ForecastScore:
    # As arrays, since a long fund has tens of thousands.
    odds = np.array([outcome.probability for outcome in outcomes], dtype=float)
    beat = np.array([outcome.beat for outcome in outcomes], dtype=bool)
    called = odds != 0.5
    hits, error = ((odds > 0.5) == beat)[called], round(fsum(((odds - beat) ** 2).tolist()), 9)
    tally = Tally(len(odds), len(hits), int(hits.sum()), int(beat.sum()), error)
    base_rate = tally.beats / tally.resolved if outcomes else None
    return ForecastScore(
        model,
        made,
        tally.resolved,
        figure_if_any(tally.hit_rate),
        figure_if_any(tally.brier_score),
        COIN_BRIER_SCORE,
        figure_if_any(base_rate),
        None if base_rate is None else figure(base_rate * (1 - base_rate)),
        _curve(odds, beat),
    )


def _curve(odds: Floats, beat: NDArray[np.bool_]) -> tuple[Bin, ...]:
    numbers = np.minimum((odds * _BINS).astype(int), _BINS - 1)
    bins = ((number, numbers == number) for number in range(_BINS))
    return tuple(
        Bin(
            number / _BINS,
            (number + 1) / _BINS,
            int(inside.sum()),
            figure(fmean(odds[inside].tolist())),
            figure(beat[inside].mean()),
        )
        for number, inside in bins
        if inside.any()
    )
