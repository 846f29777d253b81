from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from paperfund.fund.errors import BadInput
from paperfund.household.planning.life.retirement import RetirementInputs, retirement
from tests.support.owners import amounts, is_in_cents, owner
from tests.support.portfolios import portfolio_of, row

DAY = "2024-06-28"


def test_two_years_worked_step_by_step():
    asked = RetirementInputs(age=65, savings="100k", yearly_saving="10k", other_income="20k", yearly_spending="25.1k")
    plan = retirement(asked, owner())
    assert list(plan.projection.steps) == [65, 66, 67]
    assert plan.projection.columns["Low case"] == [100_000, 102_000 + 10_000, 112_000 + 2_240 + 10_000]
    assert plan["middle_final_balance"] == 114_000 + 4_560 + 10_000
    assert plan["high_final_balance"] == 116_000 + 6_960 + 10_000
    assert plan["middle_yearly_income"] == Decimal("5142.40") + 20_000
    assert plan["amount_needed"] == 5_100 * 25
    assert plan.verdict.endswith("and the middle and high cases reach the $127,500 needed.")


def test_savings_are_the_portfolios_priced_securities_and_cash(tmp_path):
    rows = [
        row("BUY", 10, 110, DAY),
        row("BUY", 1, 50, DAY, "BBB"),
        row("BUY", 1, 9e4, DAY, "Flat", dataSource="MANUAL"),
    ]
    accounts = [{"id": "a", "name": "Broker", "currency": "USD", "balance": 300}]
    portfolio = portfolio_of(tmp_path, rows, {"AAA": {DAY: 120}}, accounts=accounts)
    plan = retirement(RetirementInputs(age=67), owner(portfolio=portfolio))
    assert plan["middle_final_balance"] == plan.given[0].value == 1_200 + 300
    assert plan.given[0].source.endswith(DAY)
    assert plan.warnings[-1].startswith("Flat, BBB: left out")


def test_unknown_savings_are_asked_for(tmp_path):
    empty = [{"id": "a", "name": "Broker", "currency": "USD", "balance": 0}]
    for portfolio in (None, portfolio_of(tmp_path, [row("BUY", 1, 50, DAY)], accounts=empty)):
        with pytest.raises(BadInput, match="Give savings"):
            retirement(RetirementInputs(age=40), owner(portfolio=portfolio))


@pytest.mark.parametrize(("name", "value"), [("retirement_age", 39), ("low_return", "5%"), ("withdrawal_rate", 0)])
def test_impossible_input_is_refused_by_name(name, value):
    with pytest.raises(ValidationError, match=name):
        RetirementInputs(age=40, **{name: value})


@settings(max_examples=40)
@given(st.integers(16, 67), amounts(2_000_000), amounts(90_000))
def test_money_is_conserved_and_agrees_with_the_annuity_formula(age, savings, saving):
    plan = retirement(RetirementInputs(age=age, savings=savings, yearly_saving=saving), owner())
    for case, rate in (("low", Decimal("0.02")), ("middle", Decimal("0.04")), ("high", Decimal("0.06"))):
        balance, factor = plan[f"{case}_final_balance"], (1 + rate) ** (67 - age)
        assert balance == savings + plan["total_saving"] + plan[f"{case}_investment_growth"]
        assert abs(balance - savings * factor - saving * (factor - 1) / rate) < 2
    assert is_in_cents(plan)
