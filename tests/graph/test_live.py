"""Live runs, under a clock that the test sets. New York opens at 13:30 UTC in June, and closes at 20:00."""

from datetime import UTC, datetime

import pytest

from paperfund.fund.errors import BadInput
from tests.support.desk_server import target
from tests.support.funds import FREE, Fund, flat


def june(day, hour):
    return datetime(2024, 6, day, hour, tzinfo=UTC)


@pytest.fixture
def fund(tmp_path, desk):
    desk.targets["2024-06-03"] = [target("AAA", 0.05)]
    return Fund(tmp_path, models=desk.models(), costs=FREE)


def test_an_evening_decision_fills_at_the_next_open(fund):
    assert fund.run_at(june(3, 21)).mode == "live"
    fund.run_at(june(4, 21))
    assert fund.fills() == [("2024-06-04", "buy", 500, "AAA", "decision")]


def test_a_decision_committed_after_the_open_waits_for_the_next_even_over_missed_days(fund, desk):
    fund.run_at(lambda: june(4, 14) if desk.asked("manager") else june(4, 13))
    fund.run_at(june(6, 21))
    assert fund.fills() == [("2024-06-05", "buy", 500, "AAA", "decision")]


def test_a_newer_run_cancels_an_order_that_still_waits(fund):
    fund.run_at(june(4, 14))
    fund.run_at(june(4, 21))
    assert fund("show", "--json").json["cuts"][0]["rule"] == "superseded"
    fund.run_at(june(5, 21))
    assert fund.fills() == []


def test_an_order_whose_open_has_passed_stands_and_is_not_placed_twice(fund, desk):
    desk.targets["2024-06-04"] = [target("AAA", 0.06)]
    for day in (4, 5, 6, 7):
        fund.run_at(june(day, 14))
    assert [fill[:3] for fill in fund.fills()] == [("2024-06-05", "buy", 500), ("2024-06-06", "buy", 100)]


def test_a_live_run_sees_news_up_to_its_first_start(fund, desk):
    fund.write_news(("AAA", "2024-06-03T20:30:00Z", "Evening news"), ("AAA", "2024-06-03T21:30:00Z", "Night news"))
    fund.run_at(june(3, 21))
    assert "Evening news" in desk.asked("news")[0].task
    assert "Night news" not in desk.asked("news")[0].task


def test_a_live_fund_refuses_a_simulated_run(fund):
    fund.run_at(june(3, 21))
    with pytest.raises(BadInput, match="is live"):
        fund.run_at(june(6, 21), "2024-06-04")


def test_days_missed_before_the_first_live_run_are_not_called_live(fund):
    fund.run("2024-06-03")
    fund.run_at(june(5, 21))
    assert [run["mode"] for run in fund.export()["runs"]] == ["simulated", "simulated", "live"]


def test_a_stop_set_after_seeing_the_open_does_not_fill_at_it(fund):
    fund.write_prices("AAA", flat(_2024_06_04={"close": 95}))
    fund.run_at(june(3, 21))
    fund.configure(limits={"stop_loss": 0.01})
    fund.run_at(june(5, 19))
    fund.run_at(june(5, 21))
    fund.run_at(june(6, 21))
    assert fund.fills()[1] == ("2024-06-06", "sell", 500, "AAA", "stop_loss")
