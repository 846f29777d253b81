"""What a home costs each month, and the prices that savings and a budget reach."""

from dataclasses import dataclass
from decimal import Decimal

from paperfund.household.planning.compounding import Mortgage
from paperfund.household.portfolio.amounts import ZERO

# Every calculator's defaults, as shares of a home's price. All but the last are yearly.
PROPERTY_TAX, INSURANCE, UPKEEP, CLOSING = Decimal("0.011"), Decimal("0.005"), Decimal("0.01"), Decimal("0.03")
_INSURED_BELOW = Decimal("0.2")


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
