"""Lets a request out only when there is a free slot, and its worst case fits the budget."""

from collections.abc import Iterator
from contextlib import contextmanager

from paperfund.gateway.budget import Budget
from paperfund.gateway.calls import CallKey, CallLog, Spend
from paperfund.gateway.errors import BudgetExceeded
from paperfund.gateway.waiting import Waiter


class Admission:
    def __init__(self, budget: Budget, concurrency: int, log: CallLog, waiter: Waiter) -> None:
        self._budget = budget
        self._concurrency = concurrency
        self._log = log
        self._waiter = waiter
        self._in_flight: list[tuple[str, int]] = []

    @contextmanager
    def reserved(self, key: CallKey, model: str, request: str, cost_micros: int) -> Iterator[int]:
        """Reserve an attempt and yield its number. Left unsettled, it stays charged in full."""
        flight = (key.scope, cost_micros)
        # One lock covers the check and the reservation, or two requests could claim the same money.
        with self._waiter.changed:
            self._waiter.until(lambda: self._may_start(key.scope, cost_micros))
            attempt = self._log.reserve(key, model, request, cost_micros)
            self._in_flight.append(flight)
        try:
            yield attempt
        finally:
            with self._waiter.changed:
                self._in_flight.remove(flight)
                self._waiter.changed.notify_all()

    def can_afford(self, scope: str, cost_micros: int) -> bool:
        return not self._budget.objection(self._log.spend(scope, this_month=self._budget.monthly), cost_micros)

    def can_spare(self, scope: str, cost_micros: int) -> bool:
        """Whether losing this much again would leave half of the scope's budget, for a fallback or a resume."""
        spent = self._log.spend(scope, this_month=self._budget.monthly).scope_micros
        return not cost_micros or spent + cost_micros <= self._budget.per_scope_micros / 2

    def _may_start(self, scope: str, cost_micros: int) -> bool:
        if len(self._in_flight) >= self._concurrency:
            return False
        spend = self._log.spend(scope, this_month=self._budget.monthly)
        objection = self._budget.objection(spend, cost_micros)
        if objection is None:
            return True
        if_all_were_refunded = Spend(
            spend.scope_micros - sum(cost for owner, cost in self._in_flight if owner == scope),
            spend.period_micros - sum(cost for _, cost in self._in_flight),
        )
        if self._budget.objection(if_all_were_refunded, cost_micros):
            raise BudgetExceeded(objection)
        return False
