import json
from datetime import date
from decimal import Decimal

import pytest

from paperfund.fund.market_data import Filing
from paperfund.market.edgar.client import Edgar
from tests.support.fake_edgar import HANG_UP, INDEX, FakeEdgar, company_facts
from tests.support.shared import shared_data

CONTACT = "me@example.com"
LATER = date(2030, 1, 1)
Q2, HALF, YEAR = ("2023-04-01", "2023-06-30"), ("2023-01-01", "2023-06-30"), ("2023-01-01", "2023-12-31")
IN_AUGUST, IN_FEBRUARY = ("10-Q", "2023-08-01"), ("10-K", "2024-02-20")
ONE_QUARTER = company_facts(("Revenues", *Q2, 100, *IN_AUGUST))


def filings_from(facts):
    with FakeEdgar({"AAA": facts}) as sec:
        edgar = Edgar(CONTACT, sec.url)
        filings = edgar.filings(["AAA"], LATER)
    assert not edgar.problem
    return filings


def test_a_period_keeps_the_figures_of_its_first_report():
    facts = company_facts(
        ("Revenues", *Q2, 90, "10-Q/A", "2023-09-01"),
        ("OperatingIncomeLoss", *Q2, 12, "10-Q", "2024-08-01"),
        ("RevenueFromContractWithCustomerExcludingAssessedTax", *Q2, 80, *IN_AUGUST),
        ("Revenues", *Q2, 100, *IN_AUGUST),
        ("EarningsPerShareDiluted", *Q2, 1.1, *IN_AUGUST, "USD/shares"),
        ("Assets", None, "2022-12-31", 400, *IN_AUGUST),
        ("Assets", None, Q2[1], 500, *IN_AUGUST),
    )
    dates = date(2023, 8, 1), date(2023, 4, 1), date(2023, 6, 30)
    assert filings_from(facts) == [Filing("AAA", *dates, "quarterly", 100, eps_diluted=Decimal("1.1"), assets=500)]


def test_only_quarters_and_fiscal_years_count():
    facts = company_facts(
        ("NetIncomeLoss", *YEAR, 40, *IN_FEBRUARY),
        ("NetIncomeLoss", *Q2, 10, *IN_AUGUST),
        ("NetIncomeLoss", *HALF, 19, *IN_AUGUST),
        ("NetCashProvidedByUsedInOperatingActivities", *HALF, 25, *IN_AUGUST),
        ("NetIncomeLoss", "2022-07-01", Q2[1], 37, *IN_AUGUST),
        ("NetIncomeLoss", "2032-04-01", "2032-06-30", 10, *IN_AUGUST),
    )
    found = [(filing.timeframe, filing.net_income, filing.operating_cash_flow) for filing in filings_from(facts)]
    assert found == [("quarterly", 19 - 10, None), ("quarterly", 10, None), ("annual", 40, None)]


@pytest.mark.parametrize(
    "facts",
    [
        company_facts(("Revenues", *YEAR, 5, *IN_FEBRUARY, "CAD")),
        company_facts(("Revenues", *YEAR, 5, "20-F", "2024-02-20")),
        {"facts": {"ifrs-full": {}}},
        None,
    ],
)
def test_foreign_companies_and_funds_have_none(facts):
    assert filings_from(facts) == []


def test_a_report_is_known_from_the_day_after_and_asked_for_once_politely():
    with FakeEdgar({"AAA": ONE_QUARTER, "BRK-B": ONE_QUARTER, "BA.L": ONE_QUARTER}) as sec:
        edgar, tickers = Edgar(f" {CONTACT}\n", sec.url), ["BRK-B", "AAA", "BA.L", "UNLISTED"]
        assert edgar.filings(tickers, date(2023, 8, 1)) == []
        assert [filing.ticker for filing in edgar.filings(tickers, date(2023, 8, 2))] == ["AAA", "BRK-B"]
    assert sec.requests == [(path, f"paperfund {CONTACT}") for path in (INDEX, sec.path("AAA"), sec.path("BRK-B"))]
    assert len(sec.waits) == 3
    assert min(sec.waits) > 0.1


@pytest.mark.parametrize("reply", [(500, ""), (200, ""), (200, "<html>"), (200, {"facts": []}), HANG_UP])
def test_one_failure_costs_one_company(reply):
    with FakeEdgar({"AAA": ONE_QUARTER, "BBB": ONE_QUARTER}) as sec:
        sec.replies[sec.path("AAA")] = reply
        edgar = Edgar(CONTACT, sec.url)
        assert [filing.ticker for filing in edgar.filings(["AAA", "BBB"], LATER)] == ["BBB"]
    assert edgar.problem == "A request to the SEC failed, so some reports may be missing."


@pytest.mark.parametrize(("status", "asked", "word"), [(403, 1, "refused"), (429, 1, "limited"), (503, 3, "failed")])
def test_a_limit_or_an_outage_ends_the_asking(status, asked, word):
    tickers = [f"T{number}" for number in range(50)]
    with FakeEdgar(dict.fromkeys(tickers)) as sec:
        sec.replies |= {sec.path(ticker): (status, "") for ticker in tickers}
        edgar = Edgar(CONTACT, sec.url)
        assert edgar.filings(tickers, LATER) == []
    assert len(sec.requests) == 1 + asked
    assert word in edgar.problem


@pytest.mark.parametrize("reply", [(404, ""), (200, {}), HANG_UP])
def test_without_the_list_of_companies_nothing_more_is_asked(reply):
    with FakeEdgar({"AAA": ONE_QUARTER, "BBB": ONE_QUARTER}) as sec:
        sec.replies[INDEX] = reply
        edgar = Edgar(CONTACT, sec.url)
        assert edgar.filings(["AAA"], LATER) == edgar.filings(["BBB"], LATER) == []
    assert len(sec.requests) == 1
    assert "failed" in edgar.problem


def test_recorded_company_facts():
    filings = filings_from(json.loads(shared_data("sec/companyfacts-SNOW.json").read_text(encoding="utf-8")))
    by_period = {(str(filing.period_end), filing.timeframe): filing for filing in filings}
    assert len(by_period) == len(filings)
    newest = filings[-1]
    assert newest is by_period["2025-04-30", "quarterly"]
    assert newest.filed == date(2025, 5, 30)
    assert newest.revenue == 1_042_074_000
    assert newest.net_income == -430_092_000
    assert newest.eps_diluted == Decimal("-1.29")
    assert newest.assets == 8_157_407_000
    assert newest.equity == 2_408_000_000
    year = by_period["2021-01-31", "annual"]  # repeated in two later reports, under another name for its EPS
    assert year.filed == date(2021, 3, 31)
    assert year.eps_diluted == Decimal("-3.81")


def test_a_company_that_changed_its_number_keeps_its_history():
    with FakeEdgar({}) as sec:
        sec.replies[INDEX] = 200, {"0": {"cik_str": 2115436, "ticker": "XOM"}}
        sec.replies["/api/xbrl/companyfacts/CIK0000034088.json"] = 200, ONE_QUARTER
        assert [filing.revenue for filing in Edgar(CONTACT, sec.url).filings(["XOM"], LATER)] == [100]
