"""Verifies every member of a league, and checks the league's front page against their records."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from paperfund.audit.checker import RunningTotals, Verification
from paperfund.audit.front_page import PageFigures, is_day, kind_of
from paperfund.audit.published_facts import shows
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
    for name, result in ranking.results.items():
        page.check(f"return of {name}", partial(shows, value=result.total_return))
        page.check(f"worst fall of {name}", partial(shows, value=result.max_drawdown))
        page.check(f"verdict of {name}", PLACES[ranking.place(name)].__eq__)
    for figure in page.found:  # a row with no record behind it can have no return
        if figure.startswith("return of ") and figure.removeprefix("return of ") not in ranking.results:
            page.check(figure, "\N{EN DASH}".__eq__)
    if ranking.benchmark:
        page.check("benchmark return", partial(shows, value=ranking.benchmark.total_return))
    if members:
        latest = max(members.values(), key=lambda each: (each.last.day, each.last.mode == "simulated"))
        simulated = sum(any(day in each.simulated_days for each in members.values()) for day in ranking.days)
        page.check("last day", partial(is_day, latest.last.day))
        page.check("kind of league", lambda text: text.lower().startswith(kind_of(latest)))
        page.check("count of simulated days", f"{simulated:,}".__eq__, simulated and kind_of(latest) == "live")
