from datetime import date
from decimal import Decimal

import pytest

from paperfund.fund.market_data import Bar
from paperfund.market.checks.corporate_actions import with_fitting_splits


@pytest.mark.parametrize(
    ("closes", "splits"),
    [
        ([100, 80, 80, 80, 80], [1, 1.25, 1, 1, 1]),
        ([100, 80, 100, 100, 100], [1] * 5),
        ([100, 125, 100, 100, 100], [1] * 5),
    ],
    ids=["a lasting fall", "a low tick", "a high tick"],
)
def test_a_misdated_split_moves_to_a_lasting_fall_and_not_to_a_wrong_price(closes, splits):
    given = [Decimal(1)] * 4 + [Decimal("1.25")]
    bars = [Bar("AAA", date(2024, 6, 3 + n), Decimal(close), split=given[n]) for n, close in enumerate(closes)]
    assert [bar.split for bar in with_fitting_splits(bars, {}, ())[0]] == splits
