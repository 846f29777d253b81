"""Settles a trading day: splits, dividends, waiting orders under the limits, then closing marks."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from paperfund.fund.accounting.benchmark import Benchmark
from paperfund.fund.accounting.book import Book
from paperfund.fund.accounting.corporate_actions import (
    Correction,
    Restatement,
    correction_entries,
    dividend_entries,
    restatement_entries,
    split_entries,
    split_orders,
)
from paperfund.fund.accounting.ledger import Entry, capital_entry, rename_entries
from paperfund.fund.accounting.orders_and_fills import (
    Cut,
    Fill,
    Order,
    Reason,
    Rule,
    cash_flow,
    commission,
    fill_entry,
    fill_price,
)
from paperfund.fund.events import Event
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Bar
from paperfund.fund.money import round_price, to_cents
from paperfund.fund.runs import ACCOUNTING, Settlement
from paperfund.guardrails.risk.limits import Blotter

_NOT_STOPS: tuple[Reason, ...] = ("decision", "start")


def settle(
    day: date,
    previous: Settlement | None,
    waiting: Sequence[Order],
    bars: Mapping[str, Bar],
    sectors: Mapping[str, str],
    mandate: Mandate,
    late: Sequence[Bar] = (),
    corrections: Sequence[Correction] = (),
    restatements: Sequence[Restatement] = (),
    accounting: int = ACCOUNTING,
) -> Settlement:
    """`previous` is None on the first day, when the capital is paid in."""
    session = _Session(day, previous.book if previous else Book(), bars, mandate, accounting)
    if previous is None:
        session.post([capital_entry(to_cents(mandate.capital))])
    orders, benchmark = list(waiting), previous.benchmark if previous else Benchmark()
    for event in (event for event in mandate.events if event.to):
        orders = session.rename(event, orders)
    for correction in corrections:
        session.post(correction_entries(session.book, correction))
        session.ensure_mark(correction.bar)
        if correction.bar.split != 1:  # the fall that fired any stop was only the split
            orders = session.cancel(orders, correction.bar.ticker, "split", keep=_NOT_STOPS)
        benchmark = benchmark.corrected(correction.bar) if correction.bar.ticker == mandate.benchmark else benchmark
    for restatement in restatements:
        orders, benchmark = session.restate(restatement, orders), _restated(benchmark, restatement)
    for bar in late:
        orders = session.book_actions({bar.ticker: bar}, orders)
        session.book = session.book.marked({bar.ticker: bar.close})
        benchmark = benchmark.after(bar) if bar.ticker == mandate.benchmark else benchmark
    for event in (event for event in mandate.events if event.price is not None):
        orders = session.cash_out(event, orders)
    orders = session.book_actions(bars, orders)

    later = session.trade(orders, sectors)
    closing = session.book.marked({ticker: bar.close for ticker, bar in bars.items()})
    benchmark = benchmark.after(bars.get(mandate.benchmark)) if previous else benchmark
    return Settlement(closing, tuple(session.entries), tuple(session.fills), tuple(session.cuts), later, benchmark)


def _restated(benchmark: Benchmark, restatement: Restatement) -> Benchmark:
    for was, now in zip(restatement.was, restatement.now, strict=True):
        if restatement.benchmark_from and was.day >= restatement.benchmark_from:
            benchmark = benchmark.restated(was, now)
    return benchmark


class _Session:
    """The book as it changes during one day's open. A stock has at most one purchase due on any day."""

    def __init__(self, day: date, book: Book, bars: Mapping[str, Bar], mandate: Mandate, accounting: int) -> None:
        self.day, self.book, self.bars, self.mandate, self.accounting = day, book, bars, mandate, accounting
        self.entries: list[Entry] = []
        self.fills: list[Fill] = []
        self.cuts: list[Cut] = []

    def post(self, entries: list[Entry]) -> None:
        self.book = self.book.post(entries)
        self.entries += entries

    def book_actions(self, bars: Mapping[str, Bar], orders: list[Order]) -> list[Order]:
        self.post(split_entries(self.book, bars))
        self.post(dividend_entries(self.book, bars, large_returns_cost=self.accounting > 1))
        rescaled, cuts = split_orders(orders, bars)
        self.cuts += cuts
        return rescaled

    def trade(self, orders: list[Order], sectors: Mapping[str, str]) -> tuple[Order, ...]:
        """Returns the orders that still wait."""
        later, due = [o for o in orders if o.fill_on > self.day], [o for o in orders if o.fill_on <= self.day]
        was_closed = self.accounting > 1 and self.mandate.benchmark not in self.bars
        ordered_again = {order.ticker for order in later}
        for order in due:
            if order.ticker in self.bars:
                if order.side == "sell":
                    self.sell(order)
            elif was_closed and order.ticker not in ordered_again:
                later.append(order)
            else:
                self.cut(order, order.shares, 0, "no_price")
        self.buy([order for order in due if order.side == "buy" and order.ticker in self.bars], sectors)
        return tuple(later)

    def restate(self, restatement: Restatement, orders: list[Order]) -> list[Order]:
        before = self.book.positions.get(restatement.ticker)
        self.post(restatement_entries(self.book, restatement))
        self.ensure_mark(restatement.now[-1])
        if self.book.positions.get(restatement.ticker) == before:
            return orders
        return self.cancel(orders, restatement.ticker, "split", keep=_NOT_STOPS)  # any stop used the old figures

    def ensure_mark(self, bar: Bar) -> None:
        """Shares that a correction has brought back need a mark, in case there is no bar today."""
        if (held := self.book.positions.get(bar.ticker)) and not held.mark:
            self.book = self.book.marked({bar.ticker: bar.close})

    def rename(self, event: Event, orders: list[Order]) -> list[Order]:
        assert event.to is not None
        if held := self.book.positions.get(event.ticker):
            self.post(rename_entries(event.ticker, event.to, held.shares, held.cost))
            moved = replace(self.book.positions[event.to], returned=held.returned)
            self.book = replace(self.book, positions=self.book.positions | {event.to: moved})
            self.book = self.book.marked({event.to: held.mark})
        return [replace(order, ticker=event.to) if order.ticker == event.ticker else order for order in orders]

    def cash_out(self, event: Event, orders: list[Order]) -> list[Order]:
        assert event.price is not None
        if shares := self.book.shares(event.ticker):
            fill = Fill(str(self.day), self.day, event.ticker, "sell", shares, round_price(event.price), 0, "event")
            self.post([fill_entry(fill, self.book)])
            self.fills.append(fill)
        return self.cancel(orders, event.ticker, "event")

    def cancel(self, orders: list[Order], ticker: str, rule: Rule, keep: Container[Reason] = ()) -> list[Order]:
        cancelled = [order for order in orders if order.ticker == ticker and order.reason not in keep]
        for order in cancelled:
            self.cut(order, order.shares, 0, rule)
        return [order for order in orders if order not in cancelled]

    def cut(self, order: Order, shares: int, allowed: int, rule: Rule) -> int:
        if allowed < shares:
            self.cuts.append(Cut(order.ticker, order.side, rule, shares, allowed))
        return min(shares, allowed)

    def sell(self, order: Order) -> None:
        shares = self.cut(order, self._within_volume(order), self.book.shares(order.ticker), "not_held")
        # The commission on a nearly worthless stock can be more than it fetches.
        if cash_flow(-shares, self.bars[order.ticker].first_price, self.mandate.costs) < -max(self.book.cash, 0):
            shares = self.cut(order, shares, 0, "min_cash")
        self._fill(order, shares)

    def buy(self, orders: list[Order], sectors: Mapping[str, str]) -> None:
        if not orders:
            return
        costs, quotes = self.mandate.costs, {ticker: bar.first_price for ticker, bar in self.bars.items()}
        trades = {order.ticker: self._within_volume(order) for order in orders}
        book = self.book.marked(quotes)
        values: dict[str, Decimal] = {ticker: held.mark for ticker, held in book.positions.items()}
        values |= {ticker: max(quotes[ticker], fill_price(quotes[ticker], "buy", costs)) for ticker in trades}
        # Slippage and fees lower NAV, and the limits have to hold after them.
        friction = -sum(cash_flow(n, quotes[t], costs) + to_cents(n * quotes[t]) for t, n in trades.items())
        held = {ticker: position.shares for ticker, position in book.positions.items()}
        blotter = Blotter(self.mandate, sectors, held, book.cash, book.nav - friction, quotes, values, trades)
        blotter.limit_positions()
        blotter.limit_sectors()
        blotter.nav = book.nav  # for a floor, the higher NAV is the safe one
        blotter.limit_cash()
        self.cuts += blotter.cuts
        for order in orders:
            self._fill(order, blotter.trades[order.ticker])

    def _within_volume(self, order: Order) -> int:
        volume = self.bars[order.ticker].volume
        if volume is None:
            return order.shares
        taken = sum(fill.shares for fill in self.fills if fill.ticker == order.ticker) if self.accounting > 1 else 0
        allowed = max(int(volume * self.mandate.limits.max_volume_share) - taken, 0)
        return self.cut(order, order.shares, allowed, "max_volume_share")

    def _fill(self, order: Order, shares: int) -> None:
        if shares:
            costs = self.mandate.costs
            price = fill_price(self.bars[order.ticker].first_price, order.side, costs)
            fee = commission(shares, costs)
            fill = Fill(order.run_id, self.day, order.ticker, order.side, shares, price, fee, order.reason)
            self.post([fill_entry(fill, self.book)])
            self.fills.append(fill)
