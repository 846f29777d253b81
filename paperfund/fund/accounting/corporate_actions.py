"""Books splits and dividends, and corrects those that a source later adds, changes or withdraws."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from paperfund.fund.accounting.book import Book, Position
from paperfund.fund.accounting.ledger import Entry, disposal_entry, dividend_entry
from paperfund.fund.accounting.orders_and_fills import Cut, Fill, Order, fill_entry
from paperfund.fund.market_data import Bar
from paperfund.fund.money import Cents, pro_rata, to_cents

LARGE_DIVIDEND = Decimal("0.04")  # of the price
_UNLIMITED_CASH = 10**20


@dataclass(frozen=True, slots=True)
class Correction:
    """A split or dividend that was reported late, as stored by runs of accounting version 1."""

    bar: Bar  # that day's, with only the split and dividend that were missed
    shares: int  # held before that day's open, after any split that was booked then


def correction_entries(book: Book, correction: Correction) -> list[Entry]:
    """Books what that day's holding should have received. Later trades were in new shares, and are unchanged."""
    bar, entries = correction.bar, []
    exact = _rescaled(correction.shares, bar)
    if correction.shares and bar.split != 1:
        held = book.positions.get(bar.ticker, Position(0, 0))
        change = max(int(exact) - correction.shares, -held.shares)
        left = held.shares + change
        cost = pro_rata(held.cost, exact % 1, left + exact % 1) if left else held.cost
        if change > 0 and not held.shares:  # with no cost at all, they would look like an endless gain
            cost = -to_cents(change * bar.close)
        entries.append(disposal_entry("late_split", bar.ticker, change, cost, to_cents(exact % 1 * bar.first_price)))
    if correction.shares and bar.dividend:
        entries.append(dividend_entry(bar.ticker, to_cents(int(exact) * bar.dividend), "late_dividend"))
    return entries


def split_entries(book: Book, bars: Mapping[str, Bar]) -> list[Entry]:
    """Whole shares are kept; the fraction is sold at the first price, with no slippage or fee."""
    entries = []
    for ticker, held in book.positions.items():
        if (bar := bars.get(ticker)) and bar.split != 1:
            exact = _rescaled(held.shares, bar)
            fraction = exact % 1
            cost = pro_rata(held.cost, fraction, exact)
            proceeds = to_cents(fraction * bar.first_price)
            entries.append(disposal_entry("split", ticker, int(exact) - held.shares, cost, proceeds))
    return entries


def dividend_entries(book: Book, bars: Mapping[str, Bar], *, large_returns_cost: bool) -> list[Entry]:
    entries = []
    for ticker, held in book.positions.items():
        if (bar := bars.get(ticker)) and bar.dividend:
            cents = to_cents(held.shares * bar.dividend)
            is_large = large_returns_cost and bar.dividend >= LARGE_DIVIDEND * (bar.close + bar.dividend)
            entries.append(dividend_entry(ticker, cents, returned=cents if is_large else 0))
    return entries


def split_orders(orders: Iterable[Order], bars: Mapping[str, Bar]) -> tuple[list[Order], list[Cut]]:
    """Rescales waiting orders for splits. An order that a reverse split leaves with no shares is cut."""
    rescaled, cuts = [], []
    for order in orders:
        shares = int(_rescaled(order.shares, bars[order.ticker])) if order.ticker in bars else order.shares
        if shares:
            rescaled.append(replace(order, shares=shares))
        else:
            cuts.append(Cut(order.ticker, order.side, "split", order.shares, 0))
    return rescaled, cuts


def _rescaled(shares: int, bar: Bar) -> Decimal:
    # A third has no exact decimal, and 300 shares must not become 99.
    return round(shares * bar.split, 9)


@dataclass(frozen=True, slots=True)
class Restatement:
    """One stock's days with a split or dividend, as they were booked and as they are now known."""

    ticker: str
    was: tuple[Bar, ...]
    now: tuple[Bar, ...]
    fills: tuple[Fill, ...]  # all of the fund's fills in this stock
    benchmark_from: date | None = None  # for the benchmark, the first day whose split or dividend it earned


def restatement_entries(book: Book, restatement: Restatement) -> list[Entry]:
    """Books the difference between the two histories. Proceeds from shares that never existed are taken back."""
    ticker, held = restatement.ticker, book.positions.get(restatement.ticker, Position(0, 0))
    old, old_dividends, old_cash = _replay(ticker, restatement.was, restatement.fills)
    new, new_dividends, new_cash = _replay(ticker, restatement.now, restatement.fills)
    shares = max(new.shares - old.shares, -held.shares)
    cost = max(new.cost - old.cost, -held.cost) if held.shares + shares else -held.cost
    entries = []
    if shares or cost or new_cash != old_cash:
        entries.append(disposal_entry("late_split", ticker, shares, -cost, new_cash - old_cash))
    if dividends := new_dividends - old_dividends:
        entries.append(dividend_entry(ticker, dividends, "late_dividend", new.returned - old.returned))
    return entries


def _replay(ticker: str, bars: Sequence[Bar], fills: Sequence[Fill]) -> tuple[Position, Cents, Cents]:
    """Replays one stock's history. Returns the final position, the dividends, and all other cash flow."""
    book, dividends = Book(_UNLIMITED_CASH), 0
    steps: list[Bar | Fill] = [*bars, *fills]
    for step in sorted(steps, key=lambda step: (step.day, isinstance(step, Fill))):
        if isinstance(step, Bar):
            book = book.post(split_entries(book, {ticker: step}))
            paid = dividend_entries(book, {ticker: step}, large_returns_cost=True)
            book, dividends = book.post(paid), dividends + sum(entry.cash for entry in paid)
        elif step.side == "buy" or step.shares <= book.shares(ticker):
            book = book.post([fill_entry(replace(step, ticker=ticker), book)])
        elif held := book.positions.get(ticker):
            proceeds = to_cents(held.shares * step.price) - pro_rata(step.fee, held.shares, step.shares)
            book = book.post([disposal_entry("sell", ticker, -held.shares, held.cost, proceeds)])
    return book.positions.get(ticker, Position(0, 0)), dividends, book.cash - _UNLIMITED_CASH - dividends
