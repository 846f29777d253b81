"""The one protocol for a supplier of prices, news and filings, to a fund or to a portfolio."""

from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Protocol

from paperfund.fund.market_data import Bar, Company, Document, Filing, Flag, Headline


class Source(Protocol):
    """Only `name` and `bars` are needed. Results are sorted by ticker and then oldest first, and hold no repeats."""

    name: str  # shown as a fact's source, so never a path
    delay: timedelta = timedelta(0)  # how long after the close a day's bars are final

    @property
    def problems(self) -> Mapping[str, str]:
        """Why the last request gave nothing, by ticker or under "news" or "filings". These are published."""
        return {}

    @property
    def flags(self) -> Sequence[Flag]:
        """Flags for data that was left out of the bars returned."""
        return ()

    def check(self, tickers: Sequence[str], day: date, known: Container[str] = ()) -> None:
        """Raise BadInput, before a run starts, if this source cannot serve these tickers on `day`.

        A live source lets those in `known` pass: a holding that it has dropped must not block the fund.
        """
        return

    def bars(self, after: Mapping[str, date], through: date) -> list[Bar]:
        """Each ticker's bars with `after[ticker] < day <= through`. An unknown ticker has none."""

    def headlines(self, tickers: Sequence[str], after: datetime, through: datetime) -> list[Headline]:
        """Headlines with `after < published <= through`."""
        return []

    def filings(self, tickers: Sequence[str], before: date) -> list[Filing]:
        """Reports with `filed < before`: one filed that day may have come after the close."""
        return []

    def documents(self, ticker: str, before: date) -> list[Document]:
        """Those with `filed < before`. Nothing is downloaded but the list."""
        return []

    def paragraphs(self, document: Document) -> list[tuple[str, str]]:
        """The document's prose, each paragraph after its section's name. Raises FundError if it cannot be had."""
        return []

    def earnings_dates(self, tickers: Sequence[str], day: date) -> dict[str, date]:
        """The next day on which each is to report, from `day` on, as announced before `day`."""
        return {}

    def companies(self, tickers: Sequence[str]) -> list[Company]:
        """Names and sectors, of only those tickers that the source knows."""
        return []

    def currencies(self, ticker: str) -> tuple[str, ...]:
        """The currencies that the ticker's bars may be in, likeliest first. Empty if the source does not say."""
        return ()


def check_extras(source: Source, tickers: Sequence[str], day: date, known: Container[str]) -> None:
    """Only a fund that has not begun is refused for these files. A running one has stops that must not wait."""
    if not any(ticker in known for ticker in tickers):
        source.earnings_dates(tickers, day)
        for ticker in tickers:
            source.documents(ticker, day)


def without_restatements(filings: Iterable[Filing]) -> list[Filing]:
    """Each period as first filed, by ticker and filing date. A restatement would count twice in a yearly sum."""
    first: dict[tuple[str, date, str], Filing] = {}
    for filing in sorted(filings, key=lambda filing: (filing.ticker, filing.filed)):
        first.setdefault((filing.ticker, filing.period_end, filing.timeframe), filing)
    return list(first.values())
