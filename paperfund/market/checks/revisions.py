"""Infers splits and dividends from a source's changes to prices that are already stored."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from paperfund.fund.market_data import Bar

_ROUNDING = Decimal("0.011")  # of two prices that are given in cents
_WRONG_UNIT = Decimal(60)
_SPLIT_SIZED = Decimal("1.4")


def with_implied_actions(offered: Sequence[Bar], stored: Mapping[date, Bar]) -> list[Bar]:
    """An adjusted file lowers every earlier close on an ex-date, and may not list the dividend at all."""
    scales = [bar.close / stored[bar.day].close if bar.day in stored else Decimal(1) for bar in offered]
    bars = list(offered)
    for n in range(3, len(bars)):
        before, bar = offered[n - 1], offered[n]
        if before.day not in stored or abs(scales[n - 1] - 1) <= (noise := _ROUNDING / before.close):
            continue
        is_uneven = any(abs(scale / scales[n - 1] - 1) > noise for scale in scales[n - 3 : n - 1])
        if is_uneven or any(each.day in stored and each.close == stored[each.day].close for each in offered[:n]):
            continue  # isolated corrections are not an adjustment, which would change every earlier close
        step, is_lasting = scales[n - 1] / scales[n], scales[n] == 1 or _is_near(scales[n : n + 2], noise)
        if bar.dividend and abs(scales[n] - 1) > Decimal("0.1") and abs(step - 1) <= noise:
            bars[n] = _with_dividend(bar, bar.dividend / scales[n], stored)  # it was restated with the prices
        elif bar.dividend or bar.split != 1 or not is_lasting or not 1 / _WRONG_UNIT < step < _WRONG_UNIT:
            continue
        elif not 1 / _SPLIT_SIZED < step < _SPLIT_SIZED:
            ratio = Decimal(f"{1 / step:.3g}") if step < 1 else round(1 / Decimal(f"{step:.3g}"), 12)
            bars[n] = replace(bar, split=ratio)
        elif step < 1 - 2 * noise and scales[n - 1] < 1:
            bars[n] = _with_dividend(bar, stored[before.day].close * (1 - step), stored)
    return bars


def _is_near(scales: Sequence[Decimal], noise: Decimal) -> bool:
    return len(scales) == 2 and abs(scales[0] / scales[1] - 1) <= noise


def _with_dividend(bar: Bar, amount: Decimal, stored: Mapping[date, Bar]) -> Bar:
    """An inferred amount is only as precise as the prices, so a stored one within their rounding is preferred."""
    known = stored[bar.day].dividend if bar.day in stored else Decimal(0)
    return replace(bar, dividend=known if known and abs(known - amount) <= 2 * _ROUNDING else round(amount, 4))
