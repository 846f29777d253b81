from datetime import date
from decimal import Decimal

import pytest
from pytest import approx  # noqa: PT013

from paperfund.fund.errors import BadInput, FundError
from paperfund.household.portfolio.periods import span
from tests.support.portfolios import portfolio_of, row

FIRST_BUY = row("BUY", 2, 142.9, "2021-11-22", fee=1.55)
# Trades, today and its price; quantity, cost and value; fees, dividends and net gain; Ghostfolio's rate.
WORKED = {
    "two buys": (
        [FIRST_BUY, row("BUY", 2, 136.6, "2021-11-30", fee=1.65)],
        ("2021-12-18", 148.9),
        [("4", "559", "595.6")],
        ("3.2", "0", "33.4"),
        0.06986690,
    ),
    "partial sale": (
        [row("SELL", 1, 85.73, "2022-04-08", fee=1.3), row("BUY", 2, 75.8, "2022-03-07", fee=2.95)],
        ("2022-04-11", 87.8),
        [("1", "75.8", "87.8")],
        ("4.25", "0", "17.68"),
        0.12348285,
    ),
    "dividend": (
        [row("BUY", 1, 298.58, "2021-09-16", fee=19), row("DIVIDEND", 1, 0.62, "2021-11-16")],
        ("2023-07-10", 331.83),
        [("1", "298.58", "331.83")],
        ("19", "0.62", "14.25"),
        0.04772590,
    ),
    "closed at a loss": (
        [FIRST_BUY, row("SELL", 2, 136.6, "2021-11-30", fee=1.65)],
        ("2021-12-18", 148.9),
        [],
        ("3.2", "0", "-15.8"),
        -0.05528341,
    ),
}


@pytest.mark.parametrize(("rows", "last", "held", "amounts", "rate"), WORKED.values(), ids=WORKED)
def test_worked_figures(tmp_path, rows, last, held, amounts, rate):
    portfolio = portfolio_of(tmp_path, rows, {"AAA": dict([last])}, today=last[0])
    holdings, result = portfolio.snapshot().holdings, portfolio.performance("max")
    assert [(h.quantity, h.cost, h.value) for h in holdings] == [tuple(map(Decimal, each)) for each in held]
    assert (result.fees, result.dividends, result.gain) == tuple(map(Decimal, amounts))
    assert result.ghostfolio_rate == approx(rate, abs=1e-8)
    assert result.gain_with_dividends == result.gain + result.dividends
    assert result.warnings == ()


def test_a_foreign_holding_counts_the_currency_effect(tmp_path):
    rates = "Date,USD,CHF\n2023-07-10,1,0.8854\n2023-01-03,1,0.9238\n"
    rows, prices = [row("BUY", 1, 89.12, "2023-01-03", fee=1)], {"AAA": {"2023-07-10": 116.45}}
    portfolio = portfolio_of(tmp_path, rows, prices, today="2023-07-10", rates=rates, base="CHF")
    (holding,), result = portfolio.snapshot().holdings, portfolio.performance("max")
    assert holding.value == Decimal("103.10483")
    assert holding.cost_in_base == Decimal("82.329056")
    assert result.gain == Decimal("19.851974")
    assert result.rate == approx(0.24112962, abs=1e-8)


def test_realised_gain_follows_the_moving_average(tmp_path):
    trades = [("BUY", 10, 100), ("SELL", 5, 100), ("BUY", 5, 200), ("SELL", 10, 200)]
    rows = [row(*trade, f"2024-03-0{day}") for day, trade in enumerate(trades, start=1)]
    assert portfolio_of(tmp_path, rows).performance("max").gain == 500


def test_a_period_starts_from_the_value_then_and_sees_through_a_split(tmp_path):
    rows = [row("BUY", 10, 100, "2023-03-01", fee=9), row("DIVIDEND", 20, 1.5, "2024-05-02")]
    prices = {"AAA": {"2023-12-29": 150, "2024-04-01": (80, 2), "2024-06-27": 88, "2024-06-28": 90}}
    portfolio = portfolio_of(tmp_path, rows, prices, today="2024-06-30")
    ytd = portfolio.performance("ytd")
    assert ytd.first == date(2024, 1, 1)
    assert ytd.gain == 300
    assert ytd.rate == 0.2
    assert ytd.rate_with_dividends == 0.22
    assert portfolio.performance("2023").gain == 491
    assert portfolio.performance("1d").gain == 40
    with pytest.raises(FundError, match="Nothing was held"):
        portfolio.performance("2022")


def test_a_short_gains_as_the_price_falls(tmp_path):
    portfolio = portfolio_of(tmp_path, [row("SELL", 2, 100, "2024-06-03")], {"AAA": {"2024-06-28": 90}})
    result = portfolio.performance("max")
    assert result.gain == 20
    assert result.rate == 0.1


def test_what_has_no_price_is_left_out_and_named(tmp_path):
    rows = [row("BUY", 1, 100, "2024-01-10"), row("BUY", 1, 900, "2024-01-10", "BBB")]
    result = portfolio_of(tmp_path, rows, {"AAA": {"2024-06-28": 110}}).performance("max")
    assert result.gain == 10
    assert result.rate == 0.1
    assert result.warnings[0].startswith("BBB: left out")


def test_prices_that_end_before_the_period_are_not_a_return_of_zero(tmp_path):
    portfolio = portfolio_of(tmp_path, [row("BUY", 1, 100, "2023-01-10")], {"AAA": {"2023-06-30": 110}})
    assert portfolio.performance("ytd").gain is None
    assert "close of 2023-06-30" in portfolio.performance("max").warnings[0]


def test_periods():
    starts = {name: str(span(name, date(2024, 2, 29))[0]) for name in ("wtd", "mtd", "1y")}
    assert starts == {"wtd": "2024-02-25", "mtd": "2024-01-31", "1y": "2023-02-28"}
    for period in ("3m", "2025"):
        with pytest.raises(BadInput, match=period):
            span(period, date(2024, 2, 29))


def test_each_kind_of_return_by_hand(tmp_path):
    """The price doubles and then halves, with most of the money put in at the top."""
    rows = [row("BUY", 1, 100, "2022-06-28"), row("BUY", 4, 200, "2023-06-28")]
    prices = {"AAA": {"2022-06-28": 100, "2023-06-28": 200, "2024-06-27": 100}}
    result = portfolio_of(tmp_path, rows, prices, today="2024-06-27").performance("max")
    assert result.rate == approx(-400 / 900)
    assert result.weighted().time_weighted == approx(0)
    assert result.weighted().money_weighted == approx(21**0.5 - 5)  # 100 g² + 800 g = 500


def test_money_that_is_used_again_is_put_in_once(tmp_path):
    rows = [row("BUY", 10, 100, "2024-01-10"), row("SELL", 10, 110, "2024-02-12"), row("BUY", 10, 105, "2024-03-11")]
    assert portfolio_of(tmp_path, rows, {"AAA": {"2024-06-28": 120}}).performance("max").put_in == 1000


@pytest.mark.parametrize(
    ("period", "start", "end"),
    [
        ("2024-02", "2024-01-31", "2024-02-29"),
        ("2024-03-15", "2024-03-14", "2024-03-15"),
        ("2023..", "2022-12-31", "2024-06-28"),
        ("2023-11..2024-01-05", "2023-10-31", "2024-01-05"),
    ],
)
def test_any_range(period, start, end):
    assert list(map(str, span(period, date(2024, 6, 28)))) == [start, end]
