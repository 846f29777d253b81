"""What a stock's page shows: its price with the fund's trades, and each thesis beside what followed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import accumulate
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paperfund.fund.accounting.orders_and_fills import Fill
from paperfund.fund.analysis.briefing import Thesis
from paperfund.fund.analysis.indicators import Floats
from paperfund.fund.decisions.forecasts import ForecastOutcome
from paperfund.fund.decisions.meeting import Rejection
from paperfund.fund.decisions.theses import ThesisStatus
from paperfund.fund.market_data import Company
from paperfund.fund.money import show_money
from paperfund.fund.runs import Run
from paperfund.scoring.scorecard import History
from paperfund.site.charts import Chart, Line, Marker, time_chart
from paperfund.site.days import Meeting
from paperfund.site.formats import long_date, split_ratio
from paperfund.site.frame import Frame


@dataclass(frozen=True)
class Chapter:
    """One decision on a stock. What was argued is kept as HTML, since the page is made again every day."""

    day: date
    ticker: str
    author: str
    weights: str = ""
    reasoning: str = ""
    heard: str = ""  # what the analysts and debaters said of the stock that day
    rejection: Rejection | None = None  # of a request that never reached the limits, and has none of the above


class Sequel(NamedTuple):
    """What followed a chapter."""

    outcome: ForecastOutcome | None
    thesis: Thesis | None  # if it became the holding's
    status: ThesisStatus | None


@dataclass(frozen=True)
class Split:
    day: date
    ratio: float


@dataclass(frozen=True)
class StockPage:
    company: Company
    fills: list[Fill]
    chapters: list[tuple[Chapter, Sequel]]
    days: list[date]  # on which it has a price
    closes: list[float]
    ratios: list[float]  # of each day's split, or 1

    @cached_property
    def splits(self) -> list[Split]:
        return [Split(day, ratio) for day, ratio in zip(self.days, self.ratios, strict=True) if ratio != 1]

    @property
    def history(self) -> list[Fill | Split]:
        """Oldest first. A split comes before its day's trades, which are in the new shares."""
        events: list[Fill | Split] = [*self.splits, *self.fills]
        return sorted(events, key=lambda event: event.day)

    def chart(self, currency: str) -> Chart | None:
        """In today's shares, so that a split does not look like a crash."""
        if len(self.days) < 2:
            return None
        days, prices, splits = self.days, self.closes, self.ratios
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


def companies_shown(known: Mapping[str, Company], runs: Sequence[Run], fills: Iterable[Fill]) -> dict[str, Company]:
    """Every stock that has been in the universe or the book."""
    tickers = {fill.ticker for fill in fills}.union(*{run.terms.mandate.universe for run in runs})
    tickers |= {event.to for event in runs[-1].terms.mandate.events if event.to}
    return {ticker: known.get(ticker) or Company(ticker, ticker) for ticker in sorted(tickers)}


def chapters(meeting: Meeting, macros: Any) -> Iterator[Chapter]:
    """`macros` are those of chapter.html."""
    if not (decision := meeting.day.decision):
        return
    day, changes = meeting.day.run.day, {change.target.ticker: change for change in meeting.changes}
    for target in decision.argued:
        heard = [(note, p) for note in meeting.day.notes for p in note.points if p.ticker == target.ticker]
        weights, reasoning = macros.weights(changes.get(target.ticker)), macros.reasoning(target, day)
        yield Chapter(day, target.ticker, decision.author, weights, reasoning, macros.heard(heard, day))
    yield from (Chapter(day, each.ticker, decision.author, rejection=each) for each in decision.rejected)


def stock_pages(
    frame: Frame,
    history: History,
    fills: Iterable[Fill],
    written: Iterable[Chapter],
    theses: Iterable[tuple[Thesis, ThesisStatus]],
) -> Iterator[StockPage]:
    by_key = [((chapter.day, chapter.ticker), chapter) for chapter in written]
    wanted = {key for key, _ in by_key}
    outcomes = {key: o for day in history.days for o in day.outcomes if (key := (o.forecast_day, o.ticker)) in wanted}
    held = {(t.made_on, name): (t, status) for t, status in theses for name in frame.mandate.names_of(t.ticker)}
    own_chapters, own_fills = defaultdict[str, list[tuple[Chapter, Sequel]]](list), defaultdict[str, list[Fill]](list)
    for key, chapter in by_key:
        own_chapters[chapter.ticker].append((chapter, Sequel(outcomes.get(key), *held.get(key, (None, None)))))
    for fill in fills:
        own_fills[fill.ticker].append(fill)
    days, prices = _prices(history, list(frame.companies))
    for (ticker, company), (closes, ratios) in zip(frame.companies.items(), prices, strict=True):
        priced = ~np.isnan(closes)
        quotes = days[priced].tolist(), closes[priced].tolist(), ratios[priced].tolist()
        yield StockPage(company, own_fills[ticker], own_chapters[ticker], *quotes)


def _prices(history: History, tickers: Sequence[str]) -> tuple[NDArray[np.object_], Floats]:
    """The runs' days, and for each ticker a row of closes and a row of splits, which are NaN where it has no bar."""
    run_days, places = {run.day for run in history.runs}, {ticker: place for place, ticker in enumerate(tickers)}
    quotes = [each for each in history.quotes if each.day in run_days]
    prices = np.full((len(tickers) + 1, 2, len(quotes)), np.nan)  # the last is for tickers that have no page
    for number, each in enumerate(quotes):
        prices[[places.get(ticker, -1) for ticker in each.tickers], :, number] = each.figures[:, 1::2]
    return np.array([each.day for each in quotes], dtype=object), prices[:-1]
