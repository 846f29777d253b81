from datetime import date

import pytest

from paperfund.ask.topics import open_prices
from paperfund.fund.errors import BadInput
from paperfund.household.planning.balances import saleable
from paperfund.household.planning.tax.gains import gains
from paperfund.household.planning.tax.sale import harvest, sale
from paperfund.household.portfolio.loader import open_portfolio
from tests.support.portfolios import write_prices
from tests.support.taxpayers import TODAY, ask

ROWS = """Date,Symbol,Type,Quantity,Price,Fee,Currency,Account
2024-01-10,AAA,buy,10,100,0,USD,Main
2026-03-02,AAA,buy,10,250,0,USD,Main
2024-01-10,AAA,buy,10,100,0,USD,Roth IRA
2024-01-10,BBB,buy,20,100,0,USD,My 401(k)
2026-02-02,BBB,sell,10,150,0,USD,My 401(k)
"""


@pytest.fixture
def portfolio(tmp_path):
    (tmp_path / "mine.csv").write_text(ROWS)
    write_prices(tmp_path, {"AAA": {TODAY: 200}, "BBB": {TODAY: 50}})
    return open_portfolio(
        [str(tmp_path / "mine.csv")], open_prices(None, tmp_path), {}, today=date.fromisoformat(TODAY)
    )


@pytest.mark.parametrize(("shares", "gain", "tax"), [(5, 500, 75), (20, 500, 75), (None, 500, 75), (10, 1000, 150)])
def test_the_oldest_taxable_lots_go_first(portfolio, shares, gain, tax):
    plan = ask(sale, portfolio, symbol="aaa", shares=shares, wages=140_000)
    assert plan["taxable_gain"] == gain
    assert plan["added_tax"] == tax  # at 15%


def test_a_sheltered_account_is_neither_taxed_nor_spent(portfolio):
    assert ask(sale, portfolio, symbol="BBB", wages=140_000)["added_tax"] == 0
    assert ask(gains, portfolio, year=2026)["realised_gain"] == 0
    assert saleable(portfolio, date(2026, 6, 26)).value == 4000


def test_only_taxable_lots_below_their_cost_are_harvested(portfolio):
    plan = ask(harvest, portfolio, wages=140_000)
    assert plan["harvestable_loss"] == 500
    assert plan["added_tax"] == -120  # at 24%


@pytest.mark.parametrize(
    ("given", "words"), [({"symbol": "ZZZ"}, "AAA, BBB"), ({"symbol": "AAA", "shares": 31}, "Only 30")]
)
def test_what_is_not_held_cannot_be_sold(portfolio, given, words):
    with pytest.raises(BadInput, match=words):
        ask(sale, portfolio, wages=1, **given)
