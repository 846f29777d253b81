"""Asks Yahoo about a few tickers at a time, backs off when refused, and gives up when it is down."""

import multiprocessing
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum
from multiprocessing.pool import ThreadPool
from threading import Lock
from time import sleep
from typing import TypeVar

from tenacity import RetryCallState, Retrying

from paperfund.market.yahoo.yfinance_setup import load_yfinance

T = TypeVar("T")

_THREADS = 4
_TIMEOUT_SECONDS = 6.0  # the timeout for interactive commands


class YahooFailure(Enum):
    FAILED = "The request to Yahoo failed."
    LIMITED = "Yahoo is limiting requests."


_SECONDS_BEFORE_RETRY = {YahooFailure.FAILED: (1, 4, 0), YahooFailure.LIMITED: (10, 30, 0)}


class Requester:
    """Retries and outage state for one kind of request, since Yahoo's news can be down while its prices are not."""

    def __init__(self, *, patient: bool) -> None:
        """Without `patient`, for interactive commands, there are no retries and a short timeout."""
        self.outage: YahooFailure | None = None
        self._tries = 3 if patient else 1
        self._timeout = None if patient else _TIMEOUT_SECONDS
        # After this many tickers in a row have failed every try, Yahoo is taken to be down.
        self._down_after = 2 * _THREADS if patient else _THREADS
        self._failed_in_a_row, self._lock = 0, Lock()

    def ask(self, request: Callable[[str], T], tickers: Sequence[str]) -> dict[str, T | YahooFailure]:
        if not tickers:
            return {}
        load_yfinance()  # before the threads, which would each set it up
        answers: dict[str, T | YahooFailure] = dict.fromkeys(tickers, YahooFailure.FAILED)
        # Unlike an executor's, these threads cannot hold up the exit while a request hangs.
        with ThreadPool(_THREADS) as pool, suppress(multiprocessing.TimeoutError):
            results = pool.imap_unordered(lambda ticker: (ticker, self._with_retries(request, ticker)), tickers)
            answers.update(results.next(self._timeout) for _ in tickers)
        return answers

    def _with_retries(self, request: Callable[[str], T], ticker: str) -> T | YahooFailure:
        # Any exception is retried: yfinance lets through whatever its transport or a misshapen reply raises.
        retrying = Retrying(
            sleep=sleep,
            stop=lambda state: state.attempt_number >= self._tries,
            wait=lambda state: _SECONDS_BEFORE_RETRY[_failure(state)][state.attempt_number - 1],
            retry_error_callback=_failure,
        )
        answer: T | YahooFailure = retrying(lambda: self.outage or request(ticker))
        with self._lock:
            self._failed_in_a_row = self._failed_in_a_row + 1 if isinstance(answer, YahooFailure) else 0
            if isinstance(answer, YahooFailure) and self._failed_in_a_row >= self._down_after:
                self.outage = answer
        return answer


def _failure(state: RetryCallState) -> YahooFailure:
    is_limited = state.outcome and isinstance(state.outcome.exception(), load_yfinance().exceptions.YFRateLimitError)
    return YahooFailure.LIMITED if is_limited else YahooFailure.FAILED
