"""An export as of one day: what counts, in order, and in main units."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, date
from decimal import Decimal
from typing import cast

from paperfund.fund.currencies import main_unit
from paperfund.fund.market_data import UNCLASSIFIED, Bar, Company
from paperfund.household.portfolio.amounts import known
from paperfund.household.portfolio.base import Activity, ActivityKind
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.fields import day_of, is_set_aside
from paperfund.household.portfolio.files.export import Export, ManualAsset, SavedAccount, SavedActivity
from paperfund.household.portfolio.prices import Listed
from paperfund.tabular import values


@dataclass(frozen=True)
class Cash:
    currency: str
    amount: Decimal | None


@dataclass(frozen=True)
class Statement:
    activities: list[Activity]
    origins: list[str]  # each activity's data source
    accounts: dict[str, Cash]  # by name
    own_assets: dict[str, Listed]  # with the prices that their owner entered, if any


def statement_of(export: Export, base: str, rates: Rates, today: date) -> Statement:
    home = export.currency or base
    accounts, names, excluded = {}, {}, set()
    seen: Counter[str] = Counter()
    for account in export.accounts or ():
        if account.is_excluded or is_set_aside(account.tags):
            excluded.add(account.id)
            continue
        name = account.name or account.id
        seen[name] += 1
        names[account.id] = name if seen[name] == 1 else f"{name} ({seen[name]})"
        accounts[names[account.id]] = _cash(account, home, today)
    assets = {asset.symbol: asset for asset in export.asset_profiles or ()}
    counted = [
        (day, row)
        for row in export.activities
        if (day := day_of(row.date, home)) <= today
        and not (row.is_draft or is_set_aside(row.tags) or (row.account_id and row.account_id in excluded))
    ]
    # Stable, so that a position closed and reopened at one instant keeps the file's order.
    counted.sort(key=lambda dated: (dated[0], dated[1].date.replace(tzinfo=dated[1].date.tzinfo or UTC)))
    activities = [
        _activity(row, day, assets.get(row.symbol), names.get(row.account_id, row.account_id), base, rates)
        for day, row in counted
    ]
    own = {symbol: _listed(asset, home, today) for symbol, asset in assets.items()}
    return Statement(activities, [row.origin for _, row in counted], accounts, own)


def renamed(activities: list[Activity], names: dict[str, str]) -> list[Activity]:
    return [
        each if (name := names.get(each.symbol, each.name)) == each.name else replace(each, name=name)
        for each in activities
    ]


def _activity(
    row: SavedActivity, day: date, asset: ManualAsset | None, account: str, base: str, rates: Rates
) -> Activity:
    currency, per_unit = main_unit(row.currency or (asset and asset.currency) or base)
    price, fee, rate = row.unit_price / per_unit, row.fee / per_unit, rates.factor(currency, base, day)
    amount = row.quantity * price
    symbol = values.ticker(row.symbol) if row.origin == "YAHOO" else row.symbol
    return Activity(
        day,
        cast(ActivityKind, "buy" if row.type == "item" else row.type),
        symbol,
        (asset and asset.name) or symbol,
        row.quantity,
        price,
        fee,
        currency,
        account,
        row.comment,
        amount and known(amount * rate),
        fee and known(fee * rate),
    )


def _cash(account: SavedAccount, home: str, today: date) -> Cash:
    currency, per_unit = main_unit(account.currency or home)
    balances = {day_of(balance.date, home): balance.value for balance in account.balances or ()}
    latest = max((day for day in balances if day <= today), default=None)
    amount = balances[latest] if latest else account.balance
    return Cash(currency, None if amount is None else amount / per_unit)


def _listed(asset: ManualAsset, home: str, today: date) -> Listed:
    currency, per_unit = main_unit(asset.currency or "")
    closes = {day_of(price.date, home): price.market_price / per_unit for price in asset.market_data or ()}
    bars = [Bar(asset.symbol, day, closes[day]) for day in sorted(closes) if day <= today]
    sector = next((sector.name for sector in asset.sectors or () if sector.weight == 1), "")
    company = Company(asset.symbol, asset.name or asset.symbol, sector or UNCLASSIFIED)
    return Listed(bars, (currency,) if currency else (), company)
