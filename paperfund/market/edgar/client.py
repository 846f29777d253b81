"""Asks EDGAR once for each company, within the SEC's rules for programs."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from time import sleep
from typing import TYPE_CHECKING, Any, TypeVar

from paperfund.fund.market_data import Filing
from paperfund.market.edgar.reports import first_filed
from paperfund.market.source import without_restatements

if TYPE_CHECKING:
    import httpx

Parsed = TypeVar("Parsed")

_SECONDS_BETWEEN_REQUESTS = 0.2  # the SEC allows ten a second
_TIMEOUT_SECONDS = 20
_DOWN_AFTER = 3  # failures in a row
_FORMER_CIKS = {2115436: (34088,)}  # ExxonMobil filed under another number before it changed its holding company
_FAILED = "A request to the SEC failed, so some reports may be missing."
_REFUSED = "The SEC refused or limited requests, so some reports may be missing. Check the contact address."


class Edgar:
    """A failed request raises nothing: it leaves a message in `problem`, and the next command asks again."""

    def __init__(self, contact: str, base_url: str | None = None) -> None:
        self.problem = ""
        # A header is one line of ASCII.
        self._user_agent = " ".join(["paperfund", *contact.encode("ascii", "ignore").decode().split()])
        self._index_url = f"{(base_url or 'https://www.sec.gov').rstrip('/')}/files/company_tickers.json"
        self._facts_url = f"{(base_url or 'https://data.sec.gov').rstrip('/')}/api/xbrl/companyfacts"
        self._ciks: dict[str, int] | None = None
        self._filings: dict[str, list[Filing]] = {}
        self._failed_in_a_row = 0

    def filings(self, tickers: Sequence[str], before: date) -> list[Filing]:
        """Reports with `filed < before`, by ticker and then in the order filed."""
        # Yahoo's suffix for an exchange outside the US: BA.L is not Boeing.
        domestic = sorted({ticker for ticker in tickers if "." not in ticker})
        if new := [ticker for ticker in domestic if ticker not in self._filings]:
            self._fetch(new)
        return [filing for ticker in domestic for filing in self._filings[ticker] if filing.filed < before]

    def _fetch(self, tickers: list[str]) -> None:
        import httpx  # which funds without filings should not wait for

        self._filings |= {ticker: [] for ticker in tickers}
        headers = {"User-Agent": self._user_agent}
        try:
            client = httpx.Client(headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=True)
        except (ImportError, OSError, ValueError):  # a proxy or certificate setting that httpx cannot use
            self.problem = _FAILED
            return
        with client:
            if self._ciks is None:
                self._ciks = self._get(client, self._index_url, _ciks_by_ticker) or {}
            for ticker in tickers:
                if cik := self._ciks.get(ticker):
                    urls = (f"{self._facts_url}/CIK{each:010d}.json" for each in (*_FORMER_CIKS.get(cik, ()), cik))
                    found = (
                        filing for url in urls for filing in self._get(client, url, partial(first_filed, ticker)) or ()
                    )
                    self._filings[ticker] = without_restatements(found)

    def _get(self, client: "httpx.Client", url: str, parse: Callable[[Any], Parsed]) -> Parsed | None:
        if self._failed_in_a_row >= _DOWN_AFTER or self.problem == _REFUSED:
            return None  # to go on asking would prolong a block
        sleep(_SECONDS_BETWEEN_REQUESTS)
        try:
            reply = client.get(url)
            if reply.status_code in (403, 429):
                self.problem = _REFUSED
                return None
            has_no_facts = url != self._index_url and (reply.status_code == 404 or reply.text.strip() == "{}")
            parsed = None if has_no_facts else parse(reply.raise_for_status().json())
        except Exception:  # the transport's errors, and whatever a misshapen reply causes
            self.problem = _FAILED
            self._failed_in_a_row += 1
            return None
        self._failed_in_a_row = 0
        return parsed


def _ciks_by_ticker(index: dict[str, Any]) -> dict[str, int]:
    if not index:
        raise ValueError("the list of companies is empty")
    return {company["ticker"]: int(company["cik_str"]) for company in index.values()}
