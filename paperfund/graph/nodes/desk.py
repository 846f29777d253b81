"""The desk's nodes: the briefing, recall, the analysts' and debaters' notes, the decision and the audit."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

from paperfund.desk.blind import Mask
from paperfund.desk.drafts import draft_decision, draft_note
from paperfund.desk.meeting import close_meeting, finish_note
from paperfund.desk.model_desk import ModelDesk
from paperfund.desk.role import Seat
from paperfund.fund.analysis import observation
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.indicators import WINDOW
from paperfund.fund.analysis.observation import MIN_NEWCOMERS, FundDay, MarketDay
from paperfund.fund.analysis.signals import Signals
from paperfund.fund.decisions.meeting import AUDIT, Audit, Block, Decision, Note, Role
from paperfund.fund.decisions.memories import Recollection
from paperfund.fund.decisions.track_record import decision_memories, memory_facts
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.runs import AUDITED, DECIDE, OBSERVE, RECALL, SIGNALS, Run, Step, note_step
from paperfund.graph.context import Context
from paperfund.graph.nodes.forecasts import track_record
from paperfund.graph.nodes.passages import with_passages
from paperfund.graph.nodes.theses import with_theses
from paperfund.graph.steps import CycleState, Effects, once, watched

_NO_EARNINGS = "earnings.csv could not be read. Give it a ticker, a date and the day announced in each row."


def observe(state: CycleState, context: Context) -> CycleState:
    run, settlement, protection = state["run"], state["settlement"], state["protection"]
    mandate, view = run.terms.mandate, context.market(run)
    if context.model_problem and DECIDE.name not in context.finished:
        raise FundError(f"The desk could not sit, since its models are not set up. {context.model_problem}")

    def work() -> tuple[Briefing, Effects]:
        market, notice = _market_day(state, context)
        navs = context.record.books.recent_navs(WINDOW)
        fund = FundDay(settlement.book, navs, settlement.fills, protection.waiting, protection.barred)
        size, record = mandate.shortlist, track_record(context, run)
        library = context.library() if context.library and not mandate.blind else None

        def completed(briefing: Briefing) -> Briefing:
            return with_theses(replace(briefing.with_facts(record), notice=notice), context)

        briefing = observation.observe(mandate, market, fund, size, Signals())
        if (signals := _signals(context, run, market, briefing)).metrics:
            briefing = observation.observe(mandate, market, fund, size, signals)
        briefing, shortest = completed(briefing), len(settlement.book.positions) + MIN_NEWCOMERS
        while min(size, len(briefing.shortlist)) > shortest and not _fits(context, run, briefing):
            size = min(size, len(briefing.shortlist)) - 1
            briefing = completed(observation.observe(mandate, market, fund, size, signals))
        if mandate.blind:
            return briefing.with_facts(Mask(briefing, view.names()).key()), None
        if not library:
            return briefing, None
        fuller = with_passages(briefing, library)
        briefing = fuller if fuller.facts == briefing.facts or _fits(context, run, fuller) else briefing
        return briefing, partial(context.record.memories.add, run.run_id, library.new) if library.new else None

    briefing = once(context, run, OBSERVE, work)
    if not mandate.blind:
        return {"briefing": briefing}
    mask = Mask(briefing, view.names())
    return {"briefing": mask.briefing(), "mask": mask}


def _market_day(state: CycleState, context: Context) -> tuple[MarketDay, str]:
    run, tickers, last = state["run"], watched(state), context.record.steps.last_run_with(DECIDE)
    market = context.market(run).market_day(state["fetched"].source, tickers, run.day, run.cutoff)
    decided = context.record.runs.get(last) if last else None
    since = decided.cutoff if decided else run.cutoff - timedelta(days=1)
    try:
        return replace(market, news_since=since, earnings=context.intake.source.earnings_dates(tickers, run.day)), ""
    except BadInput:  # its own words hold a path, and the notice is published
        return replace(market, news_since=since), _NO_EARNINGS


def _signals(context: Context, run: Run, market: MarketDay, briefing: Briefing) -> Signals:
    """Signals are stored as a separate step, so that a replay needs neither the user's file nor their code."""
    if not (signals := context.signals):
        return context.record.steps.require(run.run_id, SIGNALS) if SIGNALS.name in context.finished else Signals()
    days, tickers = context.market(run).window(run.day), sorted({*briefing.tickers, briefing.mandate.benchmark})
    return once(context, run, SIGNALS, lambda: (signals(market, days, tickers), None))


def recall(state: CycleState, context: Context) -> CycleState:
    run, briefing = state["run"], state["briefing"]

    def work() -> tuple[Recollection, Effects]:
        result = context.recall(briefing) if briefing.mandate.memory else Recollection()
        result = replace(result, notice=f"{briefing.notice} {result.notice}".strip())
        return result, partial(context.record.memories.add, run.run_id, result.new_notes) if result.new_notes else None

    return {"briefing": briefing.with_facts(memory_facts(once(context, run, RECALL, work).recalled))}


def speak(role: Role, round_: int, state: CycleState, context: Context) -> CycleState:
    """A note that needs an audit is not stored yet. The model's reply is, so a resumed run redrafts it for free."""
    run, step = state["run"], note_step(role, round_)
    if step.name in context.finished:
        return {"notes": [context.record.steps.require(run.run_id, step)]}
    draft = draft_note(context.desks[role], _seat(state, role, round_))
    if draft.needs_audit or state["drafts"]:  # a reply to an unaudited note waits for the audit too
        return {"notes": [_revealed(state, draft.note)], "drafts": [draft]}

    def work() -> tuple[Note, Effects]:
        note, blocks = finish_note(draft)
        return _revealed(state, note), _store_blocks(context, run, step, blocks)

    return {"notes": [once(context, run, step, work)]}


def decide(state: CycleState, context: Context) -> CycleState:
    if DECIDE.name in context.finished:
        return {}
    return {"proposal": draft_decision(context.desks["manager"], _seat(state, "manager", 1))}


def audit(state: CycleState, context: Context) -> CycleState:
    """The decision and the pending notes commit together, so the record never holds an unaudited view."""
    run, steps, mask = state["run"], context.record.steps, state.get("mask")

    def work() -> tuple[Decision, Effects]:
        hide = mask.without_names_or_dates if mask else str
        minutes = close_meeting(state["drafts"], state["proposal"], context.desks["manager"], context.auditor, hide)
        decision = mask.reveal_decision(minutes.decision) if mask else minutes.decision

        def effects() -> None:
            for note, blocks in minutes.notes:
                step = note_step(note.role, note.round)
                steps.save(run.run_id, step, _revealed(state, note), _store_blocks(context, run, step, blocks))
            if minutes.tests:
                steps.save(run.run_id, AUDITED, Audit(minutes.tests))
            steps.add_blocks(run.run_id, DECIDE, minutes.blocks)
            context.record.memories.add(run.run_id, decision_memories(run.day, decision, context.market(run).names()))

        return decision, effects

    decision = once(context, run, DECIDE, work)
    if not context.offline:
        counts = steps.block_counts(run.run_id)
        kinds = ", ".join(sorted({count.kind for count in counts}))
        context.tracer.score("claims_blocked", sum(count.blocked for count in counts), kinds)
        context.tracer.score("claims_withheld", sum(count.withheld for count in counts))
    return {"decision": decision}


def _revealed(state: CycleState, note: Note) -> Note:
    return state["mask"].reveal(note) if "mask" in state else note


def _store_blocks(context: Context, run: Run, step: Step[Note], blocks: list[Block]) -> Effects:
    return partial(context.record.steps.add_blocks, run.run_id, step, blocks) if blocks else None


def _seat(state: CycleState, role: Role, round_: int) -> Seat:
    run = state["run"]
    heard, prompts = tuple(state["notes"]), run.terms.prompts
    if mask := state.get("mask"):
        heard, prompts = tuple(map(mask.hide, heard)), {name: mask.prose(text) for name, text in prompts.items()}
    return Seat(run.run_id, role, round_, state["briefing"], heard, prompts)


def _fits(context: Context, run: Run, briefing: Briefing) -> bool:
    def seat(role: Role) -> Seat:
        return Seat(run.run_id, role, 1, briefing, (), run.terms.prompts)

    if context.auditor and not ModelDesk(context.auditor).fits(seat(AUDIT)):
        return False
    return all(desk.fits(seat(role)) for role, desk in context.desks.items())
