"""One source for several funds that run side by side, so that all get the same data and it is fetched once."""

from collections.abc import Callable, Container, Mapping, Sequence
from datetime import date, datetime
from threading import Lock
from typing import Any, TypeVar

from paperfund.fund.market_data import Bar, Company, Document, Filing, Flag, Headline
from paperfund.market.source import Source

T = TypeVar("T")

_ANSWERS_KEPT = 64  # more than a day takes, and too few to grow with a backtest


class SharedSource(Source):
    def __init__(self, source: Source) -> None:
        self._source, self._lock = source, Lock()
        self.name, self.delay = source.name, source.delay
        self._answers: dict[str, list[Any]] = {}
        self._news: dict[str, list[Headline]] = {}

    def fix_news(self, tickers: Sequence[str], headlines: Sequence[Headline]) -> None:
        """These stocks get the news that another fund has already stored, since a live source's changes by the hour."""
        self._news = {ticker: [each for each in headlines if each.ticker == ticker] for ticker in tickers} | self._news

    @property
    def problems(self) -> Mapping[str, str]:
        with self._lock:
            return dict(self._source.problems)

    @property
    def flags(self) -> Sequence[Flag]:
        with self._lock:
            return tuple(self._source.flags)

    def check(self, tickers: Sequence[str], day: date, known: Container[str] = ()) -> None:
        with self._lock:
            self._source.check(tickers, day, known)

    def bars(self, after: Mapping[str, date], through: date) -> list[Bar]:
        return self._once(self._source.bars, after, through)

    def headlines(self, tickers: Sequence[str], after: datetime, through: datetime) -> list[Headline]:
        found = [each for ticker in tickers for each in self._news.get(ticker, ()) if after < each.published <= through]
        if others := [ticker for ticker in tickers if ticker not in self._news]:
            found += self._once(self._source.headlines, others, after, through)
        return sorted(found, key=lambda each: (each.ticker, each.published, each.text))

    def filings(self, tickers: Sequence[str], before: date) -> list[Filing]:
        return self._once(self._source.filings, tickers, before)

    def documents(self, ticker: str, before: date) -> list[Document]:
        return self._once(self._source.documents, ticker, before)

    def paragraphs(self, document: Document) -> list[tuple[str, str]]:
        return self._once(self._source.paragraphs, document)

    def earnings_dates(self, tickers: Sequence[str], day: date) -> dict[str, date]:
        with self._lock:
            return self._source.earnings_dates(tickers, day)

    def companies(self, tickers: Sequence[str]) -> list[Company]:
        return self._once(self._source.companies, tickers)

    def _once(self, ask: Callable[..., list[T]], *arguments: object) -> list[T]:
        question = f"{ask.__name__}{arguments!r}"
        with self._lock:
            if question not in self._answers:
                self._answers[question] = ask(*arguments)
                if len(self._answers) > _ANSWERS_KEPT:
                    del self._answers[next(iter(self._answers))]
            return list(self._answers[question])
