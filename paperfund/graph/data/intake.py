"""Takes from a source the data that a run may store: new, known by the cut-off, and validated."""

from collections.abc import Container, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby
from math import isclose
from typing import Any

from paperfund.fund.analysis.fundamentals import FILINGS_NEEDED
from paperfund.fund.analysis.observation import NEWS_WINDOW
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Bar, Filing, Flag
from paperfund.fund.runs import Run
from paperfund.graph.data.market_view import MarketView
from paperfund.graph.data.reconciliation import RECHECK, reconcile
from paperfund.market.checks.bars import Screened
from paperfund.market.source import Source
from paperfund.stores.fund.market_data import Batch

# More than the indicators need: a split this far back still changes what old earnings per share mean.
WARM_UP = timedelta(days=730)

_LEAD_IN = timedelta(days=14)  # a bar is rechecked against those before it
_NEVER_NEGATIVE = ("assets", "liabilities", "shares_diluted")


class Intake:
    def __init__(self, source: Source, fallback: Source | None = None) -> None:
        """`fallback` is a second source, used to cross-check doubtful bars."""
        self.source, self.name, self.delay, self._fallback = source, source.name, source.delay, fallback
        self._rechecked = False  # a source does not change within one command
        self._doubted: set[str] = set()

    def gap(self, mandate: Mandate, day: date) -> str:
        """Why the day has too few prices to be run, or an empty string if it has enough."""
        gap = too_little_data(mandate.on(day), self._priced(mandate, day), day)
        problem = self.source.problems.get(mandate.benchmark)
        return f"{gap} {mandate.benchmark}: {problem.rstrip('.')}." if gap and problem else gap

    def had_no_trading(self, mandate: Mandate, day: date) -> bool:
        return not self._priced(mandate, day) and mandate.benchmark not in self.source.problems

    def fetch_new(self, market: MarketView, run: Run, tickers: Sequence[str]) -> tuple[Batch, list[Flag]]:
        source, day, events = self.source, run.day, run.terms.mandate.events
        market.move_to(day, run.cutoff, tickers)
        after, found = self._start_dates(market, run, tickers), Screened()
        offers = _by_ticker(source.bars(after, day), source.name)
        # An event can correct a stock that the fund has since sold and stopped watching.
        for ticker in sorted({*offers, *(event.ticker for event in events if event.corrects_a_bar)}):
            if self._rechecked and ticker not in self._doubted and any(bar.dividend for bar in offers.get(ticker, ())):
                # Refetch the earlier days to check the dividend against, as a command's first run does.
                after[ticker] -= RECHECK
                offers |= _by_ticker(source.bars({ticker: after[ticker]}, day), source.name)
            result = reconcile(ticker, offers.get(ticker, []), market, events, day)
            if self._fallback and ticker in offers and _doubts(result):
                second = _by_ticker(self._fallback.bars({ticker: after[ticker]}, day), self._fallback.name)
                result = _cross_check(result, offers[ticker], second.get(ticker, []), market, run)
            found.accepted += result.accepted
            found.corrections += result.corrections
            found.flags += result.flags
        self._rechecked, self._doubted = True, {flag.ticker for flag in _doubts(found)}

        headlines = source.headlines(tickers, run.cutoff - NEWS_WINDOW, run.cutoff)
        oldest = day - FILINGS_NEEDED
        filings = [filing for filing in source.filings(tickers, day) if filing.filed >= oldest]
        batch = Batch(found.accepted, headlines, filings, source.companies(tickers), found.corrections)
        batch = market.without_known(batch)
        filings, filing_flags = _checked_filings(batch.filings, day)
        declared = {(event.ticker, event.day) for event in events if event.amount is not None}
        source_flags = (f for f in source.flags if day - RECHECK <= f.day <= day and (f.ticker, f.day) not in declared)
        problems = [Flag(name, day, problem, "") for name, problem in sorted(source.problems.items())]
        # A backtest has also asked the source about stocks that join later.
        watched = {*tickers, "news", "filings"}
        remarks = [flag for flag in (*source_flags, *filing_flags, *problems) if flag.ticker in watched]
        return replace(batch, filings=filings), [*found.flags, *remarks]

    def _priced(self, mandate: Mandate, day: date) -> set[str]:
        # The first request covers the range that the run will need, so that a live source is asked only once.
        since = day - (timedelta(days=1) if self._rechecked else 2 * RECHECK)
        bars = self.source.bars(dict.fromkeys((*mandate.on(day).universe, mandate.benchmark), since), day)
        return {bar.ticker for bar in bars if bar.day == day}

    def _start_dates(self, market: MarketView, run: Run, tickers: Sequence[str]) -> dict[str, date]:
        after = {ticker: last.day if (last := market.last_bar(ticker)) else run.day - WARM_UP for ticker in tickers}
        start = market.window(run.day)[0]
        for ticker in self._doubted.intersection(after) if self._rechecked else tickers:
            after[ticker] = min(after[ticker], max(after[ticker] - RECHECK - _LEAD_IN, start))
        if self._rechecked:
            return after
        # A history that is too short may have been lengthened since.
        return after | {ticker: min(after[ticker], start) for ticker in market.short_histories(tickers, run.day)}


def _by_ticker(bars: Sequence[Bar], source: str) -> dict[str, list[Bar]]:
    named = (bar if bar.source else bar.from_source(source) for bar in bars)
    return {ticker: list(each) for ticker, each in groupby(named, lambda bar: bar.ticker)}


def _doubts(result: Screened) -> list[Flag]:
    return [flag for flag in result.flags if flag.doubt is not None]


def _cross_check(result: Screened, first: list[Bar], second: list[Bar], market: MarketView, run: Run) -> Screened:
    """The second source's bar replaces each doubtful one. If the two agree, the price is confirmed."""
    by_day, doubted = {bar.day: bar for bar in second}, {flag.day for flag in _doubts(result)}
    offered, corroborated = [], set()
    for bar in first:
        other = by_day.get(bar.day, bar) if bar.day >= min(doubted) else bar
        agrees = other.split == bar.split and isclose(other.close, bar.close, rel_tol=0.02)
        agrees = agrees and isclose(other.dividend, bar.dividend, rel_tol=0.02)
        corroborated |= {bar.day} if agrees and other is not bar else set()
        # A stored bar keeps the first source's name, since only its source can change its splits and dividends.
        is_stored = bar.ticker in market.bars(bar.day)
        offered.append(bar if agrees else replace(other, source=bar.source) if is_stored else other)
    return reconcile(first[0].ticker, offered, market, run.terms.mandate.events, run.day, corroborated & doubted)


def _checked_filings(filings: Sequence[Filing], today: date) -> tuple[list[Filing], list[Flag]]:
    checked, flags = [], {}
    for filing in filings:
        wrong: dict[str, Any] = {name: None for name in _NEVER_NEGATIVE if (getattr(filing, name) or 0) < 0}
        checked.append(replace(filing, **wrong) if wrong else filing)
        if wrong:
            problem = f"its report of {filing.filed} gives negative {' and '.join(wrong)}, which is left out"
            flags[filing.ticker] = Flag(filing.ticker, today, problem, "")
        elif filing.eps_diluted is None and filing.net_income is not None and today - filing.filed < RECHECK * 2:
            problem = (
                f"its report of {filing.filed} has no earnings per share, as when each class has its own, so no P/E"
            )
            flags.setdefault(filing.ticker, Flag(filing.ticker, today, problem, ""))
    return checked, list(flags.values())


def too_little_data(mandate: Mandate, priced: Container[str], day: date) -> str:
    missing = [ticker for ticker in mandate.universe if ticker not in priced]
    if mandate.benchmark not in priced:
        what = f"the benchmark, {mandate.benchmark}"
    elif len(missing) > len(mandate.universe) / 2:
        what = f"{len(missing)} of {len(mandate.universe)} stocks, such as {', '.join(missing[:3])}"
    else:
        return ""
    return f"There is no price on {day} for {what}."
