"""What a stock's page shows: its price with the fund's trades, and each thesis beside what followed."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import accumulate
from operator import mul

from paperfund.fund.accounting.orders_and_fills import Fill
from paperfund.fund.analysis.briefing import Thesis
from paperfund.fund.decisions.forecasts import ForecastOutcome
from paperfund.fund.decisions.meeting import Note, Point, Target
from paperfund.fund.decisions.theses import ThesisStatus
from paperfund.fund.market_data import Company
from paperfund.fund.money import show_money
from paperfund.fund.runs import DECIDE, RESOLVE, Run, note_step, turns_of
from paperfund.site.charts import Chart, Line, Marker, time_chart
from paperfund.stores.fund.history import daily_quotes, results
from paperfund.stores.fund.journal import read_theses
from paperfund.stores.fund.record import Record


@dataclass(frozen=True)
class Chapter:
    """One decision on a stock: what was argued, and what followed."""

    day: date
    author: str
    target: Target
    outcome: ForecastOutcome | None
    heard: list[tuple[Note, Point]]  # what the analysts and debaters said of the stock that day
    thesis: Thesis | None  # if it became the holding's
    status: ThesisStatus | None


@dataclass
class StockPage:
    company: Company
    fills: list[Fill] = field(default_factory=list)
    chapters: list[Chapter] = field(default_factory=list)
    quotes: list[tuple[date, float, float]] = field(default_factory=list)  # day, close and split

    def chart(self, currency: str) -> Chart | None:
        """In today's shares, so that a split does not look like a crash."""
        if len(self.quotes) < 2:
            return None
        days, prices, splits = zip(*self.quotes, strict=True)
        later_splits = list(accumulate(reversed(splits[1:]), mul, initial=1.0))[::-1]
        closes = [price / factor for price, factor in zip(prices, later_splits, strict=True)]
        markers = []
        for fill in self.fills:
            position = min(bisect_left(days, fill.day), len(days) - 1)
            label = f"{fill.day}: {fill.side} {fill.shares:,} at {show_money(fill.price, currency)}"
            markers.append(Marker(position, float(fill.price) / later_splits[position], fill.side, label))
        description = f"The closing price of {self.company.name}, with the fund's trades"
        return time_chart(
            description, days, [Line("Close", "fund", closes)], lambda v: show_money(v, currency), markers=markers
        )


def stocks(record: Record, runs: Sequence[Run]) -> dict[str, StockPage]:
    """Every stock that has been in the universe or the book."""
    companies, fills = record.inputs.companies(), record.books.fills()
    tickers = {ticker for run in runs for ticker in run.terms.mandate.universe} | {fill.ticker for fill in fills}
    tickers |= {event.to for event in runs[-1].terms.mandate.events if event.to}
    found = {ticker: StockPage(companies.get(ticker) or Company(ticker, ticker)) for ticker in sorted(tickers)}
    for fill in fills:
        found[fill.ticker].fills.append(fill)
    outcomes = {(o.forecast_day, o.ticker): o for _, resolved in results(record, RESOLVE) for o in resolved.outcomes}
    mandates, last = {run.day: run.terms.mandate for run in runs}, runs[-1].terms.mandate
    held = {(t.made_on, name): (t, status) for t, status in read_theses(record) for name in last.names_of(t.ticker)}
    for day, decision in results(record, DECIDE):
        steps = (note_step(*turn) for turn in turns_of(mandates[day]) if decision.argued)
        notes = [note for step in steps if (note := record.steps.get(str(day), step))]
        for target in decision.argued:
            key = day, target.ticker
            heard = [(note, point) for note in notes for point in note.points if point.ticker == target.ticker]
            chapter = Chapter(day, decision.author, target, outcomes.get(key), heard, *held.get(key, (None, None)))
            found[target.ticker].chapters.append(chapter)
    for day, quotes in daily_quotes(record, (run.day for run in runs)):
        for ticker, _, close, _, split in quotes:
            if ticker in found:
                found[ticker].quotes.append((day, close, split))
    return found
