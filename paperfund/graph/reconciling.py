"""Sets one stock's offered bars against those on record, and against the owner's declared events."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from math import isclose

from paperfund.fund.events import Event
from paperfund.fund.inputs import Bar
from paperfund.graph.market_view import MarketView
from paperfund.market.screening import Screened, flags_in, joining, screen

_MOVED_AT_MOST = timedelta(days=10)


def sort_out(offered: list[Bar], market: MarketView, events: Sequence[Event]) -> Screened:
    ticker = offered[0].ticker
    if not events and (last := market.last_bar(ticker)) and offered[0].day > last.day:
        return screen(last, offered, ())  # the usual day, with nothing to reconcile
    former = next((event.ticker for event in events if event.to == ticker), "")
    last = market.last_bar(ticker) or market.last_bar(former)
    overlaps = last is not None and offered[0].day <= last.day
    history = market.history(ticker) if overlaps else []
    confirmed = {event.day for event in events if event.kind == "confirm" and event.ticker == ticker}
    offered = _without_moved_actions(offered, history)
    declared = _declared_splits(offered, last, [event for event in events if event.ticker == ticker])
    offered = [replace(bar, split=declared[bar.day]) if bar.day in declared else bar for bar in offered]

    result = screen(last, [bar for bar in offered if not last or bar.day > last.day], confirmed)
    if overlaps and (first := next(iter(history + result.accepted), None)):
        result.accepted += joining([bar for bar in offered if bar.day < first.day], first)
    by_day = {bar.day: bar for bar in offered} if history else {}
    for position, stored in enumerate(history):
        bar = by_day.get(stored.day, stored)
        # Prices stay as first seen. Only a split or a dividend can be added.
        split = bar.split if stored.day in declared or stored.split == 1 else stored.split
        if (split, stored.dividend or bar.dividend) != (stored.split, stored.dividend):
            corrected = replace(stored, split=split, dividend=stored.dividend or bar.dividend)
            doubts = [] if stored.day in confirmed else flags_in([*history[:position][-1:], corrected])
            result.flags += doubts
            result.corrections += [] if doubts else [corrected]
    return result


def _declared_splits(offered: list[Bar], last: Bar | None, events: Sequence[Event]) -> dict[date, Decimal]:
    """By the day of the first bar at the new price, which is later than declared if that day has none."""
    known_from = min(offered[0].day, last.day + timedelta(days=1)) if last else offered[0].day
    return {
        min(bar.day for bar in offered if bar.day >= event.day): event.ratio
        for event in events
        if event.ratio and known_from <= event.day <= offered[-1].day
    }


def _without_moved_actions(offered: list[Bar], history: list[Bar]) -> list[Bar]:
    """An action that is on record must not be booked again because the source now gives it on a nearby day."""
    if not history:
        return offered
    by_day = {bar.day: bar for bar in offered}
    for stored in history:
        for action, nothing in (("split", Decimal(1)), ("dividend", Decimal(0))):
            size = getattr(stored, action)
            if size != nothing and getattr(by_day.get(stored.day), action, nothing) == nothing:
                for day, bar in by_day.items():
                    if abs(day - stored.day) <= _MOVED_AT_MOST and isclose(getattr(bar, action), size, rel_tol=0.01):
                        by_day[day] = (
                            replace(bar, split=nothing) if action == "split" else replace(bar, dividend=nothing)
                        )
    return list(by_day.values())
