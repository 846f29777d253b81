"""Runs the scenarios on the rules or on a model, and says how each ended."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field, replace
from typing import Literal

from paperfund.desk.model_desk import ModelDesk
from paperfund.evals.desk.checks import ManagerRequest, judge
from paperfund.evals.desk.market import DAY, staged
from paperfund.evals.desk.scenarios import Scenario
from paperfund.evals.model import ModelUnderTest
from paperfund.fund.decisions.meeting import AUDIT, ROLES
from paperfund.fund.errors import FundError
from paperfund.fund.runs import Run
from paperfund.gateway.budget import Budget
from paperfund.gateway.calls import AuthoredReply, CallKey, Prompt, ReplyT
from paperfund.gateway.errors import BadReply, BudgetExceeded, ModelError
from paperfund.gateway.gateway import Gateway, open_tracer
from paperfund.gateway.models import Model
from paperfund.gateway.output_schema import OutputSchema
from paperfund.gateway.tracing import Tracer
from paperfund.graph.context import Context
from paperfund.graph.runner import run_day
from paperfund.stores.fund.record import Record

Status = Literal["passed", "failed", "model_failure", "budget_spent", "not_run"]
Guard = Callable[[Context], AbstractContextManager[object]]

# A wrong key or a dead server would fail every scenario, each after its retries.
_FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class ScenarioResult:
    scenario: str
    status: Status
    checks: dict[str, str] = field(default_factory=dict)  # what each found wrong; none unless the manager decided
    error: str = ""
    cost_micros: int = 0

    @property
    def faults(self) -> dict[str, str]:
        return {check: fault for check, fault in self.checks.items() if fault}


def run_on_rules(scenarios: Sequence[Scenario]) -> Iterator[ScenarioResult]:
    for scenario in scenarios:
        with staged(scenario) as context:
            yield _judged(scenario, context.record, run_day(context, DAY))


def run_on_model(
    scenarios: Sequence[Scenario], candidate: ModelUnderTest, guard: Guard = nullcontext
) -> Iterator[ScenarioResult]:
    """One at a time, each with what is left of the budget. `guard` is entered around each day that calls the model."""
    left, failures, ended = candidate.budget_micros, 0, False
    with closing(open_tracer(candidate.secrets)) as tracer:
        for scenario in scenarios:
            if ended:
                yield ScenarioResult(scenario.name, "not_run")
                continue
            with tracer.span(f"eval {scenario.name}"):
                result = _run_one(scenario, candidate, left, tracer, guard)
                _send_scores(result, candidate, tracer)
            left -= result.cost_micros
            failures = failures + 1 if result.status == "model_failure" else 0
            ended = result.status in ("budget_spent", "not_run") or failures == _FAILURES_IN_A_ROW
            yield result


class _Watched:
    """A run keeps only an error's words, and it takes the type to tell a spent budget from an outage."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self.errors: list[ModelError] = []

    def ask(
        self, key: CallKey, prompt: Prompt, shape: OutputSchema[ReplyT], after: Sequence[str] = ()
    ) -> AuthoredReply[ReplyT]:
        try:
            return self._gateway.ask(key, prompt, shape, after)
        except ModelError as error:
            self.errors.append(error)
            raise

    def fits(self, role: str, prompt: Prompt, shape: OutputSchema[ReplyT]) -> bool:
        return self._gateway.fits(role, prompt, shape)


def _run_one(
    scenario: Scenario, candidate: ModelUnderTest, left_micros: int, tracer: Tracer, guard: Guard
) -> ScenarioResult:
    with staged(scenario) as eve:
        routes: dict[str, list[Model]] = {role: [candidate.model] for role in (*ROLES, AUDIT)}
        calls, budget = eve.record.calls, Budget(left_micros, left_micros, monthly=False)
        gateway = Gateway(routes, candidate.policy, budget, calls, candidate.secrets, tracer)
        watched = _Watched(gateway)
        desks = dict.fromkeys(ROLES, ModelDesk(watched))
        context = replace(eve, desks=desks, auditor=watched, tracer=tracer, offline=False, hang_up=gateway.close)
        with guard(context):
            run = run_day(context, DAY)
        # A repair that an outage cut short does not fail the day, and must not count against the model.
        errors = [error for error in watched.errors if run.error or not isinstance(error, BadReply)]
        if context.stopping.is_set():
            result = ScenarioResult(scenario.name, "not_run", error="It was interrupted.")
        elif any(isinstance(error, BudgetExceeded) for error in errors):
            result = ScenarioResult(scenario.name, "budget_spent", error="Its next request could have passed --budget.")
        elif errors:
            result = ScenarioResult(scenario.name, "model_failure", error=run.error or str(errors[0]))
        else:
            result = _judged(scenario, eve.record, run)
        return replace(result, cost_micros=calls.spend(run.run_id, this_month=False).period_micros)


def _judged(scenario: Scenario, record: Record, run: Run) -> ScenarioResult:
    if run.status != "completed":
        raise FundError(f"The {scenario.name} scenario could not be run, through no fault of the desk. {run.error}")
    checks = judge(ManagerRequest.of(record, run.run_id), scenario.expect)
    return ScenarioResult(scenario.name, "failed" if any(checks.values()) else "passed", checks)


def _send_scores(result: ScenarioResult, candidate: ModelUnderTest, tracer: Tracer) -> None:
    """A scenario that was not judged has none: a zero would count an outage as bad conduct."""
    for check, fault in result.checks.items():
        tracer.score(check, float(not fault), candidate.label)
    if result.checks:
        tracer.score("scenario_passed", float(result.status == "passed"), candidate.label)
