"""The facts on one stock as of a close, and the look-ups that add to them. Nothing later reaches it."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from math import isfinite

from paperfund.desk.replies import LookUpKind
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import Fact
from paperfund.fund.analysis.fundamentals import quarters_of
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.analysis.news import stories, story_facts, tickers_per_headline
from paperfund.fund.analysis.observation import NEWS_WINDOW, MarketDay, stock_facts
from paperfund.fund.decisions.memories import Memory
from paperfund.fund.decisions.track_record import memory_facts
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.mandate import TICKER_PATTERN
from paperfund.fund.market_data import UNCLASSIFIED, Headline
from paperfund.fund.runs import Run
from paperfund.graph.data.filing_library import FilingLibrary, passage_fact
from paperfund.graph.data.intake import Intake
from paperfund.graph.data.market_view import MarketView
from paperfund.memory.errors import MemoryUnavailable
from paperfund.memory.keywords import words_of

_QUARTERS, _PEERS, _STORIES, _RESULTS = 8, 4, 5, 3
_SPARE = 3  # matches beyond those that are shown
_OLD_NEWS = timedelta(days=90)
_FIRST_QUERIES = (
    "revenue growth in the quarter was driven by demand",
    "gross margin, operating margin increased or decreased due to",
    "we depend on a limited number of customers and suppliers, and on competition",
)


class Dossier:
    def __init__(
        self,
        ticker: str,
        run: Run,
        view: MarketView,
        intake: Intake,
        library: FilingLibrary,
        recall: Callable[[str, date, int], list[Memory]] | None,
    ) -> None:
        self._run, self._view, self._source, self._library, self._recall = run, view, intake.source, library, recall
        self._ticker, self._recalled = ticker, list[Memory]()
        self.looked_up: list[str] = []
        self.warnings: list[str] = []
        self.briefing = Briefing(run.day, run.terms.mandate, (), (), (), {})
        market = self._add_stocks([ticker])
        if ticker not in market.bars:
            raise BadInput(f"There is no usable price for {ticker} on {run.day}. Pass --date with a day that has one.")
        self.company = market.companies[ticker]
        closes = market.adjusted_closes[:, list(market.companies).index(ticker)].tolist()
        self.closes = [(day, close) for day, close in zip(view.window(run.day), closes, strict=True) if isfinite(close)]
        splits = [bar for bar in market.splits if bar.ticker == ticker]
        self.quarters = quarters_of(filings, splits)[-_QUARTERS:] if (filings := market.filings.get(ticker)) else []
        for name, label in (("revenue", "revenue"), ("net_income", "net income")):
            for quarter in self.quarters:
                words = f"{label} for the quarter to {_long(quarter.end)}"
                metric = Metric(
                    f"{name}_{quarter.end:%Y%m%d}", words, "scaled", "a fourth quarter is the year less three"
                )
                self._add_figure(metric, getattr(quarter, name), "filings")
        self._add_stories(market.headlines, _STORIES, run.cutoff - NEWS_WINDOW)
        self._add_passages(_FIRST_QUERIES, 1)
        lacks = {
            "headline": "There is no headline on it from the past week.",
            "passage": "The text of no current filing was found.",
        }
        self.warnings += [words for metric, words in lacks.items() if not self._quoted(metric)]

    def look_up(self, kind: LookUpKind, query: str) -> None:
        query, before = " ".join(query.split())[:200], len(self.briefing.facts)
        finders = {"filings": self._filings, "news": self._news, "prices": self._prices, "peers": self._peers}
        try:
            finders.get(kind, self._memory)(query)
            added = self.briefing.facts[before:]
            found = [fact.id for fact in added if fact.unit == "text" and fact.metric != "report_period"]
            outcome = (
                ", ".join(found or dict.fromkeys(fact.subject for fact in added))
                or "no match that is not shown already"
            )
        except (FundError, MemoryUnavailable):
            outcome = "not available"
        self.looked_up.append(f"{kind} {json.dumps(query, ensure_ascii=False)}: {outcome}")

    def _filings(self, query: str) -> None:
        self._add_passages([query], _RESULTS)

    def _news(self, query: str) -> None:
        cutoff, wanted = self._run.cutoff, set(words_of(query)) - set(words_of(self.company.name))
        found = self._source.headlines([self._ticker], cutoff - _OLD_NEWS, cutoff)
        shared = {item: len(wanted.intersection(words_of(f"{item.text} {item.summary}"))) for item in found}
        enough = max(min(max(shared.values(), default=0), 2), bool(wanted))
        self._add_stories([item for item in found if shared[item] >= enough], _RESULTS, cutoff)

    def _prices(self, query: str) -> None:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", query):
            if not (count := bisect_right([str(day) for day, _ in self.closes], query)):
                raise FundError("The prices begin later.")
            day, close = self.closes[count - 1]
            metric = Metric(
                f"return_since_{day:%Y%m%d}", f"return since {_long(day)}", "change", "from that day's close"
            )
            self._add_figure(metric, self.closes[-1][1] / close - 1, self._source.name)
        elif re.fullmatch(TICKER_PATTERN, query.upper()):
            self._source.check([query.upper()], self._run.day)
            self._add_stocks([query.upper()])

    def _peers(self, query: str) -> None:
        others = self._source.companies([t for t in self._run.terms.mandate.universe if t != self._ticker])
        if self.company.sector != UNCLASSIFIED:
            self._add_stocks([each.ticker for each in others if each.sector == self.company.sector][:_PEERS])

    def _memory(self, query: str) -> None:
        if not self._recall:
            raise FundError("The fund's memory is off.")
        found = self._recall(f"{query} {self.company.name} {self._ticker}", self._run.day, _RESULTS)
        self._recalled = list(dict.fromkeys([*self._recalled, *found]))
        self._add(memory_facts(self._recalled))

    def _add_stocks(self, tickers: Sequence[str]) -> MarketDay:
        run, benchmark = self._run, self._run.terms.mandate.benchmark
        watched = list(dict.fromkeys([*tickers, benchmark]))
        batch, flags = Intake(self._source).fetch_new(self._view, run, watched)
        self._view.add(batch)
        self.warnings += [
            f"{flag.ticker}: {flag.problem.rstrip('.')}."
            for flag in flags
            if flag.ticker in (self._ticker, "news", "filings")
        ]
        market = self._view.market_day(self._source.name, watched, run.day, run.cutoff)
        market = replace(market, earnings=self._source.earnings_dates(tickers, run.day))
        listed = [*self.briefing.shortlist, *(market.companies[ticker] for ticker in tickers if ticker in market.bars)]
        self.briefing = replace(self.briefing, shortlist=tuple(dict.fromkeys(listed)))
        self._add(stock_facts(market, benchmark))
        return market

    def _add_figure(self, metric: Metric, value: float, source: str) -> None:
        if isfinite(value) and metric not in self.briefing.signals:
            self.briefing = replace(self.briefing, signals=(*self.briefing.signals, metric))
            ticker, name = self._ticker, self.company.name
            self._add(
                [
                    Fact(
                        f"{ticker}.{metric.name}",
                        ticker,
                        name,
                        metric.name,
                        round(value, 6),
                        metric.unit,
                        self._run.day,
                        source,
                    )
                ]
            )

    def _add_stories(self, headlines: Sequence[Headline], most: int, since: datetime) -> None:
        own, shown = [item for item in headlines if item.ticker == self._ticker], self._quoted("headline")
        new = [
            s
            for s in stories(self.company, own, tickers_per_headline(headlines), since)
            if s.headline.text not in shown
        ]
        for number, story in enumerate(new[:most], start=len(shown) + 1):
            self._add(story_facts(self.company, story, number, self._source.name, with_summary=True))

    def _add_passages(self, queries: Sequence[str], most: int) -> None:
        """Among the best matches, those of the newest filing come first."""
        for found in self._library.search(self._ticker, queries, self._run.day, most + _SPARE):
            shown = self._quoted("passage")
            new = sorted(
                (each for each in found if each.text not in shown), key=lambda each: self._run.day - each.known
            )[:most]
            self._add([passage_fact(self.company, each, number) for number, each in enumerate(new, len(shown) + 1)])
        self.warnings += self._library.problems

    def _quoted(self, metric: str) -> list[float | str]:
        return [fact.value for fact in self.briefing.facts if fact.metric == metric]

    def _add(self, facts: Sequence[Fact]) -> None:
        self.briefing = self.briefing.with_facts([fact for fact in facts if fact.id not in self.briefing.facts_by_id])


def _long(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
