import empyrical
import numpy as np
import pytest

from paperfund.scoring.performance import ReturnAndRisk, compare, performance


def levels(daily):
    return np.cumprod(np.r_[1, 1 + daily])


def test_the_figures_are_those_of_empyrical():
    dice = np.random.default_rng(3)
    market = dice.normal(0.0004, 0.01, 400)
    fund = 0.7 * market + dice.normal(0.0002, 0.006, 400)
    ours, against = performance(levels(fund)), compare(levels(fund), levels(market))
    assert vars(ours) == pytest.approx(
        {
            "total_return": empyrical.cum_returns_final(fund),
            "max_drawdown": empyrical.max_drawdown(fund),
            "annual_return": empyrical.annual_return(fund),
            "volatility": empyrical.annual_volatility(fund),
            "sharpe": empyrical.sharpe_ratio(fund),
        },
        abs=1e-6,
    )
    assert [against.alpha, against.beta] == pytest.approx(list(empyrical.alpha_beta(fund, market)), abs=1e-6)


def test_a_few_days_are_not_made_into_a_year():
    assert performance(np.array([1, 1.1, 0.99])) == ReturnAndRisk(-0.01, -0.1)


def test_a_still_fund_has_no_sharpe_ratio_and_a_still_benchmark_no_beta():
    assert performance(np.ones(30)) == ReturnAndRisk(0, 0, 0, 0, None)
    assert compare(np.linspace(1, 2, 30), np.ones(30)).beta is None
