"""Asking a planning calculator on a fixed day."""

from datetime import date

from paperfund.household.planning.calculators import Calculator
from paperfund.household.planning.household import Household
from paperfund.household.planning.tables import load_tables

TODAY = "2026-06-30"


def ask(calculator, portfolio=None, tables=None, **inputs):
    household = Household(date.fromisoformat(TODAY), tables or load_tables(), portfolio)
    return calculator(Calculator(calculator).inputs(**inputs), household)


def figures(plan, *keys):
    return [float(plan[key]) for key in keys]
