"""The nodes in which the desk is briefed, speaks and decides."""

from functools import partial

from paperfund.desk.review import write_decision, write_note
from paperfund.desk.seat import Seat
from paperfund.fund import observation
from paperfund.fund.briefing import Briefing
from paperfund.fund.decisions import Block, Decision, Note, Role
from paperfund.fund.hindsight import decision_memories, memory_facts
from paperfund.fund.indicators import WINDOW
from paperfund.fund.memories import Recollection
from paperfund.fund.observation import FundDay
from paperfund.fund.runs import DECIDE, OBSERVE, RECALL, Run, note_step
from paperfund.fund.shortlist import MIN_NEWCOMERS
from paperfund.graph.context import Context
from paperfund.graph.resolving import track_record
from paperfund.graph.state import State, watched
from paperfund.graph.stepping import Effects, once


def observe(state: State, context: Context) -> State:
    run, settlement, protection = state["run"], state["settlement"], state["protection"]

    def work() -> tuple[Briefing, Effects]:
        market = context.market(run).market_day(state["fetched"].source, watched(state), run.day, run.cutoff)
        navs = context.record.books.recent_navs(WINDOW)
        fund = FundDay(settlement.book, navs, settlement.fills, protection.waiting, protection.barred)
        size, record = run.terms.mandate.shortlist, track_record(context, run)
        briefing = observation.observe(run.terms.mandate, market, fund, size).with_facts(record)
        shortest = len(settlement.book.positions) + MIN_NEWCOMERS
        while min(size, len(briefing.shortlist)) > shortest and not _fits(context, run, briefing):
            size = min(size, len(briefing.shortlist)) - 1
            briefing = observation.observe(run.terms.mandate, market, fund, size).with_facts(record)
        return briefing, None

    return {"briefing": once(context, run, OBSERVE, work)}


def recall(state: State, context: Context) -> State:
    run, briefing = state["run"], state["briefing"]

    def work() -> tuple[Recollection, Effects]:
        result = context.recall(briefing) if briefing.mandate.memory else Recollection()
        return result, partial(context.record.memories.add, run.run_id, result.new_notes) if result.new_notes else None

    return {"briefing": briefing.with_facts(memory_facts(once(context, run, RECALL, work).recalled))}


def speak(role: Role, round_: int, state: State, context: Context) -> State:
    run, step = state["run"], note_step(role, round_)

    def work() -> tuple[Note, Effects]:
        note, blocks = write_note(context.desks[role], _seat(state, role, round_), context.gate(state["briefing"]))
        if not note.skipped:
            _score_gate(context, blocks)
        return note, partial(context.record.steps.add_blocks, run.run_id, step, blocks) if blocks else None

    return {"notes": [once(context, run, step, work)]}


def decide(state: State, context: Context) -> State:
    run = state["run"]

    def work() -> tuple[Decision, Effects]:
        decision, blocks = write_decision(
            context.desks["manager"], _seat(state, "manager", 1), context.gate(state["briefing"])
        )
        _score_gate(context, blocks)

        def effects() -> None:
            context.record.steps.add_blocks(run.run_id, DECIDE, blocks)
            context.record.memories.add(run.run_id, decision_memories(run.day, decision, context.market(run).names()))

        return decision, effects if blocks or decision.targets or decision.lesson else None

    return {"decision": once(context, run, DECIDE, work)}


def _seat(state: State, role: Role, round_: int) -> Seat:
    run = state["run"]
    return Seat(run.run_id, role, round_, state["briefing"], tuple(state["notes"]), run.terms.prompts)


def _score_gate(context: Context, blocks: list[Block]) -> None:
    kinds = ", ".join(sorted({block.kind for block in blocks}))
    context.tracer.score("claims_blocked", len(blocks), kinds)
    context.tracer.score("claims_withheld", sum(not block.repaired for block in blocks))


def _fits(context: Context, run: Run, briefing: Briefing) -> bool:
    seats = (Seat(run.run_id, role, 1, briefing, (), run.terms.prompts) for role in context.desks)
    return all(context.desks[seat.role].fits(seat) for seat in seats)
