"""Prices and news for a portfolio's holdings, from a market source."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import groupby
from operator import attrgetter

from paperfund.fund.analysis.observation import NEWS_WINDOW
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.market_data import Bar, Company, Headline
from paperfund.household.portfolio.periods import DAY
from paperfund.market.source import Source

SYMBOL = re.compile(r"[\w^][\w.^=&:/+@!*-]{0,63}")
# Ghostfolio writes BTCUSD for what Yahoo calls BTC-USD.
COIN = re.compile(r"([A-Z0-9]{3,})-?USD")
_TICKER = attrgetter("ticker")


@dataclass(frozen=True)
class Listed:
    bars: Sequence[Bar]  # as traded, oldest first
    currencies: tuple[str, ...]  # those it may be in, likeliest first; none if the source does not say
    company: Company | None = None


class Prices:
    """A market source as a portfolio uses it. With none, nothing is looked up."""

    def __init__(self, open_source: Callable[[], Source] | None = None, currency: str | None = None) -> None:
        """A source keeps what it has fetched, so each look-up opens a new one.

        `currency` is that of prices whose source names none.
        """
        self._open, self._usual = open_source, (currency,) if currency else ()
        self._companies: dict[str, Company] = {}
        self.name = open_source().name if open_source else "no prices"

    def look_up(self, since: Mapping[str, date], through: date) -> dict[str, Listed | str]:
        """Each symbol's history from its day on, or a sentence on why there is none."""
        if not self._open:
            return dict.fromkeys(since, "Prices are turned off.")
        source, found = self._open(), dict[str, Listed | str]()
        # A file under the very name comes first, but Yahoo knows only its own spelling.
        for spelling in (_ticker,) if self.name == "yahoo" else (str, _ticker):
            wanted = {spelling(symbol): symbol for symbol in since if not isinstance(found.get(symbol), Listed)}
            bars = source.bars({ticker: since[symbol] - DAY for ticker, symbol in wanted.items()}, through)
            priced = {ticker: list(each) for ticker, each in groupby((b for b in bars if b.close > 0), _TICKER)}
            new = [ticker for ticker in priced if ticker not in self._companies and not ticker.endswith("=X")]
            self._companies |= {company.ticker: company for company in source.companies(new)}
            for ticker, symbol in wanted.items():
                if ticker in priced:
                    stated = source.currencies(ticker)
                    currencies = self._usual if not stated or set(stated) & set(self._usual) else stated
                    found[symbol] = Listed(priced[ticker], currencies, self._companies.get(ticker))
                else:
                    problem = source.problems.get(ticker)
                    found[symbol] = (
                        f"{problem} Try later, or pass --prices DIR." if problem else f"None is in the {self.name}."
                    )
        return found

    def last_weeks_news(self, symbol: str, today: date) -> list[Headline]:
        if not self._open:
            raise FundError("News is turned off along with prices. Leave out --no-prices to get it.")
        source, through = self._open(), datetime.combine(today, time.max, UTC)
        found = source.headlines([_ticker(asked_symbol(symbol))], through - NEWS_WINDOW, through)
        if problem := source.problems.get("news"):
            raise FundError(f"{problem} Try later.")
        return found[::-1]


def asked_symbol(written: str) -> str:
    if not SYMBOL.fullmatch(written.strip()):
        raise BadInput(f"{written[:40]!r} is not a symbol. Write it like MSFT or VOD.L.")
    return written.strip().upper()


def _ticker(symbol: str) -> str:
    return f"{coin[1]}-USD" if (coin := COIN.fullmatch(symbol)) else symbol
