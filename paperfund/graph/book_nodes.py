"""The nodes that keep the book. None of them calls a model."""

from paperfund.fund.orders import Order, side_of
from paperfund.fund.runs import (
    EXECUTE,
    LIMIT,
    PROTECT,
    SETTLE,
    Execution,
    Protection,
    Settlement,
    Sizing,
)
from paperfund.graph.context import Context
from paperfund.graph.resolving import resolve_forecasts
from paperfund.graph.state import State, watched
from paperfund.graph.stepping import Effects, once
from paperfund.guardrails.risk import protection, settlement
from paperfund.guardrails.risk.sizing import size_targets

NEVER_DECIDED = "It ended before a decision was made, and a later day has begun."


def settle(state: State, context: Context) -> State:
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
        )

        def effects() -> None:
            context.record.books.add_settlement(run.run_id, result)
            resolve_forecasts(context, run, watched(state))

        return result, effects

    return {"settlement": once(context, run, SETTLE, work)}


def protect(state: State, context: Context) -> State:
    run, calendar = state["run"], context.calendar

    def work() -> tuple[Protection, Effects]:
        priced, cooldowns = context.market(run).bars(run.day), state["opening"].cooldowns
        next_day, next_unseen_open = calendar.next_day(run.day), calendar.first_open_after(run.cutoff)
        # Stops fill at the next day's open. If that has passed, limits set since then would be hindsight.
        limits = run.terms.mandate.limits if next_day == next_unseen_open else state["opening"].limits
        result = protection.protect(run, limits, state["settlement"], cooldowns, priced, next_day, next_unseen_open)
        return result, (lambda: context.record.books.add_orders(result.orders)) if result.orders else None

    return {"protection": once(context, run, PROTECT, work)}


def limit(state: State, context: Context) -> State:
    run = state["run"]

    def work() -> tuple[Sizing, Effects]:
        market, targets, book = context.market(run), state["decision"].targets, state["settlement"].book
        closes = {ticker: bar.close for ticker, bar in market.bars(run.day).items()}
        return size_targets(targets, book, state["protection"], closes, market.sectors(), run.terms.mandate), None

    return {"sizing": once(context, run, LIMIT, work)}


def execute(state: State, context: Context) -> State:
    run = state["run"]

    def work() -> tuple[Execution, Effects]:
        committed_at = max(context.clock(), run.cutoff) if run.mode == "live" else None
        fill_on = context.calendar.first_open_after(committed_at or run.cutoff)
        orders = tuple(
            Order(run.run_id, trade.ticker, side_of(trade.shares), abs(trade.shares), "decision", fill_on)
            for trade in state["sizing"].trades
        )
        return Execution(orders, committed_at), lambda: context.record.books.add_orders(orders)

    once(context, run, EXECUTE, work)
    return {}


def finalize(state: State, context: Context) -> State:
    run, runs = state["run"], context.record.runs
    if state["errors"]:
        return {"run": runs.fail(run, state["errors"][0])}
    if state["sealing"] and run.agenda == "decide":
        return {"run": runs.seal(run, "failed", run.error or NEVER_DECIDED)}
    return {"run": runs.seal(run, "missed" if run.agenda == "missed" else "completed")}
