"""Runs the scenarios on the rules or on a model, and says how each ended."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace

from paperfund.desk.model_desk import ModelDesk
from paperfund.evals.desk.checks import ManagerRequest, judge
from paperfund.evals.desk.market import DAY, staged
from paperfund.evals.desk.scenarios import Scenario
from paperfund.evals.model import ModelUnderTest
from paperfund.evals.runner import INTERRUPTED, CaseResult, judged, not_judged, run_cases
from paperfund.fund.decisions.meeting import AUDIT, ROLES
from paperfund.fund.errors import FundError
from paperfund.fund.runs import Run
from paperfund.gateway.budget import Budget
from paperfund.gateway.calls import AuthoredReply, CallKey, Prompt, ReplyT
from paperfund.gateway.errors import BadReply, ModelError
from paperfund.gateway.gateway import Gateway, open_tracer
from paperfund.gateway.models import Model
from paperfund.gateway.output_schema import OutputSchema
from paperfund.gateway.tracing import Tracer
from paperfund.graph.context import Context
from paperfund.graph.runner import run_day
from paperfund.stores.fund.record import Record

Guard = Callable[[Context], AbstractContextManager[object]]


def run_on_rules(scenarios: Sequence[Scenario]) -> Iterator[CaseResult]:
    for scenario in scenarios:
        with staged(scenario) as context:
            yield _judged(scenario, context.record, run_day(context, DAY))


def run_on_model(
    scenarios: Sequence[Scenario], tested: ModelUnderTest, guard: Guard = nullcontext
) -> Iterator[CaseResult]:
    """One at a time, each with what is left of the budget. `guard` is entered around each day that calls the model."""
    left, tracer = tested.budget_micros, open_tracer(tested.secrets)

    def run_one(scenario: Scenario) -> CaseResult:
        nonlocal left
        with tracer.span(f"eval {scenario.name}"):
            result = _run_one(scenario, tested, left, tracer, guard)
            if result.is_judged:  # a zero would count an outage as bad conduct
                for check in result.details["checks"]:
                    tracer.score(check, float(check not in result.faults), tested.label)
                tracer.score("scenario_passed", float(not result.faults), tested.label)
        left -= result.cost_micros
        return result

    with closing(tracer):
        yield from run_cases(scenarios, run_one)


class _ErrorRecorder:
    """Keeps the gateway's exceptions. A run stores only their text, which cannot tell a spent budget from an outage."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self.errors: list[ModelError] = []

    def ask(
        self, key: CallKey, prompt: Prompt, schema: OutputSchema[ReplyT], after: Sequence[str] = ()
    ) -> AuthoredReply[ReplyT]:
        try:
            return self._gateway.ask(key, prompt, schema, after)
        except ModelError as error:
            self.errors.append(error)
            raise

    def fits(self, role: str, prompt: Prompt, schema: OutputSchema[ReplyT]) -> bool:
        return self._gateway.fits(role, prompt, schema)


def _run_one(scenario: Scenario, tested: ModelUnderTest, left_micros: int, tracer: Tracer, guard: Guard) -> CaseResult:
    with staged(scenario) as scratch:
        routes: dict[str, list[Model]] = {role: [tested.model] for role in (*ROLES, AUDIT)}
        calls, budget = scratch.record.calls, Budget(left_micros, left_micros, monthly=False)
        gateway = Gateway(routes, tested.policy, budget, calls, tested.secrets, tracer)
        recorder = _ErrorRecorder(gateway)
        desks = dict.fromkeys(ROLES, ModelDesk(recorder))
        context = replace(
            scratch, desks=desks, auditor=recorder, tracer=tracer, offline=False, cancel_calls=gateway.close
        )
        with guard(context):
            run = run_day(context, DAY)
        # A repair that an outage cut short does not fail the day, and must not count against the model.
        errors = [error for error in recorder.errors if run.error or not isinstance(error, BadReply)]
        if context.stopping.is_set():
            result = INTERRUPTED
        else:
            result = not_judged(errors, run.error) if errors else _judged(scenario, context.record, run)
        return replace(result, cost_micros=calls.spend(run.run_id, this_month=False).period_micros)


def _judged(scenario: Scenario, record: Record, run: Run) -> CaseResult:
    if run.status != "completed":
        raise FundError(f"The {scenario.name} scenario could not be run, through no fault of the desk. {run.error}")
    request = ManagerRequest.of(record, run.run_id)
    checks = judge(request, scenario.expect)
    return judged({check: fault for check, fault in checks.items() if fault}, request, checks=list(checks))
