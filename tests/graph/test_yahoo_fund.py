"""A fund on Yahoo's restated history keeps the same book as one on the prices that traded."""

import csv
from datetime import UTC, datetime

import pytest

from tests.support.fake_yahoo import FakeYahoo
from tests.support.funds import Fund, trading_days
from tests.support.shared import shared_data

HISTORY = ("2023-05-01", "2024-06-28")
DAILY = ("2024-06-06", "2024-06-07", "2024-06-10", "2024-06-11")
OFF_FOR_THE_WEEK = ("2024-06-06", "2024-06-07", "2024-06-17")


def real_prices():
    prices = {}
    for ticker in ("NVDA", "KO", "SPY"):
        with shared_data(f"market/prices/{ticker}.csv").open(encoding="utf-8") as file:
            prices[ticker] = {
                row["date"]: row for row in csv.DictReader(file) if HISTORY[0] <= row["date"] <= HISTORY[1]
            }
    return prices


def made_up_prices():
    def rising(price, daily, splits=None, dividends=None):
        bars = {}
        for count, day in enumerate(trading_days(*HISTORY)):
            split, dividend = (splits or {}).get(day, 1), (dividends or {}).get(day, 0)
            open_ = round(price / split * 1.0007, 2)
            price = round(open_ * (1 + daily + 0.004 * (-1) ** count), 2)
            bars[day] = {"open": open_, "close": price, "volume": 10**7, "dividend": dividend, "split": split}
        return bars

    return {
        "NVDA": rising(431.17, 0.002, {"2024-06-10": 10}, {"2024-06-11": 0.01}),
        "KO": rising(6.13, 0.001, {"2024-06-12": 0.125}, {"2024-06-11": 0.1455}),
        "SPY": rising(410.03, 0),
    }


@pytest.fixture(params=[real_prices, made_up_prices])
def prices(request):
    return request.param()


def evening(day):
    return datetime.fromisoformat(day).replace(hour=22, tzinfo=UTC)


def on_yahoo(folder, prices):
    return Fund(folder, prices, {}, data={"source": "yahoo", "path": "nothing"})


def run_each(fund, yahoo, days):
    for day in days:
        yahoo.now = evening(day)
        run = fund.run_at(yahoo.now)
        assert run.run_id == day, run.error
        assert run.status == "completed", run.error
    return fund.export()


@pytest.mark.parametrize("days", [DAILY, OFF_FOR_THE_WEEK], ids=["daily", "off for the week"])
def test_a_fund_on_yahoo_matches_one_on_files_across_a_split(tmp_path, prices, days):
    with FakeYahoo(prices, evening(days[0])) as yahoo:
        live = run_each(on_yahoo(tmp_path / "live", prices), yahoo, days)
        filed = run_each(Fund(tmp_path / "filed", prices, {}), yahoo, days)
    bought = next(fill["shares"] for fill in live["fills"] if fill["ticker"] == "NVDA")
    assert {held["ticker"]: held["shares"] for held in live["positions"]}["NVDA"] == 10 * bought
    assert live["fills"] == filed["fills"]
    assert live["nav"] == filed["nav"]


def test_a_last_bar_that_has_no_prices_yet_is_made_from_the_last_trade_and_the_first(tmp_path):
    prices = made_up_prices()
    fund = on_yahoo(tmp_path, prices)
    with FakeYahoo(prices, evening(DAILY[0])) as yahoo:
        yahoo.unfinished = True
        assert fund.run_at(yahoo.now).status == "completed"
    (stored,) = fund.sql("SELECT open, close FROM bars WHERE ticker = 'NVDA' AND day = ?", DAILY[0])
    assert tuple(map(float, stored)) == (prices["NVDA"][DAILY[0]]["open"], prices["NVDA"][DAILY[0]]["close"])
