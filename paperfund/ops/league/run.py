"""Runs one day for every member of a league, with one cut-off."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, datetime
from functools import partial
from pathlib import Path

from paperfund.fund.analysis.observation import NEWS_WINDOW
from paperfund.fund.errors import FundError
from paperfund.fund.runs import FETCH, Run
from paperfund.graph.context import Context
from paperfund.graph.league_history import histories, is_before_joining
from paperfund.ops.carry_over import require_one_history
from paperfund.ops.daily_run import DailyRun
from paperfund.ops.league.side_by_side import MemberErrors, SharedData, oldest_first, side_by_side
from paperfund.settings.league import bad_tables
from paperfund.site.publisher import alerting_on_refusal
from paperfund.stores.fund.record import read_record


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
            require_one_history(folder)
        self.errors, self.runs = MemberErrors(bad_tables(folder)), dict[str, DailyRun]()
        self.not_yet_joined: list[str] = []
        self._data = SharedData()
        self._members, self._histories = oldest_first(folder), histories(folder)
        for member in self._members:
            with self.errors.catching(member.name):
                daily = DailyRun(member.folder, day, dry_run, _named(member.name, complain), command)
                self._data.join(daily.setup)
                if is_before_joining(self._histories, member.name, daily.day, daily.setup.latest_day()):
                    self.not_yet_joined.append(member.name)
                else:
                    self.runs[member.name] = daily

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
