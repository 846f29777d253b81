"""Advances a fund to a given day: seals an unfinished run, catches up on missed days, and runs the cycle."""

from contextlib import nullcontext
from dataclasses import replace
from datetime import date, datetime

from langsmith import tracing_context

from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.mandate import FIXED_BY_FIRST_RUN
from paperfund.fund.runs import (
    ACCOUNTING,
    DIGEST_FORMAT,
    EXECUTE,
    FETCH,
    FIRST_OPENING,
    LIMIT,
    PROTECT,
    SETTLE,
    Agenda,
    Mode,
    Opening,
    Run,
    Terms,
    opening_after,
)
from paperfund.graph.context import Context
from paperfund.graph.cycle import cycle
from paperfund.graph.start import check_start
from paperfund.graph.steps import CycleState
from paperfund.settings.release import this_release
from paperfund.stores.fund.record import Record

_LONGEST_HOLIDAY = 7  # weekdays


def run_day(context: Context, day: date, cutoff: datetime | None = None) -> Run:
    """Returns the day's run, or the earlier one that failed on the way to it. A live run's `cutoff` defaults to now."""
    record, last = context.record, context.record.runs.last()
    if last:
        _check_version(last)
        check_fixed_settings(last, context.terms)
    if last and day <= last.day:
        run = _existing(record, day, last)
        return run if run.digest else drive(context, _reopened(context, run), gaps_are_real=run.agenda == "closed")

    latest = context.calendar.latest_closed(context.clock() - context.intake.delay)
    mode: Mode = "live" if day == latest and not record.flag("backtest") else "simulated"
    if last:
        _check_can_follow(last, mode, day)
        missed = context.calendar.days(last.day, day)[1:-1]
        if missed or not last.digest:
            reached = _catch_up(context, last, missed, gaps_are_real=not context.intake.gap(context.terms.mandate, day))
            if not reached.digest:
                if context.publish:  # the requested day will not be reached, so publish this failure
                    context.publish(context, reached)
                return reached
    elif gap := context.intake.gap(context.terms.mandate, day):
        # Recording this would fix the fund's first day and benchmark before it has begun.
        raise FundError(f"{gap} Mend the data or the settings, or choose another day.")
    else:
        check_start(context.terms.mandate, context.intake.source, day)
        if context.terms.mandate.start_with and record.flag("halted"):
            raise BadInput("The fund is halted, and its first run would buy start_with. Run `paperfund unhalt` first.")
    cutoff = (cutoff or context.clock()) if mode == "live" else context.calendar.close_of(day)
    agenda: Agenda = "closed" if last and _was_closed(context, day) else _agenda(context, day)
    run = _versioned(record, Run(day, mode, agenda, cutoff, context.terms.on(day)))
    return drive(context, run, new=True, gaps_are_real=agenda == "closed")


def drive(
    context: Context,
    run: Run,
    *,
    new: bool = False,
    sealing: bool = False,
    gaps_are_real: bool = False,
    catching_up: bool = False,
) -> Run:
    """Send one run through the graph. Steps that it has already finished return what they stored."""
    record = context.record
    # LangSmith would upload every state if the user's environment happened to switch it on.
    with (
        tracing_context(enabled=False),
        record.database.one_commit() if context.offline else nullcontext(),
    ):
        if new:
            record.runs.begin(run)
        context.finished = set() if new else record.steps.finished(run.run_id)
        state = CycleState(run=run, opening=load_opening(record, run), sealing=sealing, gaps_are_real=gaps_are_real)
        mandate = run.terms.mandate
        graph = cycle(mandate.debate_rounds, mandate.own_analysts, publishing=bool(context.publish) and not catching_up)
        limit = 1 if context.offline else None
        with context.tracer.span(f"run {run.run_id}") as trace:
            ended: Run = graph.invoke(state, {"recursion_limit": 50, "max_concurrency": limit}, context=context)["run"]
            if ended.error:
                trace.fail(ended.error)
    return ended


def _catch_up(context: Context, run: Run, missed: list[date], gaps_are_real: bool) -> Run:
    """Missed days use the last run's terms, since newer ones would be hindsight. Dated events and members do apply."""
    if not run.digest:
        sealing = not _has_decided(context.record, run)
        run = drive(context, _resumed(context, run), sealing=sealing, gaps_are_real=gaps_are_real, catching_up=True)
    for day in missed:
        if not run.digest:
            break
        declared = context.terms.mandate
        terms = replace(run.terms, mandate=replace(run.terms.mandate, members=declared.members)).on(
            day, declared.events
        )
        run = _versioned(context.record, Run(day, run.mode, "missed", context.calendar.close_of(day), terms))
        run = drive(context, run, new=True, gaps_are_real=gaps_are_real, catching_up=True)
    return run


def _was_closed(context: Context, day: date) -> bool:
    """Beyond the calendar's range, a weekday with no trading counts as a holiday, up to a limit of days in a row."""
    if not context.calendar.is_guessed(day) or not context.intake.had_no_trading(context.terms.mandate, day):
        return False
    return [run.agenda for run in context.record.runs.recent(_LONGEST_HOLIDAY)] != ["closed"] * _LONGEST_HOLIDAY


def _existing(record: Record, day: date, last: Run) -> Run:
    run = record.runs.get(day.isoformat())
    if run and (run.status == "completed" or not run.digest):
        return run
    what = {None: "is before the fund began", "missed": "was skipped", "failed": "failed and is now sealed"}
    raise BadInput(
        f"{day} {what[run.status if run else None]}, and a decision is never backdated. "
        f"Run a day after {last.day}, or use `paperfund backtest` for the past."
    )


def _reopened(context: Context, run: Run) -> Run:
    if run.terms.extensions != context.terms.extensions:
        began_with = ", ".join(run.terms.extensions) or "no Python of yours"
        raise BadInput(f"{run.day} began with {began_with}. Finish it with the same, or run a later day.")
    if run.agenda == "decide" and context.record.flag("halted") and not _has_decided(context.record, run):
        run = replace(run, agenda="halted")
    return _resumed(context, replace(run, error=""))


def _resumed(context: Context, run: Run) -> Run:
    if not context.record.steps.get(run.run_id, FETCH):  # a new event may be needed to accept its prices
        run = context.record.runs.amend_terms(replace(run, terms=run.terms.on(run.day, context.terms.mandate.events)))
    return context.record.runs.update(replace(_versioned(context.record, run), status="running", interim_digest=None))


def _versioned(record: Record, run: Run) -> Run:
    """Marks the run with this release. The accounting version stays, so that one set of rules makes all its steps."""
    return replace(run, release=this_release(), digest_format=DIGEST_FORMAT, backtest=bool(record.flag("backtest")))


def _has_decided(record: Record, run: Run) -> bool:
    sizing = record.steps.get(run.run_id, LIMIT)
    return sizing is not None and (not sizing.trades or record.steps.get(run.run_id, EXECUTE) is not None)


def check_fixed_settings(last: Run, terms: Terms) -> None:
    for name in FIXED_BY_FIRST_RUN:
        if (was := getattr(last.terms.mandate, name)) != getattr(terms.mandate, name):
            raise BadInput(f"[fund] {name} was fixed at {was} by the first run. Put it back, or start a new fund.")
    if (start := last.terms.mandate.start_with) != terms.mandate.start_with:
        weights = ", ".join(f'"{ticker}" = {weight}' for ticker, weight in start)
        cure = f"Put back start_with = {{ {weights} }}" if start else "Remove it"
        raise BadInput(f"[fund] start_with was fixed by the first run. {cure}, or start a new fund.")


def _check_version(last: Run) -> None:
    if last.accounting > ACCOUNTING or last.digest_format > DIGEST_FORMAT:
        raise BadInput(f"This fund was last run by a newer release. Install {last.release}, or a later one.")


def _check_can_follow(last: Run, mode: Mode, day: date) -> None:
    if last.mode == "live" and mode == "simulated":
        raise BadInput(
            f"This fund is live, so it cannot decide for {day} now that later prices are known. "
            "Run it without --date, or use `paperfund backtest` for the past."
        )


def _agenda(context: Context, day: date) -> Agenda:
    if context.record.flag("halted"):
        return "halted"
    if context.terms.mandate.start_with and _start_is_to_come(context.record, day):
        return "start"
    interval = context.terms.mandate.decide_every
    decided = context.record.runs.last_decision_day() if interval > 1 else None
    return "rest" if decided and decided in context.calendar.days_ending(day, interval) else "decide"


def _start_is_to_come(record: Record, day: date) -> bool:
    """The desk first meets once the start is bought, so that it sees the real book and cannot crowd the start out."""
    if not (first := record.runs.first_day()):
        return True
    return any(order.fill_on > day for order in record.steps.require(str(first), PROTECT).orders)


def load_opening(record: Record, run: Run) -> Opening:
    if not (previous := record.runs.before(run)):
        return FIRST_OPENING
    steps, run_id = record.steps, previous.run_id
    settlement, protection = steps.require(run_id, SETTLE), steps.require(run_id, PROTECT)
    return opening_after(previous, settlement, protection, steps.get(run_id, EXECUTE))
