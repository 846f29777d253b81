"""What the offer calculator is asked, and the price levels of its two places."""

from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, model_validator

from paperfund.fund.errors import BadInput
from paperfund.household.amounts import ZERO
from paperfund.household.planning.inputs import Money, Place, Rate
from paperfund.household.planning.plans import Given
from paperfund.household.planning.tables import Tables
from paperfund.household.planning.taxpayer import StateRate, Taxpayer

PriceLevel = Annotated[Decimal, Field(ge=20, le=500)]


class OfferInputs(Taxpayer):
    offer_wages: Money = Field(description="Yearly wages offered, before tax")
    current_wages: Money = Field(description="Yearly wages now, before tax")
    offer_place: Place | None = Field(None, description="The US city or state of the offer")
    current_place: Place | None = Field(None, description="The US city or state of the current job")
    offer_state_rate: StateRate | None = Field(None, description="Flat state and local income tax with the offer")
    current_state_rate: StateRate | None = Field(None, description="Flat state and local income tax now")
    offer_price_level: PriceLevel | None = Field(None, description="Prices where the offer is, with the US at 100")
    current_price_level: PriceLevel | None = Field(None, description="Prices in the current place, with the US at 100")
    spending: Money | None = Field(None, description="Monthly spending now, with housing")
    spending_share: Rate = Field(Decimal("0.8"), description="Share of take-home pay spent, if spending is left out")
    savings: Money = Field(ZERO, description="Cash already saved towards the reserve")
    moving_cost: Money = Field(ZERO, description="One-off cost of taking the offer, paid from savings")
    reserve_months: int = Field(6, ge=1, le=60, description="Months of spending that the reserve holds")

    @model_validator(mode="after")
    def _has_both_places(self) -> Self:
        has_offer = bool(self.offer_place or self.offer_price_level)
        if has_offer != bool(self.current_place or self.current_price_level):
            side = "current" if has_offer else "offer"
            raise ValueError(f"prices are compared between two places, so give {side}_place or {side}_price_level too")
        return self


def is_a_move(asked: OfferInputs, tables: Tables) -> bool:
    if asked.offer_place and asked.current_place:
        return not tables.is_same_place(asked.offer_place, asked.current_place)
    return bool(asked.offer_price_level or asked.current_price_level)


def price_ratio(asked: OfferInputs, tables: Tables) -> tuple[Decimal, list[Given]]:
    """The offer's prices over the current ones, and what was looked up. Two levels from the tables share a year."""
    stated = {"current": asked.current_price_level, "offer": asked.offer_price_level}
    levels = {side: level for side, level in stated.items() if level}
    if not levels and not is_a_move(asked, tables):
        return Decimal(1), []
    places = {"current": asked.current_place, "offer": asked.offer_place}
    found = {side: tables.by_year(tables.prices, places[side] or "") for side in places if side not in levels}
    if lacking := [side for side, years in found.items() if not years]:
        raise BadInput(
            f"The tables have no price level for {' or '.join(f'{side}_place' for side in lacking)}. "
            f"Give {' and '.join(f'{side}_price_level' for side in lacking)}, with the US at 100."
        )
    given = []
    if found:
        if not (shared := set.intersection(*map(set, found.values()))):
            raise BadInput(
                "The two places' price levels are of different years, which cannot be compared. Name two cities or "
                "two states, or give current_price_level and offer_price_level, with the US at 100."
            )
        for side, years in found.items():
            levels[side], table = years[max(shared)]
            given.append(Given(f"{side} price level", levels[side], "number", table.cited, f"{side}_price_level"))
    return levels["offer"] / levels["current"], given
