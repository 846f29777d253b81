"""Remembers answers for a short while, so that a conversation is quick and a server that runs for days is current."""

from collections.abc import Callable, Hashable
from threading import RLock
from time import monotonic
from typing import Any, TypeVar, cast

T = TypeVar("T")


class TimedCache:
    """All is forgotten together, so that answers of different ages are never mixed."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._until = seconds, 0.0
        self._answers: dict[Hashable, Any] = {}
        self._lock = RLock()

    def get(self, key: Hashable, work_out: Callable[[], T]) -> T:
        with self._lock:
            if monotonic() >= self._until:
                self.forget()
            if key not in self._answers:
                self._answers[key] = work_out()
            return cast(T, self._answers[key])

    def forget(self) -> None:
        with self._lock:
            self._answers, self._until = {}, monotonic() + self._seconds
