"""Purchases and sales in one form, and a position at moving average cost."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import accumulate, groupby
from operator import itemgetter

from paperfund.fund.accounting.ledger import Entry
from paperfund.fund.market_data import UNCLASSIFIED
from paperfund.fund.money import from_cents
from paperfund.household.portfolio.amounts import ZERO, known, or_unknown
from paperfund.household.portfolio.base import Activity, Deal, Snapshot, StockResult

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


def most_put_in(flows: Iterable[tuple[date, Decimal]]) -> Decimal:
    """The most that had gone in, net of what had come out, at any day's end, so that reused money counts once."""
    by_day = groupby(sorted(flows, key=itemgetter(0)), itemgetter(0))
    return max(accumulate((sum(amount for _, amount in each) for _, each in by_day), initial=ZERO)) + ZERO


def put_in_by(activities: Iterable[Activity]) -> Decimal | None:
    flows = [(each.day, _paid(each)) for each in activities if each.kind in ("buy", "sell")]
    return None if any(amount.is_nan() for _, amount in flows) else most_put_in(flows)


def results_since_the_start(activities: Iterable[Activity], snapshot: Snapshot) -> tuple[StockResult, ...] | None:
    """These need no past prices. None if an amount is unknown."""
    by_symbol, results = defaultdict[str, list[Activity]](list), []
    for each in (each for each in activities if each.kind in ("buy", "sell", "dividend")):
        by_symbol[each.symbol].append(each)
    for symbol, own in by_symbol.items():
        held = [holding for holding in snapshot.holdings if holding.symbol == symbol]
        net = [(each.kind, -_paid(each) - or_unknown(each.fee_in_base)) for each in own]
        gain = sum((or_unknown(h.price and h.value) for h in held), sum((amount for _, amount in net), ZERO))
        if gain.is_nan():
            return None
        dividends = sum((amount for kind, amount in net if kind == "dividend"), ZERO)
        sector = held[0].sector if held else UNCLASSIFIED
        results.append(StockResult(symbol, own[0].name, sector, gain, dividends, put_in_by(own) or ZERO, bool(held)))
    return tuple(results)


def _paid(activity: Activity) -> Decimal:
    return or_unknown(activity.amount_in_base) * (1 if activity.kind == "buy" else -1)
