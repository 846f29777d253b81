"""Arithmetic on amounts that may be unknown."""

from collections.abc import Iterable
from decimal import Decimal

ZERO = Decimal(0)
# It spreads through sums and products. `known` turns it into None before it leaves this package.
UNKNOWN = Decimal("NaN")


def known(amount: Decimal) -> Decimal | None:
    return None if amount.is_nan() else amount


def or_unknown(amount: Decimal | None) -> Decimal:
    return UNKNOWN if amount is None else amount


def sum_of_known(amounts: Iterable[Decimal | None]) -> Decimal | None:
    present = [amount for amount in amounts if amount is not None]
    return sum(present, ZERO) if present else None


def fraction(part: Decimal | None, whole: Decimal | None) -> float | None:
    return None if part is None or whole is None or whole <= 0 else float(part / whole)
