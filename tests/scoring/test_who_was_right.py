"""An analyst and a signal that are right, from the owner's code to the terminal and the site."""

import re

import pytest

import paperfund as pf
from tests.support.funds import Fund, paperfund, trading_days, wandering

DRIFTS = {"AAA": 1.02, "BBB": 1, "CCC": 0.98, "SPY": 1}
DAYS = trading_days("2024-01-02", "2024-05-31")[:81]  # the fewest that give a finding


def tip(seat):
    points = [pf.PointReply(ticker="AAA", stance="positive", text="I like it.")]
    return pf.NoteReply(summary="", points=points)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    prices = {ticker: wandering(seed, DAYS, drift) for seed, (ticker, drift) in enumerate(DRIFTS.items())}
    fund = Fund(tmp_path_factory.mktemp("right"), prices, desk={"decide_every": 5})
    fund.write("data/signals.csv", "ticker,date,rate\nMACRO,2024-01-02,5\n")
    signals, analysts = [pf.Signal("drift", lambda closes: DRIFTS, "known")], [pf.Analyst("tipster", write=tip)]
    return pf.open_fund(fund.folder, signals=signals, analysts=analysts).backtest(DAYS[0], DAYS[-1])


def test_a_stance_has_the_outcome_that_was_stored_for_the_forecast_of_its_day(result):
    forecasts = result.frame("forecasts").query("ticker == 'AAA'").dropna(subset="resolved_on")
    (tipster,) = (score for score in result.score()["stances"] if score["role"] == "tipster")
    assert tipster["resolved"] == len(forecasts) == 13
    assert tipster["edge"] == pytest.approx((forecasts.stock_return - forecasts.benchmark_return).mean(), abs=1e-6)


def test_the_terminal_gives_each_finding(result):
    shown = paperfund("score", "--fund", result.folder).out
    assert re.search(r"Tipster analyst +13 of 17 .* Right on average\s+own code: tipster +\+\S+ to \+", shown)
    assert re.search(r"drift +13 .* Higher did better", shown)
    assert re.search(r"rate +0 +- +No stocks to rank", shown)


def test_the_site_gives_each_finding(result):
    paperfund("site", "--fund", result.folder)
    page = (result.folder / "public/scorecard.html").read_text(encoding="utf-8")
    assert re.search("Tipster analyst.*own code: tipster.*13 of 17 resolved.*Right on average", page)
    assert re.search("drift.*13 days ranked.*Higher did better", page)
    assert re.search("rate.*No stocks to rank", page)
