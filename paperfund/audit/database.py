"""Verifies a fund's database, which holds more than its public record does."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from datetime import date
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

from paperfund.audit import published_facts
from paperfund.audit.checker import Checker, Failed, Verification
from paperfund.audit.links import LetterHeader, Link, Mismatch, Unchecked, in_chain_order, letter_link, run_header
from paperfund.audit.timestamps import calendar_for
from paperfund.fund.analysis.price_history import DAYS_KEPT, KnownMarket
from paperfund.fund.analysis.replay_inputs import ReplayInputs, bars_of
from paperfund.fund.market_data import Bar
from paperfund.fund.runs import EXECUTE, PROTECT, REPLAY_INPUTS, SETTLE, Run
from paperfund.graph.data.replay_inputs import whole_inputs
from paperfund.scoring.week import week_briefing
from paperfund.stores.fund.books import Valuation
from paperfund.stores.fund.digest import digest_of, lines_of
from paperfund.stores.fund.letters import StoredLetter
from paperfund.stores.fund.market_data import Batch
from paperfund.stores.fund.record import Record
from paperfund.stores.fund.runs import StoredSteps

_BAR = attrgetter(*(field.name for field in fields(Bar)))


def verify_fund(
    record: Record, roots: Path | None = None, on_run: Callable[[str], None] = lambda run_id: None
) -> Verification:
    checker = Checker(roots, "Restore the fund from a backup.")
    verifier = _DatabaseVerifier(record, checker)
    with suppress(Failed):
        if orphan := record.runs.orphan_run_id():
            with checker.checking(f"Run {orphan}", orphan):
                raise Mismatch("rows are stored under it, but the run is not")
        with checker.checking("The fund"):
            for each in in_chain_order(record):
                if isinstance(each, str):
                    verifier.run(each)
                    on_run(each)
                else:
                    verifier.letter(each)
            if record.timestamps.digests() - {run.digest for run in record.runs.all() if run.mode == "live"}:
                raise Mismatch("it has a timestamp for a digest that no live run has")
    return checker.result


class _DatabaseVerifier:
    def __init__(self, record: Record, checker: Checker) -> None:
        self._record, self._checker, self._market = record, checker, StoredMarket(record)
        self._headlines: set[tuple[str, str]] = set()

    def run(self, run_id: str) -> None:
        record, checker = self._record, self._checker
        with checker.checking(f"Run {run_id}", run_id, record.runs.made_by(run_id)):
            stored = record.runs.get(run_id)
            assert stored is not None
            header, lines = run_header(record, stored), lines_of(record.database, run_id)
            matches = header.digest == digest_of(record.database, run_id) if stored.digest_format == 1 else None
            run, _ = checker.read(header, Link(header, lines), digest_matches=matches)
            if run.backtest != bool(record.flag("backtest")):
                raise Mismatch("it and the fund disagree on whether this is a backtest")
            steps, batch = record.steps.of(run_id), record.inputs.first_seen_by(run_id)
            if steps.get(SETTLE):
                full = self._market.move_to(run, steps, batch)
                checker.replay(run, steps, full, self._market)
                self._check_inputs(run, full, batch)
                self._check_published(run, steps.get(REPLAY_INPUTS), full)
            self._check_tables(run, steps)
            checker.finish(header, run, steps)

    def letter(self, stored: StoredLetter) -> None:
        with self._checker.checking(f"The letter of {stored.day}"):
            link = letter_link(stored)
            assert isinstance(link.header, LetterHeader)
            if stored.after and not stored.digest:
                raise Mismatch("it has lost its digest")
            letter = self._checker.letter(link.header, link)
            week = week_briefing(self._record, letter.day)
            published_facts.check_same_facts(letter.facts, {fact.id: fact.value for fact in week.facts})

    def _check_inputs(self, run: Run, full: ReplayInputs, batch: Batch) -> None:
        if (
            any(bar.day > run.day for bar in (*batch.bars, *batch.corrections))
            or any(item.published > run.cutoff for item in batch.headlines)
            or any(filing.filed >= run.day for filing in batch.filings)
        ):
            raise Mismatch("it holds data from after its cut-off")
        corrected = {(bar.ticker, bar.day) for bar in batch.corrections}
        restated = (
            now for each in full.restatements for was, now in zip(each.was, each.now, strict=True) if was != now
        )
        if (
            any(bar not in batch.bars for bar in full.late)
            or any(bar not in batch.corrections for bar in restated)
            or any((each.bar.ticker, each.bar.day) not in corrected for each in full.corrections)
        ):
            raise Mismatch("it books a split or a dividend that its prices do not have")
        self._headlines |= {(item.ticker, text) for item in batch.headlines for text in (item.text, item.summary)}
        if any(fact.as_of >= run.day for fact in full.facts if fact.metric == "passage"):
            raise Mismatch("it holds data from after its cut-off")
        news = (fact for fact in full.facts if fact.metric in ("headline", "news_summary"))
        if any((fact.subject, fact.value) not in self._headlines for fact in news):
            raise Mismatch("its desk was shown a headline that is not stored")

    def _check_published(self, run: Run, public: ReplayInputs | None, full: ReplayInputs) -> None:
        if not public:
            if run.digest and run.digest_format > 1:
                raise Unchecked(f"its {REPLAY_INPUTS.name} step is missing")
            return
        bars, prices = [*public.bars, *bars_of(public.closes)], self._market.prices
        if not (
            all(_is_part_of(bar, prices.on(bar.day).get(bar.ticker)) for bar in bars)
            and set(public.facts).issubset(full.facts)
            and public.sectors.items() <= self._market.sectors.items()
            and (public.unpriced, public.aliases) == (full.unpriced, full.aliases)
        ):
            raise Mismatch("the prices or facts that it publishes are not the stored ones")

    def _check_tables(self, run: Run, steps: StoredSteps) -> None:
        """Compares the tables that the site and the export read with the steps, which the replay has checked."""
        books, settled = self._record.books, steps.get(SETTLE)
        orders = [order for step in (steps.get(PROTECT), steps.get(EXECUTE)) if step for order in step.orders]
        value = settled and Valuation(run.day, settled.book.cash, settled.book.nav, settled.benchmark.level)
        pairs = {
            "fills": (books.fills(settled_by=run.run_id), list(settled.fills if settled else ())),
            "postings": (books.entries(run.run_id), list(settled.entries if settled else ())),
            "valuation": (books.valuation(run.run_id), value),
            "orders": (books.orders(run.run_id), sorted(orders, key=lambda order: (order.ticker, order.reason))),
        }
        if differing := [name for name, (stored, replayed) in pairs.items() if stored != replayed]:
            raise Mismatch(f"its replay differs in its {' and '.join(differing)}")


def _is_part_of(public: Bar, stored: Bar | None) -> bool:
    return stored is not None and all(
        given is None or given == full or given == "" for given, full in zip(_BAR(public), _BAR(stored), strict=True)
    )


class StoredMarket(KnownMarket):
    def __init__(self, record: Record) -> None:
        super().__init__()
        self._following = dict(pairwise(map(date.fromisoformat, record.runs.digests())))

    def move_to(self, run: Run, steps: StoredSteps, batch: Batch) -> ReplayInputs:
        """Advances to the run's day, and returns its replay inputs. `batch` is the data that the run first stored."""
        self.prices.add([*batch.bars, *batch.corrections])
        self.sectors |= {company.ticker: company.sector for company in batch.companies}
        dates = steps.get(REPLAY_INPUTS) or self._dates(run)
        self.add(run.day, ReplayInputs(dates.next_day, dates.next_unseen_open, dates.window))
        return whole_inputs(run, steps, self, dates.next_day, dates.next_unseen_open)

    def _dates(self, run: Run) -> ReplayInputs:
        """Dates for a run that did not store them. The fund's run days take priority, since a calendar can change."""
        following = self._following.get(run.day)
        if following and self.window and run.mode == "simulated":
            return ReplayInputs(following, following)
        calendar = calendar_for(run, run.day)
        next_day = calendar.next_day(run.day)
        next_open = calendar_for(run, run.cutoff.date()).first_open_after(run.cutoff)
        window = () if self.window else tuple(calendar.days_ending(run.day, DAYS_KEPT))
        following = following or next_day
        return ReplayInputs(following, following if next_open == next_day else next_open, window)
