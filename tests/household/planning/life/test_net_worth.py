from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from paperfund.fund.errors import BadInput
from paperfund.household.planning.life.net_worth import WorthInputs, net_worth, total_worth
from paperfund.stores.private.properties import Property
from tests.support.owners import owner
from tests.support.portfolios import portfolio_of, row

DAY = "2024-06-28"
FLAT = Property("Flat", Decimal(400_000), Decimal(250_000), changed_at=datetime(2024, 6, 1, 12, tzinfo=UTC))
ACCOUNTS = [{"id": "a", "name": "Broker", "currency": "USD", "balance": 5_000}]


def own(kind, name, amount, **more):
    return row(kind, 1, amount, DAY, name, dataSource="MANUAL", **more)


@pytest.fixture
def holding(tmp_path):
    """$12,000 of shares and $5,000 of cash, beside the rows given."""
    shares = row("BUY", 100, 110, DAY)
    return lambda *rows: portfolio_of(tmp_path, [shares, *rows], {"AAA": {DAY: 120}}, accounts=ACCOUNTS)


def worth(portfolio, *properties, **asked):
    return net_worth(WorthInputs(**asked), owner(*properties, portfolio=portfolio))


def test_net_worth_worked_step_by_step(holding):
    portfolio = holding(
        own("BUY", "flat", 300_000), own("LIABILITY", "Flat mortgage", 280_000), own("LIABILITY", "Car", 9_000)
    )
    plan = worth(portfolio, FLAT, cash="20k", other_assets="7k", other_debts="1k")
    assert plan["property_equity"] == 400_000 - 250_000  # the record's, and not the portfolio's 300,000 - 280,000
    assert plan["investment_value"] == 100 * 120
    assert plan["total_cash"] == 20_000 + 5_000
    assert plan["total_debt"] == 250_000 + 9_000 + 1_000
    assert plan["net_worth"] == 150_000 + 12_000 + 25_000 + 7_000 - 9_000 - 1_000 == 184_000
    assert total_worth(owner(FLAT, portfolio=portfolio))[0] == 150_000 + 12_000 + 5_000 - 9_000
    assert {each.source[-10:] for each in plan.given} == {DAY, "2024-06-01"}
    assert set(portfolio.snapshot().warnings) < set(plan.warnings)


def test_a_likely_double_is_counted_with_a_warning_until_it_is_linked(holding):
    portfolio = holding(own("BUY", "Elm Street", 380_000), own("LIABILITY", "Bank mortgage", 100_000, currency="EUR"))
    unsure = worth(portfolio, FLAT)
    assert unsure["net_worth"] == 167_000 + 380_000 - 125_000
    assert sum("both are counted" in warning for warning in unsure.warnings) == 2
    linked = worth(portfolio, replace(FLAT, linked_holding="elm street", linked_liability="BANK MORTGAGE"))
    assert linked["net_worth"] == 167_000
    assert not any("both are counted" in warning for warning in linked.warnings)


def test_a_foreign_debt_beside_a_linked_mortgage_is_at_todays_rate(holding):
    car = row("LIABILITY", 1, 8_000, "2024-01-10", "Car", currency="EUR", dataSource="MANUAL")
    assert worth(holding(own("LIABILITY", "Flat", 1), car), FLAT)["total_debt"] == 250_000 + 10_000


def test_a_shared_name_drops_neither_a_listed_share_nor_the_only_word_of_a_debt(holding):
    plan = worth(holding(own("LIABILITY", "AAA", 60_000)), Property("AAA", Decimal(100_000), linked_holding="Gone"))
    assert plan["net_worth"] == 100_000 + 17_000 - 60_000
    assert any("a holding that the portfolio does not have" in warning for warning in plan.warnings)


def test_stated_cash_may_include_the_accounts(holding):
    assert "cash_includes_portfolio" in worth(holding(), cash="20k").warnings[0]
    plan = worth(holding(), cash="20k", cash_includes_portfolio=True)
    assert plan["total_cash"] == 20_000
    assert plan.warnings == []


def test_unknown_is_never_zero(tmp_path):
    portfolio = portfolio_of(tmp_path, [own("BUY", "Boat", 5, currency="JPY")])
    plan = worth(portfolio, FLAT)
    assert {"investment_value", "total_cash"}.isdisjoint(figure.key for figure in plan.figures)
    assert "holdings, cash" in plan.warnings[-1]
    assert total_worth(owner(portfolio=portfolio))[0] is None
    assert total_worth(owner())[0] is None
    with pytest.raises(BadInput, match="Nothing is known"):
        worth(None)
