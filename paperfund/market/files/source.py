"""A market source on a folder of files. Each file is read once, when first needed."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

from paperfund.fund.errors import BadInput
from paperfund.fund.market_data import Bar, Company, Document, Filing, Headline
from paperfund.market.files.documents import list_documents, read_document
from paperfund.market.files.earnings import Announcement, next_report, read_earnings
from paperfund.market.files.folder import FolderListing, PriceFolder
from paperfund.market.files.fundamentals import read_fundamentals
from paperfund.market.files.news import read_news
from paperfund.market.files.prices import PriceFile
from paperfund.market.files.sectors import read_sectors
from paperfund.market.source import Source, check_extras
from paperfund.tabular import values

_Item = TypeVar("_Item", Headline, Filing, Company)

_DAY = attrgetter("day")
_PUBLISHED = attrgetter("published")
_FILED = attrgetter("filed")


class FileSource(Source):
    """Price files, and optionally sectors.csv, news.jsonl, fundamentals.csv, earnings.csv and filings/."""

    name = "files"

    def __init__(self, folder: Path, currency: str = "USD") -> None:
        self._folder = folder
        self._currency = currency
        self._bars: dict[str, list[Bar]] = {}

    def check(self, tickers: Sequence[str], day: date, known: Container[str] = ()) -> None:
        self._prices.require(tickers)
        histories = [bars for ticker in tickers if (bars := self._history(ticker))]
        # Read now, so that a fault in one of them cannot stop a run half way.
        _ = self._companies, self._headlines, self._filings
        check_extras(self, tickers, day, known)
        where = f"The price files in {self._prices.path}"
        if not histories:
            raise BadInput(f"{where} have no rows for these tickers. Add bars, one row for each trading day.")
        first, last = min(bars[0].day for bars in histories), max(bars[-1].day for bars in histories)
        if day > last:
            raise BadInput(f"{where} end on {last}. Add bars up to {day}, or pass a date up to {last}.")
        if day < first:
            raise BadInput(f"{where} begin on {first}. Add bars from {day}, or pass a date from {first} on.")

    def bars(self, after: Mapping[str, date], through: date) -> list[Bar]:
        found = []
        for ticker in sorted(after):
            bars = self._history(ticker)
            found += bars[bisect_right(bars, after[ticker], key=_DAY) : bisect_right(bars, through, key=_DAY)]
        return found

    def headlines(self, tickers: Sequence[str], after: datetime, through: datetime) -> list[Headline]:
        found = []
        for ticker in sorted(set(tickers)):
            if news := self._headlines.get(values.ticker(ticker)):
                recent = news[bisect_right(news, after, key=_PUBLISHED) : bisect_right(news, through, key=_PUBLISHED)]
                found += recent if news[0].ticker == ticker else [_renamed(ticker, each) for each in recent]
        return found

    def filings(self, tickers: Sequence[str], before: date) -> list[Filing]:
        found = []
        for ticker in sorted(set(tickers)):
            if filings := self._filings.get(values.ticker(ticker)):
                found += [_renamed(ticker, filing) for filing in filings[: bisect_left(filings, before, key=_FILED)]]
        return found

    def documents(self, ticker: str, before: date) -> list[Document]:
        folder = self._documents.find(ticker) if self._documents else None
        return [document for document in list_documents(ticker, folder) if document.filed < before] if folder else []

    def paragraphs(self, document: Document) -> list[tuple[str, str]]:
        return read_document(document)

    def earnings_dates(self, tickers: Sequence[str], day: date) -> dict[str, date]:
        listed = ((ticker, self._earnings.get(values.ticker(ticker))) for ticker in tickers if self._earnings)
        return {ticker: due for ticker, each in listed if each and (due := next_report(each, day))}

    def companies(self, tickers: Sequence[str]) -> list[Company]:
        return [
            _renamed(ticker, company)
            for ticker in sorted(set(tickers))
            if (company := self._companies.get(values.ticker(ticker)))
        ]

    def _history(self, ticker: str) -> list[Bar]:
        if ticker not in self._bars:
            file = self._prices.find(ticker)
            self._bars[ticker] = file.history(ticker, self._currency).bars if file else []
        return self._bars[ticker]

    @cached_property
    def _listing(self) -> FolderListing:
        return FolderListing(self._folder)

    @cached_property
    def _prices(self) -> PriceFolder:
        return PriceFolder(self._listing)

    @cached_property
    def _companies(self) -> dict[str, Company]:
        path = self._listing.find("sectors.csv") or self._listing.find_data("sectors")
        return read_sectors(path) if path else {}

    @cached_property
    def _headlines(self) -> dict[str, list[Headline]]:
        path = self._listing.find("news.jsonl") or self._listing.find_data("news")
        return read_news(path) if path else {}

    @cached_property
    def _documents(self) -> FolderListing | None:
        folder = self._listing.find("filings")
        return FolderListing(folder) if folder and folder.is_dir() else None

    @cached_property
    def _earnings(self) -> dict[str, list[Announcement]]:
        path = self._listing.find("earnings.csv")
        return read_earnings(path) if path else {}

    @cached_property
    def _filings(self) -> dict[str, list[Filing]]:
        path = self._listing.find("fundamentals.csv") or self._listing.find_data("fundamentals")
        return read_fundamentals(path, self._currency) if path else {}


class PortfolioFileSource(FileSource):
    """For a portfolio: each file may be in a currency of its own, and need not be in a `prices` folder."""

    name = "price files"

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise BadInput(f"There is no folder {folder}. Give --prices a folder with files such as MSFT.csv.")
        super().__init__(folder)
        self._currencies: dict[str, tuple[str, ...]] = {}

    def currencies(self, ticker: str) -> tuple[str, ...]:
        return self._currencies.get(ticker, ())

    def _history(self, ticker: str) -> list[Bar]:
        if self._listing.find("prices") or self._listing.find_data("prices"):
            file = self._prices.find(ticker)
        else:  # only by name: a list of activities among loose files would pass for a table of prices
            file = PriceFile(path) if (path := self._listing.find_data(ticker, f"{ticker}.us")) else None
        if file is None:
            return []
        stated = self._currencies[ticker] = file.currencies(ticker)
        return file.history(ticker, next(iter(stated), None)).bars


def _renamed(ticker: str, item: _Item) -> _Item:
    """The item under the caller's spelling of its ticker."""
    return item if item.ticker == ticker else replace(item, ticker=ticker)
