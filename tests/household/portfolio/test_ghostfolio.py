from datetime import date
from decimal import Decimal

import pytest
from pydantic import ValidationError

from paperfund.fund.errors import BadInput, FundError
from paperfund.household.portfolio.loader import open_portfolio
from paperfund.household.portfolio.new_activity import NewActivity
from paperfund.household.portfolio.prices import Prices
from tests.support.fake_ghostfolio import DRAFT, HANG_UP, TOKEN, FakeGhostfolio, activity

ENTRY = {"kind": "buy", "symbol": "MSFT", "quantity": 2, "unit_price": "410.5", "currency": "USD", "day": "2024-06-27"}


@pytest.fixture
def server():
    with FakeGhostfolio() as fake:
        yield fake


def opened(server, token=TOKEN, **options):
    return open_portfolio([server.url], Prices(), {"GHOSTFOLIO_TOKEN": token}, today=date(2024, 6, 28), **options)


@pytest.mark.parametrize("old", [False, True])
def test_both_versions_give_the_same_portfolio(server, old):
    server.old = old
    server.activities += [
        activity("BUY", "MSFT", 9, 1, "2024-06-03", **({"isDraft": True} if old else {"tags": [DRAFT]}))
    ]
    portfolio = opened(server)
    snapshot, result = portfolio.snapshot(), portfolio.performance("max")
    assert [(h.symbol, h.currency, h.cost, h.price, h.value, h.weight) for h in snapshot.holdings] == [
        ("MSFT", "USD", 3000, 400, 4000, 0.4),
        ("SAP.DE", "EUR", 1600, 200, 2500, 0.25),
        ("VOD.L", "GBP", 800, 1, 1500, 0.15),
    ]
    assert snapshot.value == 10_000
    assert snapshot.cash == 2000
    assert snapshot.warnings == ()
    assert [(a.name, a.weight) for a in snapshot.accounts] == [("Broker", 0.7), ("Depot", 0.3)]
    assert [each.amount_in_base for each in portfolio.activities()] == [3000, 2000, 1200, 30]
    assert str(result.first) == "2024-01-10"
    assert result.gain == 1790
    assert result.gain_with_dividends == 1820
    assert result.rate_with_dividends == pytest.approx(1820 / 6200)
    assert portfolio.quote("vod.l").price == 1
    assert portfolio.rate("EUR", "USD").value == Decimal("1.25")
    assert server.writes == []


def test_a_price_of_one_is_unknown(server):
    del server.prices["MSFT"]
    portfolio = opened(server)
    snapshot = portfolio.snapshot()
    assert snapshot.holdings[0].price is None
    assert snapshot.holdings[0].value == 3000
    assert snapshot.warnings == ("MSFT: Ghostfolio has no quote and gave a price of 1, so shown at cost.",)
    assert portfolio.performance("ytd").rate is None
    with pytest.raises(FundError, match="no quote for MSFT"):
        portfolio.quote("MSFT")


@pytest.mark.parametrize(("currency", "symbol", "value"), [("EUR", "SAP.DE", 7000), ("GBp", "VOD.L", 8500)])
def test_a_rate_of_one_is_unknown(server, currency, symbol, value):
    del server.rates[currency]
    portfolio = opened(server)
    snapshot = portfolio.snapshot()
    assert snapshot.holdings[-1].symbol == symbol
    assert snapshot.holdings[-1].value is None
    assert snapshot.value == value
    assert "no exchange rate and used 1" in snapshot.warnings[0]
    assert [each.symbol for each in portfolio.activities() if each.amount_in_base is None] == [symbol]
    assert portfolio.performance("max").gain is None
    with pytest.raises(FundError, match="no rate from CHF to USD"):
        portfolio.rate("CHF", "USD")


def test_restricted_view_leaves_only_prices_and_shares_of_the_whole(server):
    server.restricted = True
    portfolio = opened(server)
    snapshot, result = portfolio.snapshot(), portfolio.performance("max")
    first = snapshot.holdings[0]
    assert (snapshot.value, snapshot.cash, first.quantity, first.cost, first.value) == (None,) * 5
    assert first.price == 400
    assert first.weight == 0.4
    assert snapshot.accounts[0].weight == 0.7
    assert result.gain is None
    assert result.rate_with_dividends is None
    assert result.ghostfolio_rate == pytest.approx(1790 / 6200)
    assert "restricted view" in snapshot.warnings[0]
    assert result.warnings == snapshot.warnings


def test_zen_mode_hides_the_gain(server):
    server.zen = True
    result = opened(server).performance("max")
    assert result.gain is None
    assert "Zen mode" in result.warnings[0]


def test_it_logs_in_again_and_remembers_only_briefly(server, monkeypatch):
    portfolio = opened(server)
    assert portfolio.quote("MSFT").price == 400
    server.session, server.prices["MSFT"] = 2, 500
    assert portfolio.quote("MSFT").price == 400
    monkeypatch.setattr("paperfund.household.portfolio.cache.monotonic", lambda: 1e12)
    assert portfolio.quote("MSFT").price == 500


def test_a_redirect_is_not_followed(server):
    with FakeGhostfolio() as other:
        server.faults["POST", "/api/v1/auth/anonymous"] = (307, "", {"Location": f"{other.url}/api/v1/auth/anonymous"})
        with pytest.raises(BadInput, match="redirects"):
            opened(server).snapshot()
    assert other.requests == []


@pytest.mark.parametrize(
    ("fault", "problem"),
    [((503, {"message": f"no {TOKEN}"}), "503 no …"), ((200, "<html>"), "not understood"), (HANG_UP, "not be reached")],
)
def test_a_failure_is_explained_without_the_token(server, fault, problem):
    server.faults["GET", "/api/v1/portfolio/details"] = fault
    with pytest.raises(FundError, match=problem):
        opened(server).snapshot()


def test_a_wrong_token_or_currency_is_bad_input(server):
    for token in ("", "wrong"):
        with pytest.raises(BadInput, match="GHOSTFOLIO_TOKEN"):
            opened(server, token).snapshot()
    with pytest.raises(BadInput, match="counts in USD"):
        opened(server, currency="EUR")


@pytest.mark.parametrize(("old", "route"), [(False, "/api/v1/activities"), (True, "/api/v1/order")])
def test_an_activity_is_recorded_with_one_request(server, old, route):
    server.old = old
    portfolio, entry = opened(server), NewActivity(**ENTRY, account="broker")
    portfolio.snapshot()
    server.session += 1
    portfolio.record(entry)
    assert [(method, path, body["accountId"]) for method, path, body in server.writes] == [("POST", route, "broker")]
    assert portfolio.snapshot().holdings[0].cost == 3821
    assert portfolio.activities()[-1].day == entry.day
    assert entry.describe() == 'BUY 2 MSFT at 410.5 USD, fee 0 USD, on 2024-06-27, account "broker", data source YAHOO'


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        (HANG_UP, "Look in Ghostfolio before"),
        ((502, "Bad gateway"), "Look in Ghostfolio before"),
        ((200, "<html>"), "Look in Ghostfolio before"),
        ((401, {}), "nothing was recorded"),
    ],
)
def test_a_write_is_never_tried_again(server, fault, problem):
    server.faults["POST", "/api/v1/activities"] = fault
    with pytest.raises(FundError, match=problem):
        opened(server).record(NewActivity(**ENTRY))
    assert len(server.writes) == 1


def test_an_unknown_account_is_refused_before_the_write(server):
    with pytest.raises(BadInput, match="Broker, Depot"):
        opened(server).record(NewActivity(**ENTRY, account="Pension"))
    assert server.writes == []


@pytest.mark.parametrize(
    "change",
    [
        {"quantity": 0},
        {"quantity": True},
        {"unit_price": -1},
        {"fee": "NaN"},
        {"currency": "gbp"},
        {"day": "2190-01-01"},
        {"symbol": "MS FT"},
        {"account": "a\nb"},
        {"kind": "fee"},
        {"data_source": "X"},
        {"comment": "x"},
    ],
)
def test_an_impossible_entry_is_refused(change):
    with pytest.raises(ValidationError):
        NewActivity(**ENTRY | change)


def test_holdings_as_an_array_are_the_same_as_a_map(server):
    before = opened(server).snapshot()
    server.has_array = True
    assert opened(server).snapshot() == before
    assert opened(server).quote("MSFT").price == 400


def test_a_servers_plain_return_is_over_what_was_put_in(server):
    result = opened(server).performance("max")
    assert result.put_in == 6200
    assert {stock.symbol: stock.gain for stock in result.stocks}["MSFT"] == 1025
