"""Each asset's trades, joined with its prices."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal

from paperfund.fund.market_data import UNCLASSIFIED, Bar
from paperfund.household.portfolio.amounts import ZERO
from paperfund.household.portfolio.base import NO_ACCOUNT, Activity
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.fields import TICKER_SOURCES
from paperfund.household.portfolio.files.price_history import (
    AssetPrices,
    asset_prices,
    is_spin_off,
    manual_asset_prices,
)
from paperfund.household.portfolio.files.shares import ShareCount, SignedTrade
from paperfund.household.portfolio.files.statement import Statement
from paperfund.household.portfolio.periods import STALE_AFTER
from paperfund.household.portfolio.prices import Listed, Prices

_OLDEST_PRICE = timedelta(days=5 * 365)


@dataclass
class PricedPosition:
    symbol: str
    origin: str
    activities: list[Activity] = field(default_factory=list)  # all but interest, fees and debts
    trades: list[SignedTrade] = field(default_factory=list)
    marks: AssetPrices | None = None
    why_unpriced: str = ""
    sector: str = UNCLASSIFIED
    name: str = ""
    doubts: list[str] = field(default_factory=list)
    is_partial: bool = False  # more of it left than the files show arriving

    @property
    def is_own(self) -> bool:
        return self.origin == "MANUAL"

    @property
    def label(self) -> str:
        """An asset of the owner's own has a meaningless symbol."""
        return self.name if self.is_own else self.symbol


def positions_of(statement: Statement, prices: Prices, base: str, rates: Rates, today: date) -> list[PricedPosition]:
    positions: dict[tuple[str, str], PricedPosition] = {}
    for activity in statement.activities:
        if activity.kind not in ("interest", "fee", "liability"):
            key = (activity.symbol, "YAHOO" if activity.origin in TICKER_SOURCES else activity.origin)
            if key not in positions:
                positions[key] = PricedPosition(*key, name=activity.name)
            positions[key].activities.append(activity)
    since = {
        each.symbol: _first_day_needed(each.activities[0]) for each in positions.values() if each.origin == "YAHOO"
    }
    found = prices.look_up(since, today)
    for position in positions.values():
        moves = [
            each
            for each in position.activities
            if each.kind == "position" or (each.kind != "dividend" and each.quantity)
        ]
        trades = [each for each in moves if each.kind in ("buy", "sell")] or [
            replace(m, unit_price=None) for m in moves
        ]
        if position.is_own:
            _price_own(position, statement.manual_assets.get(position.symbol), trades)
        elif position.origin == "YAHOO":
            _price(position, found[position.symbol], trades, base)
        else:
            position.why_unpriced = f"Its symbol is not a ticker ({position.origin}), and is not looked up."
        _add_stated_price(position, [each for each in moves if each.kind == "position" and each.unit_price], today)
        count = ShareCount(position.marks, rates, lambda account: statement.history_begins(account or NO_ACCOUNT))
        count.count(moves)
        position.trades, position.is_partial = count.trades, count.is_partial
        position.doubts += count.doubts
    return list(positions.values())


def _first_day_needed(first: Activity) -> date:
    """A list of positions has no trade to say how far back its last price may lie."""
    return first.day - (_OLDEST_PRICE if first.kind == "position" else STALE_AFTER)


def _price_own(position: PricedPosition, listed: Listed | None, trades: Sequence[Activity]) -> None:
    position.marks = manual_asset_prices(listed, trades) if trades else None
    position.sector = listed.company.sector if listed and listed.company else UNCLASSIFIED


def _price(position: PricedPosition, listed: Listed | str, trades: Sequence[Activity], base: str) -> None:
    if isinstance(listed, str):
        position.why_unpriced = listed
        return
    # A broker's ticker has no exchange in it, so it may be another company's elsewhere.
    if trades and trades[0].from_broker and listed.currencies and trades[0].currency not in listed.currencies:
        position.why_unpriced = f"The listing found is in {listed.currencies[0]}, and not {trades[0].currency}."
        return
    entered = [each.day for each in position.activities if each.kind == "split"]
    spin_offs = {
        bar.day for bar in listed.bars if is_spin_off(bar) and all(abs(bar.day - d) > STALE_AFTER for d in entered)
    }
    listed = replace(listed, bars=[replace(b, split=Decimal(1)) if b.day in spin_offs else b for b in listed.bars])
    if any(day > position.activities[0].day for day in spin_offs):
        position.doubts.append("its prices show a spin-off. The new company counts only if your files list its shares.")
    position.marks = asset_prices(position.symbol, listed, trades, base)
    if position.marks.per_unit != 1:
        position.doubts.append("the price file names no currency, and beside the trades it reads as hundredths.")
    if listed.company:
        position.name, position.sector = listed.company.name, listed.company.sector


def _add_stated_price(position: PricedPosition, stated: Sequence[Activity], today: date) -> None:
    """The price in a list of positions serves if there is no other, or if it is dated and newer."""
    for last in stated[-1:]:
        bar, marks = Bar(last.symbol, last.day, last.unit_price or ZERO), position.marks
        if not marks or (
            marks.bars[-1].day < last.day < today and (marks.currency, marks.per_unit) == (last.currency, 1)
        ):
            position.marks = AssetPrices([*(marks.bars if marks else ()), bar], last.currency)
            position.doubts.append("valued at the price in your file.")
