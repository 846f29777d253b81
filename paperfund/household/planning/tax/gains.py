"""What a year's sales gained, and the tax that they add."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pydantic import Field

from paperfund.fund.errors import BadInput
from paperfund.household.inputs import Money
from paperfund.household.planning.figures import dollars, money
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import AssumedValue, Case, Figure, Plan
from paperfund.household.planning.tax.federal import Income
from paperfund.household.planning.tax.income_tax import loss_limit, unused_loss
from paperfund.household.planning.tax.lots import TERM_ASSUMED, Sale, gain_of, lots_of, short_and_long
from paperfund.household.planning.tax.taxpayer import (
    StateRate,
    Taxpayer,
    rules_for,
    tax_assumptions,
    tax_notes,
    tax_warnings,
)
from paperfund.household.portfolio.amounts import ZERO
from paperfund.household.portfolio.base import Portfolio
from paperfund.household.portfolio.warnings import grouped

_MOST_LISTED = 10
METHOD = (
    "Lots are sold first in, first out, with fees in the basis. Long means held more than a year.",
    "An account is taxable unless its name has IRA, Roth, 401k, ISA or the like in it.",
    "Dividends, wash sales and losses from earlier years are left out.",
)


class GainsInputs(Taxpayer):
    wages: Money | None = Field(None, description="Yearly wages before tax. Without them, gains are given but no tax")
    state_rate: StateRate = Field(ZERO, description="State and local income tax, as a flat share of income")


def gains(asked: GainsInputs, household: Household) -> Plan:
    """Gains realised in the person's portfolio in a year, short and long, and the US tax that they add to wages."""
    if not (portfolio := household.portfolio):
        raise BadInput(
            "Realised gains need a portfolio of your own. Give one, or state the gains to the tax calculator."
        )
    year = asked.year or household.today.year
    if year > household.today.year:
        raise BadInput("Nothing has been sold in a year to come. Give year as this one or an earlier one.")
    sold, warnings = sales_in(portfolio, year)
    sales = [sale for each in sold.values() for sale in each]
    short, long = short_and_long(sales)
    figures = [
        money("realised_gain", short + long, "proceeds less basis", main=True),
        money("short_gain", short, "on lots held a year or less", main=True),
        money("long_gain", long, "on lots held more than a year", main=True),
        money("proceeds", sum((sale.proceeds for sale in sales), ZERO), "sales, after their fees"),
        money("cost_basis", sum((sale.basis for sale in sales), ZERO), "what the lots cost, with fees"),
        *_by_security(sold),
    ]
    verdict = (
        f"Sales in {year} realised a net {'loss' if short + long < 0 else 'gain'} of {dollars(abs(short + long))}."
        if sales
        else f"No {'taxable sale could be counted' if warnings else 'sale was made'} in {year}."
    )
    given = [
        AssumedValue("sales counted", f"those of {year}", "text", f"{portfolio.source}, {household.today}", "year")
    ]
    if asked.wages is None:
        notes = [*METHOD, "The tax on gains depends on wages, which were not given."]
        return Plan(verdict, figures, given, notes, warnings)

    rules, pay = rules_for(asked, household, asked.state_rate), Income(asked.wages, asked.spouse_wages)
    before, after = rules.bill(pay), rules.bill(replace(pay, short_gains=short, long_gains=long))
    added = after.total - before.total
    figures += [
        money("added_tax", added, "total tax with the gains, less without", main=True),
        money("added_federal_tax", after.income_tax - before.income_tax, "the part that is federal income tax"),
        money("added_surtax", after.surtax - before.surtax, "the part that is investment surtax"),
        money("added_state_tax", after.state - before.state, "the part that is state tax"),
        *unused_loss(after),
    ]
    if sales:
        verdict += f" That {'lowers' if added < 0 else 'raises'} the year's tax by {dollars(abs(added))}."
    given += [*tax_assumptions(asked, rules), *loss_limit(after, rules)]
    return Plan(verdict, figures, given, [*METHOD, *tax_notes(asked.state_rate)], [*warnings, *tax_warnings(after)])


def sales_in(portfolio: Portfolio, year: int) -> tuple[dict[str, list[Sale]], tuple[str, ...]]:
    """The year's sales that can be counted, by symbol, and warnings about the others."""
    held = {holding.symbol: holding for holding in portfolio.snapshot().holdings}
    names = {activity.symbol: activity.name for activity in portfolio.activities()}
    sold, doubts = {}, []
    for symbol, lots in lots_of(portfolio).items():
        sales = [sale for sale in lots.sales if sale.day.year == year]
        doubts += [(symbol, "sales in a sheltered account are not taxed.")] * any(sale.is_sheltered for sale in sales)
        if not (sales := [sale for sale in sales if not sale.is_sheltered]):
            continue
        doubts += [(symbol, TERM_ASSUMED)] * any(sale.is_term_assumed for sale in sales)
        holding = held.get(symbol)
        if lots.is_own:
            doubts.append((names[symbol], "left out, since an asset of your own, such as a home, has other rules."))
        elif not lots.adds_up_to(holding.quantity if holding else ZERO):
            doubts.append((symbol, "left out, since the trades do not add up to what is held, as after a split."))
        else:
            if counted := [sale for sale in sales if not sale.gain.is_nan()]:
                sold[symbol] = counted
            if len(counted) < len(sales):
                doubts.append((symbol, "sales with no earlier purchase, or with an unknown amount, are left out."))
            if holding and not holding.priced_on:
                doubts.append((symbol, "there are no prices, so any split is unknown."))
    return sold, (*portfolio.unread(), *grouped(doubts))


def _by_security(sold: Mapping[str, Sequence[Sale]]) -> Iterator[Figure]:
    for symbol in sorted(sold, key=lambda symbol: -abs(gain_of(sold[symbol])))[:_MOST_LISTED]:
        case = Case("sold_" + re.sub("[^a-z0-9]", "_", symbol.lower()), symbol)
        yield money("realised_gain", gain_of(sold[symbol]), "proceeds less basis, lot by lot", case=case)
