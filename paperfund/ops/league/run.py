"""Runs one day for every member of a league, with one cut-off."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path

from paperfund.fund.analysis.observation import NEWS_WINDOW
from paperfund.fund.errors import FundError
from paperfund.fund.runs import FETCH, Run
from paperfund.graph.context import Context
from paperfund.ops.daily_run import DailyRun
from paperfund.ops.league.carry_over import carry_over
from paperfund.ops.league.side_by_side import MemberErrors, SharedData, oldest_first, side_by_side
from paperfund.settings.league import Member, current_members
from paperfund.site.publisher import alerting_on_refusal
from paperfund.stores.fund.record import read_record


@dataclass(frozen=True)
class _History:
    first_day: date
    last: Run
    is_halted: bool


class LeagueRun:
    def __init__(
        self,
        folder: Path,
        day: date | None,
        dry_run: bool,
        complain: Callable[[str], None],
        command: Callable[[str], str],
    ) -> None:
        with alerting_on_refusal(folder, complain):
            self.heir = carry_over(folder)
        self.errors, self.runs = MemberErrors(), dict[str, DailyRun]()
        self.not_yet_joined: list[str] = []
        self._data, self._dry_run = SharedData(), dry_run
        self._members = oldest_first(current_members(folder))
        self._histories = {member.name: found for member in self._members if (found := _history(member))}
        for member in self._members:
            with self.errors.catching(member.name):
                daily = DailyRun(member.folder, day, dry_run, _named(member.name, complain), command)
                self._data.join(daily.setup)
                if self._takes_part(member.name, daily):
                    self.runs[member.name] = daily
                else:
                    self.not_yet_joined.append(member.name)

    @contextmanager
    def open(self) -> Iterator[dict[str, Context]]:
        """Checks and locks the members in turn, before any of them runs."""
        is_halted = bool(self._histories) and all(history.is_halted for history in self._histories.values())
        with ExitStack() as stack:
            contexts = {}
            for name, daily in self.runs.items():
                with self.errors.catching(name):
                    if daily.is_due:
                        contexts[name] = stack.enter_context(daily.open())
                        if is_halted:  # a newcomer must not start to spend in a league that was halted
                            contexts[name].record.set_flag("halted", "yes")
            yield contexts

    def run(self, contexts: dict[str, Context]) -> dict[str, Run]:
        """Each member's run, unless it is in `errors`."""
        ended = {name: daily.completed for name, daily in self.runs.items() if daily.completed}
        if contexts:
            cutoff = self._cutoff(self.runs[next(iter(contexts))])
            work = {name: partial(self.runs[name].run, context, cutoff) for name, context in contexts.items()}
            ended |= side_by_side(work, self.errors)
        return ended

    def _takes_part(self, name: str, daily: DailyRun) -> bool:
        """A newcomer never starts in the league's past, where it would have hindsight."""
        if history := self._histories.get(name):
            return daily.day >= history.first_day
        lasts = [history.last for history in self._histories.values()]
        is_past = daily.day < daily.setup.latest_day()
        return not any(daily.day < last.day or (is_past and last.mode == "live") for last in lasts)

    def _cutoff(self, daily: DailyRun) -> datetime:
        """A member that comes late to the day, as after a kill, gets the cut-off and the news that the others had."""
        cutoffs = [daily.setup.clock()]
        for member in self._members:
            with suppress(FundError), read_record(member.folder) as record:
                if (run := record.runs.get(str(daily.day))) and run.mode == "live":
                    cutoffs.append(run.cutoff)
                    if self._data.source and record.steps.get(run.run_id, FETCH):
                        mandate, news = run.terms.mandate, record.inputs.headlines(run.cutoff - NEWS_WINDOW)
                        self._data.source.fix_news([*mandate.universe, mandate.benchmark], news)
        return min(cutoffs)


def _named(name: str, complain: Callable[[str], None]) -> Callable[[str], None]:
    return lambda words: complain(f"{name}: {words}")


def _history(member: Member) -> _History | None:
    with suppress(FundError), read_record(member.folder) as record:
        if (first_day := record.runs.first_day()) and (last := record.runs.last()):
            return _History(first_day, last, bool(record.flag("halted")))
    return None
