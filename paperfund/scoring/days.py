"""What the score needs of each day's steps. It is small, so that a site can keep it rather than read them again."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from paperfund.fund.accounting.orders_and_fills import Cut
from paperfund.fund.decisions.forecasts import ForecastOutcome
from paperfund.fund.decisions.meeting import AuditTest, Rejection, Role
from paperfund.fund.runs import AUDITED, DECIDE, LIMIT, OBSERVE, PROTECT, REPLAY_INPUTS, RESOLVE, SETTLE, SIGNALS
from paperfund.stores.fund.history import RunSteps, steps_by_run
from paperfund.stores.fund.record import Record

_SIDES = {"positive": 1, "negative": -1}


@dataclass(frozen=True, slots=True)
class ScoredDay:
    day: date
    holdings: dict[str, float]  # their values at the close
    author: str | None  # of the decision, if there was one
    forecasts: tuple[tuple[str, float], ...]  # each stock, and its odds
    rejected: tuple[Rejection, ...]
    outcomes: tuple[ForecastOutcome, ...]  # that became known at this close
    sides: tuple[tuple[Role, str, str, int], ...]  # a role, who played it, a stock, and 1 for it or -1 against it
    cuts: tuple[tuple[Cut, ...], ...]  # of settlement, of protection and of the limits
    audit: tuple[AuditTest, ...]
    signals: dict[str, tuple[list[str], list[float]]]  # by name, the subjects and their readings


def scored_days(record: Record) -> Iterator[ScoredDay]:
    stored = steps_by_run(record, list(record.runs.all()), without=(OBSERVE, REPLAY_INPUTS))
    return filter(None, map(scored_day, stored))


def scored_day(steps: RunSteps) -> ScoredDay | None:
    """None for a run that has not settled its day."""
    if not (settlement := steps.get(SETTLE)):
        return None
    decision, resolution, audit = steps.get(DECIDE), steps.get(RESOLVE), steps.get(AUDITED)
    return ScoredDay(
        steps.run.day,
        {ticker: held.shares * float(held.mark) for ticker, held in settlement.book.positions.items()},
        decision.author if decision else None,
        tuple((each.ticker, each.probability) for each in decision.forecasts) if decision else (),
        decision.rejected if decision else (),
        resolution.outcomes if resolution else (),
        tuple(
            (note.role, note.author, point.ticker, _SIDES[point.stance])
            for note in steps.notes
            for point in note.points
            if point.stance in _SIDES and not point.passage.withheld
        ),
        tuple(stage.cuts if stage else () for stage in (settlement, steps.get(PROTECT), steps.get(LIMIT))),
        audit.tests if audit else (),
        _readings(steps),
    )


def _readings(steps: RunSteps) -> dict[str, tuple[list[str], list[float]]]:
    if not (signals := steps.get(SIGNALS)):
        return {}
    found: dict[str, tuple[list[str], list[float]]] = {metric.name: ([], []) for metric in signals.metrics}
    for reading in signals.readings:
        subjects, values = found[reading.metric]
        subjects.append(reading.ticker)
        values.append(reading.value)
    return found
