"""Currencies, their hundredths, and arithmetic on amounts that may be unknown."""

import re
from collections.abc import Iterable
from decimal import Decimal

from paperfund.fund.validation import BadValue

ZERO = Decimal(0)
# It spreads through sums and products. `known` turns it into None before it leaves this package.
UNKNOWN = Decimal("NaN")

HUNDREDTHS = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ZAC": "ZAR", "ILA": "ILS"}


def currency_code(written: str) -> str:
    if written in HUNDREDTHS or written == "GBP":
        return written
    if written.upper() == "GBP":
        raise BadValue("may be pounds or pence. Write GBP for pounds, or GBp for pence.")
    if not re.fullmatch("[A-Za-z]{3}", written):
        raise BadValue("is not a currency code. Write it like USD, or GBp for pence.")
    return written.upper()


def main_unit(code: str) -> tuple[str, int]:
    """The currency itself, and how many of `code` make one of it."""
    return (HUNDREDTHS[code], 100) if code in HUNDREDTHS else (code, 1)


def known(amount: Decimal) -> Decimal | None:
    return None if amount.is_nan() else amount


def or_unknown(amount: Decimal | None) -> Decimal:
    return UNKNOWN if amount is None else amount


def sum_of_known(amounts: Iterable[Decimal | None]) -> Decimal | None:
    present = [amount for amount in amounts if amount is not None]
    return sum(present, ZERO) if present else None


def fraction(part: Decimal | None, whole: Decimal | None) -> float | None:
    return None if part is None or whole is None or whole <= 0 else float(part / whole)
