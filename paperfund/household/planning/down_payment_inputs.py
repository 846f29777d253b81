"""What the down payment calculator is asked."""

from decimal import Decimal
from typing import Self

from pydantic import Field, model_validator

from paperfund.household.amounts import ZERO
from paperfund.household.planning.inputs import Money, Place, Rate, SignedMoney
from paperfund.household.planning.owning import CLOSING, INSURANCE, PROPERTY_TAX, UPKEEP
from paperfund.household.planning.taxpayer import StateRate, Taxpayer

_LEAST_DOWN = Decimal("0.01")


class DownPaymentInputs(Taxpayer):
    wages: Money = Field(description="Yearly wages before tax")
    price: Money | None = Field(None, description="A home's price to test")
    place: Place | None = Field(None, description="A US city, to show its rent beside the monthly cost")
    rent: Money | None = Field(None, description="Monthly rent to compare with, in place of the city's")
    investments: Money | None = Field(None, description="Value of investments to sell, in place of the portfolio's")
    investment_gain: SignedMoney | None = Field(None, description="The long gain within the stated investments")
    cash: Money | None = Field(None, description="Cash savings, in place of the portfolio's")
    sell_share: Rate = Field(Decimal(1), description="Share of the investments that is sold")
    reserve: Money = Field(Decimal(15_000), description="Cash kept back for emergencies")
    down_share: Rate = Field(Decimal("0.2"), description="Down payment, as a share of the price")
    closing_rate: Rate = Field(CLOSING, description="Closing costs, as a share of the price")
    mortgage_rate: Rate | None = Field(None, description="Yearly mortgage rate. If left out, 6.5% is assumed")
    mortgage_years: int = Field(30, ge=1, le=50, description="Length of the mortgage")
    property_tax_rate: Rate = Field(PROPERTY_TAX, description="Yearly property tax, as a share of the price")
    insurance_rate: Rate = Field(INSURANCE, description="Yearly home insurance, as a share of the price")
    upkeep_rate: Rate = Field(UPKEEP, description="Yearly upkeep and dues, as a share of the price")
    mortgage_insurance_rate: Rate = Field(Decimal("0.006"), description="Yearly share of the loan, below 20% down")
    housing_share: Rate = Field(Decimal("0.35"), description="The most of take-home pay that goes on the home")
    state_rate: StateRate = Field(ZERO, description="State and local income tax, as a flat share of income")

    @property
    def running_rate(self) -> Decimal:
        return self.property_tax_rate + self.insurance_rate + self.upkeep_rate

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.investment_gain is not None and (self.investments is None or self.investment_gain > self.investments):
            raise ValueError("investment_gain is a part of investments, so give investments of at least as much")
        if self.price == 0:
            raise ValueError("price should be above zero, or left out")
        if self.down_share + self.closing_rate < _LEAST_DOWN:
            raise ValueError("down_share and closing_rate should come to 1% or more, or any savings buy any home")
        if self.down_share == 1 and not self.running_rate:
            raise ValueError("with a down_share of 100%, property_tax_rate, insurance_rate or upkeep_rate is needed")
        return self
