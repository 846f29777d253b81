"""What an export holds. A CSV file is an export with nothing but activities."""

from decimal import Decimal
from typing import Annotated

from pydantic import AliasChoices, AliasPath, Field, ValidationInfo, field_validator

from paperfund.fund.validation import BadValue
from paperfund.household.portfolio.fields import DATA_SOURCES, Currency, Fields, Kind, Moment, Number, Size, Tags, Text
from paperfund.household.portfolio.prices import SYMBOL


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
