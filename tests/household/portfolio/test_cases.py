"""Ordinary files that are easy to misread. They are made up, and each right value was worked out by hand."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from paperfund.ask.topics import open_prices
from paperfund.fund.errors import BadInput
from paperfund.household.planning.tax.gains import gains
from paperfund.household.portfolio.loader import open_portfolio
from tests.support.shared import shared_data
from tests.support.taxpayers import ask

CASES = Path(__file__).with_name("cases")


def opened(name, **options):
    prices = (CASES / name).with_name("px")
    prices = prices if prices.is_dir() else shared_data("market")
    return open_portfolio([str(CASES / name)], open_prices(None, prices), {}, today=date(2026, 12, 28), **options)


def held(portfolio):
    return {each.symbol: each.quantity for each in portfolio.snapshot().holdings}


@pytest.mark.parametrize("name", ["dates/us-dates.csv", "real-prices/us-dates.csv"])
def test_dates_that_could_be_either_way_round_are_refused(name):
    with pytest.raises(BadInput, match="--date-order"):
        opened(name)


def test_the_date_order_settles_them():
    days = [str(each.day) for each in opened("dates/us-dates.csv", date_order="mdy").activities()]
    assert days == ["2026-01-12", "2026-03-02"]
    assert held(opened("real-prices/us-dates.csv", date_order="mdy"))["NVDA"] == 100


def test_a_trade_on_the_half_hour_stays_in_its_year():
    assert opened("dates/conv.json").activities()[0].day == date(2025, 12, 31)
    assert ask(gains, opened("real-prices/halfhour.csv"), year=2024)["realised_gain"] == 12_110


def test_a_minus_reverses_a_purchase_and_withholds_from_a_dividend():
    portfolio = opened("real-prices/signs.csv")
    assert held(portfolio) == {"JPM": 100}
    assert portfolio.performance("max").dividends == Decimal("97.75")


@pytest.mark.parametrize("name", ["newest-first2.csv", "oldest-first2.csv"])
def test_a_days_trades_keep_their_order_whichever_way_the_file_runs(name):
    assert opened(f"newest-first/{name}").snapshot().holdings[0].cost == 1050


@pytest.mark.parametrize("name", ["fwd-workaround.json", "fwd-workaround-cost.json", "fwd-workaround-eve.json"])
def test_a_split_that_was_entered_by_hand_counts_once_and_is_no_sale(name):
    portfolio = opened(f"split-sell-rebuy/{name}")
    (holding,) = portfolio.snapshot().holdings
    assert holding.quantity == 30
    assert holding.value == 9000
    assert holding.cost == 9000
    assert ask(gains, portfolio, year=2026)["proceeds"] == 0


def test_a_dividends_fee_comes_off_the_dividend():
    result = opened("dividend-fee/divfee.json").performance("max")
    assert result.gain == 0
    assert result.gain_with_dividends == 35


def test_the_plain_return_is_not_ghostfolios():
    result = opened("average-investment/roai.json").performance("max")
    assert result.gain == Decimal("-8.5")
    assert result.put_in == Decimal("178.8")
    assert result.rate == pytest.approx(-0.0475, abs=1e-4)
    assert result.ghostfolio_rate < -0.5


def test_an_option_is_named_and_an_exchange_is_no_holding():
    snapshot = opened("ibkr-columns/option.csv").snapshot()
    assert snapshot.holdings == ()
    assert snapshot.in_doubt
    assert "only shares and funds are supported: line 2 (FLAT" in snapshot.warnings[0]


def test_a_fee_keeps_its_own_currency():
    assert opened("ibkr-columns/feecur.csv", currency="USD").activities()[0].fee_in_base == 5
