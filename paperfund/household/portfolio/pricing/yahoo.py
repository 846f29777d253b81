"""Prices from Yahoo, in whichever currency it quotes them. Someone is waiting, so nothing is tried twice."""

import multiprocessing
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from multiprocessing.pool import ThreadPool
from typing import TypeVar

from paperfund.fund.errors import FundError
from paperfund.fund.market_data import Company, Headline
from paperfund.household.portfolio.pricing.source import Listed, spellings
from paperfund.market.yahoo.chart import fetch_chart
from paperfund.market.yahoo.library import load_yfinance
from paperfund.market.yahoo.news import fetch_company, fetch_headlines

T = TypeVar("T")

_AT_A_TIME = 4
_SECONDS_OF_SILENCE = 6.0
_UNREACHABLE = "Yahoo could not be reached. Try later, or pass --prices DIR."


class YahooPrices:
    name = "yahoo"

    def __init__(self) -> None:
        self._companies: dict[str, Company | None] = {}

    def look_up(self, since: Mapping[str, date], through: date) -> dict[str, Listed | str]:
        charts = _ask(lambda symbol: fetch_chart(spellings(symbol)[0], since[symbol]), list(since))
        unnamed = [symbol for symbol, chart in charts.items() if chart and symbol not in self._companies]
        self._companies |= _ask(lambda symbol: fetch_company(spellings(symbol)[0]), unnamed)
        found: dict[str, Listed | str] = dict.fromkeys(since, _UNREACHABLE)
        for symbol, chart in charts.items():
            bars = [bar for bar in chart.bars if bar.day <= through and bar.close > 0] if chart else []
            if chart and chart.currency and bars:
                found[symbol] = Listed(bars, (chart.currency,), self._companies.get(symbol))
            else:
                found[symbol] = "Yahoo has none under that spelling."
        return found

    def headlines(self, symbol: str, after: datetime, through: datetime) -> Sequence[Headline]:
        if not (answers := _ask(fetch_headlines, spellings(symbol)[:1])):
            raise FundError(f"There is no news of {symbol} to hand. {_UNREACHABLE}")
        return [headline for news in answers.values() for headline in news if after < headline.published <= through]


def _ask(request: Callable[[str], T], symbols: Sequence[str]) -> dict[str, T]:
    """Those that failed are left out. A run of failures, or a silence, ends the asking."""
    if not symbols:
        return {}
    load_yfinance()  # before the threads, which would each set it up
    answers: dict[str, T] = {}
    failed: list[str] = []

    def attempt(symbol: str) -> None:
        if len(failed) < _AT_A_TIME:
            try:
                answers[symbol] = request(symbol)
                failed.clear()
            except Exception:  # yfinance lets through whatever its transport or a misshapen reply raises
                failed.append(symbol)

    # Unlike an executor's, these threads cannot hold up the exit while a request hangs.
    with ThreadPool(_AT_A_TIME) as pool, suppress(multiprocessing.TimeoutError):
        attempts = pool.imap_unordered(attempt, symbols)
        for _ in symbols:
            attempts.next(_SECONDS_OF_SILENCE)
    return dict(answers)
