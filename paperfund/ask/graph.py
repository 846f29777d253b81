"""The agent's loop: reason, act and observe until there is an answer, and then verify it.

Only `verify` leads to the end, and only what it has checked is ever shown.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TypedDict, cast

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langsmith import tracing_context

from paperfund.ask.answers import ProgressEvent
from paperfund.ask.reasoner import Inquiry, Reasoner, gate_for
from paperfund.ask.router.router import RoutedTurn, as_stated, own_wording
from paperfund.ask.tools.evidence import Evidence
from paperfund.desk.review import Review
from paperfund.fund.decisions.meeting import RULES, UNAUDITED, Passage
from paperfund.gateway.errors import ModelError
from paperfund.gateway.tool_loop import CALLS_PER_TURN, Turn
from paperfund.gateway.tools import Observation, Toolbox
from paperfund.gateway.tracing import Tracer
from paperfund.guardrails.grounding.gate import Gate

MAX_TURNS = 6
_MAX_PARAGRAPHS = 60


@dataclass(frozen=True)
class AgentContext:
    reasoner: Reasoner
    toolbox: Toolbox[Evidence]
    tracer: Tracer
    on_step: Callable[[ProgressEvent], None]


@dataclass(frozen=True)
class CheckedAnswer:
    gate: Gate
    author: str
    passages: list[Passage]  # those that passed
    withheld: list[Passage] = field(default_factory=list)
    claims_blocked: int = 0


class AgentState(TypedDict, total=False):
    inquiry: Inquiry
    turns: int
    turn: Turn
    reading: str
    suggestions: list[str]
    author: str
    acted: list[Observation[Evidence]]  # in the latest turn
    seen: list[Observation[Evidence]]
    trouble: str  # why the reasoner did not finish
    checked: CheckedAnswer


def run_agent_loop(inquiry: Inquiry, context: AgentContext) -> AgentState:
    with tracing_context(enabled=False):  # LangSmith would upload every state, holdings and all
        start = AgentState(inquiry=inquiry, turns=0, seen=[], trouble="")
        return cast(AgentState, loop().invoke(start, {"recursion_limit": 3 * MAX_TURNS + 2}, context=context))


@cache
def loop() -> CompiledStateGraph[AgentState, AgentContext, AgentState, AgentState]:
    graph = StateGraph(AgentState, context_schema=AgentContext)
    for node in (reason, act, observe, verify):
        graph.add_node(node)
    graph.add_edge(START, "reason")
    graph.add_conditional_edges("reason", lambda state: "act" if state["turn"].calls else "verify", ["act", "verify"])
    graph.add_edge("act", "observe")
    graph.add_edge("observe", "reason")
    graph.add_edge("verify", END)
    return graph.compile()


def reason(state: AgentState, runtime: Runtime[AgentContext]) -> AgentState:
    context, number = runtime.context, state["turns"] + 1
    context.on_step(ProgressEvent(step="reason"))
    try:
        answer = context.reasoner.turn(state["inquiry"], number, state["seen"], is_last=number == MAX_TURNS)
    except ModelError as error:
        return {"turn": Turn(), "author": RULES, "trouble": str(error)}
    if number == MAX_TURNS and answer.value.calls:
        return {"turn": Turn(), "author": RULES, "trouble": f"The model was stopped after {MAX_TURNS} steps."}
    update = AgentState(turns=number, turn=answer.value, author=answer.model)
    if isinstance(answer.value, RoutedTurn):
        update["reading"], update["suggestions"] = answer.value.reading, answer.value.suggestions
    return update


def act(state: AgentState, runtime: Runtime[AgentContext]) -> AgentState:
    context, acted = runtime.context, list[Observation[Evidence]]()
    for call in state["turn"].calls[:CALLS_PER_TURN]:
        if not any((each.tool, each.arguments) == (call.tool, call.values) for each in (*state["seen"], *acted)):
            name = call.tool if call.tool in context.toolbox.tools else None
            context.on_step(ProgressEvent(step="act", tool=name))
            with context.tracer.span(f"tool {name}") as span:
                acted.append(context.toolbox.call(call.tool, call.values))
                if acted[-1].error:
                    span.fail("The tool failed.")  # its own message may name a holding
    return {"acted": acted}


def observe(state: AgentState, runtime: Runtime[AgentContext]) -> AgentState:
    for each in state["acted"]:
        runtime.context.on_step(ProgressEvent(step="observe", tool=each.tool, ok=not each.error))
    return {"seen": [*state["seen"], *state["acted"]]}


def verify(state: AgentState, runtime: Runtime[AgentContext]) -> AgentState:
    """If nothing of a model's is left, or its audit fails, the tools' own sentences stand in."""
    context, inquiry, seen, turn = runtime.context, state["inquiry"], state["seen"], state["turn"]
    context.on_step(ProgressEvent(step="verify"))
    paragraphs, trouble = [text for text in (*turn.answer, turn.question) if text.strip()], state["trouble"]
    with context.tracer.span("verify"):
        try:
            result = context.reasoner.review(inquiry, seen, paragraphs[:_MAX_PARAGRAPHS])
        except ModelError as error:
            result, trouble = Review({}, {}), f"The answer could not be audited. {error}"
        withheld = [passage for passage in result.passages.values() if passage.withheld]
        kept, author = [passage for passage in result.passages.values() if passage.text], state["author"]
        if not kept or any(UNAUDITED in passage.withheld for passage in withheld):
            stand_ins = as_stated(inquiry, seen, own_wording(seen)[:_MAX_PARAGRAPHS]).passages.values()
            kept, author = [passage for passage in stand_ins if passage.text], RULES
        blocked = sum(map(len, result.blocked.values()))
        context.tracer.score("claims_blocked", blocked)
    return {"checked": CheckedAnswer(gate_for(inquiry, seen), author, kept, withheld, blocked), "trouble": trouble}
