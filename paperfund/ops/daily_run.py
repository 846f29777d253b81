"""One fund's run of one day, from the checks before it to what is published after it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import date, datetime
from functools import partial
from pathlib import Path

from paperfund.fund.runs import Run
from paperfund.graph.context import Context
from paperfund.graph.dry_run import open_dry_run
from paperfund.graph.run_setup import RunSetup
from paperfund.graph.runner import run_day
from paperfund.ops.carry_over import require_one_history
from paperfund.settings.loader import load_settings
from paperfund.site.publisher import Publisher, alerting_on_refusal
from paperfund.stores.fund.record import read_record


class DailyRun:
    def __init__(
        self,
        folder: Path,
        day: date | None,
        dry_run: bool,
        complain: Callable[[str], None],
        command: Callable[[str], str],
    ) -> None:
        """Without a `day` it is the latest, and nobody may be watching. `command` spells one out for this fund."""
        self._dry_run, self._command = dry_run, command
        self._guard = partial(alerting_on_refusal, folder, complain) if day is None and not dry_run else nullcontext
        with self._guard():
            require_one_history(folder)
            self.setup = setup = RunSetup(load_settings(folder, allow_model_errors=not dry_run), day)
            self.day = day or setup.latest_day()
        self.publisher = Publisher(folder, setup.settings.file.publish, setup.secrets, complain, self.resume_command)
        with read_record(folder) as record:
            run = record.runs.get(self.day.isoformat())
            self.completed = run if run and run.status == "completed" else None
            # A kill can come after the seal, and before the timestamp or the site.
            self.is_due = not self.completed or (
                self.completed == record.runs.last()
                and not dry_run
                and (
                    self.publisher.needs_timestamp(record, self.completed, setup.clock())
                    or self.publisher.is_site_stale(self.completed)
                )
            )

    def open(self) -> AbstractContextManager[Context]:
        if not self.completed:
            with self._guard():
                self.setup.check(self.day, allow_model_errors=not self._dry_run)
        return open_dry_run(self.setup) if self._dry_run else self.setup.open()

    def run(self, context: Context, cutoff: datetime | None = None) -> Run:
        if self.completed:
            self.publisher.publish(context, self.completed)
            return self.completed
        if not self._dry_run:
            context.publish = self.publisher.publish
            self.publisher.before_run(context.record)
        return run_day(context, self.day, cutoff)

    def resume_command(self, failed: Run) -> str:
        return self._command(f"resume {self.day}" if failed.day == self.day else f"run --date {self.day}")
