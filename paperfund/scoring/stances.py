"""How the stocks that each analyst and debater was for or against went on to do."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from paperfund.fund.analysis.indicators import Floats
from paperfund.fund.decisions.meeting import ANALYSTS, DEBATERS, Role
from paperfund.scoring.days import ScoredDay
from paperfund.scoring.findings import Outcomes, Verdict, findings
from paperfund.scoring.returns import Mask, Timeline
from paperfund.scoring.rounding import figure

_Speaker = tuple[Role, str]  # and who played it
_Side = tuple[int, int, int]  # a row, a column, and 1 for the stock or -1 against it


@dataclass(frozen=True)
class StanceScore:
    role: Role
    model: str  # or "rules"
    made: int
    resolved: int
    hit_rate: float | None
    edge: float | None  # the mean return over the benchmark's, with its sign turned for a negative stance
    low: float | None
    high: float | None
    verdict: Verdict


def stance_scores(scored: Iterable[ScoredDay], timeline: Timeline, followed: Floats) -> tuple[StanceScore, ...]:
    """In speaking order. `followed` is from `excess_ahead`. A role that never took a side is left out."""
    taken = _sides(scored, timeline)
    speakers = sorted(taken, key=_speaking_order)
    all_hits, table, days = [], [], len(timeline.days)
    for speaker in speakers:
        rows, columns, sides = np.array(taken[speaker]).T
        excess = followed[rows, columns]
        rows, sides, excess = (values[~np.isnan(excess)] for values in (rows, sides, excess))
        all_hits.append((excess > 0) == (sides > 0))  # as for a forecast, a tie is not a win for the stock
        sums, counts = np.bincount(rows, sides * excess, days), np.bincount(rows, minlength=days)
        table.append(Outcomes(sums.astype(float), counts.astype(float)))
    return tuple(
        StanceScore(role, model, len(taken[role, model]), len(hits), _share(hits), edge, low, high, verdict)
        for (role, model), hits, (edge, low, high, verdict) in zip(speakers, all_hits, findings(table), strict=True)
    )


def _sides(days: Iterable[ScoredDay], timeline: Timeline) -> dict[_Speaker, list[_Side]]:
    """A side counts once a day, however often it is repeated. Taking both sides of a stock is taking neither."""
    said = defaultdict[_Speaker, set[_Side]](set)
    for each in days:
        for role, author, ticker, side in each.sides:
            if (column := timeline.columns.get(ticker, timeline.benchmark)) != timeline.benchmark:
                said[role, author].add((timeline.rows[each.day], column, side))
    taken = {
        speaker: sorted(sides - {(row, column, -side) for row, column, side in sides})
        for speaker, sides in said.items()
    }
    return {speaker: sides for speaker, sides in taken.items() if sides}


def _share(hits: Mask) -> float | None:
    return figure(hits.mean()) if len(hits) else None


def _speaking_order(speaker: _Speaker) -> tuple[int, _Speaker]:
    order = (*ANALYSTS, "", *DEBATERS)  # custom analysts take the gap
    return order.index(speaker[0] if speaker[0] in order else ""), speaker
