"""Resolves the forecasts that fall due, as part of settling a day."""

from collections.abc import Sequence
from datetime import timedelta

from paperfund.fund.facts import Fact
from paperfund.fund.forecasts import Resolution
from paperfund.fund.hindsight import outcome_memories, record_facts, resolve
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.fund.runs import DECIDE, RESOLVE, Run
from paperfund.graph.context import Context

_WEEK = timedelta(days=7)


def resolve_forecasts(context: Context, run: Run, tickers: Sequence[str]) -> None:
    """Stores its own step, so call it inside the settlement's transaction."""
    record, market, mandate = context.record, context.market(run), run.terms.mandate
    day = context.calendar.days_ending(run.day, FORECAST_DAYS + 1)[0]
    if not (decision := record.steps.get(day.isoformat(), DECIDE)):
        return
    returns = market.returns(tickers, run.day, FORECAST_DAYS)
    # Absent data is never a return of zero.
    returns = {ticker: value for ticker, value in returns.items() if ticker in market.bars(run.day)}
    for event in mandate.events:
        if event.to and event.to in returns:
            returns[event.ticker] = returns[event.to]
        elif event.price is not None and (last := market.last_bar(event.ticker)):
            # Leaving these out would drop the takeovers and the bankruptcies from the score.
            until_then = market.returns([event.ticker], run.day, FORECAST_DAYS)[event.ticker]
            returns[event.ticker] = (1 + until_then) * float(event.price / last.close) - 1
    if outcomes := resolve(day, decision, returns, mandate.benchmark):
        so_far = record.steps.latest(RESOLVE) or Resolution()
        record.steps.save(run.run_id, RESOLVE, Resolution(outcomes, so_far.tally.plus(outcomes)))
        record.memories.add(run.run_id, outcome_memories(run.day, decision, outcomes, market.names()))


def track_record(context: Context, run: Run) -> list[Fact]:
    """The manager's record, and the week's too if a lesson is due."""
    record = context.record
    if not (latest := record.steps.latest(RESOLVE)):
        return []
    week = []
    if run.terms.mandate.memory and _lesson_is_due(context, run):
        days = context.calendar.days(run.day - _WEEK + timedelta(days=1), run.day)
        week = [o for day in days if (step := record.steps.get(day.isoformat(), RESOLVE)) for o in step.outcomes]
    return record_facts(latest.tally, week, context.market(run).names(), run.day)


def _lesson_is_due(context: Context, run: Run) -> bool:
    """On the week's last trading day, or on any day for a fund that does not decide daily or has missed one."""
    if context.calendar.next_day(run.day).isocalendar().week != run.day.isocalendar().week:
        return True
    last = context.record.memories.last_lesson_day()
    return run.day - last > _WEEK + timedelta(days=1) if last else run.terms.mandate.decide_every > 1
