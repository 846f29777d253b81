"""Checks the links of a chain one after another, whether they come from a database or from a site."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from decimal import localcontext
from pathlib import Path

from paperfund.audit import published_facts, timestamps
from paperfund.audit.links import LetterHeader, Link, Mismatch, Parts, RunHeader, Unchecked
from paperfund.audit.replay import Replay, require_steps
from paperfund.fund.analysis.facts import FUND
from paperfund.fund.analysis.metrics import METRICS
from paperfund.fund.analysis.observation import FundDay
from paperfund.fund.analysis.price_history import KnownMarket
from paperfund.fund.analysis.replay_inputs import ReplayInputs
from paperfund.fund.decisions.meeting import Letter
from paperfund.fund.errors import BadInput
from paperfund.fund.mandate import FIXED_BY_FIRST_RUN
from paperfund.fund.money import Cents, to_cents
from paperfund.fund.runs import ACCOUNTING, DECIDE, DIGEST_FORMAT, SETTLE, Release, Run
from paperfund.graph.data.replay_inputs import gate_of
from paperfund.guardrails.grounding.gate import Gate
from paperfund.settings.release import this_release
from paperfund.stores.columns import from_json
from paperfund.stores.fund.digest import chained, hashed
from paperfund.stores.fund.runs import StoredSteps

_log = logging.getLogger(__name__)


@dataclass
class Verification:
    checked: int = 0
    replayed: int = 0
    not_replayed: list[str] = field(default_factory=list)  # the run that this release cannot check in full
    unsealed: list[str] = field(default_factory=list)
    unchained: int = 0  # runs of the first digest format in a site, which lacks what their digests cover
    letters: int = 0
    live_decisions: int = 0
    timestamped: int = 0  # the live decisions that were timestamped before their fills
    last_digest: str | None = None
    members: dict[str, str | None] = field(default_factory=dict)  # in a league, the last digest of each
    run_id: str | None = None  # the first run that fails to verify
    problem: str = ""
    cure: str = ""


@dataclass
class RunningTotals:
    """Totals over the runs that have been checked so far."""

    first: Run
    last: Run
    navs: dict[date, Cents] = field(default_factory=dict)
    benchmark: dict[date, float] = field(default_factory=dict)
    fills: int = 0
    simulated_days: set[date] = field(default_factory=set)
    authors: Counter[str] = field(default_factory=Counter)

    @property
    def capital(self) -> Cents:
        return to_cents(self.first.terms.mandate.capital)


class Failed(Exception):
    """Verification failed. The reason is in the checker's result."""


class Checker:
    def __init__(self, roots: Path | None, cure: str) -> None:
        """`cure` is the advice to give if the record was altered."""
        self.result, self._cure = Verification(), cure
        self.summary: RunningTotals | None = None
        self._roots = timestamps.read_roots(roots) if roots else None
        self._replay, self._digests = Replay(), dict[date, str | None]()
        self._letters: dict[date, LetterHeader] = {}
        self._uncovered: list[str] = []  # the hashes of the letters that no run's digest covers yet
        self._format_1_hash: str | None = None  # the hash of the format 1 runs, until a later run covers it

    @contextmanager
    def checking(self, what: str, run_id: str | None = None, made_by: Release | None = None) -> Iterator[None]:
        """Records any exception in the result, and raises Failed."""
        try:
            with localcontext(Emax=99):  # a made-up price must not take hours to multiply
                yield
            return
        except Failed:
            raise
        except (Mismatch, BadInput) as error:
            problem: Exception = error
        except Exception:  # a changed value can break a reader in any way at all
            _log.debug("Could not read %s.", what, exc_info=True)
            problem = Unchecked("what is stored for it cannot be read")
        result = self.result
        result.run_id, result.problem = run_id, f"{what} does not verify: {str(problem).rstrip('.')}."
        result.cure = self._cure
        if isinstance(problem, timestamps.Untrusted):
            result.cure = "If you trust its authority, get that one's certificate from it, and pass --timestamp-roots."
        elif isinstance(problem, Unchecked | BadInput) and made_by:
            result.not_replayed = [run_id] if run_id else []
            if made_by == this_release():
                result.cure = f"It was made by this very release, {made_by}. {self._cure}"
            else:
                result.cure = f"It was made by {made_by}: install that, or a later one. If that fails too: {self._cure}"
        raise Failed

    def read(self, header: RunHeader, link: Link, *, digest_matches: bool | None = None) -> tuple[Run, StoredSteps]:
        """Checks a run's place in the chain. Pass `digest_matches` for a format 1 run read from the database."""
        parts = Parts(link) if header.digest_format <= DIGEST_FORMAT else None
        if not parts or parts.accounting > ACCOUNTING:
            raise Unchecked("it is in a newer format than this release knows")
        run, last = parts.run(header), self.summary.last if self.summary else None
        if header.digest_format > 1:
            digest_matches = header.digest == chained(last.digest if last else None, link.lines)
        if digest_matches is False and (header.digest or run.status != "running"):
            raise Mismatch("what is stored for it does not match its digest")
        _check_status(header, run)
        if last:
            _check_follows(last, run)
        if header.digest_format > 1:
            if parts.letters != self._uncovered:
                raise Mismatch("the letters before it are not those that its digest covers")
            if parts.older != self._format_1_hash:
                raise Mismatch("the runs before it are not those that its digest covers")
            self._uncovered, self._format_1_hash = [], None
        else:
            self._format_1_hash = chained(self._format_1_hash, [header.digest or "", *link.lines])
        require_steps(run, parts.steps)

        self.summary = self.summary or RunningTotals(run, run)
        self.summary.last, self._digests[run.day] = run, run.digest
        self.result.unchained += digest_matches is None and header.sealed
        if run.digest and digest_matches:
            self.result.last_digest = run.digest
        return run, parts.steps

    def replay(self, run: Run, steps: StoredSteps, inputs: ReplayInputs, market: KnownMarket) -> None:
        """Replays a settled run, checks its facts and claims, and adds it to the totals."""
        self._replay.check(run, steps, inputs, market)
        settlement, summary = steps.get(SETTLE), self.summary
        assert settlement is not None
        assert summary is not None
        if inputs.facts:
            fund = FundDay(settlement.book, list(self._replay.navs), settlement.fills, (), {})
            published_facts.check_facts(run, inputs, market, fund)
        published_facts.check_passages(steps.passages(), gate_of(run, inputs))

        summary.navs[run.day], summary.benchmark[run.day] = settlement.book.nav, float(settlement.benchmark.level)
        summary.fills += len(settlement.fills)
        summary.simulated_days.update([run.day] if run.mode == "simulated" else [])
        summary.authors.update([decision.author] if (decision := steps.get(DECIDE)) else [])

    def finish(self, header: RunHeader, run: Run, steps: StoredSteps) -> None:
        result, is_decision = self.result, timestamps.is_live_decision(run, steps)
        if header.timestamp is not None:
            if not run.digest or run.digest_format == 1:
                raise Mismatch("it has a timestamp, and no digest that can be stamped")
            at = timestamps.signed_time(header.timestamp, run.digest, self._roots or timestamps.sigstore_roots())
            result.timestamped += is_decision and at < timestamps.deadline(run, steps)
        result.live_decisions += is_decision
        result.checked, result.replayed = result.checked + 1, result.replayed + 1
        result.unsealed += [] if run.digest else [run.run_id]

    def letter(self, header: LetterHeader, link: Link) -> Letter:
        (line,), summary = link.lines, self.summary
        letter = from_json(Letter, json.dumps(json.loads(line)["value"]))
        if (
            not summary
            or letter.day != header.letter
            or letter.day in self._letters
            or not self._digests.get(letter.day)
        ):
            raise Mismatch("it is not the one letter of a sealed day")
        # The first format's letters have no digest, and come before any run of a later format.
        is_format_1 = not header.digest and summary.last.digest_format == 1
        if not is_format_1 and header.digest != chained(self._digests[letter.day], link.lines):
            raise Mismatch("it does not match its digest")
        nav = summary.navs[letter.day]
        expected = {f"{FUND}.nav": nav / 100, f"{FUND}.return_since_inception": nav / summary.capital - 1}
        published_facts.check_same_facts(letter.facts, expected)
        facts = {fact.id: fact for fact in letter.facts}
        published_facts.check_passages(
            letter.paragraphs, Gate(facts, METRICS, summary.last.terms.mandate.currency, letter.day)
        )
        self._letters[letter.day] = header
        self._uncovered.append(hashed(line))
        self.result.letters += 1
        return letter


def _check_status(header: RunHeader, run: Run) -> None:
    statuses = ("completed", "failed", "missed") if header.sealed else ("running", "failed")
    if run.day != header.run or run.status not in statuses or (run.status != "running" and not header.digest):
        raise Mismatch("its day or its status does not match its digest")
    if run.accounting < 1 or (run.backtest and run.mode == "live"):
        raise Mismatch("no run can be what it says that it is")


def _check_follows(last: Run, run: Run) -> None:
    if not last.digest or run.day <= last.day:
        raise Mismatch(f"the run before it, {last.run_id}, is unsealed or is not earlier")
    if run.accounting < last.accounting or run.digest_format < last.digest_format:
        raise Mismatch("it claims older rules than the run before it")
    if (last.mode, run.mode) == ("live", "simulated") or run.backtest != last.backtest:
        raise Mismatch("it and the run before it disagree on whether the fund is live, simulated or a backtest")
    for name in FIXED_BY_FIRST_RUN:
        if getattr(run.terms.mandate, name) != getattr(last.terms.mandate, name):
            raise Mismatch(f"its {name} is not that of the run before it")
