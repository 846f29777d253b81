"""Reads a day, or the fund's status, for display. It never returns blocked text."""

from dataclasses import dataclass

from paperfund.fund.accounting.book import Book
from paperfund.fund.accounting.doubts import Doubt
from paperfund.fund.accounting.orders_and_fills import Fill, Order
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
    SETTLE,
    THESES,
    Fetched,
    Protection,
    Run,
    Settlement,
    Sizing,
    note_step,
    turns_of,
)
from paperfund.stores.fund.calls import StoredAttempt
from paperfund.stores.fund.history import results
from paperfund.stores.fund.record import Record
from paperfund.stores.fund.runs import BlockCount


@dataclass(frozen=True)
class Day:
    """One run's results. Those of steps that it did not reach are None or empty."""

    run: Run
    fetched: Fetched | None
    settlement: Settlement | None
    protection: Protection | None
    recollection: Recollection | None
    notes: tuple[Note, ...]
    decision: Decision | None
    sizing: Sizing | None
    orders: tuple[Order, ...]  # protective ones first
    later_fills: tuple[Fill, ...]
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
    run_id, get = run.run_id, record.steps.get
    turns = turns_of(run.terms.mandate)
    protection, execution = get(run_id, PROTECT), get(run_id, EXECUTE)
    orders = (protection.orders if protection else ()) + (execution.orders if execution else ())
    return Day(
        run,
        get(run_id, FETCH),
        get(run_id, SETTLE),
        protection,
        get(run_id, RECALL),
        tuple(note for turn in turns if (note := get(run_id, note_step(*turn)))),
        get(run_id, DECIDE),
        get(run_id, LIMIT),
        orders,
        tuple(record.books.fills(ordered_by=run_id)) if orders else (),
        tuple(record.calls.attempts(run_id)),
        tuple(record.steps.block_counts(run_id)),
        audit.tests if (audit := get(run_id, AUDITED)) else (),
        tuple(thesis for thesis in (record.steps.latest(THESES, run_id) or Theses()).current if thesis.broken_on),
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
