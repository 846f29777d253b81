from datetime import date
from decimal import Decimal

import pytest

from paperfund.fund.errors import BadInput, FundError
from paperfund.household.portfolio.exchange_rates import Rates
from tests.support.fake_ghostfolio import DRAFT, EXCLUDED
from tests.support.portfolios import portfolio_of, row

DAY, TODAY = "2024-01-10", "2024-06-28"


def only(portfolio):
    snapshot = portfolio.snapshot()
    (holding,) = snapshot.holdings
    return holding, " ".join(snapshot.warnings)


def test_a_split_keeps_cost(tmp_path):
    rows = [row("BUY", 10, 100, DAY), row("SELL", 5, 55, "2024-03-01")]
    holding, warnings = only(portfolio_of(tmp_path, rows, {"AAA": {DAY: 100, "2024-03-01": (55, 2), TODAY: 60}}))
    assert holding.quantity == 15
    assert holding.cost == 750
    assert holding.value == 900
    assert warnings == ""


def test_trades_that_were_edited_for_a_split_are_not_split_again(tmp_path):
    prices = {"AAA": {DAY: 100, TODAY: (30, 4)}}
    holding, warnings = only(portfolio_of(tmp_path, [row("BUY", 40, 25, DAY)], prices))
    assert holding.quantity == 40
    assert "after a split" in warnings


def test_a_reverse_split_by_three_leaves_whole_shares(tmp_path):
    holding, _ = only(portfolio_of(tmp_path, [row("BUY", 300, 1, DAY)], {"AAA": {TODAY: (3, "1:3")}}))
    assert holding.quantity == 100
    assert holding.value == 300


def test_dust_closes_a_position(tmp_path):
    rows = [row("BUY", 0.3333333333333333, 9, DAY), row("BUY", 0.6666666666666666, 9, DAY), row("SELL", 1, 9, DAY)]
    assert portfolio_of(tmp_path, rows).snapshot().holdings == ()
    holding, _ = only(portfolio_of(tmp_path, [*rows, row("BUY", 1e-8, 100, DAY)]))
    assert holding.quantity == Decimal("1e-8")
    assert holding.cost == Decimal("1e-6")


def test_selling_more_than_is_held_is_a_short(tmp_path):
    holding, warnings = only(portfolio_of(tmp_path, [row("BUY", 1, 50, DAY), row("SELL", 3, 100, DAY)]))
    assert holding.quantity == -2
    assert holding.cost == -200
    assert "short position" in warnings


@pytest.mark.parametrize("close", ["90p", "£0.90", 90, 0.9])
def test_pence_are_not_pounds(tmp_path, close):
    rows = [row("BUY", 1000, 80, DAY, fee=500, currency="GBp")]
    portfolio = portfolio_of(tmp_path, rows, {"AAA": {TODAY: close}}, base="GBP")
    holding, _ = only(portfolio)
    assert holding.currency == "GBP"
    assert holding.cost == 800
    assert holding.value == 900
    assert portfolio.activities()[0].fee == 5


def test_a_coin_paid_in_euros_is_quoted_in_dollars(tmp_path):
    portfolio = portfolio_of(tmp_path, [row("BUY", 2, 100, DAY, "BTCUSD", currency="EUR")], {"BTC-USD": {TODAY: 250}})
    holding, _ = only(portfolio)
    assert holding.currency == "EUR"
    assert holding.cost == 200
    assert holding.price == 200
    assert holding.value == 500
    assert portfolio.quote("btcusd").price == 250
    assert portfolio.quote("BTCUSD").currency == "USD"


def test_what_has_no_price_is_at_cost_and_named(tmp_path):
    portfolio = portfolio_of(tmp_path, [row("BUY", 3, 10, DAY, fee=1)])
    holding, warnings = only(portfolio)
    assert holding.price is None
    assert holding.value == 30
    assert warnings.startswith("AAA: no price, so shown at cost")
    with pytest.raises(FundError, match="no price for AAA"):
        portfolio.quote("AAA")


def test_a_coingecko_name_is_not_taken_for_a_ticker(tmp_path):
    rows = [row("BUY", 1, 30, DAY, "dash", dataSource="COINGECKO")]
    assert only(portfolio_of(tmp_path, rows, {"DASH": {TODAY: 110}}))[0].price is None


def test_a_missing_rate_is_never_one(tmp_path):
    rows = [row("BUY", 1, 100, DAY), row("BUY", 1, 5000, DAY, "BBB", currency="TWD")]
    portfolio = portfolio_of(tmp_path, rows, {"BBB": {TODAY: 6000}})
    snapshot = portfolio.snapshot()
    assert [(h.cost, h.value, h.weight) for h in snapshot.holdings] == [(100, 100, 1), (5000, None, None)]
    assert "TWD to USD is missing" in snapshot.warnings[-1]
    assert portfolio.activities()[1].amount_in_base is None
    with pytest.raises(FundError, match="no rate from TWD to USD"):
        portfolio.rate("TWD", "USD")


def test_an_old_rate_is_dated_and_warned_of(tmp_path):
    portfolio = portfolio_of(tmp_path, [row("BUY", 1, 100, DAY, currency="EUR")], today="2024-09-02")
    assert f"EUR to USD is of {TODAY}" in only(portfolio)[1]
    rate = portfolio.rate("EUR", "GBp")
    assert rate.value == 80
    assert str(rate.day) == TODAY
    assert len(rate.warnings) == 1


def test_the_bundled_rates_step_back_over_a_weekend_and_never_forward(tmp_path):
    rate = Rates().require("EUR", "USD", date(2024, 6, 30))
    assert rate.value == Decimal("1.0705")
    assert str(rate.day) == TODAY
    assert rate.warnings == ()
    assert Rates().find("EUR", "USD", date(1998, 12, 31)) is None
    with pytest.raises(BadInput, match="ECB_RATES_FILE"):
        Rates(tmp_path / "absent.zip").find("EUR", "USD", date(2024, 6, 30))


@pytest.mark.parametrize(
    ("moment", "base", "day"),
    [
        ("2024-01-09T23:00:00.000Z", "USD", DAY),
        ("2024-01-09T18:30:00.000Z", "INR", DAY),
        ("2024-01-10T18:30:00.000Z", "USD", DAY),
        ("2024-01-09T11:00:00.000Z", "NZD", DAY),
        ("2024-01-10T05:00:00.000Z", "USD", DAY),
        ("2024-01-10T12:00:00.000Z", "USD", DAY),
        ("2024-01-10T20:41:07.123456Z", "USD", DAY),
        ("2024-01-10T23:00:00-05:00", "USD", DAY),
    ],
)
def test_a_date_does_not_slip_a_day(tmp_path, moment, base, day):
    assert str(portfolio_of(tmp_path, [row("BUY", 1, 1, moment)], base=base).activities()[0].day) == day


def test_accounts_cash_liabilities_and_what_does_not_count(tmp_path):
    balances = [{"date": day, "value": value} for day, value in [("2024-05-01", 80), (DAY, 1), ("2030-01-01", 2)]]
    accounts = [
        {"id": "a", "name": "Depot", "currency": "EUR", "balances": balances},
        {"id": "b", "name": "Old", "currency": "USD", "balance": 100},
        {"id": "c", "name": "Hidden", "currency": "USD", "balance": 7, "isExcluded": True},
    ]
    rows = [
        row("BUY", 3, 100, DAY, accountId="a"),
        row("LIABILITY", 1, 250, DAY, "Car loan", dataSource="MANUAL"),
        row("BUY", 1, 1, DAY, accountId="c"),
        row("BUY", 1, 1, DAY, tags=[DRAFT]),
        row("BUY", 1, 1, DAY, tags=[EXCLUDED]),
        row("BUY", 1, 1, "2024-06-29"),
    ]
    snapshot = portfolio_of(tmp_path, rows, accounts=accounts).snapshot()
    assert snapshot.value == 500
    assert snapshot.cash == 200
    assert snapshot.liabilities == 250
    assert snapshot.holdings[0].weight == 0.6
    assert [(a.name, a.value, a.weight) for a in snapshot.accounts] == [("Depot", 400, 0.8), ("Old", 100, 0.2)]


def test_an_own_asset_has_its_name_and_its_owners_last_price(tmp_path):
    profile = {"symbol": "GF_1", "name": "Boat", "currency": "USD", "marketData": [{"date": TODAY, "marketPrice": 70}]}
    portfolio = portfolio_of(tmp_path, [row("BUY", 1, 90, DAY, "GF_1", dataSource="MANUAL")], assetProfiles=[profile])
    holding, warnings = only(portfolio)
    assert holding.name == "Boat"
    assert holding.cost == 90
    assert holding.value == 70
    assert portfolio.quote("boat").price == 70
    assert warnings.startswith("Boat: no market price")


@pytest.mark.parametrize(("days", "first"), [(("07", "09"), "2024-01-08"), (("09", "12"), "2024-01-09")])
def test_one_hour_throughout_is_midnight_only_if_the_week_then_starts_on_sunday(tmp_path, days, first):
    rows = [row("BUY", 1, 1, f"2024-01-{day}T16:00:00.000Z") for day in days]
    assert str(portfolio_of(tmp_path, rows).activities()[0].day) == first
