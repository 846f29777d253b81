"""The book through whole days, with a scripted manager."""

from decimal import Decimal

import pytest

from tests.support.desk_server import argument, target
from tests.support.funds import FREE, Fund, flat, trading_days


@pytest.fixture
def holding(tmp_path, desk):
    """A fund that orders AAA on Monday 2024-06-03, to fill on Tuesday."""

    def make(bars, weight=0.05, **sections):
        desk.targets["2024-06-03"] = [target("AAA", weight)]
        prices = {"AAA": bars, "BBB": flat(), "CCC": flat()}
        fund = Fund(tmp_path, prices, models=desk.models(), **{"costs": FREE} | sections)
        fund.run("2024-06-03")
        return fund

    return make


def test_an_order_fills_at_the_next_open_with_slippage_and_commission(holding):
    fund = holding(flat(125, _2024_06_04={"open": "120.37", "close": "121.79"}), costs={})
    fund.run("2024-06-04")
    export = fund.export()
    assert export["fills"] == [
        {"run_id": "2024-06-03", "date": "2024-06-04", "ticker": "AAA", "side": "buy", "shares": 400}
        | {"price": "120.4302", "fee": "2.00", "reason": "decision"}
    ]
    assert export["nav"][-1] == {"date": "2024-06-04", "cash": "951825.92", "nav": "1000541.92"}
    assert export["positions"] == [{"ticker": "AAA", "shares": 400, "cost": "48174.08"}]


def test_with_only_closes_an_order_fills_at_the_next_close(holding):
    fund = holding({day: {"close": 100 if day < "2024-06-04" else 104} for day in trading_days()})
    assert fund.run("2024-06-04")["fills"][0]["price"] == "104.0000"


@pytest.mark.parametrize(("ratio", "shares"), [("10", 3900), ("0.125", 48), ("1.281", 499), ("1.5", 585)])
def test_a_split_moves_nav_by_a_cent_at_most_and_trips_no_stop(holding, ratio, shares):
    after = round(Decimal("128.1") / Decimal(ratio), 6)
    fund = holding(flat("128.1", _2024_06_06={"open": after, "close": after, "split": ratio}))
    fund.run("2024-06-07")
    export = fund.export()
    assert all(abs(Decimal(row["nav"]) - 1_000_000) <= Decimal("0.01") for row in export["nav"])
    assert [fill["reason"] for fill in export["fills"]] == ["decision"]
    assert export["positions"][0]["shares"] == shares
    assert round(Decimal(export["positions"][0]["cost"]) / shares, 2) == round(after, 2)


def test_a_split_rescales_a_waiting_order(holding):
    fund = holding(flat(_2024_06_04={"open": 25, "close": 25, "split": 4}))
    assert fund.run("2024-06-04")["fills"][0]["shares"] == 2000


def test_a_dividend_goes_to_shares_held_before_the_open_after_that_days_split(holding, desk):
    split_and_paid = {"open": 50, "close": 50, "split": 2, "dividend": "0.255"}
    fund = holding(flat(_2024_06_04={"dividend": 1}, _2024_06_05=split_and_paid))
    desk.targets["2024-06-04"] = [target("AAA", 0)]
    fund.run("2024-06-04", "2024-06-05")
    assert [row["nav"] for row in fund.export()["nav"]] == ["1000000.00", "1000000.00", "1000255.00"]
    assert fund.export()["positions"] == []


def test_a_fill_is_capped_by_volume_and_the_rest_expires(holding):
    fund = holding(flat(_2024_06_04={"volume": 2000}))
    cuts = fund.run("2024-06-04")["fill_cuts"]
    assert cuts == [{"ticker": "AAA", "side": "buy", "rule": "max_volume_share", "before": 500, "after": 100}]
    fund.run("2024-06-05")
    assert fund.fills() == [("2024-06-04", "buy", 100, "AAA", "decision")]


def test_the_position_limit_is_checked_again_at_the_fill_price(holding):
    fund = holding(flat(_2024_06_04={"open": 125, "close": 125}), weight=0.1)
    assert [(cut["rule"], cut["before"], cut["after"]) for cut in fund.run("2024-06-04")["fill_cuts"]] == [
        ("max_position", 1000, 800)
    ]


def test_a_stock_with_no_bar_keeps_its_mark_and_is_not_traded(holding, desk):
    fund = holding(flat(_2024_06_05=None))
    desk.targets["2024-06-05"] = [target("AAA", 0, argument("I would leave.", "AAA.weight"))]
    shown = fund.run("2024-06-05")
    assert shown["nav"] == "1000000.00"
    assert shown["orders"] == []
    assert shown["cuts"][0]["rule"] == "no_price"
    assert fund("status", "--json").json["positions"][0]["stale"]


def test_a_stop_overrides_the_manager_fills_through_a_gap_and_bars_buying(holding, desk):
    fund = holding(flat(_2024_06_05={"close": 85}, _2024_06_06={"open": 70, "close": 70}), limits={"cooldown_days": 2})
    days = ["2024-06-05", "2024-06-06", "2024-06-07", "2024-06-10"]
    desk.targets |= {day: [target("AAA", 0.09)] for day in days}
    shown = [fund.run(day) for day in days]
    assert [[order["side"] for order in day["orders"]] for day in shown] == [["sell"], [], [], ["buy"]]
    assert shown[0]["cuts"][0]["rule"] == "protective_exit"
    sale = fund.export()["fills"][1]
    assert sale["date"] == "2024-06-06"
    assert sale["shares"] == 500
    assert sale["price"] == "70.0000"
    assert sale["reason"] == "stop_loss"


def test_what_a_stop_could_not_sell_cannot_be_added_to(holding, desk):
    fund = holding(flat(_2024_06_05={"close": 85}, _2024_06_06={"close": 99, "volume": 2000}))
    desk.targets["2024-06-06"] = [target("AAA", 0.09)]
    assert [cut["rule"] for cut in fund.run("2024-06-06")["cuts"]] == ["cooldown"]


@pytest.mark.parametrize(
    ("close", "limits", "sale"),
    [
        (140, {}, (1000, "take_profit")),
        (140, {"take_profit": False}, (258, "trim")),  # 10% of 1,040,000 is 742 shares at 140
        (122, {}, None),  # 11.9% of NAV is inside the band
        ("85.01", {}, None),
        (60, {"stop_loss": False}, None),
    ],
)
def test_protective_orders(holding, close, limits, sale):
    fund = holding(flat(_2024_06_05={"close": close}), weight=0.1, limits=limits)
    orders = fund.run("2024-06-05")["orders"]
    assert [(order["shares"], order["reason"]) for order in orders] == ([sale] if sale else [])


def test_missed_days_are_settled_and_protected_but_not_decided(holding, desk):
    fund = holding(flat(_2024_06_05={"close": 80}))
    asked = len(desk.asked("manager"))
    fund.run("2024-06-10")
    export = fund.export()
    assert [run["status"] for run in export["runs"]] == ["completed", *["missed"] * 4, "completed"]
    assert [row["date"] for row in export["nav"]] == [run["run_id"] for run in export["runs"]]
    assert fund.fills()[1] == ("2024-06-06", "sell", 500, "AAA", "stop_loss")
    assert len(desk.asked("manager")) == asked + 1


def test_a_holding_taken_out_of_the_universe_can_be_sold_but_not_bought(holding, desk):
    fund = holding(flat())
    fund.configure(fund={"universe": ["BBB", "CCC"]})
    desk.targets |= {"2024-06-04": [target("AAA", 0.08)], "2024-06-05": [target("AAA", 0)]}
    assert fund.run("2024-06-04")["cuts"][0]["rule"] == "not_in_universe"
    fund.run("2024-06-05", "2024-06-06")
    assert fund.export()["positions"] == []


def test_the_benchmark_is_a_total_return_from_the_first_possible_fill(tmp_path):
    spy = flat(400, _2024_06_04={"open": 500, "close": 500}, _2024_06_05={"close": 275, "split": 2, "dividend": 5})
    fund = Fund(tmp_path, {"AAA": flat(), "SPY": spy})
    fund.run("2024-06-03", "2024-06-05")
    assert "SPY +12.00%" in fund("status").out


def test_a_split_and_dividend_on_a_late_bar_are_booked_when_learnt(holding):
    fund = holding(flat(_2024_06_05=None))
    fund.run("2024-06-05")
    fund.write_prices("AAA", flat(_2024_06_05={"open": 50, "close": 50, "split": 2, "dividend": 1}))
    assert fund.run("2024-06-06")["orders"] == []
    assert [row["nav"] for row in fund.export()["nav"][-2:]] == ["1000000.00", "1001000.00"]


def test_every_target_that_makes_no_order_has_its_reason(tmp_path, desk):
    desk.targets["2024-06-03"] = [target("AAA", 0.00001), target("BBB", 0)]
    fund = Fund(tmp_path, models=desk.models())
    assert "No order for AAA: under one share." in fund("run", "--date", "2024-06-03").out
    assert [(cut["ticker"], cut["rule"]) for cut in fund.export()["cuts"]] == [
        ("AAA", "under_one_share"),
        ("BBB", "not_held"),
    ]


def test_the_manager_can_sell_all_of_a_stock_that_is_due_a_trim(holding, desk):
    fund = holding(flat(_2024_06_05={"close": 130}), 0.1)
    desk.targets["2024-06-05"] = [target("AAA", 0)]
    fund.run("2024-06-05", "2024-06-06")
    assert sorted(fill[4] for fill in fund.fills()[1:]) == ["decision", "trim"]
    assert fund.export()["positions"] == []
    assert fund("verify").code == 0


def test_stops_compare_with_the_cost_less_a_large_distribution(holding):
    falls = {"_2024_06_06": {"close": 69}, "_2024_06_07": {"close": 68}}
    fund = holding(flat(_2024_06_05={"open": 80, "close": 80, "dividend": 20}, **falls))
    assert [len(fund.run(f"2024-06-0{day}")["orders"]) for day in (5, 6, 7)] == [0, 0, 1]


def test_a_dividend_that_is_taken_back_after_it_was_spent_overdraws_cash_and_breaks_nothing(holding, desk):
    limits = {"max_position": 1, "max_sector": 1, "max_turnover": 2, "min_cash": 0}
    fund = holding(flat(_2024_06_05={"dividend": 1}), 1, limits=limits)
    desk.targets["2024-06-05"] = [target("AAA", 1)]
    fund.run("2024-06-05", "2024-06-06")
    fund.write_prices("AAA", flat())
    desk.targets["2024-06-07"] = [target("AAA", 0.5)]
    assert fund.run("2024-06-07")["cash"] == "-10000.00"
    assert fund.run("2024-06-10")["nav"] == "1000000.00"
    assert fund("verify").code == 0
    assert fund("site").code == 0


def test_a_young_funds_letter_gives_the_benchmark_over_the_same_days(tmp_path):
    spy = flat(500, _2024_06_04={"close": 550}, _2024_06_07={"close": 555.5})
    fund = Fund(tmp_path, {"AAA": flat(), "SPY": spy}, publish={"letter": True})
    fund.run("2024-06-05", "2024-06-07")
    letter = fund("letter", "--json").json
    assert "SPY returned 1.0% since the fund began." in letter["paragraphs"][0]["text"]
    assert "over 5 days" not in str(letter)


def test_a_signal_on_the_whole_market_reaches_the_desk_and_doctor_names_what_does_not(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models())
    fund.write(
        "data/signals.csv", "ticker,date,tone,vix\nAAA,2024-05-31,0.3,\nZZZ,2024-05-31,0.9,\nMACRO,2024-05-31,,27.5\n"
    )
    desk.script["market"] = {"summary": argument("", "MACRO.vix > 20"), "points": []}
    assert "MACRO's vix is 27.5" in str(fund.run("2024-06-03")["notes"])
    assert "MACRO||27.5" in desk.asked("manager")[0].task
    assert "no row for ZZZ." in fund("doctor").out
    assert fund("verify").code == 0
