from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from paperfund.fund.errors import BadInput
from paperfund.household.planning.housing.down_payment import down_payment
from tests.support.portfolios import portfolio_of, row
from tests.support.taxpayers import TODAY, ask, figures

TAKE_HOME = (100_000 - (1_240 + 4_560 + (83_900 - 50_400) * 0.22) - 7_650) / 12
PAYMENT = 0.065 / 12 / (1 - (1 + 0.065 / 12) ** -360)  # a month, on a dollar


def test_a_case_worked_step_by_step(tmp_path):
    rows = [
        row("BUY", 1000, 50, "2023-01-10"),
        row("BUY", 200, 80, "2026-01-12"),
        row("BUY", 1, 300_000, "2023-01-10", "Flat", dataSource="MANUAL"),
        row("BUY", 10, 900, "2023-01-10", "GONE"),
    ]
    accounts = [{"id": "a", "name": "Bank", "currency": "USD", "balance": 20_000}]
    portfolio = portfolio_of(tmp_path, rows, {"AAA": {"2023-01-10": 50, TODAY: 100}}, today=TODAY, accounts=accounts)
    plan = ask(down_payment, portfolio, wages="100k", place="austin, tx")
    tax = 50_000 * 0.15 + 4_000 * 0.22
    available = 120_000 + 20_000 - tax - 15_000
    price, on_a_dollar = available / 0.23, 0.8 * PAYMENT + 0.026 / 12
    expected = {
        "tax_on_selling": tax,
        "cash_available": available,
        "highest_price": price,
        "monthly_cost": price * on_a_dollar,
        "price_on_income": TAKE_HOME * 0.35 / on_a_dollar,
        "cost_above_rent": price * on_a_dollar - 1_852,
    }
    assert figures(plan, *expected) == pytest.approx(list(expected.values()), abs=0.005)
    both = float(plan["price_within_both"])
    assert (both * 1.03 - available) * PAYMENT + both * 0.026 / 12 == pytest.approx(TAKE_HOME * 0.35)
    assert [warning.split(":")[0] for warning in plan.warnings] == ["Flat", "GONE"]
    assert {each.option: each.source for each in plan.given}["mortgage_rate"] == "our assumption, and not a quote"


def test_a_price_is_tested_against_stated_savings_with_mortgage_insurance():
    stated = {"investments": "60k", "investment_gain": "20k", "sell_share": "50%", "cash": "25k"}
    plan = ask(down_payment, wages="100k", price="360k", down_share="10%", mortgage_rate="0%", **stated)
    available, cost = 30_000 - 1_500 + 25_000 - 15_000, 324_000 / 360 + (324_000 * 0.006 + 360_000 * 0.026) / 12
    assert figures(plan, "cash_shortfall", "monthly_cost") == [46_800 - available, cost]
    assert "fall short by $8,300. Its monthly cost of $1,842 is within" in plan.verdict


def test_savings_below_the_reserve_buy_nothing():
    plan = ask(down_payment, wages=f"{1e-30:.30f}", cash=1000)
    assert figures(plan, "highest_price", "price_within_both") == [0, 0]
    assert plan.verdict.startswith("Nothing is left")


def test_what_is_lacking_or_impossible_is_named():
    with pytest.raises(BadInput, match="state investments or cash"):
        ask(down_payment, wages=1)
    with pytest.raises(BadInput, match=r"no rent for that place\. Give the monthly rent as rent"):
        ask(down_payment, wages=1, cash=1, place="Boise")
    with pytest.raises(ValidationError, match="investment_gain"):
        ask(down_payment, wages=1, investments=5, investment_gain=6)
    with pytest.raises(ValidationError, match="down_share and closing_rate"):
        ask(down_payment, wages=1, cash=1, down_share=0, closing_rate=0)


@settings(max_examples=40)
@given(st.integers(0, 500_000), st.integers(20_000, 3_000_000), st.integers(0, 100))
def test_every_dollar_of_the_savings_is_accounted_for(wages, investments, down):
    plan = ask(down_payment, wages=wages, investments=investments, investment_gain=5000, down_share=f"{down}%")
    spent = plan["down_payment"] + plan["closing_cost"] + plan["tax_on_selling"] + 15_000
    assert abs(spent - investments) <= Decimal("0.02")
    assert min(plan["highest_price"], plan["price_on_income"]) <= plan["price_within_both"] <= plan["highest_price"]
