"""Everything that a person owns, less everything that they owe."""

from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from typing import Self

from pydantic import Field, model_validator

from paperfund.fund.errors import BadInput
from paperfund.household.inputs import CalculatorInputs, Money
from paperfund.household.planning.balances import Balances, balances_of, record_source
from paperfund.household.planning.compounding import cents
from paperfund.household.planning.figures import dollars
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import AssumedValue, Figure, Plan
from paperfund.household.portfolio.amounts import ZERO, sum_of_known

_STALE_AFTER = timedelta(days=365)
_NOTES = (
    "Only what is recorded or stated is counted. A property is worth what its record says.",
    "Nothing is taken off for tax on gains or on retirement accounts, or for the costs of selling.",
)


class WorthInputs(CalculatorInputs):
    cash: Money | None = Field(None, description="Cash in the bank.")
    cash_includes_portfolio: bool = Field(
        False, description="Whether that cash already includes the cash in the portfolio's accounts."
    )
    other_assets: Money | None = Field(None, description="Assets that are in no property record or portfolio.")
    other_debts: Money | None = Field(None, description="Debts that are in no property record or portfolio.")

    @model_validator(mode="after")
    def _with_cash(self) -> Self:
        if self.cash_includes_portfolio and self.cash is None:
            raise ValueError("cash_includes_portfolio needs cash")
        return self


def net_worth(asked: WorthInputs, household: Household) -> Plan:
    """Net worth: the equity in recorded properties, the portfolio and cash, less debts, with nothing counted twice."""
    balances = balances_of(household)
    if not (figures := _figures(asked, household, balances)):
        raise BadInput("Nothing is known to add up. Give a portfolio, record a property, or give cash or other_assets.")
    parts = _parts(asked, balances)
    given = [
        AssumedValue(f"portfolio {name}", part, "money", balances.source)
        for name, part in parts.items()
        if part is not None
    ]
    for record in household.properties:
        given.append(AssumedValue(f'value of "{record.name}"', record.value, "money", record_source(record)))
        given.append(AssumedValue(f'mortgage on "{record.name}"', record.mortgage, "money", record_source(record)))
    once = [
        f'"{item.name}" in the portfolio is counted once, from its property record.' for item in balances.duplicates
    ]
    verdict = f"As far as it is known, your net worth is {dollars(figures[0].value)}."
    return Plan(verdict, figures, given, (*dict.fromkeys(once), *_NOTES), _warnings(asked, household, balances))


def total_worth(household: Household) -> tuple[Decimal | None, list[str]]:
    """Net worth from the portfolio and property records alone (None if nothing is known), with warnings."""
    asked, balances = WorthInputs.model_validate({}), balances_of(household)
    figures = _figures(asked, household, balances)
    return figures[0].value if figures else None, _warnings(asked, household, balances)


def _parts(asked: WorthInputs, balances: Balances) -> dict[str, Decimal | None]:
    parts = {"holdings": balances.holdings, "cash": balances.cash, "liabilities": balances.liabilities}
    return {name: part for name, part in parts.items() if not (name == "cash" and asked.cash_includes_portfolio)}


def _warnings(asked: WorthInputs, household: Household, balances: Balances) -> list[str]:
    warnings = [*balances.warnings, *_input_warnings(asked, household, balances)]
    if household.portfolio is None:
        warnings.append("No portfolio was given, so none is counted.")
    elif unknown := [name for name, part in _parts(asked, balances).items() if part is None]:
        warnings.append(f"Unknown in the portfolio, and so in no total: {', '.join(unknown)}.")
    return warnings


def _figures(asked: WorthInputs, household: Household, balances: Balances) -> list[Figure]:
    """The figures that are known, with the net worth first."""
    homes = _total(*(record.value for record in household.properties))
    mortgages = _total(*(record.mortgage for record in household.properties))
    equity = None if homes is None or mortgages is None else homes - mortgages
    cash = _total(asked.cash, None if asked.cash_includes_portfolio else balances.cash)
    assets = _total(homes, balances.holdings, cash, asked.other_assets)
    debts = _total(mortgages, balances.liabilities, asked.other_debts)
    if assets is None and not debts:
        return []
    worth = (assets or ZERO) - (debts or ZERO)
    rows = (
        ("net_worth", worth, "total assets less total debt", True),
        ("property_equity", equity, "property value less mortgages", True),
        ("investment_value", balances.holdings, "holdings, less any that are properties", True),
        ("total_cash", cash, "stated cash and the accounts' cash, each once", True),
        ("total_debt", debts, "mortgages, other liabilities and stated debts", True),
        ("total_asset_value", assets, "properties, investments, cash and other assets", False),
        ("property_value", homes, "the sum of the records", False),
        ("mortgage_debt", mortgages, "the sum of the records", False),
    )
    return [
        Figure(name, value, "money", formula, None, is_main)
        for name, value, formula, is_main in rows
        if value is not None
    ]


def _total(*amounts: Decimal | None) -> Decimal | None:
    return sum_of_known(cents(amount) for amount in amounts if amount is not None)


def _input_warnings(asked: WorthInputs, household: Household, balances: Balances) -> Iterator[str]:
    if asked.cash and balances.cash and "cash_includes_portfolio" not in asked.model_fields_set:
        yield "The stated cash is added to the portfolio's. If it already includes that, set cash_includes_portfolio."
    if asked.other_debts and balances.liabilities:
        yield "The stated debts are added to the portfolio's liabilities. Leave out any that are among those."
    for record in household.properties:
        if asked.other_debts and asked.other_debts == record.mortgage:
            yield f'The stated debts equal the mortgage on "{record.name}", and both are counted.'
        if asked.other_assets and asked.other_assets in (record.value, record.equity):
            yield f'The stated assets equal the value or equity of "{record.name}", and both are counted.'
        if record.changed_at and household.today - record.changed_at.date() > _STALE_AFTER:
            yield f'The record of "{record.name}" is more than a year old.'
