from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from paperfund.household.planning.housing.rental_cash_flow import RentalInputs
from paperfund.household.planning.housing.rentals import rentals
from tests.support.owners import STILL, TERMS, amounts, is_in_cents, owner, rates

SIMPLE = STILL | {"price": "100k", "down_share": "20%", "mortgage_rate": 0, "mortgage_years": 10, "every_years": 1}


def plan_of(**asked):
    return rentals(RentalInputs(**SIMPLE | asked), owner())


def test_three_years_worked_step_by_step():
    costs = {"vacancy": "10%", "management": "10%", "closing_rate": "5%"}
    costs |= {"upkeep_rate": "1%", "property_tax_rate": "0.7%", "insurance_rate": "0.3%"}
    growth = {"investment_return": "10%", "home_growth": "10%"}
    plan = plan_of(**costs, **growth, monthly_rent=1_000, savings="30k", yearly_saving="12k", years=3)
    # Each rental brings 12,000 x 0.9 x 0.9 = 9,720 a year.
    first = (30_000 - 25_000) + 500 + 12_000 + 9_720 - 2_000 - 8_000
    # The next needs a quarter of 110,000, and there is only 17,220.
    second = first + 1_722 + 12_000 + 9_720 - 2_200 - 8_000
    # A quarter of 121,000 leaves 212, and the new mortgage of 96,800 takes 9,680 a year.
    third = (second - 30_250) + Decimal("21.20") + 12_000 + 2 * (9_720 - 2_420) - 8_000 - 9_680
    assert plan.projection.columns["Cash invested"] == [30_000, first, second, third]
    assert plan["rentals_final_wealth"] == third + 2 * 133_100 - 56_000 - 87_120
    assert plan.projection.columns["Only investing"] == [30_000, 45_000, 61_500, 79_650]
    assert plan["rentals_number_bought"] == 2
    assert plan["rentals_number_missed"] == 1
    assert plan.warnings[0].startswith("No rental is bought in year 2:")
    assert plan.verdict == "After 3 years, buying 2 rentals ends at $132,233, $52,583 ahead of only investing."


def test_when_the_cash_runs_out_both_ways_get_the_same_from_the_pocket():
    plan = plan_of(monthly_rent=0, savings="30k", years=12, most_rentals=1)
    assert plan["rentals_total_shortfall"] == 80_000 - 10_000
    assert plan["rentals_final_wealth"] == plan["investing_final_wealth"] == 100_000
    assert plan.projection.columns["Cash flow"][10:] == [-8_000, 0, 0]
    assert plan.verdict.endswith("runs out in year 2, and $70,000 in all comes from your pocket.")


def test_a_purchase_needs_every_cent_and_leaves_the_reserve():
    assert plan_of(savings="21k", reserve="1k", years=1)["rentals_number_bought"] == 1
    plan = plan_of(savings="20999.99", reserve="1k", years=1)
    assert plan.verdict == "No purchase can be paid for, so both ways end at $21,000 after 1 year."
    assert [(each.option, each.value) for each in plan.given] == [("monthly_rent", 600)]


@settings(max_examples=40)
@given(
    st.fixed_dictionaries(
        TERMS
        | {"price": amounts(400_000, 1), "savings": amounts(400_000), "yearly_saving": amounts(30_000)}
        | {"monthly_rent": amounts(4_000), "down_share": rates(100), "mortgage_rate": rates(12)}
        | dict.fromkeys(("years", "every_years", "mortgage_years"), st.integers(1, 12))
    )
)
def test_money_is_conserved(fields):
    plan = rentals(RentalInputs(**fields), owner())
    put_in = fields["savings"] + plan["rentals_total_saving"] + plan["rentals_total_shortfall"]
    gained = sum(plan[f"rentals_{name}"] for name in ("rent_received", "appreciation", "investment_growth"))
    spent = sum(plan[f"rentals_total_{name}"] for name in ("interest", "running_cost", "closing_cost"))
    assert plan["rentals_final_wealth"] == put_in + gained - spent
    assert plan["investing_final_wealth"] == put_in + plan["investing_investment_growth"]
    assert min(plan.projection.columns["Cash invested"]) >= 0
    assert is_in_cents(plan)
