"""Makes a node a stored step that runs only once, and whose errors do not abort the graph."""

import logging
from collections.abc import Callable
from typing import TypeVar

from langgraph.runtime import Runtime

from paperfund.fund.errors import FundError
from paperfund.fund.runs import Run, Step
from paperfund.gateway.errors import ModelError
from paperfund.graph.context import Context
from paperfund.graph.state import CycleState

T = TypeVar("T")
Node = Callable[[CycleState, Context], CycleState]
Effects = Callable[[], None] | None

STOPPED = "It was stopped before it finished."

_log = logging.getLogger(__name__)


def once(context: Context, run: Run, step: Step[T], work: Callable[[], tuple[T, Effects]]) -> T:
    """Returns the step's stored result. If there is none, runs `work` and commits its result with its effects."""
    if step.name in context.finished:
        return context.record.steps.require(run.run_id, step)
    if context.stopping.is_set():
        raise FundError(STOPPED)
    result, effects = work()
    return context.record.steps.save(run.run_id, step, result, effects)


def run_guarded(name: str, node: Node, state: CycleState, runtime: Runtime[Context]) -> CycleState:
    """Runs a node and puts any error in the state, so that later nodes are skipped and `finalize` still runs."""
    context = runtime.context
    if state["errors"]:
        return {}
    with context.tracer.span(name) as span:
        try:
            context.on_step(state["run"], name)
            return node(state, context)
        except Exception as error:
            _log.debug("The %s step failed.", name, exc_info=True)
            context.cause = error
            if context.stopping.is_set():
                message = STOPPED
            elif isinstance(error, FundError | ModelError):
                message = str(error)
            else:  # this message is published, and that of an unforeseen error could hold anything
                message = f"The {name} step hit an unexpected {type(error).__name__}. Resume with --debug to see where."
            span.fail(message)
            return {"errors": [message]}
