from decimal import Decimal

import pytest

from paperfund.api.frames import frame
from paperfund.fund.events import Event
from paperfund.fund.market_data import Bar
from tests.scoring.records import day, diary

FLAT = {"AAA": 100, "BBB": 100}


@pytest.fixture
def fund():
    with diary() as made:
        yield made


def returns_of(fund, ticker):
    found = frame(fund.record, "returns").query(f"ticker == '{ticker}'")
    return dict(zip(found.date.dt.date, found.total_return, strict=True))


@pytest.mark.parametrize(("table", "amount"), [("prices", "close"), ("returns", "total_return")])
def test_a_fund_with_no_runs_has_empty_frames_of_the_usual_types(fund, table, amount):
    found = frame(fund.record, table)
    assert found.empty
    assert list(found.dtypes[["date", amount]]) == ["datetime64[s]", float]


def test_prices_are_as_traded_with_a_split_that_was_reported_late(fund):
    fund.close({"AAA": {"open": 99, "high": 101, "low": 98, "close": 100, "dividend": 0.5}})
    fund.close({"AAA": 50})
    fund.close({}, corrected=[Bar("AAA", day(1), Decimal(50), volume=7, split=Decimal(2))])
    assert frame(fund.record, "prices").query("ticker == 'AAA'").to_csv(index=False).splitlines() == [
        "date,ticker,open,high,low,close,volume,dividend,split",
        "2024-01-01,AAA,99.0,101.0,98.0,100.0,,0.5,1.0",
        "2024-01-02,AAA,,,,50.0,7.0,0.0,2.0",
    ]


def test_returns_include_splits_and_dividends_and_skip_a_day_with_no_price(fund):
    for prices in (FLAT, {"AAA": {"close": 54, "split": 2, "dividend": 1}}, {}, {"AAA": 27}):
        fund.close(prices)
    assert returns_of(fund, "AAA") == pytest.approx({day(1): 0.1, day(3): -0.5})


def test_returns_end_with_a_takeover(fund):
    fund.change(events=(Event("takeover", "AAA", day(1), Decimal(130)),))
    for prices in (FLAT, {}, {}):
        fund.close(prices)
    assert returns_of(fund, "AAA") == pytest.approx({day(1): 0.3})
