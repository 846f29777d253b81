"""Recomputes what followed from each day's decision, and compares it with what was stored."""

from collections import deque
from dataclasses import astuple, fields
from datetime import date
from math import isclose
from typing import Any, TypeVar

from paperfund.audit.links import Mismatch, Unchecked
from paperfund.audit.timestamps import opening_bell
from paperfund.fund.accounting.orders_and_fills import Fill
from paperfund.fund.analysis.indicators import WINDOW
from paperfund.fund.analysis.price_history import KnownMarket
from paperfund.fund.analysis.replay_inputs import ReplayInputs
from paperfund.fund.decisions.forecasts import ForecastOutcome, Resolution, Tally
from paperfund.fund.decisions.meeting import Decision
from paperfund.fund.decisions.track_record import resolve
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.fund.money import Cents
from paperfund.fund.runs import (
    DECIDE,
    EXECUTE,
    FIRST_OPENING,
    LIMIT,
    PROTECT,
    RESOLVE,
    SETTLE,
    Execution,
    Protection,
    Run,
    Sizing,
    Step,
    opening_after,
)
from paperfund.guardrails.risk.protection import protect
from paperfund.guardrails.risk.settlement import settle
from paperfund.guardrails.risk.start import with_start
from paperfund.guardrails.risk.targets_to_trades import orders_for, size_targets
from paperfund.stores.fund.runs import StoredSteps

T = TypeVar("T")

TOLERANCE = 2e-6  # the tolerance for a float that was stored to six places, perhaps by another machine

_STEP_ORDER: tuple[Step[Any], ...] = (SETTLE, PROTECT, DECIDE, LIMIT, EXECUTE)


class Replay:
    """Carries the book from run to run, so `check` must be given the runs in order."""

    def __init__(self) -> None:
        self.navs: deque[Cents] = deque(maxlen=WINDOW)
        self._opening, self._tally = FIRST_OPENING, Tally()
        self._fills: list[Fill] = []
        self._decisions: dict[date, Decision] = {}

    def check(self, run: Run, steps: StoredSteps, inputs: ReplayInputs, market: KnownMarket) -> None:
        if not run.day < inputs.next_day <= inputs.next_unseen_open:
            raise Mismatch("its orders would fill before they were decided")
        mandate, opening, bars = run.terms.mandate, self._opening, market.prices.on(run.day)
        for each in inputs.restatements:
            if each.fills != tuple(fill for fill in self._fills if fill.ticker in mandate.names_of(each.ticker)):
                raise Mismatch("it corrects the book for fills that are not the fund's")
        sectors, actions = market.sectors, (inputs.late, inputs.corrections, inputs.restatements, run.accounting)
        settlement = _require_same(
            steps, SETTLE, settle(run.day, opening.settlement, opening.waiting, bars, sectors, mandate, *actions)
        )
        self._fills += settlement.fills
        self.navs.append(settlement.book.nav)
        self._check_forecasts(run, steps.get(RESOLVE), market)
        if not steps.get(PROTECT):
            return
        priced = {*bars, *(set(mandate.universe) - set(inputs.unpriced))}
        stops = protect(run, opening, settlement, priced, inputs.next_day, inputs.next_unseen_open)
        protection = _require_same(steps, PROTECT, with_start(stops, run, opening, bars, inputs.next_unseen_open))
        _check_start(run, protection)
        if decision := steps.get(DECIDE):
            self._decisions[run.day] = decision
        if decision and steps.get(LIMIT):
            closes = {ticker: bar.close for ticker, bar in bars.items()}
            sizing = _require_same(
                steps,
                LIMIT,
                size_targets(decision.targets, settlement.book, protection, closes, sectors, mandate, run.accounting),
            )
            if execution := steps.get(EXECUTE):
                _check_execution(run, execution, sizing, inputs)
        self._opening = opening_after(run, settlement, protection, steps.get(EXECUTE))

    def _check_forecasts(self, run: Run, stored: Resolution | None, market: KnownMarket) -> None:
        window = market.window
        outcomes: tuple[ForecastOutcome, ...] = ()
        self._decisions = {day: each for day, each in self._decisions.items() if day >= window[0]}
        if len(window) > FORECAST_DAYS and (decision := self._decisions.get(window[-FORECAST_DAYS - 1])):
            outcomes = resolve(decision, window, market.prices, run.terms.mandate)
        recorded = stored.outcomes if stored else ()
        self._tally = self._tally.plus(recorded)
        if (
            len(recorded) != len(outcomes)
            or not all(map(_is_alike, recorded, outcomes))
            or (stored and stored.tally != self._tally)
        ):
            raise Mismatch("its replay differs in the outcomes of earlier forecasts")


def require_steps(run: Run, steps: StoredSteps) -> None:
    """A run may stop early but never skips a step, and a sealed run has every step that its status implies."""
    reached = [step.name for step in _STEP_ORDER if steps.get(step)]
    sizing, needed = steps.get(LIMIT), len(reached)
    if run.digest:
        decided = run.status == "completed" and run.agenda == "decide"
        needed = max(needed, 4 + bool(sizing and sizing.trades) if decided else 2)
    if missing := [
        step.name for step in _STEP_ORDER[: max(needed, bool(steps.get(RESOLVE)))] if step.name not in reached
    ]:
        raise Unchecked(f"its {missing[0]} step is missing")
    if steps.get(DECIDE) and run.agenda in ("missed", "rest", "closed", "start"):
        raise Mismatch("it has a decision, on a day when the desk did not meet")


def _require_same(steps: StoredSteps, step: Step[T], replayed: T) -> T:
    stored: Any = steps.get(step)
    if differing := [f.name for f in fields(stored) if getattr(stored, f.name) != getattr(replayed, f.name)]:
        raise Mismatch(f"its replay differs in the {step.name} step's {' and '.join(differing)}")
    return replayed


def _check_start(run: Run, protection: Protection) -> None:
    if not (start := [order for order in protection.waiting if order.reason == "start"]):
        return
    if run.agenda == "decide":
        raise Mismatch("its desk met before the owner's start was bought")
    if run.mode == "live" and start[0].run_id == run.run_id and opening_bell(run, start[0].fill_on) <= run.cutoff:
        raise Mismatch("its orders would fill before they were decided")


def _check_execution(run: Run, execution: Execution, sizing: Sizing, inputs: ReplayInputs) -> None:
    if not execution.orders or execution.orders != orders_for(sizing, run.run_id, execution.orders[0].fill_on):
        raise Mismatch("its replay differs in its orders")
    fill_on, decided = execution.orders[0].fill_on, max(execution.committed_at or run.cutoff, run.cutoff)
    if fill_on < inputs.next_day or (run.mode == "live" and opening_bell(run, fill_on) <= decided):
        raise Mismatch("its orders would fill before they were decided")


def _is_alike(first: ForecastOutcome, second: ForecastOutcome) -> bool:
    if first == second:
        return True
    pairs = zip(astuple(first), astuple(second), strict=True)
    return all(isclose(a, b, abs_tol=TOLERANCE) if isinstance(a, float) else a == b for a, b in pairs)
