"""A plan's figures in writing."""

from decimal import Decimal

from paperfund.fund.money import show_money
from paperfund.household.planning.inputs import Kind

CURRENCY = "USD"
DOLLARS_ONLY = "The calculators count in US dollars. Open a portfolio file with --currency USD, or none."


def shown(value: Decimal | str, kind: Kind) -> str:
    if isinstance(value, str):
        return value
    if kind == "money":
        return show_money(value, CURRENCY, 0 if value == round(value) else 2)
    number = f"{round(value * (100 if kind == 'percent' else 1), 3).normalize():f}"
    return f"{number}%" if kind == "percent" else number
