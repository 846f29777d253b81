"""Spending caps in micro-dollars, and admission of requests within them and within the concurrency limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from paperfund.gateway.calls import CallKey, CallLog, Spend
from paperfund.gateway.errors import BudgetExceeded
from paperfund.gateway.waits import Waiter

_BUDGET_OPTION = "--budget"


@dataclass(frozen=True)
class Budget:
    """With `monthly` false, `per_period_micros` is the budget of a whole backtest."""

    per_scope_micros: int
    per_period_micros: int
    monthly: bool = True
    scope_setting: str = "budget_per_run under [models]"  # as the user would raise it
    is_share: bool = False  # of a cap that others have the rest of

    def objection(self, spend: Spend, cost_micros: int) -> str | None:
        """Why a request that may cost this much must not be sent, or None if it may be."""
        if cost_micros == 0:
            return None
        if spend.period_micros + cost_micros > self.per_period_micros:
            spent, cap = spend.period_micros, _dollars(self.per_period_micros)
            whose = "this month's" if self.monthly else "the backtest's"
            limit = f"its {cap} share of {whose} budget" if self.is_share else f"{whose} {cap}"
            setting = "budget_per_month under [models]" if self.monthly else _BUDGET_OPTION
        elif spend.scope_micros + cost_micros > self.per_scope_micros:
            spent, setting = spend.scope_micros, self.scope_setting
            limit = f"this run's {_dollars(self.per_scope_micros)}"
        else:
            return None
        return (
            f"the next request could cost {_dollars(cost_micros)}, and {_dollars(spent)} of {limit} is spent. "
            f"Raise {setting}, or lower max_output_tokens."
        )


def exceeded_total_budget(error: str) -> bool:
    """Whether a run failed on `--budget`. It reads the message, since only that is stored."""
    return f"Raise {_BUDGET_OPTION}," in error


def _dollars(micros: int) -> str:
    whole, fraction = divmod(micros, 1_000_000)
    return f"${whole:,}.{f'{fraction:06}'.rstrip('0'):0<2}"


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
        reservation = (key.scope, cost_micros)
        # One lock covers the check and the reservation, or two requests could claim the same money.
        with self._waiter.changed:
            self._waiter.until(lambda: self._may_start(key.scope, cost_micros))
            attempt = self._log.reserve(key, model, request, cost_micros)
            self._in_flight.append(reservation)
        try:
            yield attempt
        finally:
            with self._waiter.changed:
                self._in_flight.remove(reservation)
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
