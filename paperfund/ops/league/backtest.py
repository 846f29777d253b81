"""Backtests every member of a league, on the same data and under one budget, into a league's folder."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path

import tomlkit

from paperfund.fund.errors import BadInput
from paperfund.fund.money import from_micros
from paperfund.fund.runs import Run
from paperfund.graph.backtest import Backtest, copy_settings
from paperfund.graph.context import Context
from paperfund.graph.league_budget import daily_needs, shares, spent_by_member
from paperfund.ops.league.side_by_side import MemberErrors, SharedData, oldest_first, side_by_side
from paperfund.settings.league import LEAGUE_FOLDER, SETTINGS_FILE, bad_tables, stored_members
from paperfund.settings.loader import load_settings
from paperfund.stores.fund.record import read_record, utc_now


class LeagueBacktest:
    def __init__(self, league: Path, first: date, last: date, out: Path, budget: Decimal | None, blind: bool) -> None:
        self._settings, self.folder = load_settings(league), out
        _check_folder(out)
        # The copy of the settings holds the whole budget, so that a resume keeps it.
        planned = load_settings(out) if (out / SETTINGS_FILE).is_file() else self._settings
        self.budget = planned.file.models.budget_per_month if budget is None else budget
        caps = shares(
            int(self.budget * 1_000_000), daily_needs(league), spent_by_member(out, utc_now, this_month=False)
        )
        self.errors, self.tests, data = MemberErrors(bad_tables(league)), dict[str, Backtest](), SharedData()
        for member in oldest_first(league):
            with self.errors.catching(member.name):
                settings = load_settings(member.folder)
                settings = settings.changed({"desk": {"blind": True}}, "--blind") if blind else settings
                folder, cap = out / LEAGUE_FOLDER / member.name, from_micros(caps[member.name])
                self.tests[member.name] = Backtest(settings, first, last, folder, cap, prepare=data.join)

    @contextmanager
    def open(self) -> Iterator[dict[str, Context]]:
        with ExitStack() as stack:
            contexts = {}
            for name, test in self.tests.items():
                with self.errors.catching(name):
                    contexts[name] = stack.enter_context(test.open())
            if contexts:
                document = tomlkit.parse(self._settings.text)
                document.setdefault("models", tomlkit.table())["budget_per_month"] = float(self.budget)
                copy_settings(replace(self._settings, text=tomlkit.dumps(document)), self.folder)
            yield contexts

    def run(self, contexts: dict[str, Context], on_day: Callable[[str, Run], None]) -> dict[str, Run]:
        """Each member's last run, unless it is in `errors`."""

        def finish(name: str) -> Run:
            for run in self.tests[name].run(contexts[name]):
                on_day(name, run)
            return contexts[name].record.runs.recent(1)[0]

        return side_by_side({name: partial(finish, name) for name in contexts}, self.errors)


def _check_folder(out: Path) -> None:
    members = stored_members(out)
    is_occupied = out.is_file() or (not members and any(path.name != LEAGUE_FOLDER for path in out.glob("*")))
    for folder in members:
        with read_record(folder) as record:
            is_occupied |= bool(record.runs.last()) and not record.flag("backtest")
    if is_occupied:
        raise BadInput(f"{out} holds something other than this backtest. Choose another --out.")
