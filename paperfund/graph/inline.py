"""Runs a graph's parallel nodes one after another, for a desk that waits for nothing.

Starting threads costs a rules day more than its desk does. LangGraph has no public switch for this; if its private
one goes, it is ignored, and the day is only slower.
"""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


def _submit(task: Callable[..., Any], *args: Any, **options: Any) -> Future[Any]:
    future: Future[Any] = Future()
    try:
        future.set_result(task(*args, **{name: value for name, value in options.items() if not name.startswith("__")}))
    except Exception as error:
        future.set_exception(error)
    return future


WITHOUT_THREADS = {"__pregel_runner_submit": lambda: _submit}
