"""An in-memory view of the stored market data, loaded once and updated by each fetch."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime

from paperfund.fund.analysis.fundamentals import FILINGS_NEEDED
from paperfund.fund.analysis.observation import NEWS_WINDOW, MarketDay
from paperfund.fund.analysis.price_history import DAYS_KEPT, LEAD_IN, KnownMarket, PriceHistory
from paperfund.fund.market_data import Bar, Company, Filing, Headline
from paperfund.market.calendar import Calendar
from paperfund.stores.fund.market_data import Batch, MarketData


class MarketView:
    def __init__(self, inputs: MarketData, calendar: Calendar, day: date, cutoff: datetime) -> None:
        self._inputs, self._calendar = inputs, calendar
        self._looked_up: set[str] = set()
        self.prices = PriceHistory()
        self._headlines: dict[tuple[datetime, str, str], Headline] = {}
        self._filings: dict[tuple[date, date, str, str], Filing] = {}
        self._companies: dict[str, Company] = {}
        self._splits = {(bar.day, bar.ticker): bar for bar in inputs.splits()}
        self.add(inputs.since(self.window(day)[0], cutoff - NEWS_WINDOW, day - FILINGS_NEEDED))

    def move_to(self, day: date, cutoff: datetime, tickers: Iterable[str]) -> None:
        """Forget what is too old to matter, so that a long backtest stays the same size."""
        # Load a stock's last bar however old it is, or a stock with rejected prices would restart unchecked.
        if unloaded := set(tickers) - self.prices.last_bars.keys() - self._looked_up:
            self._looked_up |= unloaded
            self.prices.add(self._inputs.last_bars(unloaded))
        self.prices.forget_before(self.window(day)[0])
        oldest = cutoff - NEWS_WINDOW
        self._headlines = {key: item for key, item in self._headlines.items() if key[0] > oldest}

    def without_known(self, batch: Batch) -> Batch:
        return replace(
            batch,
            headlines=[item for item in batch.headlines if _headline_key(item) not in self._headlines],
            filings=[filing for filing in batch.filings if _filing_key(filing) not in self._filings],
            companies=[company for company in batch.companies if company != self._companies.get(company.ticker)],
        )

    def last_bar(self, ticker: str) -> Bar | None:
        return self.prices.last_bars.get(ticker)

    def history(self, ticker: str) -> list[Bar]:
        return self.prices.of(ticker)

    def splits(self, tickers: Container[str]) -> list[Bar]:
        """Every stored split of these stocks, including those older than the window."""
        return [self._splits[key] for key in sorted(self._splits) if key[1] in tickers]

    def short_histories(self, tickers: Sequence[str], day: date) -> set[str]:
        return set(tickers).difference(*(self.bars(early) for early in self.window(day)[:LEAD_IN]))

    def add(self, batch: Batch) -> None:
        self.prices.add([*batch.bars, *batch.corrections])
        self._splits |= {(bar.day, bar.ticker): bar for bar in batch.bars if bar.split != 1}
        self._splits |= {(bar.day, bar.ticker): bar for bar in batch.corrections}
        self._headlines |= {_headline_key(item): item for item in batch.headlines}
        self._filings |= {_filing_key(filing): filing for filing in batch.filings}
        self._companies |= {company.ticker: company for company in batch.companies}

    def bars(self, day: date) -> dict[str, Bar]:
        return self.prices.on(day)

    def names(self) -> dict[str, str]:
        return {ticker: company.name for ticker, company in self._companies.items()}

    def sectors(self) -> dict[str, str]:
        return {ticker: company.sector for ticker, company in self._companies.items()}

    def market_day(self, source: str, tickers: Sequence[str], day: date, cutoff: datetime) -> MarketDay:
        filings: dict[str, list[Filing]] = {}
        oldest_filing, oldest_news = day - FILINGS_NEEDED, cutoff - NEWS_WINDOW
        for key in sorted(key for key in self._filings if oldest_filing <= key[0] < day):
            filings.setdefault(self._filings[key].ticker, []).append(self._filings[key])
        recent = sorted(key for key in self._headlines if oldest_news < key[0] <= cutoff)
        headlines, splits = [self._headlines[key] for key in recent], [self._splits[k] for k in sorted(self._splits)]
        return replace(self.prices_on(source, tickers, day), headlines=headlines, filings=filings, splits=splits)

    def prices_on(self, source: str, tickers: Sequence[str], day: date) -> MarketDay:
        """With no news or filings."""
        companies = {ticker: self._companies.get(ticker) or Company(ticker, ticker) for ticker in tickers}
        closes = self.prices.adjusted_closes(self.window(day), tickers)
        return MarketDay(day, source, companies, closes, self.bars(day), (), {}, ())

    def known(self, day: date) -> KnownMarket:
        return KnownMarket(self.prices, self.sectors(), self.window(day))

    def window(self, day: date) -> list[date]:
        return self._calendar.days_ending(day, DAYS_KEPT)


def _headline_key(item: Headline) -> tuple[datetime, str, str]:
    return item.published, item.ticker, item.text


def _filing_key(filing: Filing) -> tuple[date, date, str, str]:
    return filing.filed, filing.period_end, filing.ticker, filing.timeframe
