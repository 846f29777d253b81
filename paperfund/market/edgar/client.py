"""Asks EDGAR once for each company, within the SEC's rules for programs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from time import sleep
from typing import TYPE_CHECKING, Any, TypeVar

from paperfund.fund.errors import FundError
from paperfund.fund.market_data import Document, Filing
from paperfund.market.documents import html_paragraphs
from paperfund.market.edgar.reports import first_filed
from paperfund.market.edgar.submissions import listed_documents, press_release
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
        self._site_url = (base_url or "https://www.sec.gov").rstrip("/")
        self._data_url = (base_url or "https://data.sec.gov").rstrip("/")
        self._index_url = f"{self._site_url}/files/company_tickers.json"
        self._documents: dict[str, list[Document]] = {}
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

    def documents(self, ticker: str, before: date) -> list[Document]:
        """Among the company's last thousand filings or so. Raises FundError if the list could not be had."""
        if "." not in ticker and ticker not in self._documents:
            with self._client() as client:
                ciks = self._ciks_of(client, ticker)
                urls = {cik: f"{self._data_url}/submissions/CIK{cik:010d}.json" for cik in ciks}
                lists = [self._get(client, url, partial(listed_documents, ticker, cik)) for cik, url in urls.items()]
            if self.problem and (not ciks or None in lists):
                raise FundError(self.problem)
            self._documents[ticker] = sorted((d for each in lists for d in each or ()), key=lambda each: each.filed)
        return [document for document in self._documents.get(ticker, ()) if document.filed < before]

    def paragraphs(self, document: Document) -> list[tuple[str, str]]:
        with self._client() as client:
            text = self._get(client, f"{self._site_url}/Archives/edgar/data/{document.address}", str, is_json=False)
        if text is None:
            raise FundError(self.problem or _FAILED)
        return html_paragraphs(press_release(text) if document.form == "8-K" else text, document.form)

    def _fetch(self, tickers: list[str]) -> None:
        self._filings |= {ticker: [] for ticker in tickers}
        with suppress(FundError), self._client() as client:
            for ticker in tickers:
                urls = (
                    f"{self._data_url}/api/xbrl/companyfacts/CIK{cik:010d}.json"
                    for cik in self._ciks_of(client, ticker)
                )
                found = (
                    filing for url in urls for filing in self._get(client, url, partial(first_filed, ticker)) or ()
                )
                self._filings[ticker] = without_restatements(found)

    def _client(self) -> "httpx.Client":
        import httpx  # which funds without filings should not wait for

        try:
            return httpx.Client(
                headers={"User-Agent": self._user_agent}, timeout=_TIMEOUT_SECONDS, follow_redirects=True
            )
        except (ImportError, OSError, ValueError):  # a proxy or certificate setting that httpx cannot use
            self.problem = _FAILED
            raise FundError(_FAILED) from None

    def _ciks_of(self, client: "httpx.Client", ticker: str) -> tuple[int, ...]:
        if self._ciks is None:
            self._ciks = self._get(client, self._index_url, _ciks_by_ticker) or {}
        return (*_FORMER_CIKS.get(cik, ()), cik) if (cik := self._ciks.get(ticker)) else ()

    def _get(
        self, client: "httpx.Client", url: str, parse: Callable[[Any], Parsed], is_json: bool = True
    ) -> Parsed | None:
        if self._failed_in_a_row >= _DOWN_AFTER or self.problem == _REFUSED:
            return None  # to go on asking would prolong a block
        sleep(_SECONDS_BETWEEN_REQUESTS)
        try:
            reply = client.get(url)
            if reply.status_code in (403, 429):
                self.problem = _REFUSED
                return None
            has_no_facts = url != self._index_url and (reply.status_code == 404 or reply.text.strip() == "{}")
            parsed = (
                None
                if has_no_facts
                else parse(reply.raise_for_status().json() if is_json else reply.raise_for_status().text)
            )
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
