"""Runs a suite's cases one at a time, and stops when the budget is spent or the model is down."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from paperfund.fund.money import from_micros
from paperfund.gateway.errors import BudgetExceeded, ModelError

Case = TypeVar("Case")
Status = Literal["passed", "failed", "model_failure", "budget_spent", "not_run"]

# A wrong key or a dead server would fail every case, each after its retries.
_FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class CaseResult:
    status: Status
    faults: dict[str, str] = field(default_factory=dict)  # what each failed check found
    details: dict[str, Any] = field(default_factory=dict)  # the suite's own fields in the report's row
    output: Any = None  # what was judged
    error: str = ""
    cost_micros: int = 0

    @property
    def is_judged(self) -> bool:
        return self.status in ("passed", "failed")

    def row(self) -> dict[str, Any]:
        return self.details | {"status": self.status, "error": self.error, "cost": from_micros(self.cost_micros)}


INTERRUPTED = CaseResult("not_run", error="It was interrupted.")


def run_cases(cases: Iterable[Case], run_one: Callable[[Case], CaseResult]) -> Iterator[CaseResult]:
    failures, ended = 0, False
    for case in cases:
        result = CaseResult("not_run") if ended else run_one(case)
        failures = failures + 1 if result.status == "model_failure" else 0
        ended = result.status in ("budget_spent", "not_run") or failures == _FAILURES_IN_A_ROW
        yield result


def judged(faults: dict[str, str], output: object, **details: Any) -> CaseResult:
    return CaseResult("failed" if faults else "passed", faults, details, output)


def not_judged(errors: Sequence[ModelError], message: str = "") -> CaseResult:
    """An outage or a spent budget must not count against the model."""
    if any(isinstance(error, BudgetExceeded) for error in errors):
        return CaseResult("budget_spent", error="Its next request could have passed --budget.")
    return CaseResult("model_failure", error=message or str(errors[0]))
