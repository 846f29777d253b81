"""Stops and trims. They are worked out before any model is called, so no model failure can delay them."""

from collections.abc import Container
from datetime import date

from paperfund.fund.accounting.book import Position
from paperfund.fund.accounting.orders_and_fills import Cut, Order, Reason, Rule
from paperfund.fund.mandate import Limits
from paperfund.fund.money import Cents, from_cents
from paperfund.fund.runs import Opening, Protection, Run, Settlement


def protect(
    run: Run,
    opening: Opening,
    settlement: Settlement,
    priced: Container[str],
    next_day: date,
    next_unseen_open: date,
) -> Protection:
    """`next_unseen_open` is the first open after the run's cut-off."""
    mandate, book = run.terms.mandate, settlement.book
    # Stops fill at the next day's open. If that has passed, limits set since then would be hindsight.
    limits = mandate.limits if next_day == next_unseen_open else opening.limits or mandate.limits
    nav = book.nav
    renamed = {event.ticker: event.to for event in mandate.events if event.to}
    cooldowns = {renamed.get(ticker, ticker): days for ticker, days in opening.cooldowns.items()}
    orders = tuple(
        Order(run.run_id, ticker, "sell", sale[1], sale[0], next_day)
        for ticker, held in book.positions.items()
        if (sale := _forced_sale(held, nav, limits))
    )
    exiting = {order.ticker for order in orders}

    standing, cuts = [], []
    for order in settlement.waiting:
        # To cancel an order whose open has passed, or from a day on which nothing ran, would be hindsight.
        superseded = run.agenda != "missed" and order.fill_on >= next_unseen_open and order.reason != "start"
        if superseded or order.ticker in exiting:
            cuts.append(Cut(order.ticker, order.side, "superseded", order.shares, 0))
        else:
            standing.append(order)

    barred: dict[str, Rule] = {t: "not_in_universe" for t in book.positions if t not in mandate.universe}
    barred |= dict.fromkeys(cooldowns, "cooldown")
    barred |= {ticker: "no_price" for ticker in (*mandate.universe, *book.positions) if ticker not in priced}
    barred |= {order.ticker: "protective_exit" for order in orders}
    days_left = {ticker: days - 1 for ticker, days in cooldowns.items()}
    days_left |= {order.ticker: limits.cooldown_days for order in orders if order.reason != "trim"}
    days_left = {ticker: days for ticker, days in days_left.items() if days}
    return Protection(orders, tuple(standing), tuple(cuts), days_left, barred)


def _forced_sale(held: Position, nav: Cents, limits: Limits) -> tuple[Reason, int] | None:
    if held.stale:
        return None
    value, cost = held.shares * held.mark, from_cents(held.cost - held.returned)
    if limits.stop_loss is not None and value <= cost * (1 - limits.stop_loss):
        return "stop_loss", held.shares
    if limits.take_profit is not None and value >= cost * (1 + limits.take_profit):
        return "take_profit", held.shares
    if held.value > (limits.max_position + limits.drift_band) * nav:
        return "trim", held.shares - int(limits.max_position * from_cents(nav) / held.mark)
    return None
