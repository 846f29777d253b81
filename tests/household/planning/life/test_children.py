import pytest
from pydantic import ValidationError

from paperfund.fund.errors import BadInput
from paperfund.household.planning.life.children import children
from tests.support.taxpayers import ask, figures


def test_a_case_worked_step_by_step():
    couple = {"status": "joint", "wages": "120k", "spouse_wages": "80k", "spending": 9000}
    plan = ask(children, **couple, place="Seattle", children=2, spouse_wage_cut="25%", yearly_credit=1200)
    take_home = 200_000 - (2_480 + 76_000 * 0.12 + (167_800 - 100_800) * 0.22) - 200_000 * 0.0765
    care, lost = 2 * 18_962 * 1.114 / 12, 20_000 * (1 - 0.22 - 0.0765) / 12
    assert figures(plan, "monthly_childcare", "monthly_pay_lost", "new_surplus") == pytest.approx(
        [care, lost, take_home / 12 - 9000 - care - lost + 200], abs=0.005
    )
    assert "of 2018, raised only by the national rise from 2018 to 2022" in plan.warnings[0]
    assert [float(each.value) for each in plan.given if each.option == "childcare"] == [round(care / 2, 2)]
    assert plan.verdict.endswith("a shortfall of $296 a month.")


def test_a_stated_price_is_used_as_it_is():
    plan = ask(children, wages="90k", place="Boise", childcare=1500)
    assert plan["yearly_cost"] == 18_000
    assert plan.warnings == []


def test_a_price_that_is_lacking_is_asked_for():
    with pytest.raises(BadInput, match="Give the monthly price as childcare"):
        ask(children, wages=1, place="Boise")
    with pytest.raises(ValidationError, match="give place"):
        ask(children, wages=1)
