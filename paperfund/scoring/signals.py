"""Whether the stocks that each of the owner's signals ranked higher went on to do better."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from paperfund.fund.analysis.indicators import Floats
from paperfund.scoring.days import ScoredDay
from paperfund.scoring.findings import Outcomes, Verdict, findings
from paperfund.scoring.returns import Timeline

FEWEST_STOCKS = 3  # two can only be ranked wholly right or wholly wrong

_Rows = NDArray[np.int64]


@dataclass(frozen=True)
class SignalScore:
    name: str
    readings: int  # of stocks, resolved or not; a signal for the whole market has none
    days: int  # on which its stocks could be ranked, both by it and by what followed
    correlation: float | None  # the mean of those days' rank correlations
    low: float | None
    high: float | None
    verdict: Verdict


def signal_scores(days: Iterable[ScoredDay], timeline: Timeline, followed: Floats) -> tuple[SignalScore, ...]:
    """By name. `followed` is from `excess_ahead`."""
    readings = _readings(days, timeline)
    table = [rank_correlations(each, followed) for each in readings.values()]
    return tuple(
        SignalScore(name, len(readings[name]), int(outcomes.counts.sum()), mean, _clip(low), _clip(high), verdict)
        for name, outcomes, (mean, low, high, verdict) in zip(readings, table, findings(table), strict=True)
    )


def _readings(days: Iterable[ScoredDay], timeline: Timeline) -> dict[str, Floats]:
    """Each signal's readings, as a row, a column and a value."""
    stocks = {ticker: column for ticker, column in timeline.columns.items() if column != timeline.benchmark}
    found: dict[str, array[float]] = {}  # a long fund has too many to keep as objects
    for each in days:
        for name, (subjects, values) in each.signals.items():
            readings, row = found.setdefault(name, array("d")), timeline.rows[each.day]
            for ticker, value in zip(subjects, values, strict=True):
                if ticker in stocks:
                    readings.extend((row, stocks[ticker], value))
    return {name: np.array(found[name]).reshape(-1, 3) for name in sorted(found)}


def rank_correlations(readings: Floats, followed: Floats) -> Outcomes:
    """Spearman's correlation on each day. A day on which either side is all ties has none."""
    rows, columns = readings[:, :2].T.astype(np.int64)
    excess = followed[rows, columns]
    resolved, days = ~np.isnan(excess), len(followed)
    rows = rows[resolved]
    signal, outcome = (_centred_ranks(rows, values[resolved]) for values in (readings[:, 2], excess))
    scale = np.sqrt(np.bincount(rows, signal**2, days) * np.bincount(rows, outcome**2, days))
    ranked = (scale > 0) & (np.bincount(rows, minlength=days) >= FEWEST_STOCKS)
    daily = np.divide(np.bincount(rows, signal * outcome, days), scale, out=np.zeros(days), where=ranked)
    return Outcomes(daily, ranked.astype(float))


def _centred_ranks(rows: _Rows, values: Floats) -> Floats:
    """Each value's rank within its row, less the row's mean rank. Ties share theirs."""
    levels = np.unique(values, return_inverse=True)[1]
    ranks: Floats = _middle_places(rows * len(values) + levels) - _middle_places(rows)
    return ranks


def _middle_places(keys: _Rows) -> Floats:
    """The mean place, in sorted order, of the keys that equal each."""
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    places: Floats = (counts.cumsum() - counts / 2)[which]
    return places


def _clip(correlation: float | None) -> float | None:
    return None if correlation is None else min(max(correlation, -1.0), 1.0)
