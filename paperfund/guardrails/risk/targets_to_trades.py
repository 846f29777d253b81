"""Turns the manager's target weights into trades that the limits allow."""

from collections.abc import Container, Iterable, Mapping
from datetime import date
from decimal import Decimal

from paperfund.fund.accounting.book import Book
from paperfund.fund.accounting.orders_and_fills import Cut, Order, Rule, Trade, cash_flow, side_of
from paperfund.fund.decisions.meeting import Target
from paperfund.fund.mandate import Mandate
from paperfund.fund.money import from_cents
from paperfund.fund.runs import ACCOUNTING, Protection, Sizing
from paperfund.guardrails.risk.limits import Blotter


def size_targets(
    targets: Iterable[Target],
    book: Book,
    protection: Protection,
    closes: Mapping[str, Decimal],
    sectors: Mapping[str, str],
    mandate: Mandate,
    accounting: int = ACCOUNTING,
) -> Sizing:
    prices = {ticker: held.mark for ticker, held in book.positions.items()} | dict(closes)
    held, cash = {ticker: position.shares for ticker, position in book.positions.items()}, book.cash
    # Orders that already wait are counted as filled, or they would be placed twice.
    for order in protection.waiting:
        if order.ticker in closes:
            held[order.ticker] = held.get(order.ticker, 0) + order.signed_shares
            cash += cash_flow(order.signed_shares, closes[order.ticker], mandate.costs)

    nav, exiting = book.nav, {order.ticker for order in protection.orders}
    trades, targets = {}, sorted(targets, key=lambda target: target.ticker)
    for target in targets:
        if target.ticker in prices:
            wanted = int(target.weight * from_cents(nav) / prices[target.ticker])
            trades[target.ticker] = wanted - held.get(target.ticker, 0)

    blotter = Blotter(mandate, sectors, held, cash, nav, prices, prices, trades)
    if accounting > 1:
        blotter.cuts += [_no_trade(t, held, exiting, closes) for t in targets if not trades.get(t.ticker)]
        exiting -= {o.ticker for o in protection.orders if o.reason == "trim" and trades.get(o.ticker, 0) < 0}
    for ticker, shares in trades.items():
        if ticker in exiting:
            blotter.cut(ticker, 0, "protective_exit")
        elif ticker not in closes:
            blotter.cut(ticker, 0, "no_price")
        elif shares > 0 and ticker in protection.barred:
            blotter.cut(ticker, 0, protection.barred[ticker])
    blotter.limit_positions()
    blotter.limit_sectors()
    blotter.limit_turnover()
    blotter.limit_sectors()  # again, since the turnover cut also shrinks the sales that made room
    blotter.limit_cash()
    return Sizing(tuple(Trade(t, shares) for t, shares in blotter.trades.items() if shares), tuple(blotter.cuts))


def _no_trade(target: Target, held: Mapping[str, int], exiting: Container[str], priced: Container[str]) -> Cut:
    ticker = target.ticker
    reasons: dict[Rule, object] = {
        "protective_exit": ticker in exiting,
        "no_price": ticker not in priced,
        "not_held": not target.weight and not held.get(ticker),
        "under_one_share": True,
    }
    return Cut(ticker, "buy" if target.weight else "sell", next(rule for rule, holds in reasons.items() if holds), 0, 0)


def orders_for(sizing: Sizing, run_id: str, fill_on: date) -> tuple[Order, ...]:
    return tuple(Order(run_id, t.ticker, side_of(t.shares), abs(t.shares), "decision", fill_on) for t in sizing.trades)
