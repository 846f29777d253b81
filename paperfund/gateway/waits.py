"""Interruptible waits and timeouts, so that one `close` ends every wait in the gateway."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from paperfund.gateway.errors import ModelError

T = TypeVar("T")


class Closed(ModelError):
    def __init__(self) -> None:
        super().__init__("The model call was stopped before it had an answer. Resume to ask again.")


class Waiter:
    def __init__(self) -> None:
        self.changed = threading.Condition()
        self._closed = False

    def close(self) -> None:
        with self.changed:
            self._closed = True
            self.changed.notify_all()

    def until(self, ready: Callable[[], bool], timeout: float | None = None) -> None:
        """Wait for `ready`, which is tested under the lock, or for the timeout. Raises Closed."""
        with self.changed:
            self.changed.wait_for(lambda: self._closed or ready(), timeout)
            if self._closed:
                raise Closed

    def sleep(self, seconds: float) -> None:
        self.until(lambda: False, seconds)

    def run(self, work: Callable[[], T], timeout: float | None = None) -> T:
        """The result of `work`, or TimeoutError, or Closed.

        A client's own timeout is per read, which a trickling server resets for ever, and a blocked
        read cannot be interrupted. So the work gets a daemon thread, which can be left behind.
        """
        result: Future[T] = Future()

        def work_and_report() -> None:
            try:
                result.set_result(work())
            except BaseException as error:
                result.set_exception(error)
            with self.changed:
                self.changed.notify_all()

        with self.changed:
            if self._closed:
                raise Closed
            threading.Thread(target=work_and_report, name="model-request", daemon=True).start()
            self.changed.wait_for(lambda: self._closed or result.done(), timeout)
            # A reply that is already here has been paid for, so closing does not throw it away.
            if self._closed and not result.done():
                raise Closed
        return result.result(timeout=0)
