"""Reads a Ghostfolio export."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import AliasChoices, AliasPath, Field, ValidationError, ValidationInfo, field_validator

from paperfund.fund.currencies import main_unit
from paperfund.fund.errors import BadInput
from paperfund.fund.market_data import UNCLASSIFIED, Bar, Company
from paperfund.fund.validation import BadValue, explain
from paperfund.household.portfolio.entries import Contents, Entry, EntryKind
from paperfund.household.portfolio.fields import (
    DATA_SOURCES,
    Currency,
    Fields,
    Kind,
    Moment,
    Number,
    Size,
    Tags,
    Text,
    day_reader,
    is_set_aside,
)
from paperfund.household.portfolio.prices import SYMBOL, Listed
from paperfund.tabular.text import BadLine


class SavedActivity(Fields):
    date: Moment
    type: Kind
    data_source: Text = ""
    symbol: Text
    currency: Currency | None  # None is the asset's own
    quantity: Size
    unit_price: Size
    fee: Size
    account_id: Text = ""
    comment: Text = ""
    tags: Tags = ()
    is_draft: bool | None = None

    @field_validator("fee")
    @classmethod
    def _amount_of_a_fee(cls, fee: Decimal, about: ValidationInfo) -> Decimal:
        """People write a fee of its own as they do interest, as one unit at a price."""
        if fee or about.data.get("type") != "fee":
            return fee
        return Decimal(about.data.get("quantity") or 1) * Decimal(about.data.get("unit_price", 0))

    @field_validator("data_source")
    @classmethod
    def _known_source(cls, source: str) -> str:
        if source and source.upper() not in DATA_SOURCES:
            raise BadValue(f"is not a data source. Use one of {', '.join(DATA_SOURCES)}.")
        return source.upper()

    @field_validator("symbol")
    @classmethod
    def _ticker_or_name(cls, symbol: str, about: ValidationInfo) -> str:
        is_free = about.data.get("data_source") == "MANUAL" or about.data.get("type") not in ("buy", "sell", "dividend")
        if not symbol or not (is_free or all(map(SYMBOL.fullmatch, symbol.split()))):
            raise BadValue("is not a symbol. Write it like MSFT or VOD.L, or give MANUAL as its data source.")
        return symbol

    @property
    def origin(self) -> str:
        """Its data source, stated or not."""
        if self.type not in ("buy", "sell", "dividend"):
            return "MANUAL"
        return self.data_source or ("MANUAL" if " " in self.symbol else "YAHOO")


class Balance(Fields):
    date: Moment
    value: Number


class SavedAccount(Fields):
    id: Text = ""
    name: Text = ""
    currency: Currency | None = None
    balance: Number | None = None
    balances: list[Balance] | None = None
    tags: Tags = ()
    is_excluded: bool | None = None


class SavedPrice(Fields):
    date: Moment
    market_price: Size


class SavedSector(Fields):
    name: Text = ""
    weight: Number


class ManualAsset(Fields):
    symbol: Text
    name: Text = ""
    currency: Currency | None = None
    sectors: list[SavedSector] | None = None
    market_data: list[SavedPrice] | None = None


class Export(Fields):
    activities: Annotated[
        list[SavedActivity], Field(validation_alias=AliasChoices("activities", "orders"), fail_fast=True)
    ]
    accounts: list[SavedAccount] | None = None
    asset_profiles: list[ManualAsset] | None = None
    currency: Annotated[Currency | None, Field(validation_alias=AliasPath("user", "settings", "currency"))] = None


def read_export(path: Path, text: str, currency: str | None) -> Contents:
    export = checked_export(path, _parsed(path, text), lambda row: f"activity {row + 1}")
    home = export.currency or currency or ""
    day_of = day_reader([row.date for row in export.activities], home)
    assets = {asset.symbol: asset for asset in export.asset_profiles or ()}
    contents = Contents(currency=export.currency, manual_assets={s: _listed(a, day_of) for s, a in assets.items()})
    names, excluded, seen = {}, set(), Counter[str]()
    for account in export.accounts or ():
        if account.is_excluded or is_set_aside(account.tags):
            excluded.add(account.id)
            continue
        name = account.name or account.id
        seen[name] += 1
        names[account.id] = name if seen[name] == 1 else f"{name} ({seen[name]})"
        balances: dict[date | None, Decimal | None] = {day_of(each.date): each.value for each in account.balances or ()}
        # One that has only a future balance must still be listed.
        balances.setdefault(None, None if balances else account.balance)
        code = account.currency or home or "USD"
        contents.entries += [Entry(d, "balance", names[account.id], code, amount=a) for d, a in balances.items()]
    # Stable, so that a position closed and reopened at one instant keeps the file's order.
    for row in sorted(export.activities, key=lambda row: row.date.replace(tzinfo=row.date.tzinfo or UTC)):
        if not (row.is_draft or is_set_aside(row.tags) or (row.account_id and row.account_id in excluded)):
            entry = entry_of(row, day_of(row.date), names.get(row.account_id, row.account_id))
            asset = assets.get(row.symbol)
            contents.entries.append(
                replace(entry, name=asset.name, currency=entry.currency or asset.currency or "") if asset else entry
            )
    return contents


def entry_of(row: SavedActivity, day: date, account: str) -> Entry:
    kind = cast(EntryKind, "buy" if row.type == "item" else row.type)
    figures = row.quantity, row.unit_price, row.quantity * row.unit_price, row.fee
    return Entry(day, kind, account, row.currency or "", row.symbol, *figures, origin=row.origin, comment=row.comment)


def _listed(asset: ManualAsset, day_of: Callable[[datetime], date]) -> Listed:
    currency, per_unit = main_unit(asset.currency or "")
    closes = {day_of(price.date): price.market_price / per_unit for price in asset.market_data or ()}
    sector = next((sector.name for sector in asset.sectors or () if sector.weight == 1), "")
    company = Company(asset.symbol, asset.name or asset.symbol, sector or UNCLASSIFIED)
    return Listed(
        [Bar(asset.symbol, day, closes[day]) for day in sorted(closes)], (currency,) * bool(currency), company
    )


def _parsed(path: Path, text: str) -> Any:
    try:
        content = json.loads(text, parse_float=Decimal)
    except json.JSONDecodeError as error:
        raise BadLine(path, error.lineno, f"this is not JSON ({error.msg}). Export it from Ghostfolio again.") from None
    except (ValueError, ArithmeticError, RecursionError):
        content = None
    if isinstance(content, list):
        return {"activities": content}
    if not isinstance(content, dict) or not content.keys() & {"activities", "orders"}:
        raise BadInput(f"{path} has no list of activities. Export it from Ghostfolio again.")
    return content


def checked_export(path: Path, content: Any, name_row: Callable[[int], str]) -> Export:
    try:
        export = Export.model_validate(content)
    except ValidationError as error:
        problem, where = error.errors()[0], str(path)
        if (place := problem["loc"])[0] in ("activities", "orders") and len(place) > 1:
            problem["loc"], where = place[2:], f"{path}, {name_row(int(place[1]))}"
        cure = " Export it from Ghostfolio again." * problem["type"].endswith("_type")
        raise BadInput(f"{where}: {explain([problem])}{cure}") from None
    with_currency = {asset.symbol for asset in export.asset_profiles or () if asset.currency}
    for number, row in enumerate(export.activities):
        if not row.currency and row.symbol not in with_currency:
            raise BadInput(f"{path}, {name_row(number)}: currency is missing. Fill it in.")
    return export
