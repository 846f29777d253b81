"""Tiingo's end-of-day prices, which are as traded. Each stock is fetched once for a command."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import BaseModel, Field, TypeAdapter

from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.market_data import Bar, Document, Filing
from paperfund.market.edgar.client import Edgar
from paperfund.market.source import Source

KEY_VARIABLE = "TIINGO_API_KEY"

# A longer history costs no more requests, and the free plan allows few.
_MIN_HISTORY = timedelta(days=2 * 366 + 14)
_TIMEOUT_SECONDS = 30
_DOWN_AFTER = 3  # failures in a row
_UNKNOWN = "Tiingo has no such ticker."
_FAILED = "The request to Tiingo failed."
_LIMITED = "Tiingo is limiting requests."
_REFUSED = f"Tiingo refused the key. Check {KEY_VARIABLE}."


class _Row(BaseModel):
    date: datetime
    close: Decimal | None = None
    open: Decimal | None = None
    high: Decimal | None = None
    low: Decimal | None = None
    volume: Decimal | None = None
    dividend: Decimal | None = Field(None, alias="divCash", ge=0)
    split: Decimal | None = Field(None, alias="splitFactor", ge=0)


@dataclass(frozen=True)
class _Fetched:
    since: date
    bars: list[Bar]
    problem: str = ""


class TiingoSource(Source):
    name = "tiingo"
    delay = timedelta(minutes=90)  # most prices are there by 17:30 in New York

    def __init__(self, secrets: Mapping[str, str], edgar: Edgar | None = None) -> None:
        self._key, self._edgar = secrets.get(KEY_VARIABLE, "").strip(), edgar
        self._url = secrets.get("TIINGO_BASE_URL", "https://api.tiingo.com").rstrip("/")
        self._fetched: dict[str, _Fetched] = {}
        self._outage = "" if self._key else f"{KEY_VARIABLE} is not set."
        self._failed_in_a_row = 0

    @property
    def problems(self) -> Mapping[str, str]:
        problems = {ticker: fetched.problem for ticker, fetched in self._fetched.items()}
        problems["filings"] = self._edgar.problem if self._edgar else ""
        return {name: problem for name, problem in problems.items() if problem}

    def check(self, tickers: Sequence[str], day: date, known: Container[str] = ()) -> None:
        if not self._key:
            raise BadInput(f"Tiingo needs a key. Set {KEY_VARIABLE} in the environment or in the fund's .env file.")
        problems = {ticker: self._history(ticker, day, day).problem for ticker in tickers if ticker not in known}
        if unknown := [ticker for ticker, problem in problems.items() if problem == _UNKNOWN]:
            raise BadInput(f"Tiingo has no ticker {', '.join(unknown[:10])}. Spell it like BRK-B, or take it out.")
        if failed := next(filter(None, problems.values()), ""):
            raise FundError(f"Could not look up the fund's stocks. {failed}")

    def bars(self, after: Mapping[str, date], through: date) -> list[Bar]:
        histories = (self._history(ticker, after[ticker], through).bars for ticker in sorted(after))
        return [bar for bars in histories for bar in bars if after[bar.ticker] < bar.day <= through]

    def filings(self, tickers: Sequence[str], before: date) -> list[Filing]:
        return self._edgar.filings(tickers, before) if self._edgar else []

    def documents(self, ticker: str, before: date) -> list[Document]:
        return self._edgar.documents(ticker, before) if self._edgar else []

    def paragraphs(self, document: Document) -> list[tuple[str, str]]:
        return self._edgar.paragraphs(document) if self._edgar else []

    def _history(self, ticker: str, since: date, through: date) -> _Fetched:
        if (fetched := self._fetched.get(ticker)) is None or (since < fetched.since and not fetched.problem):
            fetched = self._fetched[ticker] = self._fetch(ticker, min(since, through - _MIN_HISTORY))
        return fetched

    def _fetch(self, ticker: str, since: date) -> _Fetched:
        if self._outage:
            return _Fetched(since, [], self._outage)
        url, headers = (
            f"{self._url}/tiingo/daily/{quote(ticker, safe='')}/prices",
            {"Authorization": f"Token {self._key}"},
        )
        try:
            reply = httpx.get(url, params={"startDate": str(since)}, headers=headers, timeout=_TIMEOUT_SECONDS)
            self._outage = {401: _REFUSED, 403: _REFUSED, 429: _LIMITED}.get(reply.status_code, "")
            if self._outage or reply.status_code == 404:
                return _Fetched(since, [], self._outage or _UNKNOWN)
            bars = _bars(ticker, reply.raise_for_status().json(parse_float=Decimal))
        except (httpx.HTTPError, httpx.InvalidURL, ValueError):  # its text could hold the key
            self._failed_in_a_row += 1
            self._outage = _FAILED if self._failed_in_a_row >= _DOWN_AFTER else ""
            return _Fetched(since, [], _FAILED)
        self._failed_in_a_row = 0
        return _Fetched(since, bars)


def _bars(ticker: str, reply: Any) -> list[Bar]:
    """A row with no close gets a price of zero, so that the bar checks carry its split or dividend forward."""
    rows = {row.date.date(): row for row in TypeAdapter(list[_Row]).validate_python(reply)}
    return [
        Bar(
            ticker,
            day,
            row.close or Decimal(0),
            row.open,
            row.high,
            row.low,
            int(row.volume) if row.volume else None,
            row.dividend or Decimal(0),
            row.split or Decimal(1),
        )
        for day, row in sorted(rows.items())
    ]
