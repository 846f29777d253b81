"""The prices that really traded, from a history that Yahoo has restated for later splits."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from paperfund.fund.market_data import Bar
from paperfund.fund.money import without_zeros

_SIX_PLACES = Decimal("0.0000005")  # Yahoo rounds to six places after dividing
_FLOAT32_STEP = Decimal(2) ** -22  # the relative error from Yahoo's single precision


def as_traded(bars: Sequence[Bar]) -> list[Bar]:
    """One stock's bars, oldest first, without the adjustment for the later splits that they record."""
    traded, factor = [], Decimal(1)
    for bar in reversed(bars):
        traded.append(bar if factor == 1 else _before_splits(bar, factor))
        if bar.split > 0:
            factor *= bar.split
    return traded[::-1]


def before_dividends(bars: Sequence[Bar]) -> list[Bar]:
    """Undoes the adjustment for the bars' dividends, each of which lowered all earlier prices by its yield."""
    restored, factor, dividend = [], Decimal(1), Decimal(0)
    for bar in reversed(bars):
        if dividend and bar.close > 0:
            factor, dividend = factor + dividend / bar.close, Decimal(0)
        open_, high, low = (None if p is None else _rounded(p * factor) for p in (bar.open, bar.high, bar.low))
        whole = replace(bar, open=open_, high=high, low=low, close=_rounded(bar.close * factor))
        restored.append(bar if factor == 1 else whole)
        dividend += bar.dividend
    return restored[::-1]


def _rounded(price: Decimal) -> Decimal:
    """In whole cents, if Yahoo's single precision can explain the rest."""
    cents = round(price, 2)
    return without_zeros(cents if abs(cents - price) <= abs(price) * 8 * _FLOAT32_STEP else round(price, 6))


def _before_splits(bar: Bar, factor: Decimal) -> Bar:
    def price(restated: Decimal | None) -> Decimal | None:
        return None if restated is None else _multiplied(restated, factor)

    return replace(
        bar,
        close=_multiplied(bar.close, factor),
        open=price(bar.open),
        high=price(bar.high),
        low=price(bar.low),
        volume=None if bar.volume is None else round(bar.volume / factor),
        dividend=_multiplied(bar.dividend, factor),
    )


def _multiplied(restated: Decimal, factor: Decimal) -> Decimal:
    """The product, in whole cents if Yahoo's rounding can explain the rest, and otherwise in the fewest places."""
    product = restated * factor
    tolerance = _SIX_PLACES * factor + abs(product) * _FLOAT32_STEP
    candidates = (Decimal(f"{product:.{places}f}") for places in range(2, 9))
    return without_zeros(next((near for near in candidates if abs(near - product) <= tolerance), product))
