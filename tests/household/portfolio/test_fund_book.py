from datetime import date
from decimal import Decimal

import pytest

from paperfund.fund.errors import FundError
from paperfund.household.portfolio.fund_book import FundBook
from paperfund.stores.fund.record import writer_lock
from tests.support.funds import Fund, flat, trading_days, wandering


def test_a_fund_that_never_ran_says_so(tmp_path):
    with pytest.raises(FundError, match="has not run yet"):
        FundBook(Fund(tmp_path).folder).snapshot()
    assert not (tmp_path / "fund.db").exists()


def test_the_book_agrees_with_the_export_and_sees_new_runs(tmp_path):
    days = trading_days("2023-05-01", "2024-06-07")
    prices = {ticker: wandering(seed, days, drift=1.004, splits=0) for seed, ticker in enumerate(("AAA", "BBB", "CCC"))}
    for bars in prices.values():
        for day in days[-4:]:
            bars[day]["dividend"] = 0.5 if day == "2024-06-06" else 0
    fund, book = Fund(tmp_path, prices), FundBook(tmp_path)
    fund.write_news(("AAA", "2024-06-04T12:00:00Z", "Earlier"), ("AAA", "2024-06-05T12:00:00Z", "Later"))
    fund.run("2024-06-04")
    assert book.snapshot().holdings == ()
    fund.run("2024-06-06")
    export = fund.export()
    with writer_lock(tmp_path):
        snapshot, activities, result = book.snapshot(), book.activities(), book.performance("max")
    navs = [Decimal(day["nav"]) for day in export["nav"]]
    bought = {fill["ticker"]: fill["shares"] * Decimal(fill["price"]) for fill in export["fills"]}
    dividends = sum(fill["shares"] for fill in export["fills"]) * Decimal("0.5")
    assert dividends > 0
    assert str(snapshot.as_of) == "2024-06-06"
    assert snapshot.value == navs[-1]
    assert book.currency == "USD"
    assert {each.symbol: each.cost for each in snapshot.holdings} == pytest.approx(bought, abs=Decimal("0.005"))
    assert sum(each.amount_in_base for each in activities if each.kind == "dividend") == dividends
    assert result.gain_with_dividends == navs[-1] - navs[0]
    assert result.gain == navs[-1] - navs[0] - dividends
    assert book.performance("1d").gain_with_dividends == navs[-1] - navs[-2]
    assert "began on 2024-06-04" in book.performance("ytd").warnings[0]
    assert book.quote("aaa").name == "Alder"
    assert float(book.quote("AAA").price) == prices["AAA"]["2024-06-06"]["close"]
    assert [headline.text for headline in book.news("AAA")] == ["Later", "Earlier"]
    with pytest.raises(FundError, match="no price for ZZZ"):
        book.quote("ZZZ")


def test_cost_stays_without_fees_through_a_split_and_a_trim(tmp_path):
    days = trading_days("2023-05-01", "2024-06-03")
    later = flat(100, trading_days("2024-06-04", "2024-06-10"), _2024_06_06={"open": 90, "close": 90, "split": 2})
    rising = {
        day: bar | {"open": 50 + n / 6, "close": 50 + n / 6} for n, (day, bar) in enumerate(flat(1, days).items())
    }
    fund = Fund(
        tmp_path,
        {"AAA": rising | later, "BBB": flat(100, (*days, *later))},
        costs={"commission_per_share": 0.5},
        limits={"take_profit": False, "drift_band": 0.01},
    )
    fund.settings["events"] = [{"kind": "confirm", "ticker": "AAA", "date": date(2024, 6, 6)}]  # it splits and soars
    fund.configure()
    fund.run("2024-06-04", "2024-06-05")
    fund("halt")
    fund.run("2024-06-07")
    buy, sale = (fill for fill in fund.export()["fills"] if fill["ticker"] == "AAA")
    holding = next(each for each in FundBook(tmp_path).snapshot().holdings if each.symbol == "AAA")
    assert holding.quantity == 2 * buy["shares"] - sale["shares"]
    assert [deal.shares for deal in FundBook(tmp_path).deals() if deal.symbol == "AAA"] == [
        2 * buy["shares"],
        -sale["shares"],
    ]
    assert holding.cost == pytest.approx(holding.quantity * Decimal(buy["price"]) / 2, abs=Decimal("0.02"))
