"""Sales that are only being considered: the tax on one, and the losses that could be harvested."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from paperfund.fund.errors import BadInput
from paperfund.household.inputs import DisplayFormat, Money
from paperfund.household.planning.figures import dollars, money
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import AssumedValue, Case, Figure, Plan
from paperfund.household.planning.tax.federal import Income
from paperfund.household.planning.tax.gains import METHOD, GainsInputs, sales_in
from paperfund.household.planning.tax.income_tax import loss_limit, unused_loss
from paperfund.household.planning.tax.lots import TERM_ASSUMED, Lots, Sale, gain_of, lots_of, short_and_long
from paperfund.household.planning.tax.taxpayer import rules_for, tax_assumptions, tax_notes, tax_warnings
from paperfund.household.portfolio.amounts import ZERO
from paperfund.household.portfolio.base import Holding, Portfolio, is_sheltered
from paperfund.household.portfolio.warnings import grouped, listed

_WASH_DAYS = timedelta(days=30)
_WASH = "A loss is disallowed if the same security is bought within 30 days before or after the sale, in any account."


class SaleInputs(GainsInputs):
    symbol: Annotated[str, DisplayFormat("text")] = Field(max_length=60, description="The holding's ticker or name")
    shares: Decimal | None = Field(None, gt=0, le=10**12, description="How many to sell. All if left out")
    wages: Money = Field(description="Yearly wages before tax")


def sale(asked: SaleInputs, household: Household) -> Plan:
    """The gain, and the US tax that it would add, if a holding of the person's were sold at its latest price."""
    portfolio = _portfolio(household)
    holding = _holding(portfolio, asked.symbol)
    lots = lots_of(portfolio).get(holding.symbol, Lots())
    if problem := _why_unknown(holding, lots):
        raise BadInput(f"The gain on {holding.symbol} is not known: {problem}")
    held, value = holding.quantity or ZERO, holding.value or ZERO
    if (shares := asked.shares or held) > held:
        raise BadInput(f"Only {held.normalize():f} shares of {holding.symbol} are held. Give shares as no more.")
    sales = list(_oldest_taxable_first(lots, shares, value / held, household.today))
    taxed = [each for each in sales if not each.is_sheltered]
    (short, long), proceeds = short_and_long(taxed), sum((each.proceeds for each in sales), ZERO)
    plan = _with_tax(asked, household, taxed)
    added, gain = plan["added_tax"], short + long
    moves = "lower" if added < 0 else "raise" if added else "change"
    verdict = (
        f"Selling {shares.normalize():,f} {holding.symbol} would {moves} the year's tax by "
        f"{dollars(abs(added))}, on a taxable {'loss' if gain < 0 else 'gain'} of {dollars(abs(gain))}."
        if taxed
        else f"Selling {holding.symbol} would add no tax, since it is held in a sheltered account."
    )
    figures = [
        money("taxable_gain", gain, "proceeds less basis, outside sheltered accounts", main=True),
        money("short_gain", short, "on lots held a year or less"),
        money("long_gain", long, "on lots held more than a year"),
        money("proceeds", proceeds, "shares times the latest price"),
        money("proceeds_after_tax", proceeds - added, "proceeds less the added tax"),
    ]
    doubts = [TERM_ASSUMED] * any(each.is_term_assumed for each in taxed)
    doubts += ["the shares in a sheltered account are not taxed."] * (0 < len(taxed) < len(sales))
    price = AssumedValue("price", round(value / held, 2), "money", f"{portfolio.source}, {holding.priced_on}")
    warnings = [*grouped((holding.symbol, doubt) for doubt in doubts), *plan.warnings]
    notes = [*plan.notes, *[_WASH] * (gain < 0)]
    return Plan(verdict, [*plan.figures, *figures], [price, *plan.given], notes, warnings)


def harvest(asked: GainsInputs, household: Household) -> Plan:
    """Unrealised losses in the person's taxable accounts, lot by lot, and the US tax that selling them would save."""
    portfolio = _portfolio(household)
    by_symbol, losses, doubts = lots_of(portfolio), dict[str, list[Sale]](), []
    recent = {
        deal.symbol for deal in portfolio.deals() if deal.day >= household.today - _WASH_DAYS and (deal.shares or 0) > 0
    }
    for holding in (each for each in portfolio.snapshot().holdings if not each.is_own):
        lots = by_symbol.get(holding.symbol, Lots())
        if problem := _why_unknown(holding, lots):
            doubts.append((holding.symbol, f"left out: {problem}"))
        elif lost := [
            s for s in lots.sold_at(holding.value or ZERO, household.today) if not s.is_sheltered and s.gain < 0
        ]:
            losses[holding.symbol] = lost
            doubts += [(holding.symbol, TERM_ASSUMED)] * any(each.is_term_assumed for each in lost)
            doubts += [(holding.symbol, "bought within 30 days, which may make it a wash sale.")] * (
                holding.symbol in recent
            )
    sales, names = [s for each in losses.values() for s in each], sorted(losses, key=lambda name: gain_of(losses[name]))
    figures = [money("harvestable_loss", -gain_of(sales), "the lots that are below their cost", main=True)]
    for name in names:
        case = Case("lost_" + re.sub("[^a-z0-9]", "_", name.lower()), name)
        figures.append(money("harvestable_loss", -gain_of(losses[name]), "its lots below cost", case=case, main=True))
    verdict = f"Losses of {dollars(-gain_of(sales))} could be harvested, in {listed(names)}."
    given = [AssumedValue("prices", "the latest", "text", f"{portfolio.source}, {portfolio.snapshot().as_of}")]
    if not sales or asked.wages is None:
        verdict = verdict if sales else "No lot in a taxable account is known to be below its cost."
        notes = [*METHOD[1:], _WASH, "The tax saved depends on wages."]
        return Plan(verdict, figures, given, notes, [*portfolio.unread(), *grouped(doubts)])
    plan = _with_tax(asked, household, sales)
    verdict += f" Selling those lots would lower the year's tax by {dollars(-plan['added_tax'])}."
    return Plan(
        verdict,
        [*figures, *plan.figures],
        [*given, *plan.given],
        [*plan.notes, _WASH],
        [*grouped(doubts), *plan.warnings],
    )


def _portfolio(household: Household) -> Portfolio:
    if not household.portfolio:
        raise BadInput("That needs a portfolio of your own. Give one, or state the gains to the tax calculator.")
    return household.portfolio


def _holding(portfolio: Portfolio, wanted: str) -> Holding:
    holdings, wanted = portfolio.snapshot().holdings, wanted.casefold()
    found = [each for each in holdings if each.symbol.casefold() == wanted]
    if len(found := found or [each for each in holdings if each.name.casefold().startswith(wanted)]) != 1:
        raise BadInput(f"Give symbol as one of the holdings: {listed(each.symbol for each in holdings) or 'none'}.")
    return found[0]


def _why_unknown(holding: Holding, lots: Lots) -> str:
    if holding.is_own:
        return "an asset of your own, such as a home, has other rules."
    if holding.price is None or holding.value is None or (holding.quantity or 0) <= 0:
        return "it has no price, or is a short position."
    taxable = [lot for lot in lots.held if not is_sheltered(lot.account)]
    if not lots.adds_up_to(holding.quantity) or any(lot.basis_each.is_nan() for lot in taxable):
        return "the files do not show what all of it cost."
    return ""


def _oldest_taxable_first(lots: Lots, shares: Decimal, price: Decimal, today: date) -> Iterator[Sale]:
    for lot in sorted(lots.held, key=lambda lot: is_sheltered(lot.account)):
        if taken := min(shares, lot.shares):
            shares -= taken
            yield lot.sale(today, taken, price, lot.account)


def _with_tax(asked: GainsInputs, household: Household, sales: Sequence[Sale]) -> Plan:
    """On top of what the year's sales have realised already."""
    sold, warnings = sales_in(_portfolio(household), asked.year or household.today.year)
    earlier, rules = [each for some in sold.values() for each in some], rules_for(asked, household, asked.state_rate)
    pay = Income(asked.wages or ZERO, asked.spouse_wages)
    before, after = (
        rules.bill(replace(pay, short_gains=short, long_gains=long))
        for short, long in map(short_and_long, (earlier, [*earlier, *sales]))
    )
    figures: list[Figure] = [
        money("added_tax", after.total - before.total, "total tax with it, less without", main=True)
    ]
    given = [*tax_assumptions(asked, rules), *loss_limit(after, rules)]
    given += [AssumedValue("gains realised so far", round(gain_of(earlier), 2), "money", "the year's sales")] * bool(
        earlier
    )
    notes = [*METHOD, *tax_notes(asked.state_rate)]
    return Plan("", [*figures, *unused_loss(after)], given, notes, [*warnings, *tax_warnings(after)])
