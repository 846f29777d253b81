"""Ghostfolio's replies, under their present and former names. Any amount may be withheld."""

from decimal import Decimal
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from paperfund.household.portfolio.fields import Currency, Fields, Kind, Moment, Tags, Text, is_set_aside

Amount = Decimal | None


def _or_formerly(*names: str) -> Any:
    return Field(validation_alias=AliasChoices(*names))


class UserSettings(Fields):
    base_currency: Currency = "USD"
    is_restricted_view: bool | None = None
    view_mode: Text = ""


class User(Fields):
    settings: UserSettings


class SectorReply(Fields):
    name: Text = ""
    weight: Amount = None


class Profile(Fields):
    symbol: Text
    name: Text = ""
    currency: Currency | None = None
    data_source: Text = ""
    asset_sub_class: Text = ""
    sectors: list[SectorReply] | None = None


class HoldingReply(Fields):
    asset_profile: Profile
    quantity: Amount = None
    market_price: Amount = None
    investment: Amount = None
    value_in_base_currency: Amount = None
    allocation_in_percentage: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_profile(cls, given: Any) -> Any:
        """Its fields were once the holding's own."""
        return given | {"assetProfile": given | (given.get("assetProfile") or {})} if isinstance(given, dict) else given


class AccountShare(Fields):
    value_in_percentage: float | None = None


class SummaryReply(Fields):
    liabilities: Annotated[Amount, _or_formerly("liabilitiesInBaseCurrency", "liabilities")] = None


class Details(Fields):
    # A map by symbol up to 3.58, and an array since.
    holdings: Annotated[list[HoldingReply], BeforeValidator(lambda h: list(h.values()) if isinstance(h, dict) else h)]
    accounts: dict[str, AccountShare] = Field(default_factory=dict)
    summary: SummaryReply | None = None
    has_error: bool | None = None


class HeldAccount(Fields):
    id: Text = ""
    name: Text = ""
    currency: Currency | None = None
    balance: Amount = None
    balance_in_base_currency: Amount = None
    value_in_base_currency: Amount = None
    is_excluded: bool | None = None
    tags: Tags = ()

    @property
    def counts(self) -> bool:
        return not (self.is_excluded or is_set_aside(self.tags))


class Accounts(Fields):
    accounts: list[HeldAccount]


class ActivityReply(Fields):
    date: Moment
    type: Kind
    profile: Annotated[Profile, _or_formerly("assetProfile", "SymbolProfile")]
    currency: Currency | None = None
    quantity: Amount = None
    unit_price: Amount = None
    fee: Amount = None
    value_in_base_currency: Amount = None
    fee_in_base_currency: Amount = None
    account_id: Text = ""
    comment: Text = ""
    is_draft: bool | None = None
    tags: Tags = ()


class ActivitiesReply(Fields):
    activities: list[ActivityReply]


class Gains(Fields):
    gain: Annotated[Amount, _or_formerly("netPerformanceWithCurrencyEffect", "netPerformance")] = None
    rate: Annotated[Amount, _or_formerly("netPerformancePercentageWithCurrencyEffect", "netPerformancePercentage")] = (
        None
    )


class Unpriced(Fields):
    symbol: Text = ""


class PerformanceReply(Fields):
    performance: Gains
    began: Annotated[Moment | None, _or_formerly("dateOfFirstActivity", "firstOrderDate")] = None
    has_errors: bool | None = None
    errors: list[Unpriced] | None = None


class PriceReply(Fields):
    market_price: Amount = None
    currency: Currency | None = None
