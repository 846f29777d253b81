"""Reconciles one stock's bars from a source with the stored ones, and with the user's declared events."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

from paperfund.fund.events import Event
from paperfund.fund.market_data import Bar
from paperfund.graph.data.market_view import MarketView
from paperfund.market.checks.bars import Screened, backfill, doubtful_moves, fold_actions, is_priced, screen, usable
from paperfund.market.checks.corporate_actions import with_fitting_dividends, with_fitting_splits, with_implied_actions
from paperfund.market.checks.large_moves import JUMP, gap, is_calm

# How far back a source's change to a split or dividend is noticed, and how long a doubt lasts.
RECHECK = timedelta(days=60)


def reconcile(
    ticker: str,
    offered: list[Bar],
    market: MarketView,
    events: Sequence[Event],
    today: date,
    corroborated: Collection[date] = (),
) -> Screened:
    """`corroborated` holds the days whose prices a second source has confirmed."""
    declared, last = [event for event in events if event.ticker == ticker], market.last_bar(ticker)
    if not declared and last and len(offered) == 1 and _is_ordinary(last, offered[0]):
        return Screened(offered)
    former = next((event.ticker for event in events if event.to == ticker), "")
    history = _history(market, former) if former and not last else _history(market, ticker)
    stored = {bar.day: bar for bar in history}
    confirmed = {event.day for event in declared if event.kind == "confirm"}
    priced, flags = usable(offered, confirmed)
    new = [bar for bar in priced if not history or bar.day > history[-1].day]
    flags = [flag for flag in flags if not history or flag.day > history[-1].day]

    reported = with_implied_actions(priced, stored) if last else priced
    bars = [
        *(_with_latest_actions(history, reported, today - RECHECK) if last else history),
        *reported[len(reported) - len(new) :],
    ]
    bars, splits, dividends = _with_declared_actions(bars, declared)
    bars, split_flags = with_fitting_splits(bars, stored, splits | confirmed)
    listed = {bar.day for bar in priced if stored.get(bar.day, bar).source in ("", bar.source)}
    bars, dividend_flags = with_fitting_dividends(bars, stored, dividends | confirmed, listed)

    confirmed |= {*corroborated}
    # A split that the user declared is booked, and only flagged, unless it leaves a jump.
    trusted_splits = {bar.day for before, bar in pairwise(bars) if bar.day in splits and abs(gap(before, bar)) < JUMP}
    known = bars[: len(history)]
    result = screen(known, bars[len(history) :], confirmed | trusted_splits)
    flags += [f for f in (*split_flags, *dividend_flags) if f.doubt is None or f.day >= today - RECHECK]
    result.flags += flags
    result.flags += doubtful_moves([*known, *result.accepted], today - RECHECK, confirmed)
    if last:
        result.corrections = [bar for bar in known if bar is not stored[bar.day] and bar != stored[bar.day]]
        result.accepted += backfill([bar for bar in offered if bar.day < history[0].day], history[0])
    return result


def _is_ordinary(last: Bar, bar: Bar) -> bool:
    return bar.day > last.day and not bar.dividend and bar.split == 1 and is_priced(bar) and is_calm(last, bar)


def _history(market: MarketView, ticker: str) -> list[Bar]:
    """Falls back to the last bar, which for a stock with no recent price may be older than the window."""
    return market.history(ticker) or [bar for bar in [market.last_bar(ticker)] if bar]


def _with_latest_actions(history: Sequence[Bar], offered: Sequence[Bar], since: date) -> list[Bar]:
    """The stored bars with their prices as first seen, and the source's latest splits and dividends."""
    position = {bar.day: n for n, bar in enumerate(offered)}
    bars = list(history)
    for n, bar in enumerate(history):
        # A stored bar carries the actions of skipped days before it, so the source's bars must cover those days.
        if n and bar.day >= since and bar.day in position and offered[0].day <= history[n - 1].day:
            at = position[bar.day]
            reported = fold_actions([each for each in offered[:at] if each.day > history[n - 1].day], offered[at])
            split, dividend = reported.split, reported.dividend
            if bar.source not in ("", reported.source):  # another source may add an action, but not take one back
                split, dividend = split if bar.split == 1 else bar.split, bar.dividend or dividend
            if (split, dividend) != (bar.split, bar.dividend):
                bars[n] = replace(bar, split=split, dividend=dividend)
    return bars


def _with_declared_actions(bars: list[Bar], events: Sequence[Event]) -> tuple[list[Bar], set[date], set[date]]:
    """Applies declared splits and dividends, and returns their days too. One on a day with no bar goes on the next."""
    splits, dividends = set[date](), set[date]()
    for event in events:
        n = next((n for n, bar in enumerate(bars) if bar.day >= event.day), None)
        if n is None or (n == 0 and bars[0].day != event.day):
            continue
        if event.ratio is not None:
            bars[n] = replace(bars[n], split=event.ratio)
            splits.add(bars[n].day)
        if event.amount is not None:
            bars[n] = replace(bars[n], dividend=event.amount)
            dividends.add(bars[n].day)
    return bars, splits, dividends
