"""Resolves the forecasts that are due, and reports the manager's track record."""

from datetime import timedelta

from paperfund.fund.analysis.facts import Fact
from paperfund.fund.decisions.forecasts import Resolution
from paperfund.fund.decisions.track_record import outcome_memories, record_facts, resolve
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.fund.runs import DECIDE, RESOLVE, Run
from paperfund.graph.context import Context

_WEEK = timedelta(days=7)


def resolve_forecasts(context: Context, run: Run) -> None:
    """It stores a separate step, so call it inside the settlement's transaction."""
    record, market = context.record, context.market(run)
    window = market.window(run.day)
    if len(window) <= FORECAST_DAYS or not (decision := record.steps.get(str(window[-FORECAST_DAYS - 1]), DECIDE)):
        return
    if outcomes := resolve(decision, window, market.prices, run.terms.mandate):
        so_far = record.steps.latest(RESOLVE) or Resolution()
        record.steps.save(run.run_id, RESOLVE, Resolution(outcomes, so_far.tally.plus(outcomes)))
        record.memories.add(run.run_id, outcome_memories(run.day, decision, outcomes, market.names()))


def track_record(context: Context, run: Run) -> list[Fact]:
    """Facts on the manager's track record, with this week's outcomes if a lesson is due."""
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
