"""Runs the daily cycle over past days, with a separate folder for the results."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import tomlkit

from paperfund.fund.decisions.meeting import ROLES
from paperfund.fund.errors import BadInput
from paperfund.fund.runs import Run
from paperfund.graph.context import Context
from paperfund.graph.extensions import Extensions
from paperfund.graph.run_setup import RunSetup
from paperfund.graph.runner import run_day
from paperfund.graph.start import check_start
from paperfund.settings.league import SETTINGS_FILE
from paperfund.settings.loader import Settings, load_settings
from paperfund.settings.members import MEMBERS_FILE, write_members
from paperfund.stores.fund.record import DATABASE_FILE, Clock, Record, read_record, utc_now, write_record

_DAYS_A_COMMIT = 20  # a kill loses these, and rules make them again for nothing


class Backtest:
    def __init__(
        self,
        settings: Settings,
        first: date,
        last: date,
        folder: Path,
        budget: Decimal | None = None,
        clock: Clock = utc_now,
        extensions: Extensions | None = None,
        prepare: Callable[[RunSetup], None] = lambda setup: None,
    ) -> None:
        if last < first:
            raise BadInput(f"--to {last} is before --from {first}. Swap them.")
        self.setup, self.folder = RunSetup(settings, first, clock, backtest=True, extensions=extensions), folder
        prepare(self.setup)
        self.budget = settings.file.models.budget_per_month
        if last > self.setup.latest_day():
            self.setup.check(last)
        self.days = self.setup.calendar.days(first, last)
        if not self.days:
            raise BadInput(f"There is no trading day from {first} to {last}. Choose a longer period.")
        self.setup.check_members(settings.terms.mandate, self.days)
        for end in (self.days[0], self.days[-1]):
            self.setup.check(end)
            if gap := self.setup.intake.gap(settings.terms.mandate, end):
                raise BadInput(f"{gap} Begin and end the backtest on days that have prices.")
        check_start(settings.terms.mandate, self.setup.source, self.days[0])
        self._check_folder()
        self.budget = self.budget if budget is None else budget

    def remaining(self, record: Record) -> list[date]:
        last = record.runs.last()
        return [day for day in self.days if not last or day > last.day or (day == last.day and not last.digest)]

    @contextmanager
    def open(self) -> Iterator[Context]:
        setup = self.setup
        self.folder.mkdir(parents=True, exist_ok=True)
        with write_record(self.folder, setup.clock) as record:
            record.set_flag("backtest", str(self.budget))
            record.set_flag("training_cutoffs", json.dumps(setup.settings.file.models.training_cutoffs, default=str))
            if self.folder.resolve() != setup.settings.folder.resolve():
                copy_settings(setup.settings, self.folder)
            with setup.context(record, folder=self.folder) as context:
                yield replace(context, offline=not setup.routes)

    def run(self, context: Context) -> Iterator[Run]:
        """Yields each remaining day's run. It stops at the first failure, and resumes from there next time."""
        days, size = self.remaining(context.record), _DAYS_A_COMMIT if self.setup.is_rules_only else 1
        for start in range(0, len(days), size):
            with context.record.database.one_commit() if context.offline else nullcontext():
                runs = _run_days(context, days[start : start + size])
            yield from runs
            if runs and not runs[-1].digest:
                return

    def _check_folder(self) -> None:
        settings = self.setup.settings
        occupied = BadInput(f"{self.folder} holds something other than this backtest. Choose another --out.")
        if not (self.folder / DATABASE_FILE).exists():
            others = [path for path in self.folder.glob("*") if path.name != "fund.lock"]
            if self.folder.is_file() or (others and self.folder.resolve() != settings.folder.resolve()):
                raise occupied
            return
        with read_record(self.folder) as record:
            last = record.runs.last()
            if not record.flag("backtest") and (last or (self.folder / SETTINGS_FILE).exists()):
                raise occupied
            if not last:
                return
            self.budget = Decimal(record.flag("backtest"))  # a resume keeps its cap unless given another
            terms = settings.terms
            begun = record.runs.all() if terms.mandate.members else [last]
            same = (
                record.runs.first_day() == self.days[0]
                and last.day <= self.days[-1]
                and all(run.terms.on(run.day, terms.mandate.events) == terms.on(run.day) for run in begun)
            )
            # After a failure the user may change the model or the data. A finished result must not pass for a new one.
            if not same or (last.digest and _providers(load_settings(self.folder)) != _providers(settings)):
                raise BadInput(
                    f"{self.folder} holds a backtest with other dates, settings, models or data. "
                    "Choose another --out, or delete that folder."
                )


def _run_days(context: Context, days: Sequence[date]) -> list[Run]:
    runs = []
    for day in days:
        if not context.intake.gap(context.terms.mandate, day):  # the next day with prices records a gap as missed
            runs.append(run_day(context, day))
            if not runs[-1].digest:
                break
    return runs


def default_folder(fund: Path, first: date, last: date, blind: bool) -> Path:
    return fund / "backtests" / f"{first}_{last}{'_blind' if blind else ''}"


def _providers(settings: Settings) -> tuple[object, ...]:
    first_choices = [[model.name for model in settings.file.models.route(role)[:1]] for role in ROLES]
    return first_choices, settings.file.data.source, settings.data_folder.resolve()


def copy_settings(settings: Settings, folder: Path) -> None:
    """Copies the settings, but no keys, so that every command works on the backtest's folder."""

    def relative(path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()

    document = tomlkit.parse(settings.text)
    if members := settings.terms.mandate.members:
        write_members(folder / MEMBERS_FILE, members)
        document["fund"]["universe"] = MEMBERS_FILE
    if not Path(settings.file.data.path).is_absolute():
        document.setdefault("data", tomlkit.table())["path"] = relative(settings.data_folder)
    if (notes := settings.home / settings.file.memory.notes).is_dir():
        document.setdefault("memory", tomlkit.table())["notes"] = relative(notes)
    if code := settings.file.python.file:
        document["python"]["file"] = relative(settings.home / code)
    # A backtest's site must neither replace the fund's nor pass for it.
    for key in ("url", "repository", *(("site",) if settings.file.publish.site else ())):
        document.get("publish", {}).pop(key, None)
    (folder / SETTINGS_FILE).write_text(tomlkit.dumps(document), encoding="utf-8")
    for role, text in settings.terms.prompts.items():
        if role in settings.terms.mandate.own_analysts:
            continue
        (folder / "prompts").mkdir(exist_ok=True)
        (folder / "prompts" / f"{role}.md").write_text(text + "\n", encoding="utf-8")
