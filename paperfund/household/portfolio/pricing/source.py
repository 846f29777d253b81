"""Where a portfolio that holds no prices gets them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Protocol

from paperfund.fund.analysis.observation import NEWS_WINDOW
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.market_data import Bar, Company, Headline
from paperfund.household.portfolio.periods import DAY
from paperfund.market.source import Source

SYMBOL = re.compile(r"[\w^][\w.^=&:/+@!*-]{0,63}")
# Ghostfolio writes BTCUSD for what Yahoo calls BTC-USD.
COIN = re.compile(r"([A-Z0-9]{3,})-?USD")


@dataclass(frozen=True)
class Listed:
    bars: Sequence[Bar]  # as traded, oldest first
    currencies: tuple[str, ...]  # those it may be in, likeliest first; none if the source does not say
    company: Company | None = None


class Prices(Protocol):
    @property
    def name(self) -> str:
        """Shown as a price's source, so never a path."""

    def look_up(self, since: Mapping[str, date], through: date) -> dict[str, Listed | str]:
        """Each symbol's history from its day on, or a sentence on why there is none."""

    def headlines(self, symbol: str, after: datetime, through: datetime) -> Sequence[Headline]: ...


class NoPrices:
    """Knows nothing, and asks no one."""

    name = "no prices"

    def look_up(self, since: Mapping[str, date], through: date) -> dict[str, Listed | str]:
        return dict.fromkeys(since, "Prices are turned off.")

    def headlines(self, symbol: str, after: datetime, through: datetime) -> Sequence[Headline]:
        raise FundError("News is turned off along with prices. Leave out --no-prices to get it.")


class SourcePrices:
    """Any of the fund's market sources, all of whose prices are in the fund's currency."""

    def __init__(self, source: Source, currency: str) -> None:
        self._source, self._currency, self.name = source, currency, source.name

    def look_up(self, since: Mapping[str, date], through: date) -> dict[str, Listed | str]:
        return {symbol: self._listed(symbol, day, through) for symbol, day in since.items()}

    def headlines(self, symbol: str, after: datetime, through: datetime) -> Sequence[Headline]:
        return self._source.headlines([symbol], after, through)

    def _listed(self, symbol: str, since: date, through: date) -> Listed | str:
        if not (bars := [bar for bar in self._source.bars({symbol: since - DAY}, through) if bar.close > 0]):
            return "The fund's source has none."
        return Listed(bars, (self._currency,), next(iter(self._source.companies([symbol])), None))


def asked_symbol(written: str) -> str:
    if not SYMBOL.fullmatch(written.strip()):
        raise BadInput(f"{written[:40]!r} is not a symbol. Write it like MSFT or VOD.L.")
    return written.strip().upper()


def spellings(symbol: str) -> list[str]:
    coin = COIN.fullmatch(symbol)
    return list(dict.fromkeys([f"{coin[1]}-USD", symbol])) if coin else [symbol]


def last_weeks_news(prices: Prices, symbol: str, today: date) -> list[Headline]:
    through = datetime.combine(today, time.max, UTC)
    found = prices.headlines(asked_symbol(symbol), through - NEWS_WINDOW, through)
    return sorted(found, key=lambda headline: headline.published, reverse=True)
