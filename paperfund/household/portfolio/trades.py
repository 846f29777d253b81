"""Purchases and sales in one form, and a position at moving average cost."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from paperfund.fund.accounting.ledger import Entry
from paperfund.fund.money import from_cents
from paperfund.household.portfolio.amounts import ZERO, known, or_unknown
from paperfund.household.portfolio.base import Activity, Deal

# Exports hold binary fractions, so thirds that were bought and sold leave a remainder this much smaller than a trade.
_DUST = Decimal("1e-11")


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


@dataclass(slots=True)
class Lot:
    """A short position has a negative quantity, and minus its proceeds as cost."""

    quantity: Decimal = ZERO
    cost: Decimal = ZERO

    def trade(self, quantity: Decimal, amount: Decimal) -> None:
        """Both are negative for a sale."""
        after = self.quantity + quantity
        if abs(after) <= abs(quantity) * _DUST:
            after, self.cost = ZERO, ZERO
        elif self.quantity * quantity >= 0:
            self.cost += amount
        elif after * self.quantity > 0:
            self.cost = self.cost * after / self.quantity
        else:
            self.cost = amount * after / quantity
        self.quantity = after
