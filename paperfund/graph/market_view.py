"""The stored market as a run sees it. It is read from the store once, then kept in step with each fetch."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from paperfund.fund.fundamentals import FILINGS_NEEDED
from paperfund.fund.history import PriceHistory
from paperfund.fund.indicators import WINDOW
from paperfund.fund.inputs import Bar, Company, Filing, Headline
from paperfund.fund.observation import NEWS_WINDOW, MarketDay
from paperfund.market.calendar import Calendar
from paperfund.market.source import Source
from paperfund.stores.inputs import Batch, Inputs

# More than the indicators need: a split this far back still changes what old earnings per share mean.
_WARM_UP = timedelta(days=730)
# So that a stock with no bar on the window's first day has an earlier close to carry forward.
_LEAD_IN = 10


class MarketView:
    def __init__(self, inputs: Inputs, calendar: Calendar, day: date, cutoff: datetime) -> None:
        self._calendar = calendar
        self._prices = PriceHistory()
        self._headlines: dict[tuple[datetime, str, str], Headline] = {}
        self._filings: dict[tuple[date, date, str, str], Filing] = {}
        self._companies: dict[str, Company] = {}
        self._splits = {(bar.day, bar.ticker): bar for bar in inputs.splits()}
        self.add(inputs.since(self._window(day)[0], cutoff - NEWS_WINDOW, day - FILINGS_NEEDED))

    def unseen(self, source: Source, tickers: Sequence[str], day: date, cutoff: datetime) -> Batch:
        """What the source knew at the cut-off and the store does not hold."""
        window = self._window(day)
        self._prices.forget_before(window[0])
        self._headlines = {key: item for key, item in self._headlines.items() if key[0] > cutoff - NEWS_WINDOW}
        after = {ticker: self._prices.last_days.get(ticker, day - _WARM_UP) for ticker in tickers}
        # A history that is too short may have been lengthened since.
        short = set(tickers).difference(*(self.bars(early) for early in window[:_LEAD_IN]))
        after |= {ticker: min(after[ticker], window[0]) for ticker in short}
        headlines = source.headlines(tickers, cutoff - NEWS_WINDOW, cutoff)
        filings = [filing for filing in source.filings(tickers, day) if filing.filed >= day - FILINGS_NEEDED]
        return Batch(
            [bar for bar in source.bars(after, day) if bar.ticker not in self.bars(bar.day)],
            [item for item in headlines if _headline_key(item) not in self._headlines],
            [filing for filing in filings if _filing_key(filing) not in self._filings],
            [company for company in source.companies(tickers) if company != self._companies.get(company.ticker)],
        )

    def late(self, batch: Batch, day: date) -> tuple[Bar, ...]:
        """The splits and dividends of days that the book passed over for want of a bar, oldest first."""
        last = self._prices.last_days
        late = (bar for bar in batch.bars if last.get(bar.ticker, day) < bar.day < day)
        return tuple(sorted((bar for bar in late if bar.dividend or bar.split != 1), key=lambda b: (b.day, b.ticker)))

    def add(self, batch: Batch) -> None:
        self._prices.add(batch.bars)
        self._splits |= {(bar.day, bar.ticker): bar for bar in batch.bars if bar.split != 1}
        self._headlines |= {_headline_key(item): item for item in batch.headlines}
        self._filings |= {_filing_key(filing): filing for filing in batch.filings}
        self._companies |= {company.ticker: company for company in batch.companies}

    def bars(self, day: date) -> dict[str, Bar]:
        return self._prices.on(day)

    def sectors(self) -> dict[str, str]:
        return {ticker: company.sector for ticker, company in self._companies.items()}

    def market_day(self, source: str, tickers: Sequence[str], day: date, cutoff: datetime) -> MarketDay:
        filings: dict[str, list[Filing]] = {}
        for key in sorted(key for key in self._filings if day - FILINGS_NEEDED <= key[0] < day):
            filings.setdefault(self._filings[key].ticker, []).append(self._filings[key])
        recent = sorted(key for key in self._headlines if cutoff - NEWS_WINDOW < key[0] <= cutoff)
        return MarketDay(
            day,
            source,
            {ticker: self._companies.get(ticker) or Company(ticker, ticker) for ticker in tickers},
            self._prices.adjusted_closes(self._window(day), tickers),
            self.bars(day),
            [self._headlines[key] for key in recent],
            filings,
            [self._splits[key] for key in sorted(self._splits)],
        )

    def _window(self, day: date) -> list[date]:
        return self._calendar.days_ending(day, WINDOW + _LEAD_IN)


def _headline_key(item: Headline) -> tuple[datetime, str, str]:
    return item.published, item.ticker, item.text


def _filing_key(filing: Filing) -> tuple[date, date, str, str]:
    return filing.filed, filing.period_end, filing.ticker, filing.timeframe
