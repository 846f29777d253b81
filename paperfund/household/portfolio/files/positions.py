"""Each asset's trades, joined with its prices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from paperfund.fund.market_data import UNCLASSIFIED
from paperfund.household.portfolio.amounts import ZERO
from paperfund.household.portfolio.base import Activity
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.fields import TICKER_SOURCES
from paperfund.household.portfolio.files.price_history import AssetPrices, asset_prices, manual_asset_prices
from paperfund.household.portfolio.files.statement import Statement
from paperfund.household.portfolio.periods import STALE_AFTER
from paperfund.household.portfolio.prices import Listed, Prices

# A trade seldom lies further than this from its day's close.
_NEAR = Decimal("1.3")


@dataclass(frozen=True, slots=True)
class SignedTrade:
    activity: Activity
    shares: Decimal  # today's; negative for a sale
    amount: Decimal  # in the activity's currency; negative for a sale


@dataclass
class PricedPosition:
    symbol: str
    origin: str
    activities: list[Activity] = field(default_factory=list)  # trades and dividends
    trades: list[SignedTrade] = field(default_factory=list)
    marks: AssetPrices | None = None
    why_unpriced: str = ""
    sector: str = UNCLASSIFIED
    name: str = ""
    doubts: list[str] = field(default_factory=list)

    @property
    def is_own(self) -> bool:
        return self.origin == "MANUAL"

    @property
    def label(self) -> str:
        """An asset of the owner's own has a meaningless symbol."""
        return self.name if self.is_own else self.symbol


def positions_of(statement: Statement, prices: Prices, base: str, rates: Rates, today: date) -> list[PricedPosition]:
    positions: dict[tuple[str, str], PricedPosition] = {}
    for activity, origin in zip(statement.activities, statement.origins, strict=True):
        if activity.kind in ("buy", "sell", "dividend"):
            key = (activity.symbol, "YAHOO" if origin in TICKER_SOURCES else origin)
            if key not in positions:
                positions[key] = PricedPosition(*key, name=activity.name)
            positions[key].activities.append(activity)
    since = {each.symbol: each.activities[0].day - STALE_AFTER for each in positions.values() if each.origin == "YAHOO"}
    found = prices.look_up(since, today)
    for position in positions.values():
        trades = [each for each in position.activities if each.kind != "dividend" and each.quantity]
        if position.is_own:
            _price_own(position, statement.own_assets.get(position.symbol), trades)
        elif position.origin == "YAHOO":
            _price(position, found[position.symbol], trades, base)
        else:
            position.why_unpriced = f"Symbols of {position.origin} are not tickers, and are not looked up."
        position.trades = list(_in_todays_shares(position, trades, rates))
    return list(positions.values())


def _price_own(position: PricedPosition, listed: Listed | None, trades: Sequence[Activity]) -> None:
    position.marks = manual_asset_prices(listed, trades) if trades else None
    position.sector = listed.company.sector if listed and listed.company else UNCLASSIFIED


def _price(position: PricedPosition, listed: Listed | str, trades: Sequence[Activity], base: str) -> None:
    if isinstance(listed, str):
        position.why_unpriced = listed
        return
    position.marks = asset_prices(position.symbol, listed, trades, base)
    if position.marks.per_unit != 1:
        position.doubts.append("the price file names no currency, and beside the trades it reads as hundredths.")
    if listed.company:
        position.name, position.sector = listed.company.name, listed.company.sector


def _in_todays_shares(position: PricedPosition, trades: Sequence[Activity], rates: Rates) -> Iterator[SignedTrade]:
    marks, far = position.marks, 0
    for trade in trades:
        quantity, price = (trade.quantity or ZERO) * (1 if trade.kind == "buy" else -1), trade.unit_price or ZERO
        split = marks.split_since(trade.day) if marks else Decimal(1)
        if marks and price and (mark := marks.on(trade.day)) and trade.day - mark[1] <= STALE_AFTER:
            close = mark[0] * rates.factor(marks.currency, trade.currency, trade.day)
            if not close.is_nan() and not _is_near(price, close * split):
                if _is_near(price, close):
                    split = Decimal(1)
                    position.doubts.append("some trades were entered in shares after a split, and are left so.")
                else:
                    far += 1
        yield SignedTrade(trade, quantity * split, quantity * price)
    if far * 2 > len(trades):
        position.doubts.append(
            "most trades are far from that day's close. Check that the prices are as traded, and of the same listing."
        )


def _is_near(price: Decimal, close: Decimal) -> bool:
    return close / _NEAR <= price <= close * _NEAR
