"""From a source to what a run may store: only what is new, known by the cut-off, and past the check."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import groupby

from paperfund.fund.fundamentals import FILINGS_NEEDED
from paperfund.fund.inputs import Bar, Flag
from paperfund.fund.mandate import Mandate
from paperfund.fund.observation import NEWS_WINDOW
from paperfund.fund.runs import Run
from paperfund.graph.coverage import too_little_data
from paperfund.graph.market_view import MarketView
from paperfund.graph.reconciling import sort_out
from paperfund.market.source import Source
from paperfund.stores.inputs import Batch

# More than the indicators need: a split this far back still changes what old earnings per share mean.
WARM_UP = timedelta(days=730)
# How far back a split or dividend that the source reports late is noticed.
RECHECK = timedelta(days=60)


class Intake:
    def __init__(self, source: Source) -> None:
        self.source, self.name, self.delay = source, source.name, source.delay
        self._rechecked = False  # a source does not change within one command

    def gap(self, mandate: Mandate, day: date) -> str:
        """Why the day has too few prices to be run, or nothing."""
        # At first, ask for what the run is about to, so that a live source need not ask twice.
        since = day - (timedelta(days=1) if self._rechecked else 2 * RECHECK)
        bars = self.source.bars(dict.fromkeys((*mandate.on(day).universe, mandate.benchmark), since), day)
        gap = too_little_data(mandate.on(day), {bar.ticker for bar in bars if bar.day == day}, day)
        problem = self.source.problems.get(mandate.benchmark)
        return f"{gap} {mandate.benchmark}: {problem.rstrip('.')}." if gap and problem else gap

    def unseen(self, market: MarketView, run: Run, tickers: Sequence[str]) -> tuple[Batch, list[Flag]]:
        source, day, mandate = self.source, run.day, run.terms.mandate
        market.move_to(day, run.cutoff, tickers)
        bars: list[Bar] = []
        corrections: list[Bar] = []
        flags: list[Flag] = []
        for _, offered in groupby(source.bars(self._asked_from(market, run, tickers), day), lambda bar: bar.ticker):
            sorted_out = sort_out(list(offered), market, mandate.events)
            bars += sorted_out.accepted
            corrections += sorted_out.corrections
            flags += sorted_out.flags
        self._rechecked = True

        headlines = source.headlines(tickers, run.cutoff - NEWS_WINDOW, run.cutoff)
        filings = [filing for filing in source.filings(tickers, day) if filing.filed >= day - FILINGS_NEEDED]
        batch = market.without_known(Batch(bars, headlines, filings, source.companies(tickers), corrections))
        problems = [Flag(name, day, problem, "") for name, problem in sorted(source.problems.items())]
        return batch, flags + problems

    def _asked_from(self, market: MarketView, run: Run, tickers: Sequence[str]) -> dict[str, date]:
        after = {ticker: last.day if (last := market.last_bar(ticker)) else run.day - WARM_UP for ticker in tickers}
        if self._rechecked:
            return after
        start = market.window(run.day)[0]
        after = {ticker: max(day - RECHECK, start) if day > start else day for ticker, day in after.items()}
        # A history that is too short may have been lengthened since, and a split may be declared long after.
        declared = {event.ticker for event in run.terms.mandate.events if event.ratio and event.day > start}
        return after | {
            t: min(after[t], start) for t in (*market.short_histories(tickers, run.day), *declared) if t in after
        }
