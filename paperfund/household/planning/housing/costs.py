"""What a home costs to own, and what it brings in when rented out."""

from dataclasses import dataclass
from decimal import Decimal

from pydantic import Field

from paperfund.household.inputs import CalculatorInputs, Growth, Rate
from paperfund.household.planning.compounding import Mortgage, cents, grown
from paperfund.household.planning.plans import AssumedValue
from paperfund.household.portfolio.amounts import ZERO

_RENT_TO_VALUE = Decimal("0.006")

GUESSED_RENT = "No rent was given, so the monthly rent is our default, and not a local figure."
# Every calculator's defaults, as shares of a home's price. All but the last are yearly.
PROPERTY_TAX, INSURANCE, UPKEEP, CLOSING = Decimal("0.011"), Decimal("0.005"), Decimal("0.01"), Decimal("0.03")
_INSURED_BELOW = Decimal("0.2")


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


def default_rent(value: Decimal) -> tuple[Decimal, AssumedValue]:
    rent, source = cents(value * _RENT_TO_VALUE), f"our default: {_RENT_TO_VALUE:.1%} of the home's value"
    return rent, AssumedValue("monthly rent", rent, "money", source, "monthly_rent")


@dataclass(frozen=True)
class OwnershipCosts:
    """Rates are yearly."""

    down_share: Decimal
    closing_rate: Decimal
    mortgage_rate: Decimal
    years: int
    mortgage_insurance_rate: Decimal  # of the loan
    running_rate: Decimal  # of the price: property tax, insurance and upkeep

    def payment(self, loan: Decimal) -> Decimal:
        return Mortgage(loan, self.mortgage_rate, self.years).exact_payment()

    def mortgage_insurance(self, loan: Decimal, down_share: Decimal) -> Decimal:
        return loan * self.mortgage_insurance_rate / 12 if down_share < _INSURED_BELOW else ZERO

    def monthly_cost(self, price: Decimal) -> Decimal:
        return self._on_loan(price * (1 - self.down_share), self.down_share) + price * self.running_rate / 12

    def price_from_savings(self, savings: Decimal) -> Decimal:
        return savings / (self.down_share + self.closing_rate)

    def price_from_budget(self, budget: Decimal) -> Decimal:
        return budget / self.monthly_cost(Decimal(1))

    def price_from_both(self, savings: Decimal, budget: Decimal) -> Decimal:
        """All the savings are put down, which may be more than the least share, and may end mortgage insurance."""
        return max(
            self._highest_price(savings, budget, least)
            for least in (self.down_share, max(self.down_share, _INSURED_BELOW))
        )

    def _highest_price(self, savings: Decimal, budget: Decimal, least: Decimal) -> Decimal:
        on_loan, running = self._on_loan(Decimal(1), least), self.running_rate / 12
        # The loan is the price and closing costs less the savings, and cannot be below zero.
        affordable = (budget + savings * on_loan) / ((1 + self.closing_rate) * on_loan + running)
        return min(savings / (least + self.closing_rate), affordable, budget / running if running else affordable)

    def _on_loan(self, loan: Decimal, down_share: Decimal) -> Decimal:
        return self.payment(loan) + self.mortgage_insurance(loan, down_share)
