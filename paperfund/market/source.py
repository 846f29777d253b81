"""What the fund asks of any supplier of market data."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Protocol

from paperfund.fund.inputs import Bar, Company, Filing, Headline


class Source(Protocol):
    """Results are sorted by ticker and then oldest first, and hold no repeats."""

    name: str  # shown as a fact's source, so never a path

    def check(self, tickers: Sequence[str], day: date) -> None:
        """Raise BadInput, before a run starts, if this source cannot serve these tickers on `day`."""

    def bars(self, after: Mapping[str, date], through: date) -> list[Bar]:
        """Each ticker's bars with `after[ticker] < day <= through`. An unknown ticker has none."""

    def headlines(self, tickers: Sequence[str], after: datetime, through: datetime) -> list[Headline]:
        """Headlines with `after < published <= through`."""

    def filings(self, tickers: Sequence[str], before: date) -> list[Filing]:
        """Reports with `filed < before`: one filed that day may have come after the close."""

    def companies(self, tickers: Sequence[str]) -> list[Company]:
        """Names and sectors, of only those tickers that the source knows."""
