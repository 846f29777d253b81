"""Buying a rental every few years, against only investing."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from paperfund.household.planning.balances import starting_savings
from paperfund.household.planning.compounding import cents, compound, span
from paperfund.household.planning.figures import dollars
from paperfund.household.planning.household import Household
from paperfund.household.planning.housing.costs import GUESSED_RENT, default_rent
from paperfund.household.planning.housing.rental_cash_flow import RentalInputs, Year, purchase_in, years_of
from paperfund.household.planning.plans import Case, Figure, Plan, Projection
from paperfund.household.portfolio.amounts import ZERO

_BUYING, _INVESTING = Case("rentals", "With rentals"), Case("investing", "Only investing")
_NOTES = (
    "Spare cash is invested. A purchase that it cannot pay for is skipped, and the next is tried when it is due.",
    "If the cash runs out, the shortfall comes from your pocket, and the same sum is added to only investing.",
    "Amounts are in future dollars. Returns, prices and rents change steadily, and every mortgage is granted.",
    "Left out: income tax on rent, depreciation, tax on gains, mortgage insurance, and your own time.",
)


def rentals(asked: RentalInputs, household: Household) -> Plan:
    """Compare buying a rental property every few years with only investing the same money. Rent and every cost pass
    through the cash, and a purchase that cannot be paid for does not happen."""
    savings = starting_savings(asked.savings, household)
    given, warnings, rent = list(savings.given), list(savings.warnings), asked.monthly_rent
    if rent is None:
        rent, guess = default_rent(asked.price)
        given.append(guess)
        warnings.append(GUESSED_RENT)
    years = list(years_of(asked, savings.amount, rent))
    wealth = [savings.amount, *(year.cash + year.value - year.owed for year in years)]
    deposits = (cents(asked.yearly_saving) + year.shortfall for year in years)
    invested, growth = compound(savings.amount, asked.investment_return, deposits)
    lead, selling = wealth[-1] - invested[-1], cents(years[-1].value * asked.selling_rate)
    figures = [
        Figure("final_wealth", wealth[-1], "money", "rentals less mortgages, plus cash", _BUYING, True),
        Figure("final_wealth", invested[-1], "money", "the same money, invested", _INVESTING, True),
        Figure("difference", abs(lead), "money", "between the two", None, True),
        *_figures(asked, years, rent),
        Figure("wealth_after_selling", wealth[-1] - selling, "money", "final wealth less selling costs", _BUYING),
        Figure("investment_growth", growth, "money", "each year's return, added up", _INVESTING),
    ]
    if missed := [str(year.number) for year in years if year.is_missed]:
        when = f"year {missed[0]}" if len(missed) == 1 else f"years {', '.join(missed)}"
        warnings.append(f"No rental is bought in {when}: the cash would not cover the purchase and any reserve.")
    if 0 < lead < selling:
        warnings.append("The costs of selling the rentals would put only investing ahead.")
    columns = {
        _BUYING.name: wealth,
        _INVESTING.name: invested,
        "Rental value": [ZERO, *(year.value for year in years)],
        "Mortgages": [ZERO, *(year.owed for year in years)],
        "Cash invested": [savings.amount, *(year.cash for year in years)],
        "Cash flow": [ZERO, *(year.cash_flow for year in years)],
    }
    projection = Projection("Wealth", "Year", range(asked.years + 1), columns, (_BUYING.name, _INVESTING.name))
    return Plan(_verdict(years, wealth[-1], lead), figures, given, _NOTES, warnings, projection)


def _verdict(years: Sequence[Year], wealth: Decimal, lead: Decimal) -> str:
    after, count = span(len(years)), sum(bool(year.bought) for year in years)
    if not count:
        return f"No purchase can be paid for, so both ways end at {dollars(wealth)} after {after}."
    margin = f"{dollars(abs(lead))} {'ahead of' if lead > 0 else 'behind'}" if lead else "level with"
    bought = "1 rental" if count == 1 else f"{count} rentals"
    verdict = f"After {after}, buying {bought} ends at {dollars(wealth)}, {margin} only investing."
    if short := [year for year in years if year.shortfall]:
        needed = dollars(sum((year.shortfall for year in short), ZERO))
        verdict += f" The cash first runs out in year {short[0].number}, and {needed} in all comes from your pocket."
    return verdict


def _figures(asked: RentalInputs, years: Sequence[Year], rent: Decimal) -> Iterator[Figure]:
    def total(name: str, amounts: Iterable[Decimal], formula: str, is_main: bool = False) -> Figure:
        return Figure(name, sum(amounts, ZERO), "money", formula, _BUYING, is_main)

    bought, first, last = [year.bought for year in years if year.bought], purchase_in(1, asked), years[-1]
    missed = Decimal(sum(year.is_missed for year in years))
    flow = asked.rent_received_in(1, rent) - asked.running_costs_in(1, asked.price) - first.mortgage.paid_in(1)
    yield Figure("number_bought", Decimal(len(bought)), "number", "purchases made", _BUYING, True)
    yield Figure("number_missed", missed, "number", "purchases that could not be paid for", _BUYING)
    yield total("cash_to_buy", [first.cash_needed], "one rental today: down payment and closing costs", is_main=True)
    yield total("monthly_payment", [first.mortgage.monthly_payment], "one rental today")
    yield total("monthly_cash_flow", [cents(flow / 12)], "one rental today: rent less all payments", is_main=True)
    yield total("total_saving", (cents(asked.yearly_saving) for _ in years), "yearly saving, added up")
    yield total("total_shortfall", (year.shortfall for year in years), "put in when the cash ran out")
    yield total("rent_received", (year.rent for year in years), "after vacancy and management")
    yield total("total_running_cost", (year.running_costs for year in years), "upkeep, tax and insurance")
    yield total("total_interest", (year.interest for year in years), "on the mortgages")
    yield total("total_closing_cost", (each.closing_costs for each in bought), "a share of each price")
    yield total("appreciation", [last.value, *(-each.price for each in bought)], "final value less the prices paid")
    yield total("investment_growth", (year.growth for year in years), "each year's return on the cash")
    yield total("final_equity", [last.value - last.owed], "the rentals' value less their mortgages")
