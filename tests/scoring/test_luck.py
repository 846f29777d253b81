from dataclasses import replace

import numpy as np
import pytest

from paperfund.scoring.luck import excess_interval
from paperfund.scoring.random_funds import Weights, random_funds
from paperfund.scoring.returns import Returns
from tests.scoring.managers import LOOKBACK, TASTES, luck_of, manage, read_market, rising_market, verdicts
from tests.support.shared import shared_data

# Early 2023. Of the windows first tried, this one fooled groups that were formed on the fund's own days alone.
HARD_WINDOW = 1000, 60


@pytest.fixture(scope="module")
def real():
    return read_market(shared_data("market/prices"))


@pytest.fixture(scope="module")
def boom():
    return rising_market(LOOKBACK + 120)


@pytest.mark.parametrize("taste", TASTES)
def test_managers_with_no_skill_are_seldom_called_better_on_real_prices(real, taste):
    assert verdicts(real, *HARD_WINDOW, taste, managers=200)["better_than_random"] <= 17


def test_a_manager_who_sees_tomorrow_is_better_on_real_prices(real):
    assert luck_of(*manage(real, *HARD_WINDOW, "seer", 0, every=1)).verdict == "better_than_random"


@pytest.mark.parametrize("taste", ["volatile", "high_beta"])
def test_a_taste_for_risk_in_a_boom_fools_a_plain_shuffle_but_not_this_one(boom, taste):
    fooled, called = 0, 0
    for seed in range(12):
        fund, benchmark, weights, returns = manage(boom, LOOKBACK, 120, taste, seed)
        unrelated = {"none": np.random.default_rng(seed).random(49)}
        fooled += luck_of(fund, benchmark, weights, replace(returns, styles=unrelated)).verdict == "better_than_random"
        called += luck_of(fund, benchmark, weights, returns).verdict == "better_than_random"
    assert fooled > 6
    assert called <= 1


@pytest.mark.parametrize(("taste", "verdict"), [("seer", "better_than_random"), ("jinx", "worse_than_random")])
def test_foresight_shows_either_way_from_the_sixtieth_day(boom, taste, verdict):
    luck = luck_of(*manage(boom, LOOKBACK, 60, taste, 0, every=1))
    assert luck.verdict == verdict
    assert luck.random_funds == 2000
    assert luck.p_value == max(luck.p_values.values()) < 0.05
    early = luck_of(*manage(boom, LOOKBACK, 59, taste, 0, every=1))
    assert early.verdict == "too_early"
    assert early.p_value is None
    assert early.interval is None


def one_stock_fund(gains, listed, held):
    """All in one stock from the first close, among stocks that gain the same each day."""
    daily, closing = np.tile(gains, (len(listed), 1)), np.zeros(listed.shape)
    daily[0], listed[0], closing[:, held] = 0, False, 1
    returns = Returns(daily, 0 * daily, listed, listed, {"style": np.arange(len(gains), dtype=float)})
    return np.cumprod(1 + daily[:, held]), Weights(closing, 0 * daily), returns


def test_the_best_of_a_few_stocks_gets_no_verdict():
    fund, weights, returns = one_stock_fund(np.arange(4) / 1000, np.ones((80, 4), dtype=bool), held=3)
    luck = luck_of(fund, np.ones(80), weights, returns)
    assert luck.verdict == "no_evidence"
    assert "too small" in luck.sentence
    assert luck.p_value >= 0.5


def test_random_funds_stay_in_their_group_and_out_of_stocks_that_have_left():
    listed = np.ones((3, 10), dtype=bool)
    listed[2, [1, 2]] = False
    levels = random_funds(*one_stock_fund(np.arange(10) / 100, listed, held=0)).levels["style"]
    before, after = (100 * (levels[1:] / levels[:-1] - 1)).round().astype(int)
    assert set(before) == {0, 1, 2, 3, 4}
    assert np.bincount(after) / 1000 == pytest.approx([1 / 3, 0, 0, 1 / 3, 1 / 3], abs=0.05)
    assert (after == before)[~np.isin(before, [1, 2])].all()


@pytest.mark.parametrize("days", [60, 500])
def test_the_interval_covers_the_truth_when_days_are_not_independent(days):
    dice, covered = np.random.default_rng(0), 0
    for _ in range(2000):
        excess = np.convolve(dice.normal(0, 0.002, days + 4), np.ones(5), "valid")
        interval = excess_interval(np.exp(excess.cumsum()), np.ones(days))
        covered += interval.low < 0 < interval.high
    assert 0.9 < covered / 2000 < 0.98
