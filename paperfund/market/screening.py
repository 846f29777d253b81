"""The check between every source and the book. It sets aside bars that cannot be right, and says why."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise

from paperfund.fund.inputs import Bar, Flag

# Occidental opened 1.72 times lower on 2020-03-09, and a two-for-one split is 2.
_JUMP = Decimal("1.8")
# An open and a close this far apart mean that one of them is in the wrong unit.
_WITHIN_A_DAY = 10
# With no bar on record yet, a level that has lasted this long is believed over the one before it.
_SETTLED_BARS = 20


@dataclass
class Screened:
    accepted: list[Bar] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    corrections: list[Bar] = field(default_factory=list)


def jump(before: Bar, bar: Bar) -> Decimal | None:
    """How many times the price rose, if both open and close jumped after the recorded split and dividend."""
    closing = (bar.close + bar.dividend) * bar.split / before.close
    if closing <= _JUMP and closing * _JUMP >= 1:
        return None
    opening = (bar.first_price + bar.dividend) * bar.split / before.close
    return closing if min(opening, closing) > _JUMP or max(opening, closing) * _JUMP < 1 else None


def flags_in(bars: Sequence[Bar]) -> list[Flag]:
    """Every unusable bar and every jump in one stock's history, oldest first."""
    flags = [_unusable(bar) for bar in bars if not _is_priced(bar)]
    flags += [_jumped(before, bar) for before, bar in pairwise(filter(_is_priced, bars)) if jump(before, bar)]
    return sorted(flags, key=lambda flag: flag.day)


def screen(last: Bar | None, bars: Sequence[Bar], confirmed: Container[date]) -> Screened:
    """`bars` are one stock's, oldest first, after `last`, its latest on record."""
    result, trusted, previous = Screened(), last, last
    aside: list[Bar] = []  # since an unexplained jump
    owed: list[Bar] = []  # set aside for any reason, and so with actions that are still to be booked
    for bar in bars:
        if not _is_priced(bar) and not (bar.day in confirmed and min(bar.close, bar.first_price) > 0):
            result.flags.append(_unusable(bar))
            owed.append(bar)
            continue
        jumps = previous is not None and bar.day not in confirmed and jump(previous, _carrying(owed[len(aside) :], bar))
        # Drifting back is not enough: after an unrecorded split, that would pass for a crash.
        returns = aside and jumps and trusted and not jump(trusted, _carrying(owed, bar))
        if returns or (bar.day in confirmed) or not (jumps or aside):
            trusted = _carrying(owed, bar)
            result.accepted.append(trusted)
            aside, owed = [], []
        else:
            if previous and not aside:
                result.flags.append(_jumped(previous, bar))
            aside.append(bar)
            owed.append(bar)
        previous = bar
    if last is None and len(aside) >= _SETTLED_BARS:
        later = screen(None, [bar for bar in bars if bar.day >= aside[0].day], confirmed)
        return Screened(later.accepted, [flag for flag in result.flags if flag.day <= aside[0].day] + later.flags)
    return result


def joining(earlier: Sequence[Bar], first: Bar) -> list[Bar]:
    """As much of an earlier history as leads up to `first` without a jump."""
    joined = [first]
    for bar in reversed(list(filter(_is_priced, earlier))):
        if jump(bar, joined[-1]):
            break
        joined.append(bar)
    return joined[:0:-1]


def _is_priced(bar: Bar) -> bool:
    low, high = sorted((bar.close, bar.first_price))
    return low > 0 and high < low * _WITHIN_A_DAY


def _carrying(owed: Sequence[Bar], bar: Bar) -> Bar:
    """The bar with the splits and dividends of those set aside before it, which must not be lost."""
    if not owed:
        return bar
    split, dividend = Decimal(1), Decimal(0)
    for each in (*owed, bar):
        shares_its_bars_error = each.close > bar.close * _WITHIN_A_DAY and each.dividend * 4 > bar.close
        paid = 0 if shares_its_bars_error else each.dividend
        split, dividend = split * each.split, dividend / each.split + paid
    return replace(bar, split=split, dividend=dividend)


def _unusable(bar: Bar) -> Flag:
    problem = f"on {bar.day} it opens at {bar.first_price:f} and closes at {bar.close:f}, which cannot be right"
    return Flag(bar.ticker, bar.day, problem, "That day is passed over, and the next sound bar is used.")


def _jumped(before: Bar, bar: Bar) -> Flag:
    factor = jump(before, bar) or bar.close * bar.split / before.close
    size = f"{factor:.1f} times higher" if factor > 1 else f"{1 / factor:.1f} times lower"
    recorded = f", after a recorded split of {bar.split}" if bar.split != 1 else ""
    problem = f"from {before.close:f} on {before.day} it jumps to {bar.close:f} on {bar.day}, {size}{recorded}"
    problem += f", counting a dividend of {bar.dividend:f}" if bar.dividend else ""
    if bar.open is None:
        problem += "; with only closes, a real move cannot be told from an error"
    event = f'ticker = "{bar.ticker}", date = {bar.day}'
    cure = (
        f'Either side may be wrong. If the move is real, add an [[events]] table to fund.toml with kind = "confirm", '
        f'{event}. If it is a split, use kind = "split" and its true ratio, in new shares per old (1 for none).'
    )
    return Flag(bar.ticker, bar.day, problem, cure)
