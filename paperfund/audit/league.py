"""Verifies every member of a league, and checks the league's front page against their records."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from paperfund.audit.checker import RunningTotals, Verification
from paperfund.audit.front_page import PageFigures, is_day, kind_of
from paperfund.audit.links import Mismatch
from paperfund.audit.published_facts import shows
from paperfund.scoring.performance import ReturnAndRisk
from paperfund.scoring.ranking import PLACES, Track, rank

_COUNTS = ("checked", "replayed", "unchained", "letters", "live_decisions", "timestamped")


def combined(members: Mapping[str, Verification]) -> Verification:
    """The sums, and the problem of each member that has one."""
    whole = Verification()
    for name, result in members.items():
        for count in _COUNTS:
            setattr(whole, count, getattr(whole, count) + getattr(result, count))
        whole.members[name] = result.last_digest
        whole.unsealed += [f"{run_id} of {name}" for run_id in result.unsealed]
        whole.not_replayed += [f"{run_id} of {name}" for run_id in result.not_replayed]
    if not (failed := {name: result for name, result in members.items() if result.problem}):
        return whole
    first = next(iter(failed.values()))
    problems = " ".join(f"{name}: {result.problem}" for name, result in failed.items())
    return replace(whole, run_id=first.run_id, problem=problems, cure=first.cure)


def check_league_page(html: str, members: Mapping[str, RunningTotals], others_tried: int) -> None:
    """Costs, forecasts and blocked claims are not checked, as on a fund's own site."""
    page = PageFigures(html)
    ranking = rank({name: Track(each.navs, each.benchmark) for name, each in members.items()}, others_tried)
    page.check("headline", ranking.headline.__eq__)
    page.check("count of shared days", f"{len(ranking.days):,}".__eq__, ranking.days)
    page.check("finding", ranking.finding.__eq__)
    columns = (map(str.strip, page.found.get(name, [])) for name in ("member", "return", "worst fall", "verdict"))
    rows = list(zip_longest(*columns, fillvalue=""))
    for row, ranked in zip_longest(rows, ranking.results.items()):
        name, result = ranked or (row[0], None)
        if not row or row[0] != name or not _is_right(row, result, PLACES[ranking.place(name)]):
            raise Mismatch(f"the row of {name[:40]} in its table is not the record's")
    if ranking.benchmark:
        page.check("benchmark return", partial(shows, value=ranking.benchmark.total_return))
    if members:
        latest = max(members.values(), key=lambda each: (each.last.day, each.last.mode == "simulated"))
        simulated = sum(any(day in each.simulated_days for each in members.values()) for day in ranking.days)
        page.check("last day", partial(is_day, latest.last.day))
        page.check("kind of league", lambda text: text.lower().startswith(kind_of(latest)))
        page.check("count of simulated days", f"{simulated:,}".__eq__, simulated and kind_of(latest) == "live")


def _is_right(row: tuple[str, ...], result: ReturnAndRisk | None, place: str) -> bool:
    _, gain, fall, verdict = row
    if not result:  # a member that is not ranked has no figures
        return (gain, fall, verdict) == ("\N{EN DASH}", "\N{EN DASH}", place)
    return shows(gain, result.total_return) and shows(fall, result.max_drawdown) and verdict == place
