"""What a stock's page shows: its price with the fund's trades, and each thesis beside what followed."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import accumulate
from operator import mul

from paperfund.fund.accounting.orders_and_fills import Fill
from paperfund.fund.analysis.briefing import Thesis
from paperfund.fund.decisions.forecasts import ForecastOutcome
from paperfund.fund.decisions.meeting import Note, Point, Rejection, Target
from paperfund.fund.decisions.theses import ThesisStatus
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Company
from paperfund.fund.money import show_money
from paperfund.fund.runs import RESOLVE, Run
from paperfund.site.charts import Chart, Line, Marker, time_chart
from paperfund.site.days import Meeting, WeightChange
from paperfund.site.formats import long_date, split_ratio
from paperfund.stores.fund.history import daily_quotes, results
from paperfund.stores.fund.journal import read_theses
from paperfund.stores.fund.record import Record


@dataclass(frozen=True)
class Chapter:
    """One decision on a stock: what was argued, and what followed."""

    day: date
    author: str
    target: Target
    change: WeightChange | None  # None for a new thesis with no trade
    outcome: ForecastOutcome | None
    heard: list[tuple[Note, Point]]  # what the analysts and debaters said of the stock that day
    thesis: Thesis | None  # if it became the holding's
    status: ThesisStatus | None


@dataclass(frozen=True)
class Dropped:
    """A request that was rejected before it reached the limits."""

    day: date
    author: str
    rejection: Rejection


@dataclass(frozen=True)
class Split:
    day: date
    ratio: float


@dataclass
class StockPage:
    company: Company
    fills: list[Fill] = field(default_factory=list)
    chapters: list[Chapter | Dropped] = field(default_factory=list)
    quotes: list[tuple[date, float, float]] = field(default_factory=list)  # day, close and split

    @property
    def splits(self) -> list[Split]:
        return [Split(day, ratio) for day, _, ratio in self.quotes if ratio != 1]

    @property
    def history(self) -> list[Fill | Split]:
        """Oldest first. A split comes before its day's trades, which are in the new shares."""
        events: list[Fill | Split] = [*self.splits, *self.fills]
        return sorted(events, key=lambda event: event.day)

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
            verb = "bought" if fill.side == "buy" else "sold"
            label = f"{long_date(fill.day)}: {verb} {fill.shares:,} at {show_money(fill.price, currency)}"
            markers.append(Marker(position, float(fill.price) / later_splits[position], fill.side, label))
        for split in self.splits:
            position, label = days.index(split.day), f"{long_date(split.day)}: split {split_ratio(split.ratio)}"
            markers.append(Marker(position, closes[position], "split", label))
        description = f"The closing price of {self.company.name}, adjusted for splits"
        return time_chart(
            description, days, [Line("Close", "fund", closes)], lambda v: show_money(v, currency), markers=markers
        )


def stocks(record: Record, runs: Sequence[Run]) -> dict[str, StockPage]:
    """Every stock that has been in the universe or the book, without its chapters."""
    companies, fills = record.inputs.companies(), record.books.fills()
    tickers = {ticker for run in runs for ticker in run.terms.mandate.universe} | {fill.ticker for fill in fills}
    tickers |= {event.to for event in runs[-1].terms.mandate.events if event.to}
    found = {ticker: StockPage(companies.get(ticker) or Company(ticker, ticker)) for ticker in sorted(tickers)}
    for fill in fills:
        found[fill.ticker].fills.append(fill)
    for day, quotes in daily_quotes(record, (run.day for run in runs)):
        for ticker, _, close, _, split in quotes:
            if ticker in found:
                found[ticker].quotes.append((day, close, split))
    return found


def add_chapters(pages: Mapping[str, StockPage], record: Record, meetings: Iterable[Meeting], mandate: Mandate) -> None:
    outcomes = {(o.forecast_day, o.ticker): o for _, resolved in results(record, RESOLVE) for o in resolved.outcomes}
    held = {(t.made_on, name): (t, status) for t, status in read_theses(record) for name in mandate.names_of(t.ticker)}
    for meeting in meetings:
        if not (decision := meeting.day.decision):
            continue
        day, changes = meeting.day.run.day, {change.target.ticker: change for change in meeting.changes}
        for target in decision.argued:
            key, change = (day, target.ticker), changes.get(target.ticker)
            heard = [(note, p) for note in meeting.day.notes for p in note.points if p.ticker == target.ticker]
            thesis, status = held.get(key, (None, None))
            chapter = Chapter(day, decision.author, target, change, outcomes.get(key), heard, thesis, status)
            pages[target.ticker].chapters.append(chapter)
        for rejection in decision.rejected:
            if rejection.ticker in pages:
                pages[rejection.ticker].chapters.append(Dropped(day, decision.author, rejection))
