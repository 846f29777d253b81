from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from paperfund.fund.errors import BadInput
from paperfund.household.planning.life.offer import offer
from tests.support.taxpayers import ask, figures

WAGES = {"offer_wages": "180k", "current_wages": "140k"}


def test_a_case_worked_step_by_step():
    plan = ask(offer, **WAGES, offer_place="Seattle", current_place="Austin", spending=5000, moving_cost=4000)
    # Both are in the 24% bracket and under the Social Security cap, so a further dollar keeps 68.35 cents.
    austin = 140_000 - (1_240 + 4_560 + 12_166 + (123_900 - 105_700) * 0.24) - 140_000 * 0.0765
    seattle, ratio = austin + 40_000 * 0.6835, 113 / 97.6
    expected = {
        "current_take_home_pay": austin,
        "offer_take_home_pay": seattle,
        "real_raise": seattle / ratio - austin,
        "break_even_salary": 140_000 + austin * (ratio - 1) / 0.6835,
        "current_months_to_reserve": round(30_000 / (austin / 12 - 5000), 1),
        "offer_months_to_reserve": round((30_000 * ratio + 4000) / (seattle / 12 - 5000 * ratio), 1),
    }
    assert figures(plan, *expected) == pytest.approx(list(expected.values()), abs=0.005)
    assert {figure.case.name for figure in plan.figures if figure.case} == {"Austin", "Seattle"}
    assert "taken as zero" in plan.warnings[0]


@pytest.mark.parametrize("places", [{}, {"offer_place": "Boise", "current_place": "boise"}])
def test_without_a_move_prices_and_the_state_rate_stay(places):
    plan = ask(offer, **WAGES, **places, current_state_rate="5%")
    assert plan["real_raise"] == 25_340
    assert plan["break_even_salary"] == 140_000
    assert plan.warnings == []


def test_spending_beyond_pay_reaches_no_reserve():
    plan = ask(offer, **WAGES, spending=10_000)
    assert [figure.key for figure in plan.figures if "months" in figure.key] == ["offer_months_to_reserve"]
    assert "current job" in plan.warnings[0]


def test_a_level_that_is_lacking_or_of_another_year_is_asked_for():
    with pytest.raises(BadInput, match="Give offer_price_level") as refusal:
        ask(offer, **WAGES, offer_place="Austin, MN", current_place="Austin")
    assert "Austin" not in str(refusal.value)
    with pytest.raises(BadInput, match="different years"):
        ask(offer, **WAGES, offer_place="Texas", current_place="Seattle")
    with pytest.raises(ValidationError, match="current_place"):
        ask(offer, **WAGES, offer_place="Seattle")
    plan = ask(offer, **WAGES, offer_place="Boise", offer_price_level=122, current_place="Austin")
    assert plan["price_difference"] == Decimal("0.25")


@settings(max_examples=25)
@given(st.integers(1, 2_000_000), st.integers(70, 130), st.integers(0, 12))
def test_an_offer_of_the_break_even_salary_is_no_raise(wages, level, state):
    same = {"offer_price_level": level, "current_price_level": 100, "offer_state_rate": f"{state}%"}
    even = ask(offer, offer_wages=0, current_wages=wages, **same)["break_even_salary"]
    assert abs(ask(offer, offer_wages=even, current_wages=wages, **same)["real_raise"]) <= Decimal("0.01")
