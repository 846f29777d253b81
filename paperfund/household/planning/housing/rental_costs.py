"""The costs and rent of a rented-out home, for the calculators that compare it with investing."""

from decimal import Decimal

from pydantic import Field

from paperfund.household.inputs import CalculatorInputs, Growth, Rate
from paperfund.household.planning.compounding import cents, grown
from paperfund.household.planning.housing.ownership_costs import CLOSING, INSURANCE, PROPERTY_TAX, UPKEEP
from paperfund.household.planning.plans import Given

_RENT_TO_VALUE = Decimal("0.006")

GUESSED_RENT = "No rent was given, so the monthly rent is our default, and not a local figure."


class RentalCostInputs(CalculatorInputs):
    investment_return: Growth = Field(Decimal("0.06"), description="What investments earn a year.")
    home_growth: Growth = Field(Decimal("0.03"), description="How much home prices rise a year.")
    rent_growth: Growth = Field(Decimal("0.03"), description="How much rents rise a year.")
    vacancy: Rate = Field(Decimal("0.05"), description="The share of the rent lost while a let home is empty.")
    management: Rate = Field(Decimal("0.08"), description="The share of the rent collected that goes to an agent.")
    property_tax_rate: Rate = Field(PROPERTY_TAX, description="Property tax a year, as a share of the home's value.")
    insurance_rate: Rate = Field(INSURANCE, description="Home insurance a year, as a share of the home's value.")
    upkeep_rate: Rate = Field(UPKEEP, description="Upkeep and dues a year, as a share of the home's value.")
    closing_rate: Rate = Field(
        CLOSING, le=Decimal("0.2"), description="Fees, as a share of a purchase's price or of a refinancing."
    )

    def rent_in(self, year: int, monthly_rent: Decimal) -> Decimal:
        return grown(12 * monthly_rent, self.rent_growth, year - 1)

    def rent_received_in(self, year: int, monthly_rent: Decimal) -> Decimal:
        return cents(self.rent_in(year, monthly_rent) * (1 - self.vacancy) * (1 - self.management))

    def running_costs_in(self, year: int, value_today: Decimal) -> Decimal:
        rate = self.property_tax_rate + self.insurance_rate + self.upkeep_rate
        return cents(grown(value_today, self.home_growth, year - 1) * rate)


def default_rent(value: Decimal) -> tuple[Decimal, Given]:
    rent, source = cents(value * _RENT_TO_VALUE), f"our default: {_RENT_TO_VALUE:.1%} of the home's value"
    return rent, Given("monthly rent", rent, "money", source, "monthly_rent")
