"""A household that owns things, and made-up terms on which it might own them."""

from datetime import date
from decimal import Decimal

from hypothesis import strategies as st

from paperfund.household.planning.household import Household

# Nothing grows and nothing costs, until a test says so.
STILL = dict.fromkeys(
    (
        *("investment_return", "home_growth", "rent_growth", "vacancy", "management"),
        *("property_tax_rate", "insurance_rate", "upkeep_rate", "closing_rate"),
    ),
    0,
)


def owner(*properties, portfolio=None):
    """It has no tables: these calculators read none."""
    return Household(date(2024, 6, 28), None, portfolio, properties)


def amounts(most, least=0):
    return st.integers(least * 100, most * 100).map(lambda cents: Decimal(cents) / 100)


def rates(most, least=0):
    """Between two percentages."""
    return st.integers(least * 10, most * 10).map(lambda tenths: f"{tenths / 10}%")


TERMS = {name: rates(20, -20) if name.endswith(("growth", "return")) else rates(10) for name in STILL}


def is_in_cents(plan):
    columns = plan.projection.columns.values()
    values = [*(figure.value for figure in plan.figures), *(value for column in columns for value in column)]
    return all(value * 100 % 1 == 0 for value in values)
