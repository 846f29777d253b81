"""One asset's prices, restated so that a share means the same on every day: one of today's."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from math import prod
from operator import attrgetter

from paperfund.fund.currencies import SUBUNITS
from paperfund.fund.market_data import Bar
from paperfund.household.portfolio.base import Activity
from paperfund.household.portfolio.periods import STALE_AFTER
from paperfund.household.portfolio.prices import COIN, Listed

_DAY = attrgetter("day")
# A close this many times a trade's price is in hundredths, and the trade in whole units.
_LIKE_HUNDREDTHS = 20


class AssetPrices:
    def __init__(self, bars: Sequence[Bar], currency: str, per_unit: int = 1) -> None:
        self.bars, self.currency, self.per_unit = bars, currency, per_unit
        self._splits = [bar for bar in bars if bar.split != 1]

    def split_since(self, day: date) -> Decimal:
        """How many shares one of that day has become."""
        return prod((bar.split for bar in self._splits if bar.day > day), start=Decimal(1))

    def split_near(self, day: date) -> Bar | None:
        return next((bar for bar in self._splits if abs(bar.day - day) <= STALE_AFTER), None)

    def on(self, day: date) -> tuple[Decimal, date] | None:
        """The last close by then, and its day."""
        if not (count := bisect_right(self.bars, day, key=_DAY)):
            return None
        bar = self.bars[count - 1]
        return bar.close / self.per_unit / self.split_since(bar.day), bar.day


def is_spin_off(bar: Bar) -> bool:
    """Yahoo gives one as a split of some odd ratio, such as 1.281, though no holder's shares change."""
    if not 1 < bar.split < 2 or not bar.split * 100 % 1:  # a dividend in shares is of whole percents
        return False
    return abs(Fraction(bar.split).limit_denominator(10) - Fraction(bar.split)) > Fraction(1, 2000)


def asset_prices(symbol: str, listed: Listed, trades: Sequence[Activity], base: str) -> AssetPrices:
    """Where the source leaves the currency open, the trades settle it."""
    paid_in = trades[0].currency if trades else base
    if listed.currencies:
        return AssetPrices(listed.bars, paid_in if paid_in in listed.currencies else listed.currencies[0])
    marks = AssetPrices(listed.bars, "USD" if COIN.fullmatch(symbol) else paid_in)
    last = next((trade for trade in reversed(trades) if trade.unit_price and trade.currency == marks.currency), None)
    if last and last.unit_price and listed.bars and marks.currency in dict(SUBUNITS.values()):
        mark = marks.on(max(last.day, listed.bars[0].day))
        if mark and mark[0] * marks.split_since(last.day) > last.unit_price * _LIKE_HUNDREDTHS:
            return AssetPrices(listed.bars, marks.currency, per_unit=100)
    return marks


def manual_asset_prices(listed: Listed | None, trades: Sequence[Activity]) -> AssetPrices:
    """The prices that its owner entered, and on other days those of its trades."""
    currency = listed.currencies[0] if listed and listed.currencies else trades[0].currency
    bars = {
        trade.day: Bar(trade.symbol, trade.day, trade.unit_price)
        for trade in trades
        if trade.currency == currency and trade.unit_price
    }
    bars |= {bar.day: bar for bar in (listed.bars if listed else ())}
    return AssetPrices([bars[day] for day in sorted(bars)], currency)
