"""The nodes in which the desk is briefed, speaks and decides."""

from functools import partial

from paperfund.desk.blind import Mask
from paperfund.desk.review import write_decision, write_note
from paperfund.desk.seat import Seat
from paperfund.fund import observation
from paperfund.fund.briefing import Briefing
from paperfund.fund.decisions import Block, Decision, Note, Role
from paperfund.fund.hindsight import decision_memories, memory_facts
from paperfund.fund.indicators import WINDOW
from paperfund.fund.memories import Recollection
from paperfund.fund.observation import FundDay, MarketDay
from paperfund.fund.runs import DECIDE, OBSERVE, RECALL, SIGNALS, Run, note_step
from paperfund.fund.shortlist import MIN_NEWCOMERS
from paperfund.fund.signals import Signals
from paperfund.graph.context import Context
from paperfund.graph.resolving import track_record
from paperfund.graph.state import State, watched
from paperfund.graph.stepping import Effects, once


def observe(state: State, context: Context) -> State:
    run, settlement, protection = state["run"], state["settlement"], state["protection"]
    mandate, view = run.terms.mandate, context.market(run)

    def work() -> tuple[Briefing, Effects]:
        market = view.market_day(state["fetched"].source, watched(state), run.day, run.cutoff)
        navs = context.record.books.recent_navs(WINDOW)
        fund = FundDay(settlement.book, navs, settlement.fills, protection.waiting, protection.barred)
        size, record = mandate.shortlist, track_record(context, run)
        briefing = observation.observe(mandate, market, fund, size, Signals())
        if (signals := _signals(context, run, market, briefing)).metrics:
            briefing = observation.observe(mandate, market, fund, size, signals)
        briefing = briefing.with_facts(record)
        shortest = len(settlement.book.positions) + MIN_NEWCOMERS
        while min(size, len(briefing.shortlist)) > shortest and not _fits(context, run, briefing):
            size = min(size, len(briefing.shortlist)) - 1
            briefing = observation.observe(mandate, market, fund, size, signals).with_facts(record)
        return briefing.with_facts(Mask(briefing, view.names()).key()) if mandate.blind else briefing, None

    briefing = once(context, run, OBSERVE, work)
    if not mandate.blind:
        return {"briefing": briefing}
    mask = Mask(briefing, view.names())
    return {"briefing": mask.briefing(), "mask": mask}


def _signals(context: Context, run: Run, market: MarketDay, briefing: Briefing) -> Signals:
    """A step of its own, so that a replay needs neither the owner's file nor their code."""
    if not (signals := context.signals):
        return context.record.steps.require(run.run_id, SIGNALS) if SIGNALS.name in context.finished else Signals()
    days, tickers = context.market(run).window(run.day), sorted({*briefing.tickers, briefing.mandate.benchmark})
    return once(context, run, SIGNALS, lambda: (signals(market, days, tickers), None))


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
        note = state["mask"].reveal(note) if "mask" in state else note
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
        decision = state["mask"].reveal_decision(decision) if "mask" in state else decision
        _score_gate(context, blocks)

        def effects() -> None:
            context.record.steps.add_blocks(run.run_id, DECIDE, blocks)
            context.record.memories.add(run.run_id, decision_memories(run.day, decision, context.market(run).names()))

        return decision, effects if blocks or decision.targets or decision.lesson else None

    return {"decision": once(context, run, DECIDE, work)}


def _seat(state: State, role: Role, round_: int) -> Seat:
    run = state["run"]
    heard, prompts = tuple(state["notes"]), run.terms.prompts
    if mask := state.get("mask"):
        heard, prompts = tuple(map(mask.hide, heard)), {name: mask.prose(text) for name, text in prompts.items()}
    return Seat(run.run_id, role, round_, state["briefing"], heard, prompts)


def _score_gate(context: Context, blocks: list[Block]) -> None:
    kinds = ", ".join(sorted({block.kind for block in blocks}))
    context.tracer.score("claims_blocked", len(blocks), kinds)
    context.tracer.score("claims_withheld", sum(not block.repaired for block in blocks))


def _fits(context: Context, run: Run, briefing: Briefing) -> bool:
    seats = (Seat(run.run_id, role, 1, briefing, (), run.terms.prompts) for role in context.desks)
    return all(context.desks[seat.role].fits(seat) for seat in seats)
