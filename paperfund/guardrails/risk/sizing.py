"""From the manager's target weights to trades that the limits allow."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal

from paperfund.fund.book import Book
from paperfund.fund.decisions import Target
from paperfund.fund.mandate import Mandate
from paperfund.fund.money import from_cents
from paperfund.fund.orders import Order, Trade, cash_flow, side_of
from paperfund.fund.runs import Protection, Sizing
from paperfund.guardrails.risk.limits import Blotter


def size_targets(
    targets: Iterable[Target],
    book: Book,
    protection: Protection,
    closes: Mapping[str, Decimal],
    sectors: Mapping[str, str],
    mandate: Mandate,
) -> Sizing:
    prices = {ticker: held.mark for ticker, held in book.positions.items()} | dict(closes)
    held, cash = {ticker: position.shares for ticker, position in book.positions.items()}, book.cash
    # Orders that already wait are counted as filled, or they would be placed twice.
    for order in protection.waiting:
        if order.ticker in closes:
            held[order.ticker] = held.get(order.ticker, 0) + order.signed_shares
            cash += cash_flow(order.signed_shares, closes[order.ticker], mandate.costs)

    nav, exiting = book.nav, {order.ticker for order in protection.orders}
    trades = {}
    for target in sorted(targets, key=lambda target: target.ticker):
        if target.ticker in prices:
            wanted = int(target.weight * from_cents(nav) / prices[target.ticker])
            trades[target.ticker] = wanted - held.get(target.ticker, 0)

    blotter = Blotter(mandate, sectors, held, cash, nav, prices, prices, trades)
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


def orders_for(sizing: Sizing, run_id: str, fill_on: date) -> tuple[Order, ...]:
    return tuple(Order(run_id, t.ticker, side_of(t.shares), abs(t.shares), "decision", fill_on) for t in sizing.trades)
