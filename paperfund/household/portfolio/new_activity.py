"""An activity that a person may have recorded."""

from datetime import date
from decimal import Decimal
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from paperfund.fund.currencies import SUBUNITS, currency_code
from paperfund.household.portfolio.base import ActivityKind
from paperfund.household.portfolio.fields import DATA_SOURCES
from paperfund.household.portfolio.periods import local_today
from paperfund.household.portfolio.prices import SYMBOL

_WITHOUT_A_SECURITY = ("fee", "interest", "liability")


def _amount(description: str, **default: Any) -> Any:
    # Fifteen digits survive being sent as a JSON number.
    return Field(description=description, ge=0, lt=10**12, max_digits=15, **default)


class NewActivity(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    kind: ActivityKind = Field(description="What happened.")
    symbol: str = Field(
        min_length=1, max_length=64, description="The ticker, or a name for a fee, interest or liability."
    )
    quantity: Decimal = _amount("How many units. 0 for a fee.")
    unit_price: Decimal = _amount("The price or payment per unit. 0 for a fee.")
    fee: Decimal = _amount("The commission, or the amount of a fee.", default=Decimal(0))
    currency: str = Field(description="Of the price and fee, such as USD. GBp is pence.")
    day: date = Field(description="When it happened.")
    account: str = Field(default="", max_length=200, description="The account's name, if any.")
    data_source: str = Field(default="YAHOO", description="Where Ghostfolio gets the symbol's prices.")

    def describe(self) -> str:
        unit = self.currency
        if unit in SUBUNITS:
            unit += f" (hundredths of {SUBUNITS[unit][0]})"
        account = f'account "{self.account}"' if self.account else "no account"
        return (
            f"{self.kind.upper()} {self.quantity:f} {self.symbol} at {self.unit_price:f} {unit}, "
            f"fee {self.fee:f} {self.currency}, on {self.day}, {account}, data source {self.data_source}"
        )

    @model_validator(mode="before")
    @classmethod
    def _with_source(cls, given: Any) -> Any:
        """No provider knows a fee, interest or a liability."""
        if isinstance(given, dict) and given.get("kind") in _WITHOUT_A_SECURITY:
            return given | {"data_source": "MANUAL"}
        return given

    @field_validator("symbol", "account")
    @classmethod
    def _visible(cls, text: str) -> str:
        if not text.isprintable():
            raise ValueError("holds a character that cannot be shown. Write it on one line.")
        return text

    @field_validator("currency")
    @classmethod
    def _code(cls, written: str) -> str:
        code = currency_code(written)
        return {"GBX": "GBp", "ZAC": "ZAc"}.get(code, code)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.data_source not in DATA_SOURCES:
            raise ValueError(f"data_source must be one of {', '.join(DATA_SOURCES)}.")
        if self.data_source != "MANUAL" and not SYMBOL.fullmatch(self.symbol):
            raise ValueError("symbol must be a ticker, such as MSFT or VOD.L.")
        if not date(1970, 1, 1) < self.day <= local_today():
            raise ValueError("day must be after 1970-01-01, and not in the future.")
        if self.kind == "fee":
            if not self.fee or self.quantity * self.unit_price:
                raise ValueError("A fee's amount goes in fee, with a quantity and unit_price of 0.")
        elif not self.quantity or not (self.unit_price or self.kind in ("buy", "sell")):
            raise ValueError("quantity must be above 0, and so must unit_price unless it is a trade.")
        return self
