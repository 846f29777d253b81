import numpy as np
import pytest

from paperfund.scoring.findings import Outcomes, findings
from tests.scoring.unskilled import coverage

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def noisy(mean, counts):
    return Outcomes(counts * np.random.default_rng(0).normal(mean, 0.01, len(counts)), counts)


@pytest.mark.parametrize(
    ("case", "days", "rows"),
    [
        ("daily", 60, 1),
        ("weekly", 120, 1),
        ("seldom", 252, 1),
        ("bursts", 252, 1),
        ("signal", 120, 1),
        ("daily", 60, 3),
    ],
)
def test_with_no_skill_the_intervals_hold_zero_as_often_as_they_claim(case, days, rows):
    # The share of 300 trials has a standard error of 1.3 points.
    assert coverage(case, days, 300, rows) == pytest.approx(0.95, abs=0.035)


@pytest.mark.parametrize(("mean", "verdict"), [(0.02, "positive"), (-0.02, "negative"), (0, "no_evidence")])
def test_a_steady_edge_is_found(mean, verdict):
    assert findings([noisy(mean, np.ones(252))])[0].verdict == verdict


@pytest.mark.parametrize(
    "counts",
    [[1] * 59, [500] + [0] * 250, [1] + [0] * 250 + [1], [50] * 10 + [0] * 240 + [1] * 5],
    ids=["a day short", "many stocks on one day", "two days far apart", "nearly all in one burst"],
)
def test_outcomes_that_are_not_spread_out_are_too_little_however_good(counts):
    (finding,) = findings([noisy(0.5, np.array(counts, dtype=float))])
    assert finding == (pytest.approx(0.5, abs=0.01), None, None, "too_little")


def test_a_row_with_nothing_has_no_mean_and_widens_no_other():
    row = noisy(0, np.ones(60))
    assert findings([row, noisy(0, np.zeros(60))]) == [*findings([row]), (None, None, None, "too_little")]
