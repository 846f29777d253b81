"""Real paperfund processes that start quickly: they are forked from one that has done the imports."""

import multiprocessing
import os
import resource
import signal
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Engine, event

from paperfund.cli.main import main
from tests.support.funds import Result

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "tests.support.warm_up"])


class Process:
    """`before` is a function of this module, with its arguments, to call in the new process first."""

    def __init__(self, *arguments, before=()):
        self._logs = TemporaryDirectory()
        self._process = _FORKS.Process(target=_main, args=([str(a) for a in arguments], self._logs.name, before))
        self._process.start()

    def signal(self, number):
        os.kill(self._process.pid, number)

    def result(self):
        self._process.join(120)
        self._process.kill()
        with self._logs as folder:
            return Result(self._process.exitcode, *((Path(folder) / name).read_text() for name in ("out", "err")))


def die_at_commit(number):
    """SIGKILL, with that commit's changes made but not committed."""
    commits, changes = count(1), {}

    @event.listens_for(Engine, "commit")
    def _(connection):
        driver = connection.connection.driver_connection
        if str(connection.get_execution_options()["path"]) != ":memory:" and driver.total_changes != changes.get(
            driver, 0
        ):
            changes[driver] = driver.total_changes
            if next(commits) == number:
                os.kill(os.getpid(), signal.SIGKILL)


def fill_disk_at(size):
    """Writes past this size of file fail, as they do on a full disk."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def _main(arguments, logs, before):
    with (Path(logs) / "out").open("w") as sys.stdout, (Path(logs) / "err").open("w") as sys.stderr:
        if before:
            before[0](*before[1:])
        try:
            main(arguments)
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
