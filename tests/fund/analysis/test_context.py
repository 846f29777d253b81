from datetime import date
from decimal import Decimal

import numpy as np
import pytest

from paperfund.fund.analysis.fundamentals import filing_metrics
from paperfund.fund.analysis.indicators import betas, book_risk
from paperfund.fund.market_data import Filing
from paperfund.market.edgar.reports import first_filed
from paperfund.market.files.earnings import Announcement, next_report
from tests.support.desk_server import target
from tests.support.fake_edgar import company_facts
from tests.support.funds import Fund, paperfund, trading_days, wandering

RETURNS = np.random.default_rng(1).normal(0, 0.01, (260, 3))
CLOSES = np.cumprod(1 + RETURNS, axis=0)


def report(start, end, revenue, eps):
    first, last = date.fromisoformat(start), date.fromisoformat(end)
    timeframe = "annual" if (last - first).days > 300 else "quarterly"
    return Filing("AAA", last, first, last, timeframe, Decimal(revenue), eps_diluted=Decimal(eps))


def test_beta_is_the_slope_of_a_years_returns():
    slope = np.polyfit(RETURNS[-252:, 0], RETURNS[-252:, 1], 1)[0]
    assert betas(CLOSES, CLOSES[:, 0])[:2] == pytest.approx([1, slope])


def test_the_books_risk_is_that_of_todays_weights():
    book = RETURNS[-60:] @ [0.5, 0.3, 0]
    volatility, correlations = book_risk(CLOSES, np.array([0.5, 0.3, 0]))
    assert volatility == pytest.approx(book.std(ddof=1) * 252**0.5)
    assert correlations[2] == pytest.approx(np.corrcoef(book, RETURNS[-60:, 2])[0, 1])


def test_a_fund_in_cash_has_no_correlation():
    assert np.isnan(book_risk(CLOSES, np.zeros(3))[1]).all()


def test_a_missing_quarter_of_last_year_does_not_lose_the_pe():
    filings = [
        report("2023-01-01", "2023-03-31", 100, 1),
        report("2023-01-01", "2023-12-31", 460, 5),
        report("2024-01-01", "2024-03-31", 120, 2),
    ]
    assert filing_metrics(filings, [], date(2024, 6, 3), 60)["pe_ratio"] == 10


def test_a_year_to_date_gives_the_quarter_that_is_missing():
    facts = company_facts(
        ("Revenues", "2023-01-01", "2023-03-31", 100, "10-Q", "2023-05-01"),
        ("Revenues", "2023-07-01", "2023-09-30", 130, "10-Q", "2023-11-01"),
        ("Revenues", "2023-01-01", "2023-09-30", 340, "10-Q", "2023-11-01"),
    )
    derived = Filing("AAA", date(2023, 11, 1), date(2023, 4, 1), date(2023, 6, 30), "quarterly", Decimal(110))
    assert first_filed("AAA", facts)[1] == derived


def test_no_earnings_per_share_are_derived_across_a_split():
    first, half = ("2024-01-01", "2024-03-31"), ("2024-01-01", "2024-06-30")
    facts = company_facts(
        ("NetIncomeLoss", *first, 600, "10-Q", "2024-05-01"),
        ("EarningsPerShareDiluted", *first, 6, "10-Q", "2024-05-01", "USD/shares"),
        ("NetIncomeLoss", *half, 1300, "10-Q", "2024-08-01"),
        ("EarningsPerShareDiluted", *half, 1.3, "10-Q", "2024-08-01", "USD/shares"),
    )
    second = first_filed("AAA", facts)[1]
    assert second.net_income == 700
    assert second.eps_diluted is None


def test_the_owners_signal_takes_the_place_of_a_figure_of_its_name(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models(), publish={"site": "site"})
    fund.write("data/signals.csv", "ticker,date,beta\nAAA,2024-05-31,7.5\n")
    desk.script["bear"] = {"summary": {"evidence": ["AAA.beta > 7"], "view": ""}, "points": []}
    assert fund.run("2024-06-03")["blocks"] == []
    assert fund("verify").code == 0
    assert paperfund("verify", tmp_path / "site").code == 0


@pytest.mark.parametrize(("day", "due"), [(1, None), (2, 20), (10, 20), (11, 25), (25, 25), (26, None)])
def test_an_earnings_date_counts_from_the_day_after_it_is_announced(day, due):
    announced = [Announcement(date(2024, 6, 1), date(2024, 6, 20)), Announcement(date(2024, 6, 10), date(2024, 6, 25))]
    assert next_report(announced, date(2024, 6, day)) == (due and date(2024, 6, due))


@pytest.mark.parametrize("claim", ["BBB.beta", "BBB.book_correlation", "FUND.book_volatility", "FUND.breadth"])
def test_a_site_publishes_the_prices_behind_a_cited_figure(tmp_path, desk, claim):
    days = trading_days("2023-05-01", "2024-06-14")
    prices = {ticker: wandering(seed, days, splits=0) for seed, ticker in enumerate(("AAA", "BBB", "CCC", "SPY"))}
    fund = Fund(tmp_path, prices, models=desk.models(), publish={"site": "site"})
    desk.targets["2024-06-03"] = [target("AAA", 0.05)]
    desk.script["bear"] = {"summary": {"evidence": [claim], "view": ""}, "points": []}
    fund.run("2024-06-03", "2024-06-04")
    assert ("2024-06-04", claim) in {(fact["run_id"], fact["id"]) for fact in fund.export()["facts"]}
    assert paperfund("verify", tmp_path / "site").code == 0
