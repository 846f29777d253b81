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


class Guarded:
    """A node whose error goes into the state, so that the nodes after it stand aside and `finalize` runs."""

    def __init__(self, name: str, node: Node) -> None:
        self._name, self._node = name, node

    def __call__(self, state: CycleState, runtime: Runtime[Context]) -> CycleState:
        context = runtime.context
        if state["errors"]:
            return {}
        with context.tracer.span(self._name) as span:
            try:
                context.on_step(state["run"], self._name)
                return self._node(state, context)
            except Exception as error:
                _log.debug("The %s step failed.", self._name, exc_info=True)
                context.cause = error
                message = STOPPED if context.stopping.is_set() else self._describe(error)
                span.fail(message)
                return {"errors": [message]}

    def _describe(self, error: Exception) -> str:
        if isinstance(error, FundError | ModelError):
            return str(error)
        # The message of an unforeseen error could hold anything, and this one is published.
        return f"The {self._name} step hit an unexpected {type(error).__name__}. Resume with --debug to see where."
