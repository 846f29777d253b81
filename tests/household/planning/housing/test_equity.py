from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from paperfund.fund.errors import BadInput
from paperfund.household.planning.housing.equity import EquityInputs, equity
from paperfund.stores.private.properties import Property
from tests.support.owners import STILL, TERMS, amounts, is_in_cents, owner, rates

HOME = Property("Home", Decimal(200_000), Decimal(12_000), Decimal(0), 1, Decimal(1_000))
BARN = Property("Barn", Decimal(100_000), Decimal(90_000))


def test_the_three_options_worked_step_by_step():
    terms = {
        "investment_return": "10%",
        "home_growth": "5%",
        "upkeep_rate": "1%",
        "vacancy": "10%",
        "closing_rate": "2%",
    }
    asked = EquityInputs(**STILL | terms, years=2, own_rent=500, loan_cap="50%", new_rate=0, new_years=10)
    plan = equity(asked, owner(HOME))
    # The home is worth 210,000 and then 220,500. Its upkeep is 2,000 and then 2,100.
    # Keeping pays off the 12,000 in year 1, so it costs 14,000 and then 2,100.
    # Cashing out borrows 100,000 at 10,000 a year, so it costs 12,000 and then 12,100.
    # Letting brings 10,800 and pays 6,000 in rent, so it costs 9,200 and then -2,700.
    assert plan.projection.columns["Out of pocket"] == [0, 14_000, 12_100]
    assert plan["cash_out_cash_released"] == 100_000 - 2_000 - 12_000
    assert plan["keep_final_wealth"] == 220_500 + 10_000
    assert plan["cash_out_final_wealth"] == 220_500 - 80_000 + (86_000 + 8_600 + 2_000) + 9_660 == 246_760
    assert plan["let_final_wealth"] == 220_500 + 4_800 + 480 + 14_800 == 240_580
    assert plan.verdict == "After 2 years, cashing out ends at $246,760, $6,180 ahead of letting."


def test_the_loan_is_capped():
    def taking(cash):
        return equity(EquityInputs(name="HOME", cash_out=cash, closing_rate="4%"), owner(BARN, HOME))

    assert taking("36k")["cash_out_new_loan"] == 50_000
    assert taking("36k")["cash_out_cash_released"] == 36_000
    assert taking("1m")["cash_out_new_loan"] == 160_000
    assert "less cash than was asked for" in taking("1m").warnings[-1]
    plan = equity(EquityInputs(rate="5%", years_left=20), owner(BARN))
    assert plan.projection.charted == ("Keeping", "Letting")
    assert "Cashing out is left out" in plan.warnings[-1]


def test_a_stated_figure_replaces_the_records():
    plan = equity(EquityInputs(name="Home", value="300k"), owner(HOME))
    assert plan["equity_today"] == 288_000
    assert [each.option for each in plan.given] == ["mortgage", "rate", "years_left", "monthly_rent", "own_rent"]


@pytest.mark.parametrize(
    ("asked", "properties", "said"),
    [
        ({}, (), "No property is recorded"),
        ({}, (HOME, BARN), "Several properties"),
        ({"name": "Villa"}, (HOME,), "No property of that name"),
        ({}, (BARN,), "rate and years_left"),
        ({"value": "300k"}, (HOME,), "Give mortgage"),
    ],
)
def test_what_is_missing_is_asked_for(asked, properties, said):
    with pytest.raises(BadInput, match=said):
        equity(EquityInputs(**asked), owner(*properties))


@pytest.mark.parametrize(("name", "value"), [("closing_rate", "100%"), ("value", 0), ("rate", "65%"), ("cash_out", 0)])
def test_impossible_input_is_refused_by_name(name, value):
    with pytest.raises(ValidationError, match=name):
        EquityInputs(**{name: value})


@settings(max_examples=40)
@given(
    st.fixed_dictionaries(
        TERMS
        | {"value": amounts(900_000, 1), "mortgage": amounts(300_000), "cash_out": st.none() | amounts(200_000, 1)}
        | dict.fromkeys(("rate", "new_rate"), rates(12))
        | dict.fromkeys(("monthly_rent", "own_rent"), amounts(9_000))
        | dict.fromkeys(("years", "years_left", "new_years"), st.integers(1, 15))
    )
)
def test_money_is_conserved(fields):
    plan = equity(EquityInputs(**fields), owner())
    shared = plan["final_home_value"] - fields["mortgage"] + plan["total_out_of_pocket"] - plan["total_running_cost"]
    for case in {figure.case for figure in plan.figures} - {None}:
        own = {figure.name: figure.value for figure in plan.figures if figure.case == case}
        gained = own["investment_growth"] + own.get("rent_received", 0)
        spent = own["total_interest"] + own.get("closing_cost", 0) + own.get("rent_paid", 0)
        assert own["final_wealth"] == shared + gained - spent == plan.projection.columns[case.name][-1]
        assert own["final_investment_value"] >= 0
        assert own.get("new_loan", 0) <= fields["value"] * Decimal("0.8") + Decimal("0.005")
    assert is_in_cents(plan)
