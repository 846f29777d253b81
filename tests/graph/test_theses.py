"""A holding's thesis: made, tested at every close, put before the manager, and shown."""

import re

import pytest

from tests.support.desk_server import point, target
from tests.support.funds import Fund, flat, paperfund

FALLS = "AAA.return_1d < -5%"
DAYS = ("2024-06-03", "2024-06-04", "2024-06-05", "2024-06-06")


def buy(*wrong_if, weight=0.05, thesis="I think that it will hold up."):
    return target("AAA", weight, thesis) | {"wrong_if": list(wrong_if)}


@pytest.fixture
def fund(tmp_path, desk):
    desk.targets[DAYS[0]] = [buy(FALLS)]
    prices = {"AAA": flat(_2024_06_05={"close": 92}), "BBB": flat()}
    return Fund(tmp_path, prices, models=desk.models(), publish={"site": "site"})


def theses(fund):
    return [(row["run_id"], row["status"], row["broken_on"]) for row in fund.export()["theses"]]


def page(fund, name):
    return (fund.folder / "site" / name).read_text(encoding="utf-8")


def test_the_manager_sees_each_thesis_and_the_last_decision(fund, desk):
    fund.run(*DAYS[:2])
    task = desk.asked("manager")[-1].task
    assert 'AAA (made yesterday): "I think that it will hold up. Alder closed at $100.00."' in task
    assert "Wrong if: AAA.return_1d < -5% (now 0.0%)" in task
    assert 'Made yesterday: "I would stay patient." It asked for AAA to 5.0%.' in task
    assert theses(fund) == [(DAYS[0], "open", None)]


def test_a_broken_thesis_stays_broken_trades_nothing_and_the_page_says_that_it_was_ignored(fund, desk):
    fund.run(*DAYS)
    assert "AAA (BROKEN yesterday by AAA.return_1d < -5%" in desk.asked("manager")[-1].task
    assert theses(fund) == [(DAYS[0], "broken", DAYS[2])]
    assert len(fund.fills()) == 1
    assert "The manager neither sold nor gave a new thesis." in page(fund, f"days/{DAYS[3]}.html")
    assert paperfund("verify", fund.folder / "site").code == 0


def test_it_breaks_on_a_day_with_no_meeting(fund):
    fund.run(*DAYS[:2])
    fund("halt")
    assert fund.run(DAYS[2])["broken_theses"][0]["broken_by"] == FALLS


def test_a_new_thesis_at_the_weight_held_replaces_it_with_no_trade(fund, desk):
    desk.targets[DAYS[2]] = [buy("AAA.return_5d < -20%", weight=0.046, thesis="I think that the fall is noise.")]
    desk.script["bear"] = {"summary": "I am wary.", "points": [point("AAA", "I fear worse.", stance="negative")]}
    fund.run(*DAYS)
    assert theses(fund) == [(DAYS[0], "replaced", DAYS[2]), (DAYS[2], "open", None)]
    assert len(fund.fills()) == 1
    assert "The manager gave a new thesis." in page(fund, f"days/{DAYS[2]}.html")
    assert "its 5-day return is below \N{MINUS SIGN}20%" in page(fund, "stocks/AAA.html")
    assert "I fear worse." in page(fund, "stocks/AAA.html")
    assert fund("verify").code == 0


@pytest.mark.parametrize(("answer", "fills"), [(buy(FALLS, weight=0.046), 1), (buy(weight=0.03), 2)])
def test_a_target_with_no_condition_that_stands_leaves_it_broken(fund, desk, answer, fills):
    desk.targets[DAYS[2]] = [answer]
    fund.run(*DAYS)
    assert theses(fund) == [(DAYS[0], "broken", DAYS[2])]
    assert len(fund.fills()) == fills
    assert "The manager gave a new thesis" not in page(fund, f"days/{DAYS[2]}.html")


def test_a_blind_run_is_shown_no_earlier_words(fund, desk):
    fund.run(*DAYS[:2])
    fund.configure(desk={"blind": True})
    desk.script["manager"] = {"summary": "I would wait.", "forecasts": [], "targets": []}
    fund.run(DAYS[2])
    task = desk.asked("manager")[-1].task
    assert ".return_1d < -5% (now -8.0%)" in task
    assert not re.search("Alder|AAA|hold up|patient", task)


def test_a_sale_closes_it_and_the_letter_gives_the_reason(fund, desk):
    desk.targets[DAYS[2]] = [buy(weight=0, thesis="I no longer believe in it.")]
    fund.configure(models={"letter": "rules"}, publish={"letter": True})
    fund.run(*DAYS, "2024-06-07")
    assert theses(fund) == [(DAYS[0], "closed", DAYS[2])]
    trades = fund("letter", "--json").json["paragraphs"][1]["text"]
    assert "On 5 June the manager wrote of Alder: “I no longer believe in it.”" in trades
    assert fund("verify").code == 0


@pytest.mark.parametrize(
    ("claim", "kind"),
    [
        ("AAA.return_1d < 5%", "already_true"),
        ("AAA.close < 80", "untestable_condition"),
        ("BBB.return_1d < -5%", "untestable_condition"),
        ("AAA.weight > 50%", "untestable_condition"),
        ("AAA.return_1d", "untestable_condition"),
        ("the story changes", "malformed_claim"),
    ],
)
def test_a_condition_that_cannot_stand_is_dropped_and_its_trade_is_not(fund, desk, claim, kind):
    desk.targets[DAYS[0]] = [buy(claim, "-0.05 > aaa.return_1d")]
    shown = fund.run(DAYS[0])
    assert [block["kind"] for block in shown["blocks"]] == [kind]
    assert [row["wrong_if"] for row in fund.export()["targets"]] == [[FALLS]]
    assert len(shown["orders"]) == 1


def test_a_thesis_follows_its_stock_to_a_new_ticker(fund):
    fund.write_prices("ZZZ", flat(_2024_06_06={"close": 92}))
    fund.write_prices("AAA", flat())
    fund.settings["events"] = [{"kind": "rename", "ticker": "AAA", "date": DAYS[2], "to": "ZZZ"}]
    fund.configure()
    assert fund.run(*DAYS)["broken_theses"][0]["broken_by"] == "ZZZ.return_1d < -5%"
    assert theses(fund) == [(DAYS[0], "broken", DAYS[3])]


def test_the_demo_sells_each_broken_thesis(demo):
    rows = paperfund("export", "--fund", demo).json
    assert {row["ticker"] for row in rows["theses"] if row["status"] == "open"} >= {
        p["ticker"] for p in rows["positions"]
    }
    assert {row["status"] for row in rows["theses"] if row["broken_on"]} == {"closed"}
