"""Wrong, late and absent prices, and the events that settle them."""

from datetime import date

import pytest

from tests.support.desk_server import target
from tests.support.funds import FREE, Fund, flat, trading_days

HALVED = {"open": 50, "close": 50}


@pytest.fixture
def holding(tmp_path, desk):
    """A fund that holds 500 AAA, bought at 100 on 2024-06-04. Each test's record must also verify."""
    desk.targets["2024-06-03"] = [target("AAA", 0.05)]
    fund = Fund(tmp_path, models=desk.models(), costs=FREE, desk={"debate_rounds": 0})
    fund.run("2024-06-03", "2024-06-04")
    yield fund
    assert fund("verify").code == 0


def declare(fund, kind, day, **more):
    fund.settings["events"] = [{"kind": kind, "ticker": "AAA", "date": date.fromisoformat(day)} | more]
    fund.configure()


def navs(fund):
    return [row["nav"].removesuffix(".00") for row in fund.export()["nav"][2:]]


@pytest.mark.parametrize("wrong", [1, 10_000, 0, -100])
def test_a_bar_that_cannot_be_right_is_set_aside_and_its_dividend_is_not_lost(holding, wrong):
    bars = flat(_2024_06_05={"open": wrong, "close": wrong, "dividend": 1}, _2024_06_06={"open": 99, "close": 99})
    holding.write_prices("AAA", bars)
    shown = holding.run("2024-06-05")
    assert shown["missing_prices"] == ["AAA"]
    assert shown["orders"] == []
    assert shown["flags"][0]["day"] == "2024-06-05"
    holding.run("2024-06-06", "2024-06-07")
    assert navs(holding) == ["1000000"] * 3


def test_an_unrecorded_split_freezes_the_stock_even_as_it_drifts_back_until_it_is_declared(holding):
    holding.write_prices("AAA", flat(_2024_06_05=HALVED, _2024_06_06={"close": 60}))
    holding.run("2024-06-05", "2024-06-06")
    warning = holding("status", "--json").json["warnings"][0]
    assert all(words in warning for words in ("from 100 on 2024-06-04", "to 50 on 2024-06-05", 'kind = "split"'))
    declare(holding, "split", "2024-06-05", ratio=2)
    holding.run("2024-06-07")
    assert navs(holding) == ["1000000", "1000000", "1010000"]
    assert len(holding.fills()) == 1


@pytest.mark.parametrize(("priced", "recorded"), [("_2024_06_05", "_2024_06_06"), ("_2024_06_06", "_2024_06_05")])
def test_a_split_recorded_a_day_off_is_booked_once(holding, priced, recorded):
    holding.write_prices("AAA", flat(**{priced: HALVED, recorded: {"split": 2}}))
    holding.run("2024-06-05", "2024-06-06", "2024-06-07", "2024-06-10")
    assert navs(holding) == ["1000000"] * 4
    assert holding.export()["positions"][0]["shares"] == 1000


def test_a_split_that_never_happened_can_be_declared_away(holding):
    holding.write_prices("AAA", flat(_2024_06_05={"split": 10}))
    assert "recorded split of 10" in holding.run("2024-06-05")["flags"][0]["problem"]
    declare(holding, "split", "2024-06-05", ratio=1)
    assert holding.run("2024-06-06")["missing_prices"] == []
    assert navs(holding) == ["1000000"] * 2


def test_a_crash_gets_through_by_itself_or_once_confirmed(holding):
    holding.write_prices("AAA", flat(_2024_06_05={"open": 20, "close": 20}))
    holding.write_prices("BBB", flat(_2024_06_05={"open": 58, "close": 47}))
    assert holding.run("2024-06-05")["missing_prices"] == ["AAA"]
    declare(holding, "confirm", "2024-06-05")
    assert holding.run("2024-06-06")["orders"][0]["reason"] == "stop_loss"


def test_a_suspect_benchmark_fails_the_run_until_it_is_settled(holding):
    holding.write_prices("SPY", flat(500, _2024_06_05=HALVED))
    assert "SPY: from 500" in holding("run", "--date", "2024-06-05").err
    declare(holding, "split", "2024-06-05", ratio=10, ticker="SPY")
    assert holding("resume", "2024-06-05").code == 0


def test_a_late_dividend_is_paid_once_on_the_shares_of_its_day(holding, desk):
    desk.targets["2024-06-05"] = [target("AAA", 0)]
    holding.run("2024-06-05", "2024-06-06")
    holding.write_prices(
        "AAA", flat(_2024_06_05={"dividend": "0.5", "close": 77}, _2024_06_06={"open": 100, "close": 100})
    )
    assert "reported late" in holding("run", "--date", "2024-06-07").out
    holding.run("2024-06-10")
    assert navs(holding) == ["1000000", "1000000", "1000250", "1000250"]
    assert holding.sql("SELECT close FROM bars WHERE ticker = 'AAA' AND day = '2024-06-05'") == [("100",)]


@pytest.mark.parametrize("declared", [False, True])
def test_a_small_split_learnt_late_is_booked_by_a_correcting_entry(holding, desk, declared):
    after = {"open": "90.91", "close": "90.91"}
    holding.write_prices("AAA", flat(_2024_06_05=after))
    holding.run("2024-06-05")
    if declared:
        declare(holding, "split", "2024-06-05", ratio=1.1)
    else:
        holding.write_prices("AAA", flat(_2024_06_05=after | {"split": "1.1"}))
    holding.run("2024-06-06", "2024-06-07")
    assert navs(holding) == ["995455", "1000000.50", "1000000.50"]
    assert "AAA|$90.91|+0.00%|+0.00%" in desk.asked("market")[-1].task.replace("|0.0%", "|+0.00%")


@pytest.mark.parametrize(("kind", "price", "nav"), [("takeover", 130, "1015000"), ("delisting", 0, "950000")])
def test_a_stock_that_stops_trading_is_held_until_its_end_is_declared(holding, kind, price, nav):
    holding.write_prices("AAA", {day: bar for day, bar in flat().items() if day <= "2024-06-04"})
    holding.run("2024-06-07")
    assert "declare that under [[events]]" in holding("status").out
    declare(holding, kind, "2024-06-05", price=price)
    (holding.folder / "data/prices/AAA.csv").unlink()
    assert holding.run("2024-06-10", "2024-06-11")["missing_prices"] == []
    assert navs(holding) == ["1000000"] * 3 + [nav] * 2
    assert holding.fills()[1:] == [("2024-06-10", "sell", 500, "AAA", "event")]


def test_a_change_of_ticker_keeps_the_holding_its_cost_and_its_waiting_order(holding, desk):
    desk.targets["2024-06-05"] = [target("AAA", 0.06)]
    holding.run("2024-06-05")
    (holding.folder / "data/prices/AAA.csv").unlink()
    holding.write_prices("NEW", flat(_2024_06_06={"dividend": 1}))
    declare(holding, "rename", "2024-06-06", to="NEW")
    holding.run("2024-06-07")
    assert holding.export()["positions"] == [{"ticker": "NEW", "shares": 600, "cost": "60000.00"}]
    assert navs(holding)[-1] == "1000500"


@pytest.mark.parametrize(
    ("kind", "day", "more", "words"),
    [
        ("takeover", "2024-06-05", {}, "price"),
        ("split", "2024-06-01", {"ratio": 2}, "no trading day"),
        ("confirm", "2024-06-05", {"ticker": "ZZZ"}, "never watched"),
    ],
)
def test_a_wrong_event_is_refused(holding, kind, day, more, words):
    declare(holding, kind, day, **more)
    result = holding("run", "--date", "2024-06-05")
    assert result.code == 2, result.err
    assert words in result.err, result.err


def test_a_jump_in_the_history_before_the_fund_costs_only_that_history(tmp_path):
    fund = Fund(tmp_path, {"AAA": flat(_2024_05_03=HALVED)})
    first, second = fund.run("2024-06-10"), fund.run("2024-06-11")
    assert first["missing_prices"] == []
    assert first["flags"][0]["day"] == "2024-05-03"
    assert second["flags"] == []
    assert fund.sql("SELECT min(day) FROM bars WHERE ticker = 'AAA'") == [("2024-05-03",)]


@pytest.mark.parametrize("moved_to", ["_2024_06_06", "_2024_06_07"])
def test_an_action_that_the_source_moves_to_another_day_is_not_booked_twice(holding, moved_to):
    actions = {"split": "1.25", "dividend": 1}
    holding.write_prices("AAA", flat(_2024_06_05={"open": 80, "close": 80} | actions))
    holding.run("2024-06-05", "2024-06-06")
    holding.write_prices("AAA", flat(_2024_06_05={"open": 80, "close": 80}, **{moved_to: actions}))
    holding.run("2024-06-07", "2024-06-10")
    assert navs(holding) == ["1000625"] * 4


@pytest.mark.parametrize("fault", [{"open": 1}, {"close": 1}, {"open": 0, "dividend": 30}])
def test_an_error_in_only_the_open_or_the_close_is_set_aside_too(holding, fault):
    holding.write_prices("AAA", flat(_2024_06_05=fault, _2024_06_06={"open": 100, "close": 100}))
    holding.run("2024-06-05", "2024-06-06")
    assert navs(holding) == ["1000000", "1000000"]  # no price bears out that dividend


def test_a_frozen_stock_does_not_thaw_by_being_forgotten(holding):
    days = trading_days("2024-05-01", "2025-07-31")
    for ticker in ("AAA", "BBB", "CCC", "SPY"):
        holding.write_prices(
            ticker, flat(500 if ticker == "SPY" else 100, days, _2024_06_05=HALVED if ticker == "AAA" else {})
        )
    assert holding.run("2025-07-30", "2025-07-31")["missing_prices"] == ["AAA"]
    assert len(holding.fills()) == 1


def test_a_split_declared_for_a_day_with_no_bar_goes_on_the_next(holding):
    holding.write_prices("AAA", flat(_2024_06_05=None, _2024_06_06={"open": 300, "close": 300}))
    declare(holding, "split", "2024-06-05", ratio=1 / 3)
    holding.run("2024-06-06", "2024-06-07")
    assert navs(holding) == ["1000000"] * 3
    assert holding.export()["positions"][0]["shares"] == 166


def test_a_jump_across_a_change_of_ticker_is_flagged(holding):
    holding.write_prices("NEW", flat(10))
    declare(holding, "rename", "2024-06-05", to="NEW")
    shown = holding.run("2024-06-05")
    assert shown["missing_prices"] == ["NEW"]
    assert shown["orders"] == []
    assert shown["nav"] == "1000000.00"


def test_a_late_split_cancels_the_stop_that_it_caused_and_a_later_dividend_is_on_the_new_shares(holding):
    after = {"open": 80, "close": 80}
    holding.write_prices("AAA", flat(_2024_06_05={"open": 90, "close": 90}, _2024_06_06=after))
    assert holding.run("2024-06-06")["orders"][0]["reason"] == "stop_loss"
    holding.write_prices(
        "AAA", flat(_2024_06_05={"open": 90, "close": 90, "split": "1.25"}, _2024_06_06=after | {"dividend": 1})
    )
    holding.run("2024-06-07")
    assert navs(holding)[-1] == "1000625"
    assert len(holding.fills()) == 1
