"""The nodes that settle, protect, size, order and seal. None of them calls a model."""

from paperfund.fund.runs import (
    EXECUTE,
    LIMIT,
    PROTECT,
    REPLAY_INPUTS,
    SETTLE,
    Execution,
    Protection,
    Settlement,
    Sizing,
)
from paperfund.graph.context import Context
from paperfund.graph.data.replay_inputs import already_published, public_inputs, whole_inputs
from paperfund.graph.nodes.forecasts import resolve_forecasts
from paperfund.graph.nodes.theses import check_theses
from paperfund.graph.steps import CycleState, Effects, once
from paperfund.guardrails.risk import protection, settlement
from paperfund.guardrails.risk.start import with_start
from paperfund.guardrails.risk.targets_to_trades import orders_for, size_targets

NEVER_DECIDED = "It ended before a decision was made, and a later day has begun."


def settle(state: CycleState, context: Context) -> CycleState:
    run, opening, fetched = state["run"], state["opening"], state["fetched"]

    def work() -> tuple[Settlement, Effects]:
        market = context.market(run)
        bars, sectors = market.bars(run.day), market.sectors()
        result = settlement.settle(
            run.day,
            opening.settlement,
            opening.waiting,
            bars,
            sectors,
            run.terms.mandate,
            fetched.late,
            fetched.corrections,
            fetched.restatements,
            run.accounting,
        )

        def effects() -> None:
            context.record.books.add_settlement(run.run_id, result)
            resolve_forecasts(context, run)

        return result, effects

    return {"settlement": once(context, run, SETTLE, work)}


def protect(state: CycleState, context: Context) -> CycleState:
    run, calendar = state["run"], context.calendar

    def work() -> tuple[Protection, Effects]:
        opening, bars = state["opening"], context.market(run).bars(run.day)
        next_day, next_open = calendar.next_day(run.day), calendar.first_open_after(run.cutoff)
        stops = protection.protect(run, opening, state["settlement"], bars, next_day, next_open)
        result = with_start(stops, run, opening, bars, next_open)
        return result, (lambda: context.record.books.add_orders(result.orders)) if result.orders else None

    protected = once(context, run, PROTECT, work)
    check_theses(context, run, state["settlement"], protected)
    return {"protection": protected}


def limit(state: CycleState, context: Context) -> CycleState:
    run = state["run"]

    def work() -> tuple[Sizing, Effects]:
        market, targets, book = context.market(run), state["decision"].targets, state["settlement"].book
        closes = {ticker: bar.close for ticker, bar in market.bars(run.day).items()}
        protection, mandate = state["protection"], run.terms.mandate
        return size_targets(targets, book, protection, closes, market.sectors(), mandate, run.accounting), None

    return {"sizing": once(context, run, LIMIT, work)}


def execute(state: CycleState, context: Context) -> CycleState:
    run = state["run"]

    def work() -> tuple[Execution, Effects]:
        committed_at = max(context.clock(), run.cutoff) if run.mode == "live" else None
        fill_on = context.calendar.first_open_after(committed_at or run.cutoff)
        orders = orders_for(state["sizing"], run.run_id, fill_on)
        return Execution(orders, committed_at), lambda: context.record.books.add_orders(orders)

    once(context, run, EXECUTE, work)
    return {}


def finalize(state: CycleState, context: Context) -> CycleState:
    run, record = state["run"], context.record
    if state["errors"]:
        return {"run": record.runs.fail(run, state["errors"][0])}
    if context.published is None:
        context.published = already_published(record)
    calendar, market, steps = context.calendar, context.market(run).known(run.day), record.steps.of(run.run_id)
    full = whole_inputs(run, steps, market, calendar.next_day(run.day), calendar.first_open_after(run.cutoff))
    inputs = public_inputs(run, steps, state["opening"], full, market, context.published)
    with record.database.transaction():
        record.steps.save(run.run_id, REPLAY_INPUTS, inputs)
        if state["sealing"] and run.agenda == "decide":
            run = record.runs.seal(run, "failed", run.error or NEVER_DECIDED)
        else:
            run = record.runs.seal(run, "missed" if run.agenda == "missed" else "completed")
    context.published.add(run.day, inputs)
    return {"run": run}
