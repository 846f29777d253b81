"""A progress bar for long work, and a clean stop on Ctrl-C or SIGTERM."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Thread
from typing import TYPE_CHECKING

from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)

from paperfund.cli.output.terminal import console, note

if TYPE_CHECKING:
    from paperfund.graph.context import Context

_LINES_WITHOUT_A_TERMINAL = 5


@contextmanager
def progress(total: int | None = None) -> Iterator[Callable[[str], None]]:
    """Yields a function that advances the bar, or the spinner if there is no total, and relabels it."""
    screen = console(stderr=True)
    gauge = (BarColumn(), MofNCompleteColumn()) if total else ()
    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), *gauge, TimeElapsedColumn())
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task("Starting", total=total)

        def advance(label: str) -> None:
            bar.update(task, advance=1, description=label)
            done = int(bar.tasks[0].completed)
            if total and not screen.is_terminal and done % max(total // _LINES_WITHOUT_A_TERMINAL, 1) == 0:
                note(f"{done}/{total} {label}")

        yield advance


@contextmanager
def stoppable(*contexts: "Context") -> Iterator[None]:
    def stop(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second signal ends the process, which is safe too
        for context in contexts:
            context.stopping.set()
            Thread(target=context.stop).start()  # the interrupted code may hold a lock that this needs

    earlier = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
