from dataclasses import replace
from datetime import date
from decimal import Decimal
from math import isnan

import pytest

from paperfund.fund.analysis.fundamentals import filing_metrics
from paperfund.fund.market_data import Bar, Filing


def filing(filed, start, end, revenue, eps, shares=100):
    start, end, eps = date.fromisoformat(start), date.fromisoformat(end), Decimal(eps)
    timeframe = "annual" if (end - start).days > 100 else "quarterly"
    figures = {"revenue": Decimal(revenue), "net_income": eps * shares, "eps_diluted": eps}
    return Filing("AAA", date.fromisoformat(filed), start, end, timeframe, **figures)


YEAR = [
    filing("2023-05-01", "2023-01-01", "2023-03-31", 1000, "1"),
    filing("2023-08-01", "2023-04-01", "2023-06-30", 1100, "2"),
    filing("2023-11-01", "2023-07-01", "2023-09-30", 1200, "3"),
    filing("2024-02-01", "2023-01-01", "2023-12-31", 4900, "10"),
]
NEXT_QUARTER = filing("2024-05-01", "2024-01-01", "2024-03-31", 1250, "5")
AFTER_A_SPLIT = filing("2024-05-01", "2024-01-01", "2024-03-31", 1250, "0.5", shares=1000)
SPLIT = Bar("AAA", date(2024, 4, 15), Decimal(28), split=Decimal(10))
TODAY = date(2024, 6, 3)


def test_the_fourth_quarter_is_the_year_less_the_other_three():
    metrics = filing_metrics(YEAR, [], TODAY, 200)
    assert metrics["revenue"] == 1600
    assert metrics["net_margin"] == 0.25
    assert metrics["pe_ratio"] == 20


def test_earnings_are_the_last_four_quarters_and_growth_is_against_a_year_before():
    metrics = filing_metrics([*YEAR, NEXT_QUARTER], [], TODAY, 280)
    assert metrics["eps_ttm"] == 14
    assert metrics["pe_ratio"] == 20
    assert metrics["revenue_growth"] == 0.25


@pytest.mark.parametrize("latest", [AFTER_A_SPLIT, replace(NEXT_QUARTER, filed=date(2024, 4, 12))])
def test_pe_stays_right_across_a_split(latest):
    assert filing_metrics([*YEAR, latest], [SPLIT], TODAY, 28)["pe_ratio"] == pytest.approx(20)


def test_a_split_that_is_on_no_record_leaves_pe_absent_rather_than_wrong():
    assert isnan(filing_metrics([*YEAR, AFTER_A_SPLIT], [], TODAY, 28)["pe_ratio"])


def test_a_loss_a_missing_quarter_or_old_filings_give_no_pe():
    assert isnan(filing_metrics([replace(YEAR[3], eps_diluted=Decimal(-1))], [], TODAY, 28)["pe_ratio"])
    assert "pe_ratio" not in filing_metrics([*YEAR[1:], NEXT_QUARTER], [], TODAY, 28)
    assert filing_metrics(YEAR, [], date(2025, 6, 2), 28) == {}
