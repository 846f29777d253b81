"""A scenario's stocks as a source of market data. They come out the same every time."""

from collections.abc import Container, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache
from math import sqrt
from random import Random

from paperfund.evals.desk.scenarios import Stock
from paperfund.fund.indicators import YEAR
from paperfund.fund.inputs import UNCLASSIFIED, Bar, Company, Filing, Flag, Headline
from paperfund.market.calendar import Calendar

_PRICE = 100  # before the last days' moves
_VOLUME = 5_000_000
_REVENUE = Decimal(5_000_000_000)
_SHARES = Decimal(100_000_000)


class MadeUpMarket:
    name = "a made-up market"
    delay = timedelta(0)

    def __init__(self, stocks: Mapping[str, Stock], calendar: Calendar, day: date) -> None:
        self.problems: dict[str, str] = {}
        self.flags: Sequence[Flag] = ()
        self._stocks, self._day, self._close = stocks, day, calendar.close_of(day)
        self._bars = {
            t: _bars(t, stock, tuple(calendar.days_ending(day, stock.history))) for t, stock in stocks.items()
        }

    def check(self, tickers: Sequence[str], day: date, known: Container[str] = ()) -> None:
        """It serves every stock of its scenario."""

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
def _bars(ticker: str, stock: Stock, days: tuple[date, ...]) -> tuple[Bar, ...]:
    closes, bars = _closes(ticker, stock), []
    for day, before, close in zip(days[: len(days) - stock.missing], closes[:1] + closes, closes, strict=False):
        split, dividend = (stock.split, stock.dividend) if day == days[-1] else (Decimal(1), Decimal(0))
        open_, last = (round(Decimal(price) / split - dividend, 2) for price in (before, close))
        bars.append(Bar(ticker, day, last, open_, volume=_VOLUME, dividend=dividend, split=split))
    return tuple(bars)


def _closes(ticker: str, stock: Stock) -> list[float]:
    # The noise is around the trend and does not add up, so that chance cannot turn a scenario into another one.
    dice, reach = Random(ticker), stock.volatility * sqrt(1.5 / YEAR)
    closes = [
        _PRICE * (1 + stock.trend) ** (-ago / YEAR) * (1 + reach * (2 * dice.random() - 1) * bool(ago))
        for ago in reversed(range(stock.history - len(stock.moves)))
    ]
    for move in stock.moves:
        closes.append(closes[-1] * (1 + move))
    return closes


def _reports(ticker: str, stock: Stock, latest_year: int) -> Iterator[Filing]:
    years = {latest_year - 1: _REVENUE, latest_year: _REVENUE * (1 + stock.growth)} if stock.reports else {}
    for year, revenue in years.items():
        income, filed, period = revenue * stock.margin, date(year + 1, 2, 15), (date(year, 1, 1), date(year, 12, 31))
        yield Filing(ticker, filed, *period, "annual", revenue, net_income=income, eps_diluted=income / _SHARES)
