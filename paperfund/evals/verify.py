"""Checks a record from end to end: the chain, the ledger, and a replay."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from paperfund.evals.replay import Replay
from paperfund.fund.book import Book, BrokenLedger
from paperfund.fund.runs import SETTLE
from paperfund.graph.engine import engine_id
from paperfund.market.calendar import Calendar
from paperfund.stores.digest import digest_of
from paperfund.stores.record import Record, scratch_record, utc_now

_log = logging.getLogger(__name__)


@dataclass
class Verification:
    checked: int = 0
    not_replayed: list[str] = field(default_factory=list)  # made by other rules or prompts
    unsealed: list[str] = field(default_factory=list)
    last_digest: str | None = None
    run_id: str | None = None  # the first that differs
    problem: str = ""


def verify(record: Record, on_run: Callable[[str], None] = lambda run_id: None) -> Verification:
    result, digests = Verification(), record.runs.digests()
    if stray := record.runs.unknown():
        return Verification(run_id=stray, problem="rows are stored under it, but the run is not")
    result.unsealed = [run_id for run_id, digest in digests.items() if not digest]
    with scratch_record() as copy:
        audit = _Audit(record, copy, list(digests))
        for run_id, digest in digests.items():
            try:
                result.problem = audit.problem_with(run_id, digest)
            except BrokenLedger:
                result.problem = "its postings do not balance"
            except Exception:  # a changed value can break a reader in any way at all
                _log.debug("Could not read %s.", run_id, exc_info=True)
                result.problem = "what is stored for it cannot be read"
            if result.problem:
                result.run_id = run_id
                break
            result.checked += 1
            result.last_digest = digest or result.last_digest
            on_run(run_id)
    result.not_replayed = audit.not_replayed
    return result


class _Audit:
    def __init__(self, record: Record, copy: Record, run_ids: list[str]) -> None:
        self._record, self._copy, self._run_ids = record, copy, run_ids
        self._book = Book()
        self._replay: Replay | None = None
        self.not_replayed: list[str] = []

    def problem_with(self, run_id: str, digest: str | None) -> str:
        run = self._record.runs.get(run_id)
        assert run is not None
        is_last = run_id == self._run_ids[-1]
        digest = digest or (run.interim_digest if is_last else None)
        if (digest or not is_last or run.status != "running") and digest != digest_of(self._record.database, run_id):
            return "what is stored for it does not match its digest"
        if not self._ledger_agrees(run_id):
            return "its postings do not add up to its stored book"
        if self._replay is None:
            last = date.fromisoformat(self._run_ids[-1])
            # A live run may have been resumed long after its day.
            calendar = Calendar(run.terms.mandate.calendar, run.day, max(last, utc_now().date()))
            self._replay = Replay(self._record, self._copy, calendar)
        if run.engine == engine_id():
            return self._replay.difference(run)
        self._replay.adopt(run)
        self.not_replayed.append(run_id)
        return ""

    def _ledger_agrees(self, run_id: str) -> bool:
        self._book = self._book.post(self._record.books.entries(run_id))
        if not (settlement := self._record.steps.get(run_id, SETTLE)):
            return run_id == self._run_ids[-1]
        folded = self._book.marked({ticker: held.mark for ticker, held in settlement.book.positions.items()})
        valuation = self._record.books.valuation(run_id)
        return _holdings(folded) == _holdings(settlement.book) and (folded.cash, folded.nav) == (
            valuation.cash,
            valuation.nav,
        )


def _holdings(book: Book) -> tuple[int, dict[str, tuple[int, int]]]:
    return book.cash, {ticker: (held.shares, held.cost) for ticker, held in book.positions.items()}
