"""Purchases and sales in one shape, from activities or from the fund's ledger."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from decimal import Decimal

from paperfund.fund.ledger import Entry
from paperfund.fund.money import from_cents
from paperfund.household.amounts import ZERO, known, or_unknown
from paperfund.household.portfolio import Activity, Deal


def deal_of(trade: Activity, shares: Decimal | None, is_own: bool) -> Deal:
    sign = 1 if trade.kind == "buy" else -1
    amount = or_unknown(trade.amount_in_base) + sign * or_unknown(trade.fee_in_base)
    return Deal(trade.day, trade.symbol, trade.account, known(sign * abs(or_unknown(shares))), known(amount), is_own)


def deals_of_ledger(ledger: Iterable[tuple[date, Entry]], account: str) -> list[Deal]:
    """Cash paid for the fraction of a share at a split is not listed as a sale."""
    deals: dict[str, list[Deal]] = defaultdict(list)
    held: dict[str, int] = defaultdict(int)
    renamed: list[Deal] = []
    for day, entry in ledger:
        ticker, change = entry.ticker, sum(posting.shares for posting in entry.postings)
        if entry.kind in ("buy", "sell"):
            paid = -entry.cash if entry.kind == "buy" else entry.cash
            deals[ticker].append(Deal(day, ticker, account, Decimal(change), from_cents(paid)))
        elif entry.kind == "rename" and change < 0:
            renamed = deals.pop(ticker)
        elif entry.kind == "rename":
            deals[ticker] += [replace(deal, symbol=ticker) for deal in renamed]
        elif change and (before := held[ticker]):
            deals[ticker] = [
                replace(deal, shares=(deal.shares or ZERO) * (before + change) / before) for deal in deals[ticker]
            ]
        held[ticker] += change
    return sorted((deal for each in deals.values() for deal in each), key=lambda deal: deal.day)
