"""A job offer against the present job, after tax and local prices."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, model_validator

from paperfund.fund.errors import BadInput
from paperfund.household.inputs import Money, Place, Rate
from paperfund.household.planning.figures import dollars, money, number, percent, rounded
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import AssumedValue, Case, Figure, Plan
from paperfund.household.planning.tables import Tables
from paperfund.household.planning.tax.federal import Bill, Income, Rules
from paperfund.household.planning.tax.taxpayer import (
    StateRate,
    Taxpayer,
    rules_for,
    tax_assumptions,
    tax_notes,
    tax_warnings,
)
from paperfund.household.portfolio.amounts import ZERO

PriceLevel = Annotated[Decimal, Field(ge=20, le=500)]
_HIGHEST_SALARY, _NEAR_ENOUGH = Decimal(10**12), Decimal("0.00001")


class OfferInputs(Taxpayer):
    offer_wages: Money = Field(description="Yearly wages offered, before tax")
    current_wages: Money = Field(description="Yearly wages now, before tax")
    offer_place: Place | None = Field(None, description="The US city or state of the offer")
    current_place: Place | None = Field(None, description="The US city or state of the current job")
    offer_state_rate: StateRate | None = Field(None, description="Flat state and local income tax with the offer")
    current_state_rate: StateRate | None = Field(None, description="Flat state and local income tax now")
    offer_price_level: PriceLevel | None = Field(None, description="Prices where the offer is, with the US at 100")
    current_price_level: PriceLevel | None = Field(None, description="Prices in the current place, with the US at 100")
    spending: Money | None = Field(None, description="Monthly spending now, with housing")
    spending_share: Rate = Field(Decimal("0.8"), description="Share of take-home pay spent, if spending is left out")
    savings: Money = Field(ZERO, description="Cash already saved towards the reserve")
    moving_cost: Money = Field(ZERO, description="One-off cost of taking the offer, paid from savings")
    reserve_months: int = Field(6, ge=1, le=60, description="Months of spending that the reserve holds")

    @model_validator(mode="after")
    def _has_both_places(self) -> Self:
        has_offer = bool(self.offer_place or self.offer_price_level)
        if has_offer != bool(self.current_place or self.current_price_level):
            side = "current" if has_offer else "offer"
            raise ValueError(f"prices are compared between two places, so give {side}_place or {side}_price_level too")
        return self


def is_a_move(asked: OfferInputs, tables: Tables) -> bool:
    if asked.offer_place and asked.current_place:
        return not tables.is_same_place(asked.offer_place, asked.current_place)
    return bool(asked.offer_price_level or asked.current_price_level)


def price_ratio(asked: OfferInputs, tables: Tables) -> tuple[Decimal, list[AssumedValue]]:
    """The offer's prices over the current ones, and what was looked up. Two levels from the tables share a year."""
    stated = {"current": asked.current_price_level, "offer": asked.offer_price_level}
    levels = {side: level for side, level in stated.items() if level}
    if not levels and not is_a_move(asked, tables):
        return Decimal(1), []
    places = {"current": asked.current_place, "offer": asked.offer_place}
    found = {side: tables.by_year(tables.prices, places[side] or "") for side in places if side not in levels}
    if lacking := [side for side, years in found.items() if not years]:
        raise BadInput(
            f"The tables have no price level for {' or '.join(f'{side}_place' for side in lacking)}. "
            f"Give {' and '.join(f'{side}_price_level' for side in lacking)}, with the US at 100."
        )
    given = []
    if found:
        if not (shared := set.intersection(*map(set, found.values()))):
            raise BadInput(
                "The two places' price levels are of different years, which cannot be compared. Name two cities or "
                "two states, or give current_price_level and offer_price_level, with the US at 100."
            )
        for side, years in found.items():
            levels[side], table = years[max(shared)]
            given.append(
                AssumedValue(f"{side} price level", levels[side], "number", table.cited, f"{side}_price_level")
            )
    return levels["offer"] / levels["current"], given


@dataclass(frozen=True)
class _Job:
    case: Case
    bill: Bill
    prices: Decimal  # against those of the current place
    savings: Decimal


def offer(asked: OfferInputs, household: Household) -> Plan:
    """Whether a job offer or a move within the US is a real raise after tax and local prices, with the break-even
    salary and the months that it takes to save a reserve."""
    moves = is_a_move(asked, household.tables)
    ratio, given = price_ratio(asked, household.tables)
    here = rules_for(asked, household, asked.current_state_rate or ZERO)
    unstated = ZERO if moves else here.state_rate
    there = replace(here, state_rate=unstated if asked.offer_state_rate is None else asked.offer_state_rate)
    names = (asked.current_place, asked.offer_place) if moves else (None, None)
    before = here.bill(Income(asked.current_wages, asked.spouse_wages))
    after = there.bill(Income(asked.offer_wages, asked.spouse_wages))
    current = _Job(Case("current", names[0] or "Current job"), before, Decimal(1), asked.savings)
    offered = _Job(Case("offer", names[1] or "New job"), after, ratio, asked.savings - asked.moving_cost)
    real = after.take_home / ratio - before.take_home
    even = _wages_for(before.take_home * ratio, there, asked.spouse_wages)
    spending = before.take_home * asked.spending_share / 12 if asked.spending is None else asked.spending
    figures = [
        money("real_raise", real, "the change in take-home pay, at current prices", main=True),
        money("salary_raise", asked.offer_wages - asked.current_wages, "the change in wages"),
        money("raise_after_tax", after.take_home - before.take_home, "the change in take-home pay"),
        money("break_even_salary", even, "the offer at which the real raise is zero", main=True),
        percent("price_difference", ratio - 1, "the new price level over the current, less one"),
        *_job_figures(current, spending, asked.reserve_months),
        *_job_figures(offered, spending, asked.reserve_months),
    ]
    if before.take_home:
        rate = real / before.take_home
        figures.insert(1, percent("real_raise_rate", rate, "over current take-home pay", main=True))
    outcome = f"a real {'raise' if real > 0 else 'cut'} of {dollars(abs(real))} a year" if rounded(real, 0) else "level"
    verdict = (
        f"After tax{' and local prices' if ratio != 1 else ''}, the offer is {outcome}. "
        f"It breaks even at a salary of {dollars(even)}."
    )
    if asked.offer_state_rate is None and there.state_rate:
        given.append(AssumedValue("offer state rate", there.state_rate, "percent", "as now", "offer_state_rate"))
    notes = [
        "Local prices, which include rent, apply to all take-home pay, saved or spent. Bonuses, equity and benefits "
        "count only if they are in the wages. A spouse's wages are taken to stay the same.",
        *tax_notes(here.state_rate, there.state_rate),
    ]
    warnings = [*_warnings(asked, moves, (current, offered), spending), *tax_warnings(before, after)]
    return Plan(verdict, figures, [*given, *tax_assumptions(asked, here)], notes, warnings)


def _wages_for(take_home: Decimal, rules: Rules, spouse_wages: Decimal) -> Decimal:
    """The wages that give `take_home`, found by bisection, since more wages never lower take-home pay."""
    low, high = ZERO, _HIGHEST_SALARY
    while high - low > _NEAR_ENOUGH:
        middle = (low + high) / 2
        low, high = (middle, high) if rules.bill(Income(middle, spouse_wages)).take_home < take_home else (low, middle)
    return high


def _job_figures(job: _Job, current_spending: Decimal, reserve_months: int) -> Iterator[Figure]:
    case, bill, spending = job.case, job.bill, current_spending * job.prices
    surplus, reserve = bill.take_home / 12 - spending, spending * reserve_months
    yield money("total_tax", bill.total, "federal, payroll and state", case=case)
    yield money("take_home_pay", bill.take_home, "wages less total tax", case=case, main=True)
    yield money("buying_power", bill.take_home / job.prices, "take-home pay at current prices", case=case)
    yield money("monthly_spending", spending, "current spending at local prices", case=case)
    yield money("monthly_surplus", surplus, "monthly take-home pay less spending", case=case)
    yield money("reserve", reserve, "monthly spending times the reserve months", case=case)
    if reserve <= job.savings or surplus > 0:
        months = (reserve - job.savings) / surplus if reserve > job.savings else ZERO
        yield number("months_to_reserve", months, "what the reserve lacks, over the surplus", case=case)


def _warnings(asked: OfferInputs, moves: bool, jobs: tuple[_Job, _Job], spending: Decimal) -> Iterator[str]:
    if moves and None in (asked.current_state_rate, asked.offer_state_rate):
        yield "A state rate that was not given is taken as zero. Between states, income tax can change the result."
    for job, which in zip(jobs, ("current", "offered"), strict=True):
        if job.bill.take_home / 12 <= spending * job.prices:
            yield f"Spending takes all of the {which} job's take-home pay, so it adds nothing to a reserve."
