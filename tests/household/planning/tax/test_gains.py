from datetime import date
from decimal import Decimal

import pytest

from paperfund.fund.accounting.ledger import disposal_entry, purchase_entry, rename_entries
from paperfund.fund.errors import BadInput
from paperfund.household.planning.housing.down_payment import down_payment
from paperfund.household.planning.tax.gains import gains
from paperfund.household.planning.tax.lots import is_long
from paperfund.household.portfolio.loader import open_portfolio
from paperfund.household.portfolio.prices import Prices
from paperfund.household.portfolio.trades import deals_of_ledger
from tests.support.fake_ghostfolio import TOKEN, FakeGhostfolio, activity
from tests.support.portfolios import portfolio_of, row
from tests.support.taxpayers import TODAY, ask, figures


def test_a_case_worked_step_by_step_through_a_split(tmp_path):
    rows = [
        row("BUY", 100, 100, "2024-01-10", fee=10),
        row("SELL", 20, 110, "2024-06-03"),
        row("BUY", 100, 60, "2025-09-02", fee=20),
        row("SELL", 200, 90, "2026-03-02", fee=40),
    ]
    prices = {"AAA": {"2024-01-10": 100, "2025-02-03": (55, 2), "2025-09-02": 60, "2026-03-02": 90, TODAY: 95}}
    portfolio = portfolio_of(tmp_path, rows, prices, today=TODAY)
    # The 80 shares left of the first lot become 160. The other 40 come from the second.
    each = 90 - 40 / 200
    long, short = 160 * each - 0.8 * 10_010, 40 * each - 0.4 * 6_020
    plan = ask(gains, portfolio, wages="100k")
    assert figures(plan, "long_gain", "short_gain", "sold_aaa_realised_gain", "added_tax") == pytest.approx(
        [long, short, long + short, long * 0.15 + short * 0.22]
    )
    assert not plan.warnings
    assert ask(gains, portfolio, year=2024)["short_gain"] == 2_200 - 2_002
    assert ask(gains, portfolio, year=2025).verdict == "No sale was made in 2025."


@pytest.mark.parametrize(
    ("bought", "last_short"), [("2025-03-02", "2026-03-02"), ("2024-02-29", "2025-02-28"), ("2023-02-28", "2024-02-29")]
)
def test_long_means_more_than_a_year(bought, last_short):
    bought, last_short = date.fromisoformat(bought), date.fromisoformat(last_short)
    assert not is_long(bought, last_short)
    assert is_long(bought, date.fromordinal(last_short.toordinal() + 1))


def test_a_sale_takes_its_own_accounts_lots_and_each_days_exchange_rate(tmp_path):
    rows = [
        row("BUY", 10, 50, "2023-01-10", currency="EUR", accountId="a"),
        row("BUY", 10, 100, "2024-01-10", currency="EUR", accountId="b"),
        row("SELL", 10, 100, "2024-06-28", currency="EUR", accountId="b"),
    ]
    accounts = [{"id": name, "name": name, "currency": "USD"} for name in "ab"]
    plan = ask(gains, portfolio_of(tmp_path, rows, accounts=accounts), year=2024)
    assert figures(plan, "short_gain", "long_gain") == [1_250 - 1_000, 0]


def test_a_home_and_a_sale_with_no_purchase_are_named_and_left_out(tmp_path):
    rows = [
        row("BUY", 1, 200_000, "2020-01-10", "Flat", dataSource="MANUAL"),
        row("SELL", 1, 300_000, "2026-01-12", "Flat", dataSource="MANUAL"),
        row("SELL", 5, 10, "2026-01-12"),
    ]
    plan = ask(gains, portfolio_of(tmp_path, rows, {"AAA": {TODAY: 10}}, today=TODAY))
    assert plan["realised_gain"] == 0
    assert plan.verdict == "No taxable sale could be counted in 2026."
    assert [warning[:20] for warning in plan.warnings] == ["Flat: left out, sinc", "AAA: sales with no e"]


def test_gains_need_a_portfolio_in_dollars(tmp_path):
    with pytest.raises(BadInput, match="need a portfolio"):
        ask(gains)
    with pytest.raises(BadInput, match="--currency USD"):
        ask(gains, portfolio_of(tmp_path, [row("BUY", 1, 1, "2024-01-10")], base="EUR"))


def test_a_running_ghostfolio_gives_its_lots():
    with FakeGhostfolio() as server:
        server.activities.append(activity("SELL", "MSFT", 4, 350, "2024-06-03"))
        portfolio = open_portfolio([server.url], Prices(), {"GHOSTFOLIO_TOKEN": TOKEN}, today=date(2024, 6, 28))
        assert ask(gains, portfolio, year=2024)["short_gain"] == 4 * 350 - 0.4 * 3_005
        # The fee of 4 euros is 5 dollars.
        held = (6 * 400 - 0.6 * 3_005) + (2_500 - 2_005) + (1_500 - 1_200)
        assert ask(down_payment, portfolio, wages=0)["gain_on_selling"] == held


def test_a_running_ghostfolios_own_assets_and_unlisted_splits_are_left_out():
    with FakeGhostfolio() as server:
        listed, held = server._profile, server._positions
        server._profile = lambda symbol: listed(symbol) | ({"dataSource": "MANUAL"} if symbol == "VOD.L" else {})
        # Six shares are left by the trades, and twelve are held.
        server._positions = lambda account=None: held(account) | {"MSFT": (12, 1_800, 4_800)}
        server.activities.append(activity("SELL", "MSFT", 4, 350, "2024-06-03"))
        portfolio = open_portfolio([server.url], Prices(), {"GHOSTFOLIO_TOKEN": TOKEN}, today=date(2024, 6, 28))
        assert [each.symbol for each in portfolio.snapshot().holdings if each.is_own] == ["VOD.L"]
        assert "do not add up" in ask(gains, portfolio, year=2024).warnings[0]
        plan = ask(down_payment, portfolio, wages=0)
    assert figures(plan, "amount_sold", "gain_on_selling") == [4_800 + 2_500, (4_800 - 1_800) + (2_500 - 2_005)]


def test_the_funds_deals_follow_a_split_and_a_new_name():
    entries = [
        purchase_entry("OLD", 10, 100_000),
        disposal_entry("split", "OLD", 10, 0, 0),
        *rename_entries("OLD", "NEW", 20, 100_000),
        disposal_entry("sell", "NEW", -5, 25_000, 30_050),
    ]
    deals = deals_of_ledger([(date(2026, 1, day), entry) for day, entry in enumerate(entries, 1)], "")
    assert [(each.symbol, each.shares, each.amount) for each in deals] == [
        ("NEW", 20, 1000),
        ("NEW", -5, Decimal("300.5")),
    ]
