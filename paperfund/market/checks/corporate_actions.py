"""Checks a stock's splits and dividends against its prices, and finds those that revised prices imply."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from math import isclose, log

from paperfund.fund.accounting.corporate_actions import LARGE_DIVIDEND
from paperfund.fund.market_data import Bar, Flag
from paperfund.market.checks.large_moves import is_calm, is_same_level, log_returns

_NEARBY = 5  # bars by which a source may misdate a split
_VISIBLE_SPLIT = log(1.2)  # an ordinary daily move could hide a smaller split
_QUARTERLY = 15  # bars, as a third of the time between dividends
_MISFIT = 0.08  # a smaller mismatch cannot be told from an ordinary daily move
_ROUNDING = Decimal("0.011")  # of two prices that are given in cents
_WRONG_UNIT = Decimal(60)
_SPLIT_SIZED = Decimal("1.4")


def with_fitting_splits(
    bars: Sequence[Bar], stored: Mapping[date, Bar], confirmed: Container[date]
) -> tuple[list[Bar], list[Flag]]:
    """A split that the price contradicts moves to a nearby day that it fits, or is dropped."""
    bars, displaced = list(bars), dict[int, Decimal]()
    for n in range(1, len(bars)):
        bar, known = bars[n], stored.get(bars[n].day)
        if bar.split == 1 and (not known or known.split == 1):
            continue
        others = {Decimal(1), known.split if known else Decimal(1)} - {bar.split}
        if bar.day not in confirmed and (better := _better_split(bars[n - 1], bar, sorted(others))):
            bars[n] = replace(bar, split=better)
            displaced |= {n: bar.split} if bar.split != 1 else {}
    flags = []
    for given, split in displaced.items():
        nearby = range(max(given - _NEARBY, 1), min(given + _NEARBY + 1, len(bars)))
        unsplit = (n for n in nearby if bars[n].split == 1 and bars[n].day not in confirmed)
        free = (n for n in unsplit if not _is_spike(bars, n - 1) and not _is_spike(bars, n))
        if fitting := next((n for n in free if _better_split(bars[n - 1], bars[n], [split])), 0):
            bars[fitting] = replace(bars[fitting], split=split)
        elif bars[given].split == 1 and abs(log(split)) < _VISIBLE_SPLIT:
            flag = _false_split(bars[given - 1], bars[given], split)
            flags.append(replace(flag, doubt=abs(split - 1) * bars[given].close))
        elif bars[given].day not in stored:
            flags.append(_false_split(bars[given - 1], bars[given], split))
    return bars, flags


def with_fitting_dividends(
    bars: Sequence[Bar], stored: Mapping[date, Bar], confirmed: Container[date], listed: Container[date]
) -> tuple[list[Bar], list[Flag]]:
    """A dividend that the price contradicts, or that repeats another, stays as it is stored, or unpaid.

    `listed` holds the days that the source still reports.
    """
    bars, flags = list(bars), []
    for n in (n for n in range(1, len(bars)) if bars[n].dividend and bars[n].day not in confirmed):
        bar, paid = bars[n], stored[bars[n].day].dividend if bars[n].day in stored else Decimal(0)
        near = _duplicate_window(bars[:n])
        later = (each for each in bars[n + 1 :][:near] if not paid and _is_as_stored(each, stored))
        others = (*bars[max(n - near, 0) : n], *later)
        duplicate = next((each for each in others if isclose(each.dividend, bar.dividend, rel_tol=0.05)), None)
        reason = f"it gave one of {duplicate.dividend:f} on {duplicate.day} too" if duplicate else ""
        if bar.dividend != paid and _is_unsupported(bars[:n], bar):
            reason = f"the price went from {bars[n - 1].close:f} to {bar.first_price:f}, which does not bear that out"
        elif not duplicate:
            continue
        elif bar.dividend == paid or (duplicate.day in listed and not _is_a_copy(bar, duplicate, bars[n - 1], near)):
            problem = f"the source gives a dividend of {bar.dividend:f} on {bar.day}, and {reason}. Both are paid"
            flags.append(replace(unpaid_dividend_flag(bar, "", "", bar.dividend), problem=problem))
            continue
        bars[n] = replace(bar, dividend=paid)
        flags.append(unpaid_dividend_flag(bar, f"{bar.dividend:f}", reason, abs(bar.dividend - paid) * bar.split))
    return bars, flags


def unpaid_dividend_flag(bar: Bar, amount: str, reason: str, doubt: Decimal) -> Flag:
    problem = f"the source gives a dividend of {amount} on {bar.day}, but {reason}, so it is not paid"
    cure = f"To settle it, add {event_for(bar, 'dividend')}, and the true amount a share (0 for none)."
    return Flag(bar.ticker, bar.day, problem, cure, doubt)


def event_for(bar: Bar, kind: str) -> str:
    return f'an [[events]] table to fund.toml with kind = "{kind}", ticker = "{bar.ticker}", date = {bar.day}'


def _is_spike(bars: Sequence[Bar], n: int) -> bool:
    """Whether the price is a one-day spike. The move into or out of one can look like a split."""
    return 0 < n < len(bars) - 1 and not is_calm(bars[n - 1], bars[n]) and is_same_level(bars[n - 1], bars[n + 1])


def _duplicate_window(earlier: Sequence[Bar]) -> int:
    """How many bars to search for a duplicate: a third of the last dividend interval, since some funds pay weekly."""
    paying = [n for n, bar in enumerate(earlier) if bar.dividend]
    return min(max((paying[-1] - paying[-2]) // 3, 3), 20) if len(paying) > 1 else 3


def _is_a_copy(bar: Bar, duplicate: Bar, before: Bar, near: int) -> bool:
    return duplicate.dividend == bar.dividend and (duplicate is before or near > _QUARTERLY)


def _is_as_stored(bar: Bar, stored: Mapping[date, Bar]) -> bool:
    return bar.day in stored and stored[bar.day].dividend == bar.dividend


def _better_split(before: Bar, bar: Bar, splits: Sequence[Decimal]) -> Decimal | None:
    """The split that clearly fits the price better, if any. The dividend may be wrong, so it is also tried without."""

    def misfits(split: Decimal) -> list[float]:
        """The size of the unexplained move, at the open and at the close."""
        variants = (replace(bar, split=split, dividend=dividend) for dividend in (bar.dividend, Decimal(0)))
        return min(([abs(each) for each in log_returns(before, variant)] for variant in variants), key=max)

    best = min(splits, key=lambda split: max(misfits(split)))
    return best if min(misfits(bar.split)) > max(_MISFIT, 1.5 * max(misfits(best))) else None


def _is_unsupported(earlier: Sequence[Bar], bar: Bar) -> bool:
    """Only a large dividend shows in the price. A smaller one is doubted only if it is far above the stock's last."""
    before = earlier[-1]
    if abs(log_returns(before, replace(bar, dividend=Decimal(0)))[1]) > log(1.8) and bar.dividend < bar.close / 4:
        return False  # it is the price that is in question
    share, gain = float(bar.dividend * bar.split / before.close), min(log_returns(before, bar))
    last = next((float(each.dividend / each.close) for each in reversed(earlier) if each.dividend), None)
    if last and isclose(share / last, 100, rel_tol=0.35) and share < LARGE_DIVIDEND:
        return True  # cents for dollars
    is_unusual = last is not None and share > max(5 * last, 0.01)
    return gain > log(1 + share) / 2 and (is_unusual or min(share, gain) > LARGE_DIVIDEND)


def _false_split(before: Bar, bar: Bar, split: Decimal) -> Flag:
    problem = (
        f"the price went from {before.close:f} to {bar.first_price:f} on {bar.day}, against a recorded split of "
        f"{split}, so that is not booked"
    )
    return Flag(bar.ticker, bar.day, problem, f"If it did happen, add {event_for(bar, 'split')}, and its ratio.")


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
