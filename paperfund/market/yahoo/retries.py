"""Asks Yahoo about a few tickers at a time, backs off when refused, and gives up when it is down."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from threading import Lock
from time import sleep
from typing import TypeVar

from paperfund.market.yahoo.library import load_yfinance

Answer = TypeVar("Answer")

_AT_A_TIME = 4
_TRIES = 3
# This many tickers in a row, each tried in full, mean that the fault is not theirs.
_DOWN_AFTER = 2 * _AT_A_TIME


class YahooFailure(Enum):
    FAILED = "The request to Yahoo failed."
    LIMITED = "Yahoo is limiting requests."


_SECONDS_BEFORE_RETRY = {YahooFailure.FAILED: (1, 4), YahooFailure.LIMITED: (10, 30)}


class Requester:
    """For one kind of request, since Yahoo's news can be down while its prices are not."""

    def __init__(self) -> None:
        self.outage: YahooFailure | None = None
        self._failed_in_a_row = 0
        self._lock = Lock()

    def ask(self, request: Callable[[str], Answer], tickers: Sequence[str]) -> dict[str, Answer | YahooFailure]:
        if not tickers:
            return {}
        load_yfinance()  # before the threads, which would each set it up
        with ThreadPoolExecutor(_AT_A_TIME) as pool:
            return dict(zip(tickers, pool.map(lambda ticker: self._persist(request, ticker), tickers), strict=True))

    def _persist(self, request: Callable[[str], Answer], ticker: str) -> Answer | YahooFailure:
        for tried in range(_TRIES):
            if self.outage:
                return self.outage
            try:
                answer = request(ticker)
            except load_yfinance().exceptions.YFRateLimitError:
                failure = YahooFailure.LIMITED
            except Exception:  # yfinance lets through whatever its transport or a misshapen reply raises
                failure = YahooFailure.FAILED
            else:
                self._count(None)
                return answer
            if tried + 1 < _TRIES:
                sleep(_SECONDS_BEFORE_RETRY[failure][tried])
        self._count(failure)
        return failure

    def _count(self, failure: YahooFailure | None) -> None:
        with self._lock:
            self._failed_in_a_row = self._failed_in_a_row + 1 if failure else 0
            if self._failed_in_a_row >= _DOWN_AFTER:
                self.outage = failure
