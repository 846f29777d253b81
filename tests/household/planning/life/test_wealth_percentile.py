import pytest

from paperfund.fund.errors import BadInput
from paperfund.household.planning.life.wealth_percentile import standing
from tests.support.portfolios import portfolio_of, row
from tests.support.taxpayers import TODAY, ask, figures


def test_a_case_worked_step_by_step():
    plan = ask(standing, age=44, net_worth="200k", inflation_since="10%")
    # Raised by a tenth, the 40th percentile is 121,033 and the 50th is 211,970.
    assert figures(plan, "median_net_worth", "gap_to_median", "lower_percentile", "upper_percentile") == pytest.approx(
        [135_600 * 1.1, 200_000 - 135_600 * 1.1, 40, 50]
    )
    assert "$50,840 above the median of $149,160 for families aged 35 to 44" in plan.verdict


@pytest.mark.parametrize(
    ("age", "worth", "said"),
    [
        (34, "-5k", "under 35. Among families of all ages it lies below percentile 10."),
        (75, "20m", "75 or over. Among families of all ages it lies at or above percentile 99."),
    ],
)
def test_the_ends_of_the_survey(age, worth, said):
    assert ask(standing, age=age, net_worth=worth).verdict.endswith(said)


def test_net_worth_comes_from_the_records_or_is_asked_for(tmp_path):
    portfolio = portfolio_of(tmp_path, [row("BUY", 100, 400, TODAY)], {"AAA": {TODAY: 400}}, today=TODAY)
    plan = ask(standing, portfolio, age=30)
    assert plan["gap_to_median"] == 1000
    assert "Unknown in the portfolio, and so in no total: cash." in plan.warnings
    with pytest.raises(BadInput, match="net_worth"):
        ask(standing, age=30)
