"""A position at moving average cost."""

from dataclasses import dataclass
from decimal import Decimal

from paperfund.household.amounts import ZERO

# Exports hold binary fractions, so thirds that were bought and sold leave a remainder this much smaller than a trade.
_DUST = Decimal("1e-11")


@dataclass(slots=True)
class Lot:
    """A short position has a negative quantity, and minus its proceeds as cost."""

    quantity: Decimal = ZERO
    cost: Decimal = ZERO

    def trade(self, quantity: Decimal, amount: Decimal) -> None:
        """Both are negative for a sale."""
        after = self.quantity + quantity
        if abs(after) <= abs(quantity) * _DUST:
            after, self.cost = ZERO, ZERO
        elif self.quantity * quantity >= 0:
            self.cost += amount
        elif after * self.quantity > 0:
            self.cost = self.cost * after / self.quantity
        else:
            self.cost = amount * after / quantity
        self.quantity = after
