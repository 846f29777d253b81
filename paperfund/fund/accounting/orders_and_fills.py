"""Trades, orders, cuts and fills, with slippage and commission."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from paperfund.fund.accounting.book import Book
from paperfund.fund.accounting.ledger import Entry, disposal_entry, purchase_entry
from paperfund.fund.mandate import Costs
from paperfund.fund.money import Cents, pro_rata, round_price, to_cents

Side = Literal["buy", "sell"]
Reason = Literal["decision", "stop_loss", "take_profit", "trim", "event", "start"]
Rule = Literal[
    "max_position",
    "max_sector",
    "max_turnover",
    "min_cash",
    "max_volume_share",
    "cooldown",
    "protective_exit",
    "not_in_universe",
    "no_price",
    "not_held",
    "split",
    "event",
    "superseded",
    "under_one_share",
]


@dataclass(frozen=True, slots=True)
class Trade:
    """Shares to buy (positive) or sell (negative), before they become an order."""

    ticker: str
    shares: int


@dataclass(frozen=True, slots=True)
class Order:
    run_id: str
    ticker: str
    side: Side
    shares: int
    reason: Reason
    fill_on: date

    @property
    def signed_shares(self) -> int:
        return self.shares if self.side == "buy" else -self.shares


@dataclass(frozen=True, slots=True)
class Cut:
    """A rule made a trade smaller. `before` and `after` are shares to trade: both 0 if a target came to none."""

    ticker: str
    side: Side
    rule: Rule
    before: int
    after: int


@dataclass(frozen=True, slots=True)
class Fill:
    run_id: str  # the run that ordered it
    day: date
    ticker: str
    side: Side
    shares: int
    price: Decimal
    fee: Cents
    reason: Reason


def side_of(signed_shares: int) -> Side:
    return "buy" if signed_shares > 0 else "sell"


def fill_price(quote: Decimal, side: Side, costs: Costs) -> Decimal:
    slippage = costs.slippage_bps / 10_000
    return round_price(quote * (1 + slippage if side == "buy" else 1 - slippage))


def commission(shares: int, costs: Costs) -> Cents:
    return to_cents(shares * costs.commission_per_share)


def cash_flow(signed_shares: int, quote: Decimal, costs: Costs) -> Cents:
    """What a trade at this quote adds to cash, after slippage and commission."""
    gross = to_cents(signed_shares * fill_price(quote, side_of(signed_shares), costs))
    return -gross - commission(abs(signed_shares), costs)


def fill_entry(fill: Fill, book: Book) -> Entry:
    gross = to_cents(fill.shares * fill.price)
    if fill.side == "buy":
        return purchase_entry(fill.ticker, fill.shares, gross + fill.fee)
    held = book.positions[fill.ticker]
    cost = pro_rata(held.cost, fill.shares, held.shares)
    return disposal_entry("sell", fill.ticker, -fill.shares, cost, gross - fill.fee)
