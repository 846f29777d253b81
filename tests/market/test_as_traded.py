import csv
from dataclasses import replace
from datetime import date
from decimal import Decimal

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paperfund.fund.market_data import Bar
from paperfund.fund.money import from_float
from paperfund.market.as_traded import as_traded
from tests.support.shared import shared_data


def restated(bars):
    """As Yahoo would give them after the last."""
    result, factor = [], Decimal(1)
    for bar in reversed(bars):
        close = from_float(float(numpy.float32(round(bar.close / factor, 6))))
        volume = bar.volume and round(bar.volume * factor)
        result.append(replace(bar, close=close, volume=volume, dividend=round(bar.dividend / factor, 6)))
        factor *= bar.split
    return result[::-1]


def bar(day, close, split=1, dividend=0, volume=None):
    return Bar(
        "AAA", date(2024, 6, day), Decimal(close), volume=volume, dividend=Decimal(dividend), split=Decimal(split)
    )


@pytest.mark.parametrize(
    ("noisy", "meant"),
    [
        (120.37000274658203, "120.37"),
        (0.14550000429153442, "0.1455"),
        (Decimal("120.37000274658203"), "120.37"),
        (Decimal("120.370003"), "120.37"),
        (0.1 + 0.2, "0.3"),
        (99.99999999999999, "100"),
    ],
)
def test_noise_is_removed(noisy, meant):
    assert str(from_float(noisy)) == meant


@pytest.mark.parametrize("clean", ["1.50", "654321.12", "0.003638", "0.123456789", "-3", "0", "NaN", "Infinity"])
def test_a_clean_decimal_stays(clean):
    assert str(from_float(Decimal(clean))) == clean


def test_each_bar_is_restored_for_the_splits_after_it():
    traded = [
        bar(3, "751.19", dividend="0.16", volume=500),
        bar(4, "186.12", split=4, dividend="0.04", volume=2000),
        bar(5, "1208.88", dividend="0.1455"),
        bar(6, "121.79", split=10, dividend="0.01", volume=7),
    ]
    assert restated(traded)[0].close == Decimal("18.77975")
    assert as_traded(restated(traded)) == traded


def test_a_price_finer_than_a_cent_is_not_rounded_to_one():
    traded = [bar(3, "0.1455"), bar(4, "2.91", split="0.05")]
    assert as_traded(restated(traded)) == traded


@given(st.integers(1, 10**6), st.lists(st.sampled_from(["2", "3", "1.5", "10", "1.281", "0.125"]), max_size=3))
def test_a_price_in_cents_is_recovered(cents, splits):
    traded = [bar(1, Decimal(cents) / 100), *(bar(day, 1, split) for day, split in enumerate(splits, 2))]
    assert as_traded(restated(traded))[0] == traded[0]


@pytest.mark.parametrize("ticker", ["AAPL", "AVGO", "CSX", "GE", "IBM", "NVDA", "WMT"])
def test_real_histories_are_recovered(ticker):
    with shared_data(f"market/prices/{ticker}.csv").open(encoding="utf-8") as file:
        traded = [bar(1, row["close"], row["split"], row["dividend"]) for row in csv.DictReader(file)]
    recovered = as_traded(restated(traded))
    assert [day.close for day in recovered] == [day.close for day in traded]
    assert all(abs(a.dividend - b.dividend) < Decimal("0.00005") for a, b in zip(recovered, traded, strict=True))
