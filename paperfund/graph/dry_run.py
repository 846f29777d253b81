"""Runs a day on a temporary copy of the record. Only its spend is stored."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from paperfund.gateway.calls import AttemptOutcome, AuthoredReply, CallKey, Spend
from paperfund.graph.context import Context
from paperfund.graph.run_setup import RunSetup
from paperfund.stores.fund.calls import Calls
from paperfund.stores.fund.record import scratch_record, write_record


class _SpendOnly:
    """Logs each call in the copy, and only its cost, with no prompt or reply, in the real record."""

    def __init__(self, copy: Calls, real: Calls, scope: str) -> None:
        self._copy, self._real, self._scope = copy, real, scope
        self._real_numbers: dict[tuple[CallKey, int], int] = {}

    def accepted(self, key: CallKey, task: str = "") -> AuthoredReply[str] | None:
        return self._copy.accepted(key, task)

    def reserve(self, key: CallKey, model: str, request: str, cost_micros: int) -> int:
        number = self._copy.reserve(key, model, request, cost_micros)
        self._real_numbers[key, number] = self._real.reserve(replace(key, scope=self._scope), model, "", cost_micros)
        return number

    def settle(self, key: CallKey, attempt: int, outcome: AttemptOutcome) -> None:
        self._copy.settle(key, attempt, outcome)
        self._real.settle(replace(key, scope=self._scope), self._real_numbers[key, attempt], replace(outcome, reply=""))

    def spend(self, scope: str, *, this_month: bool) -> Spend:
        return self._real.spend(self._scope, this_month=this_month)


@contextmanager
def open_dry_run(setup: RunSetup) -> Iterator[Context]:
    with write_record(setup.settings.folder, setup.clock) as real, scratch_record(real, setup.clock) as copy:
        log = _SpendOnly(copy.calls, real.calls, f"dry-run {setup.clock():%Y-%m-%dT%H:%M:%S.%fZ}")
        with setup.context(copy, log) as context:
            yield context
