"""The state that flows through the graph, and how a node becomes a stored step that runs once."""

import logging
from collections.abc import Callable
from dataclasses import replace
from operator import add
from typing import Annotated, TypedDict, TypeVar

from langgraph.runtime import Runtime

from paperfund.desk.blind import Mask
from paperfund.desk.drafts import DecisionDraft, NoteDraft
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.decisions.meeting import Decision, Note
from paperfund.fund.errors import FundError
from paperfund.fund.runs import Fetched, Opening, Protection, Run, Settlement, Sizing, Step
from paperfund.gateway.errors import ModelError
from paperfund.graph.context import Context

T = TypeVar("T")
Effects = Callable[[], None] | None
STOPPED = "It was stopped before it finished."
_log = logging.getLogger(__name__)


class CycleState(TypedDict, total=False):
    run: Run
    opening: Opening
    sealing: bool  # a later day has begun, so this run is sealed without a decision
    gaps_are_real: bool  # the source has later days, so prices missing for this one will never arrive
    fetched: Fetched
    settlement: Settlement
    protection: Protection
    briefing: Briefing  # as the desk sees it
    mask: Mask  # only in a blind run
    notes: Annotated[list[Note], add]
    drafts: Annotated[list[NoteDraft], add]  # the notes that await the audit
    proposal: DecisionDraft
    decision: Decision
    sizing: Sizing
    errors: Annotated[list[str], add]


def watched(state: CycleState) -> list[str]:
    """The universe, the benchmark, and whatever is still held or ordered, under its present ticker."""
    mandate, opening = state["run"].terms.mandate, state["opening"]
    held = opening.settlement.book.positions if opening.settlement else ()
    in_book = replace(mandate, universe=(*held, *(order.ticker for order in opening.waiting))).on(state["run"].day)
    return sorted({*mandate.universe, mandate.benchmark, *in_book.universe})


Node = Callable[[CycleState, Context], CycleState]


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
