"""Builds the LangGraph graph of one trading day."""

from functools import cache, partial

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from paperfund.fund.runs import note_step, speaking_order
from paperfund.graph.context import Context
from paperfund.graph.nodes import book, desk
from paperfund.graph.nodes.fetch import fetch
from paperfund.graph.steps import CycleState, Node, run_guarded


@cache
def cycle(
    debate_rounds: int, custom_analysts: tuple[str, ...] = (), *, publishing: bool = True
) -> CompiledStateGraph[CycleState, Context, CycleState, CycleState]:
    """Each round of debate has nodes of its own, so the graph has no loop that could run up a bill."""
    graph = StateGraph(CycleState, context_schema=Context)

    def add(name: str, node: Node, *after: str) -> str:
        graph.add_node(name, partial(run_guarded, name, node))
        if after:
            graph.add_edge(list(after) if len(after) > 1 else after[0], name)
        return name

    add("fetch", fetch, START)
    add("settle", book.settle, "fetch")
    add("protect", book.protect, "settle")
    graph.add_conditional_edges("protect", _after_protect, ["observe", "finalize"])
    speakers = [add("observe", desk.observe)]
    for number, turns in enumerate(speaking_order(debate_rounds, custom_analysts)):
        # Analysts read no memories, so recall runs in parallel with them.
        parallel = [add("recall", desk.recall, *speakers)] if number == 0 else []
        speakers = parallel + [add(note_step(*turn).name, partial(desk.speak, *turn), *speakers) for turn in turns]
    add("manager", desk.decide, *speakers)
    add("audit", desk.audit, "manager")
    add("limit", book.limit, "audit")
    graph.add_conditional_edges("limit", _after_limit, ["execute", "finalize"])
    add("execute", book.execute)
    graph.add_node("finalize", _finalize)
    graph.add_edge("execute", "finalize")
    if publishing:
        graph.add_node("publish", _publish)
        graph.add_edge("finalize", "publish")
    graph.add_edge("publish" if publishing else "finalize", END)
    return graph.compile()


def _after_protect(state: CycleState) -> str:
    should_decide = state["run"].agenda == "decide" and not state["sealing"] and not state["errors"]
    return "observe" if should_decide else "finalize"


def _after_limit(state: CycleState) -> str:
    return "execute" if not state["errors"] and state["sizing"].trades else "finalize"


def _finalize(state: CycleState, runtime: Runtime[Context]) -> CycleState:
    with runtime.context.tracer.span("finalize"):
        return book.finalize(state, runtime.context)


def _publish(state: CycleState, runtime: Runtime[Context]) -> CycleState:
    context = runtime.context
    if context.publish:
        with context.tracer.span("publish"):
            context.on_step(state["run"], "publish")
            context.publish(context, state["run"])
    return {}
