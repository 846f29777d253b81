"""Validates a stock's bars, whatever their source. It rejects those that cannot be right, and says why."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from math import exp

from paperfund.fund.market_data import Bar, Flag
from paperfund.market.checks.corporate_actions import event_for, with_fitting_dividends, with_fitting_splits
from paperfund.market.checks.large_moves import RECENT, gap, is_calm, is_no_split, is_same_level, judge, log_returns

# An open and a close this far apart mean that one of them is in the wrong unit.
_MAX_DAY_RATIO = 10
_RANGE_SLACK = Decimal("1.05")
# With no stored bar, a price level that has lasted this many bars is trusted over the one before it.
_SETTLED_BARS = 20


@dataclass
class Screened:
    accepted: list[Bar] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    corrections: list[Bar] = field(default_factory=list)


def flags_in(bars: Sequence[Bar]) -> list[Flag]:
    """Flags for everything wrong or doubtful in one stock's history, oldest first."""
    priced, flags = usable(bars)
    priced, split_flags = with_fitting_splits(priced, {}, ())
    priced, dividend_flags = with_fitting_dividends(priced, {}, (), {bar.day for bar in priced})
    for n in range(1, len(priced)):
        if judge(priced[max(n - RECENT, 0) : n], priced[n]) != "sound":
            flags.append(_jump_flag(priced[n - 1], priced[n], priced[n]))
    return sorted([*flags, *split_flags, *dividend_flags], key=lambda flag: flag.day)


def usable(bars: Sequence[Bar], confirmed: Container[date] = ()) -> tuple[list[Bar], list[Flag]]:
    """Drops and flags the bars that contradict themselves. Their splits and dividends move to the next bar."""
    accepted, flags, skipped = [], [], list[Bar]()
    for bar in bars:
        if is_priced(bar) or (bar.day in confirmed and min(bar.close, bar.first_price) > 0):
            accepted.append(fold_actions(skipped, bar))
            skipped = []
        else:
            flags.append(_unusable_flag(bar))
            skipped.append(bar)
    return accepted, flags


def screen(earlier: Sequence[Bar], bars: Sequence[Bar], confirmed: Container[date]) -> Screened:
    """Rejects unexplained jumps. `bars` are one stock's usable bars, oldest first, after the stored `earlier`."""
    trusted, flags, rejected = list(earlier), list[Flag](), list[Bar]()
    for bar in bars:
        if not trusted or bar.day in confirmed or _follows(trusted, rejected, bar):
            trusted.append(fold_actions(rejected, bar))
        elif len(rejected) == 1 and is_no_split(trusted[-1], rejected[0]) and is_same_level(rejected[0], bar):
            trusted += [*rejected, bar]  # a wrong price seldom lasts a second day
        else:
            rejected.append(bar)
            continue
        rejected = []
    if rejected:
        flags.append(_jump_flag(trusted[-1], rejected[0], fold_actions(rejected[:-1], rejected[-1])))
    if not earlier and len(rejected) >= _SETTLED_BARS:
        later = screen([], rejected, confirmed)
        return Screened(later.accepted, [replace(flags[0], doubt=None), *later.flags])
    return Screened(trusted[len(earlier) :], flags)


def doubtful_moves(bars: Sequence[Bar], since: date, confirmed: Container[date]) -> list[Flag]:
    """Flags the large moves among accepted bars that have no supporting evidence and have not been reversed."""
    flags = []
    for n in (n for n in range(1, len(bars)) if bars[n].day >= since and bars[n].day not in confirmed):
        before, bar = bars[n - 1], bars[n]
        if judge(bars[max(n - RECENT, 0) : n], bar) != "sound" and not any(
            is_same_level(before, later) for later in bars[n + 1 : n + 4]
        ):
            flag = _jump_flag(before, bar, bar)
            flags.append(
                replace(flag, problem=f"{flag.problem}. That price is used, though it may be a split or an error")
            )
    return flags


def backfill(earlier: Sequence[Bar], first: Bar) -> list[Bar]:
    """The part of an earlier history that leads up to `first` without a jump."""
    bars = [*usable(earlier)[0], first]
    jumps = (n for n in range(len(bars) - 1, 0, -1) if judge(bars[max(n - RECENT, 0) : n], bars[n]) == "unexplained")
    return bars[next(jumps, 0) : -1]


def is_priced(bar: Bar) -> bool:
    low, high = sorted((bar.close, bar.first_price))
    if bar.high and bar.low and 0 < bar.low <= bar.high:
        return bar.low <= low * _RANGE_SLACK and high <= bar.high * _RANGE_SLACK and high < low * _MAX_DAY_RATIO
    return low > 0 and high < low * _MAX_DAY_RATIO


def fold_actions(skipped: Sequence[Bar], bar: Bar) -> Bar:
    """The bar, plus the splits and dividends of the bars skipped before it, which must not be lost."""
    if not skipped:
        return bar
    split, dividend = Decimal(1), Decimal(0)
    for each in (*[each for each in skipped if each.dividend or each.split != 1], bar):
        is_in_wrong_unit = each.close > bar.close * _MAX_DAY_RATIO and each.dividend * 4 > bar.close
        paid = 0 if is_in_wrong_unit else each.dividend
        split, dividend = split * each.split, dividend / each.split + paid
    return replace(bar, split=split, dividend=dividend)


def _follows(trusted: Sequence[Bar], rejected: Sequence[Bar], bar: Bar) -> bool:
    merged = fold_actions(rejected, bar)
    # The price must jump back. After an unrecorded split, accepting a drift back would book the split as a crash.
    if rejected and (abs(gap(rejected[-1], bar)) <= abs(gap(trusted[-1], merged)) or is_calm(rejected[-1], bar)):
        return False
    return judge(trusted[-RECENT:], merged) != "unexplained"


def _unusable_flag(bar: Bar) -> Flag:
    day_range = f", in a range of {bar.low:f} to {bar.high:f}" if bar.low and bar.high else ""
    problem = (
        f"on {bar.day} it opens at {bar.first_price:f} and closes at {bar.close:f}{day_range}, which cannot be right"
    )
    return Flag(bar.ticker, bar.day, problem, "That day is passed over, and the next sound bar is used.")


def _jump_flag(before: Bar, bar: Bar, latest: Bar) -> Flag:
    factor = exp(log_returns(before, bar)[1])
    size = f"{factor:.1f} times higher" if factor > 1 else f"{1 / factor:.1f} times lower"
    recorded = f", after a recorded split of {bar.split}" if bar.split != 1 else ""
    problem = f"from {before.close:f} on {before.day} it jumps to {bar.close:f} on {bar.day}, {size}{recorded}"
    problem += f", counting a dividend of {bar.dividend:f}" if bar.dividend else ""
    if bar.open is None:
        problem += "; with only closes, a real move cannot be told from an error"
    cure = (
        f"Either side may be wrong. If the move is real, add {event_for(bar, 'confirm')}. "
        'If it is a split, use kind = "split" and its true ratio, in new shares per old (1 for none).'
    )
    return Flag(bar.ticker, bar.day, problem, cure, abs((latest.close + latest.dividend) * latest.split - before.close))
