"""Judges whether a large price move is real, an error or an unrecorded split."""

from collections.abc import Sequence
from math import log
from statistics import median
from typing import Literal

from paperfund.fund.market_data import Bar

Verdict = Literal["sound", "doubtful", "unexplained"]

RECENT = 20  # bars over which the usual volume is measured

# Sizes are logarithms, so that a rise and the fall that undoes it are alike.
_LARGE, _LARGE_WITH_NO_RANGE = log(1.15), log(1.25)
JUMP = log(1.8)  # Occidental opened 1.72 times lower on 2020-03-09, and a two-for-one split is 2
_WRONG_UNIT = log(50)
_SAME_LEVEL = log(1.1)
_NEAR = 0.04
_QUIET = 1.5
_SPLITS = (2, 2.5, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25, 30, 40, 50)
_HEAVY = 3  # times the usual money traded. A split multiplies the shares traded, and leaves the money alone


def log_returns(before: Bar, bar: Bar) -> tuple[float, float]:
    """Log returns from the previous close to the open and to the close, adjusted for the split and the dividend."""
    dividend, split, previous = bar.dividend, bar.split, before.close
    return log((bar.first_price + dividend) * split / previous), log((bar.close + dividend) * split / previous)


def gap(before: Bar, bar: Bar) -> float:
    """The part of the log return that both the open and the close show."""
    opening, closing = log_returns(before, bar)
    return min(opening, closing, key=abs) if opening * closing > 0 else 0


def is_calm(before: Bar, bar: Bar) -> bool:
    return max(map(abs, log_returns(before, bar))) < _LARGE


def judge(earlier: Sequence[Bar], bar: Bar) -> Verdict:
    """`earlier` are trusted, oldest first. A doubtful bar is used and flagged, and an unexplained one is not used."""
    before = earlier[-1]
    if is_calm(before, bar):
        return "sound"
    (opening, closing), jump = log_returns(before, bar), abs(gap(before, bar))
    move, day_range = max(abs(opening), abs(closing)), _range(bar)
    money, shares = _relative_volume(earlier[-RECENT:], bar)
    if jump > _WRONG_UNIT:
        return "unexplained"
    if _reverts(earlier, bar):
        return "sound"
    # A volume that never changes was not measured, and so cannot be called quiet.
    is_measured = money > 0 and len({each.volume for each in earlier[-RECENT:]}) > 1
    if day_range >= move / 2:  # one wrong trade widens the range too
        return "unexplained" if move > JUMP and is_measured and money < _QUIET else "sound"
    is_three_for_two = jump > log(1.3) and any(abs(each + log(1.5)) < _NEAR for each in (opening, closing))
    if min(money, shares) >= _HEAVY:
        is_like_a_split = is_three_for_two or any(abs(opening + log(each)) < _NEAR for each in _SPLITS if each != 2.5)
        return "doubtful" if is_like_a_split else "sound"
    if jump > JUMP:
        return "sound" if shares >= _HEAVY and is_no_split(before, bar) else "unexplained"
    if is_three_for_two or (bar.split != 1 and jump > log(1.2)):
        return "unexplained"
    is_narrow = day_range < 0.4 * move if day_range else move > _LARGE_WITH_NO_RANGE
    return "doubtful" if is_measured and is_narrow else "sound"


def is_no_split(before: Bar, bar: Bar) -> bool:
    """Whether a jump is of a size that neither a split nor a wrong unit would make."""
    size = abs(log_returns(before, bar)[0])
    return bar.split == 1 and JUMP < size < _WRONG_UNIT and all(abs(size - log(each)) > 0.06 for each in _SPLITS)


def is_same_level(first: Bar, second: Bar) -> bool:
    return abs(log(second.first_price / first.close)) < _SAME_LEVEL


def _reverts(earlier: Sequence[Bar], bar: Bar) -> bool:
    """Whether the price is back at its level from before a wrong price that was accepted."""
    recent = earlier[-4:]
    if any(each.split != 1 for each in (*recent[1:], bar)) or is_same_level(recent[-1], bar):
        return False
    return abs(log(bar.close / bar.first_price)) < _SAME_LEVEL and any(is_same_level(each, bar) for each in recent)


def _range(bar: Bar) -> float:
    return log(bar.high / bar.low) if bar.high and bar.low and 0 < bar.low <= bar.high else 0


def _relative_volume(earlier: Sequence[Bar], bar: Bar) -> tuple[float, float]:
    """The money and the shares traded, as multiples of the usual. Zero where that is unknown."""
    usual = [float(each.volume * each.close) for each in earlier if each.volume]
    if not bar.volume or len(usual) < 3:
        return 0, 0
    money, shares = bar.volume * bar.close, bar.volume / bar.split * earlier[-1].close
    return float(money) / median(usual), float(shares) / median(usual)
