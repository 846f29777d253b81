"""Ranks funds over the days that they share, and names a winner only where luck cannot explain its lead."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from math import comb
from typing import Literal

import numpy as np

from paperfund.fund.analysis.indicators import Floats
from paperfund.scoring.differences import Difference, growth_difference
from paperfund.scoring.luck import DAYS_FOR_A_VERDICT
from paperfund.scoring.performance import ReturnAndRisk, performance

Place = Literal["too_early", "no_evidence", "winner", "ahead", "behind"]
PLACES: dict[Place, str] = {
    "too_early": "Too early",
    "no_evidence": "Could be luck",
    "winner": "Winner",
    "ahead": "Ahead of some",
    "behind": "Clearly behind",
}
_DAYS_TO_CATCH_UP = 5
BENCHMARK = "the benchmark"  # no member's name has a space


@dataclass(frozen=True)
class Track:
    """A fund's net asset value and its benchmark's level, at each close."""

    navs: Mapping[date, float]
    benchmark: Mapping[date, float]


@dataclass(frozen=True)
class Gap:
    """Over all the days that these two share, which may be more than the whole league does."""

    ahead: str
    behind: str
    days: int
    difference: Difference


@dataclass(frozen=True)
class Ranking:
    days: tuple[date, ...]  # those that all share
    results: dict[str, ReturnAndRisk]  # over those days, best first. Empty if there are none
    benchmark: ReturnAndRisk | None
    comparisons: int
    gaps: tuple[Gap, ...]
    winner: str | None
    growth: dict[str, Floats]  # of one unit over those days, best first and the benchmark last

    @property
    def headline(self) -> str:
        if len(self.days) < 2 or len(self.results) < 2:
            return "Nothing to compare yet."
        (leader, best), (_, second), *_ = self.results.items()
        if self.winner:
            return f"{leader} is winning, by more than luck."
        if best.total_return == second.total_return:
            return "No member leads."
        if len(self.days) < DAYS_FOR_A_VERDICT:
            return f"{leader} leads, but it is too early to tell."
        return f"{leader} leads, but that could be luck."

    @property
    def finding(self) -> str:
        """Which differences are more than luck, if any."""
        if not any(gap.difference.low is not None for gap in self.gaps):
            return (
                f"Telling a lead from luck takes {DAYS_FOR_A_VERDICT} shared trading days, and it has {len(self.days)}."
            )
        if clear := [f"{gap.ahead} is ahead of {gap.behind}" for gap in self.gaps if gap.difference.is_clear]:
            return (
                f"More than luck explains: {'; '.join(clear)}. That need not be skill: more cash, or riskier stocks, "
                "can also open a lasting gap. Any other difference could be luck."
            )
        return "Every difference, between members or from the benchmark, could be luck."

    def place(self, name: str) -> Place:
        gaps = [
            gap for gap in self.gaps if name in (gap.ahead, gap.behind) and BENCHMARK not in (gap.ahead, gap.behind)
        ]
        if name == self.winner:
            return "winner"
        if any(gap.behind == name and gap.difference.is_clear for gap in gaps):
            return "behind"
        if any(gap.difference.is_clear for gap in gaps):
            return "ahead"
        return "no_evidence" if any(gap.difference.low is not None for gap in gaps) else "too_early"


def rank(tracks: Mapping[str, Track], others_tried: int = 0) -> Ranking:
    """Members that have left count among the comparisons, or dropping the losers would make a winner."""
    started = {name: tracks[name] for name in sorted(tracks) if tracks[name].navs}
    running = _running(started)
    days = sorted(set.intersection(*({*track.navs} for track in running.values()))) if running else []
    comparisons = max(comb(len(started) + others_tried + 1, 2), 1)
    pairs = [(a, started[a].navs, b, started[b].navs) for a, b in combinations(started, 2)]
    pairs += [(name, track.navs, BENCHMARK, track.benchmark) for name, track in started.items()]
    gaps = tuple(gap for pair in pairs if (gap := _gap(*pair, comparisons)))
    if not days:
        return Ranking((), {}, None, comparisons, gaps, None, {})

    growth = {name: _growth(track.navs, days) for name, track in running.items()}
    growth = dict(sorted(growth.items(), key=lambda item: -item[1][-1]))
    results = {name: performance(levels) for name, levels in growth.items()}
    leader = next(iter(results))
    beaten = {gap.behind for gap in gaps if gap.ahead == leader and gap.difference.is_clear}
    # The newest member's benchmark was bought at its first possible fill, and so has no head start on it.
    growth[BENCHMARK] = _growth(max(running.values(), key=lambda track: min(track.navs)).benchmark, days)
    winner = leader if len(results) > 1 and beaten >= {*started} - {leader} else None
    return Ranking(tuple(days), results, performance(growth[BENCHMARK]), comparisons, gaps, winner, growth)


def _running(started: Mapping[str, Track]) -> dict[str, Track]:
    """Those that have not stalled. One that has would freeze the table, or leave it no day at all."""
    if not (days := sorted({day for track in started.values() for day in track.navs})):
        return {}
    needed = max(days[-_DAYS_TO_CATCH_UP:][0], *(min(track.navs) for track in started.values()))
    return {name: track for name, track in started.items() if max(track.navs) >= needed}


def _gap(
    one: str, ones: Mapping[date, float], other: str, others: Mapping[date, float], comparisons: int
) -> Gap | None:
    if not (days := sorted({*ones} & {*others})):
        return None
    excess = np.log(_growth(ones, days)) - np.log(_growth(others, days))
    ahead, behind, sign = (one, other, 1) if excess[-1] >= 0 else (other, one, -1)
    return Gap(ahead, behind, len(days), growth_difference(sign * excess, comparisons, DAYS_FOR_A_VERDICT))


def _growth(values: Mapping[date, float], days: Sequence[date]) -> Floats:
    levels = np.maximum(np.array([values[day] for day in days], dtype=float), 1e-9)
    growth: Floats = levels / levels[0]
    return growth
