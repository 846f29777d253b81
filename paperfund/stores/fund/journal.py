"""Reads a day, or the fund's status, for display. It never returns blocked text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from paperfund.fund.accounting.book import Book
from paperfund.fund.accounting.doubts import Doubt
from paperfund.fund.accounting.orders_and_fills import Order
from paperfund.fund.analysis.briefing import Thesis
from paperfund.fund.decisions.meeting import AuditTest, Decision, Note
from paperfund.fund.decisions.memories import Recollection
from paperfund.fund.decisions.theses import Theses, ThesisStatus, carried, history
from paperfund.fund.runs import (
    AUDITED,
    DECIDE,
    EXECUTE,
    FETCH,
    LIMIT,
    PROTECT,
    RECALL,
    REPLAY_INPUTS,
    SETTLE,
    THESES,
    Fetched,
    Protection,
    Run,
    Settlement,
    Sizing,
)
from paperfund.stores.fund.calls import StoredAttempt
from paperfund.stores.fund.history import RunSteps, results, steps_by_run
from paperfund.stores.fund.record import Record
from paperfund.stores.fund.runs import BlockCount


@dataclass(frozen=True)
class Day:
    """One run's results. Those of steps that it did not reach are None or empty."""

    run: Run
    steps: RunSteps
    fetched: Fetched | None
    settlement: Settlement | None
    protection: Protection | None
    recollection: Recollection | None
    notes: tuple[Note, ...]
    decision: Decision | None
    sizing: Sizing | None
    orders: tuple[Order, ...]  # protective ones first
    attempts: tuple[StoredAttempt, ...]
    blocks: tuple[BlockCount, ...]
    audit: tuple[AuditTest, ...]
    broken: tuple[Thesis, ...]  # the theses that stood broken at its close

    def answer_to(self, thesis: Thesis) -> str:
        """What the manager did about a broken thesis, as a sentence."""
        if any(o.ticker == thesis.ticker and o.reason in ("stop_loss", "take_profit") for o in self.orders):
            return "A stop is selling it."
        if not self.decision:
            return "No decision was made."
        target = next((target for target in self.decision.argued if target.ticker == thesis.ticker), None)
        if not target:
            return "The manager neither sold nor gave a new thesis."
        if target.wrong_if:
            return "The manager gave a new thesis."
        return (
            "The manager changed its weight, and gave no new thesis." if target.weight else "The manager asked to sell."
        )


@dataclass(frozen=True)
class FundStatus:
    """The book after the last day that was settled."""

    run: Run
    book: Book
    waiting: tuple[Order, ...]
    doubts: tuple[Doubt, ...]


def read_day(record: Record, run: Run) -> Day:
    return next(read_days(record, [run]))


def read_days(record: Record, runs: Sequence[Run]) -> Iterator[Day]:
    """`runs` are consecutive, oldest first."""
    first, last = runs[0].run_id, runs[-1].run_id
    attempts, blocks = defaultdict[str, list[StoredAttempt]](list), defaultdict[str, list[BlockCount]](list)
    for attempt in record.calls.of_runs(first, last):
        attempts[attempt.scope].append(attempt)
    for count in record.steps.block_counts(first if first == last else None):
        blocks[count.run_id].append(count)
    theses = record.steps.latest(THESES, first) or Theses()
    for steps in steps_by_run(record, runs, without=[REPLAY_INPUTS]):
        run = steps.run
        protection, execution, audit = steps.get(PROTECT), steps.get(EXECUTE), steps.get(AUDITED)
        theses = steps.get(THESES) or theses
        yield Day(
            run,
            steps,
            steps.get(FETCH),
            steps.get(SETTLE),
            protection,
            steps.get(RECALL),
            steps.notes,
            steps.get(DECIDE),
            steps.get(LIMIT),
            (protection.orders if protection else ()) + (execution.orders if execution else ()),
            tuple(attempts[run.run_id]),
            tuple(blocks[run.run_id]),
            audit.tests if audit else (),
            tuple(thesis for thesis in theses.current if thesis.broken_on),
        )


def read_theses(record: Record) -> list[tuple[Thesis, ThesisStatus]]:
    """Every thesis that the fund has held, or has an order for, oldest first."""
    if not (status := read_status(record)):
        return []
    states, mandate = [state for _, state in results(record, THESES)], status.run.terms.mandate
    held = {*status.book.positions, *(order.ticker for order in status.waiting)}
    last = carried(states[-1] if states else Theses(), record.steps.recent(DECIDE, 1), held, mandate)
    return history([*states, last], mandate)


def read_status(record: Record) -> FundStatus | None:
    # Only the last run can be without a settlement.
    for run in record.runs.recent(2):
        if settlement := record.steps.get(run.run_id, SETTLE):
            protection = record.steps.get(run.run_id, PROTECT)
            execution = record.steps.get(run.run_id, EXECUTE)
            waiting = (protection or settlement).waiting + (execution.orders if execution else ())
            fetched = record.steps.get(run.run_id, FETCH)
            return FundStatus(run, settlement.book, waiting, fetched.doubts if fetched else ())
    return None
