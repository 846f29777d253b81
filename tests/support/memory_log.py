"""A call log that lives in memory."""

import threading
from dataclasses import dataclass

from paperfund.gateway.calls import AttemptOutcome, AuthoredReply, CallKey, Spend


@dataclass
class Attempt:
    key: CallKey
    model: str
    request: str
    reserved_micros: int
    outcome: AttemptOutcome | None = None
    this_month: bool = True

    @property
    def charged_micros(self) -> int:
        return self.outcome.cost_micros if self.outcome else self.reserved_micros


class MemoryLog:
    def __init__(self) -> None:
        self.attempts: list[Attempt] = []
        self.peak_micros = 0  # The most that was ever charged at once.
        self._lock = threading.Lock()

    @property
    def outcomes(self) -> list[AttemptOutcome]:
        return [attempt.outcome for attempt in self.attempts if attempt.outcome]

    @property
    def statuses(self) -> list[str]:
        return [outcome.status for outcome in self.outcomes]

    def accepted(self, key: CallKey, task: str = "") -> AuthoredReply[str] | None:
        for attempt in self._under(key):
            if attempt.outcome and attempt.outcome.status == "accepted":
                return AuthoredReply(attempt.outcome.reply, attempt.model)
        return None

    def reserve(self, key: CallKey, model: str, request: str, cost_micros: int) -> int:
        with self._lock:
            self.attempts.append(Attempt(key, model, request, cost_micros))
            self.peak_micros = max(self.peak_micros, sum(a.charged_micros for a in self.attempts))
            return len(self._under(key))

    def settle(self, key: CallKey, attempt: int, outcome: AttemptOutcome) -> None:
        self._under(key)[attempt - 1].outcome = outcome

    def spend(self, scope: str, *, this_month: bool) -> Spend:
        return Spend(
            sum(a.charged_micros for a in self.attempts if a.key.scope == scope),
            sum(a.charged_micros for a in self.attempts if a.this_month or not this_month),
        )

    def _under(self, key: CallKey) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.key == key]
