"""A scenario's stocks as a source of market data. The data is deterministic."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache
from math import sqrt
from random import Random

from paperfund.desk.replies import ManagerReply, TargetReply
from paperfund.desk.role import Seat
from paperfund.desk.rules_desk import RulesDesk
from paperfund.evals.desk.scenarios import Scenario, ScenarioStock
from paperfund.fund.analysis.indicators import YEAR
from paperfund.fund.decisions.meeting import ROLES, RULES
from paperfund.fund.market_data import UNCLASSIFIED, Bar, Company, Filing, Headline
from paperfund.fund.runs import Terms
from paperfund.gateway.calls import AuthoredReply
from paperfund.graph.context import Context
from paperfund.graph.data.intake import Intake
from paperfund.graph.runner import run_day
from paperfund.market.calendar import Calendar
from paperfund.market.source import Source
from paperfund.stores.fund.record import scratch_record

_PRICE = 100  # before the last days' moves
_VOLUME = 5_000_000
_REVENUE = Decimal(5_000_000_000)
_SHARES = Decimal(100_000_000)
DAY = date(2024, 6, 7)
_LEAD_DAYS = 2  # so that the book's purchases are not among the day's own fills


class ScenarioMarket(Source):
    name = "a made-up market"

    def __init__(self, stocks: Mapping[str, ScenarioStock], calendar: Calendar, day: date) -> None:
        self._stocks, self._day, self._close = stocks, day, calendar.close_of(day)
        self._bars = {
            t: _bars(t, stock, tuple(calendar.days_ending(day, stock.history))) for t, stock in stocks.items()
        }

    def bars(self, after: Mapping[str, date], through: date) -> list[Bar]:
        return [bar for ticker in sorted(after) for bar in self._bars[ticker] if after[ticker] < bar.day <= through]

    def headlines(self, tickers: Sequence[str], after: datetime, through: datetime) -> list[Headline]:
        items = (
            Headline(ticker, self._close - timedelta(hours=5 - number), text)
            for ticker in sorted(tickers)
            for number, text in enumerate(self._stocks[ticker].headlines)
        )
        return [item for item in items if after < item.published <= through]

    def filings(self, tickers: Sequence[str], before: date) -> list[Filing]:
        reports = (each for t in sorted(tickers) for each in _reports(t, self._stocks[t], self._day.year - 1))
        return [report for report in reports if report.filed < before]

    def companies(self, tickers: Sequence[str]) -> list[Company]:
        return [Company(t, self._stocks[t].name, self._stocks[t].sector or UNCLASSIFIED) for t in sorted(tickers)]


@cache  # most stocks are the same in most scenarios
def _bars(ticker: str, stock: ScenarioStock, days: tuple[date, ...]) -> tuple[Bar, ...]:
    closes, bars = _closes(ticker, stock), []
    for day, before, close in zip(days[: len(days) - stock.missing], closes[:1] + closes, closes, strict=False):
        split, dividend = (stock.split, stock.dividend) if day == days[-1] else (Decimal(1), Decimal(0))
        open_, last = (round(Decimal(price) / split - dividend, 2) for price in (before, close))
        bars.append(Bar(ticker, day, last, open_, volume=_VOLUME, dividend=dividend, split=split))
    return tuple(bars)


def _closes(ticker: str, stock: ScenarioStock) -> list[float]:
    # Noise around the trend, not a random walk, so that chance cannot change what a scenario tests.
    dice, reach = Random(ticker), stock.volatility * sqrt(1.5 / YEAR)
    closes = [
        _PRICE * (1 + stock.trend) ** (-ago / YEAR) * (1 + reach * (2 * dice.random() - 1) * bool(ago))
        for ago in reversed(range(stock.history - len(stock.moves)))
    ]
    for move in stock.moves:
        closes.append(closes[-1] * (1 + move))
    return closes


def _reports(ticker: str, stock: ScenarioStock, latest_year: int) -> Iterator[Filing]:
    years = {latest_year - 1: _REVENUE, latest_year: _REVENUE * (1 + stock.growth)} if stock.reports else {}
    for year, revenue in years.items():
        income, filed, period = revenue * stock.margin, date(year + 1, 2, 15), (date(year, 1, 1), date(year, 12, 31))
        yield Filing(ticker, filed, *period, "annual", revenue, net_income=income, eps_diluted=income / _SHARES)


class _BookBuyer(RulesDesk):
    def __init__(self, book: Mapping[str, float]) -> None:
        self._book = book

    def decide(self, seat: Seat) -> AuthoredReply[ManagerReply]:
        words = "I think it is worth owning."
        targets = [TargetReply(ticker=t, weight=weight, thesis=words, answer=words) for t, weight in self._book.items()]
        return AuthoredReply(ManagerReply(summary=words, forecasts=[], targets=targets), RULES)


@contextmanager
def staged(scenario: Scenario) -> Iterator[Context]:
    """A context with the rules desk, in which `DAY` is the next day to run."""
    mandate = scenario.mandate
    calendar = Calendar(mandate.calendar, DAY, DAY)
    supply = Intake(ScenarioMarket(scenario.stocks, calendar, DAY))
    now = calendar.close_of(calendar.next_day(DAY))  # late enough for every run to be a simulated one
    with scratch_record() as record:
        buying = Terms(replace(mandate, limits=replace(mandate.limits, max_turnover=Decimal(1)), debate_rounds=0))
        buyers = dict.fromkeys(ROLES, _BookBuyer(scenario.book))
        context = Context(record, buying, calendar, supply, buyers, lambda: now, offline=True)
        if scenario.book:
            run_day(context, calendar.days_ending(DAY, _LEAD_DAYS + 1)[0])
        yield replace(context, terms=Terms(mandate), desks=dict.fromkeys(ROLES, RulesDesk()))
