"""Builds and rounds the figures that a calculator returns. Nothing is rounded before this."""

from decimal import ROUND_HALF_UP, Decimal

from paperfund.fund.money import show_money
from paperfund.household.planning.plans import Case, Figure


def money(name: str, value: Decimal, formula: str, case: Case | None = None, main: bool = False) -> Figure:
    return Figure(name, rounded(value, 2), "money", formula, case, main)


def percent(name: str, value: Decimal, formula: str, case: Case | None = None, main: bool = False) -> Figure:
    return Figure(name, rounded(value, 4), "percent", formula, case, main)


def number(name: str, value: Decimal, formula: str, case: Case | None = None, main: bool = False) -> Figure:
    return Figure(name, rounded(value, 1), "number", formula, case, main)


def dollars(amount: Decimal) -> str:
    return show_money(rounded(amount, 0), "USD", 0)


def rounded(value: Decimal, places: int) -> Decimal:
    # Adding zero turns -0.00 into 0.00.
    return value.quantize(Decimal(10) ** -places, ROUND_HALF_UP) + 0
