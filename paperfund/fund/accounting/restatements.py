"""Corrects the book for a split or dividend that was added, changed or taken back after its day."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from paperfund.fund.accounting.book import Book, Position
from paperfund.fund.accounting.corporate_actions import dividend_entries, split_entries
from paperfund.fund.accounting.ledger import Entry, disposal_entry, dividend_entry
from paperfund.fund.accounting.orders import Fill, fill_entry
from paperfund.fund.market_data import Bar
from paperfund.fund.money import Cents, pro_rata, to_cents

_UNLIMITED_CASH = 10**20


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
