"""Runs a fund's cycle after each close, until it is told to stop."""

import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, date, timedelta
from pathlib import Path
from queue import SimpleQueue

from apscheduler.schedulers.background import BackgroundScheduler

from paperfund.audit.timestamps import needs_timestamp
from paperfund.fund.errors import FundError
from paperfund.graph.run_setup import RunSetup
from paperfund.market.calendar import Calendar
from paperfund.ops.schedule_times import Start, next_start
from paperfund.settings.league import current_members
from paperfund.settings.loader import load_settings
from paperfund.stores.fund.record import Clock, read_record, utc_now


class Scheduler:
    """Each `cycle` is a child process, so that settings are read afresh and nothing builds up over months."""

    def __init__(self, folder: Path, cycle: Sequence[str], clock: Clock = utc_now) -> None:
        self._folder, self._cycle, self._clock = folder, cycle, clock
        self._exchange, self._holidays, self._delay = self._read_hours()
        self._child: subprocess.Popen[bytes] | None = None
        self._stopping = False
        self._alarm: SimpleQueue[None] = SimpleQueue()  # unlike an Event, safe to use in a signal handler

    def cycles(self) -> Iterator[tuple[int, Start]]:
        """Each cycle's exit status and the next one's start. The first is at once, to catch up."""
        timer = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        # Timers stand still while a laptop sleeps. Any job makes APScheduler look at the real time again.
        timer.add_job(lambda: None, "interval", minutes=1)
        with ExitStack() as cleanup:
            for number in (signal.SIGINT, signal.SIGTERM):
                cleanup.callback(signal.signal, number, signal.signal(number, self._stop))
            timer.start()
            cleanup.callback(timer.shutdown)
            retry = 0
            while not self._stopping:
                began = Start(self._clock(), retry)
                status = self._run_cycle()
                if self._stopping:
                    return
                start = self._plan(began, status)
                yield status, start
                retry = start.retry
                timer.add_job(self._alarm.put, "date", run_date=start.at, args=[None])
                self._alarm.get()

    def _run_cycle(self) -> int:
        # In a session of its own, or a terminal's Ctrl-C would reach it twice: directly, and through _stop.
        with subprocess.Popen(self._cycle, stdin=subprocess.DEVNULL, start_new_session=True) as self._child:
            if self._stopping:  # the signal came before there was a child to pass it to
                self._child.terminate()
            return self._child.wait()

    def _plan(self, began: Start, status: int) -> Start:
        with suppress(FundError, OSError):  # the cycle reports an error in fund.toml, and the schedule goes on
            self._exchange, self._holidays, self._delay = self._read_hours()
        now = self._clock()
        calendar = Calendar(self._exchange, began.at.date(), now.date(), self._holidays)
        folders = [member.folder for member in current_members(self._folder)] or [self._folder]
        return next_start(
            calendar, self._delay, began, now, failed=status != 0 or any(map(self._needs_timestamp, folders))
        )

    def _needs_timestamp(self, folder: Path) -> bool:
        with suppress(FundError, OSError), read_record(folder) as record:
            if load_settings(folder).file.publish.timestamps and (last := record.runs.last()):
                return needs_timestamp(record, last, self._clock())
        return False

    def _read_hours(self) -> tuple[str, list[date], timedelta]:
        setup = RunSetup(load_settings(self._folder, allow_model_errors=True), clock=self._clock)
        return setup.calendar.name, setup.settings.file.fund.holidays, setup.source.delay

    def _stop(self, number: int, _frame: object) -> None:
        self._stopping = True
        self._alarm.put(None)
        if self._child:
            self._child.send_signal(number)
