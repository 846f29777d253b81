"""Whole days through the real model clients."""

import json
import threading

import pytest

from tests.support.desk_server import argument, role_of, shortlist_of, target
from tests.support.funds import Fund, flat, trading_days
from tests.support.model_server import Reply

DAY = "2024-06-03"


@pytest.fixture
def fund(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models())
    fund.write_news(("AAA", "2024-06-03T12:00:00Z", "Alder opens a refinery"))
    fund.write_filings("AAA,2024-02-01,2023-01-01,2023-12-31,annual,9000000000,500000000,5")
    return fund


@pytest.mark.parametrize(
    ("model", "protocol"), [("anthropic/claude-sonnet-5-5", "anthropic"), ("openai/mine", "openai")]
)
def test_a_day_is_seven_calls_and_a_recorded_decision(fund, desk, model, protocol):
    fund.configure(models=desk.models(model))
    desk.targets[DAY] = [target("AAA", 0.5, thesis=argument("It is cheap.", "AAA.pe_ratio"))]
    shown = fund.run(DAY)
    assert {request.protocol for request in desk.requests} == {protocol}
    assert sorted(map(role_of, desk.requests)) == ["audit", "bear", "bull", "fundamentals", "manager", "market", "news"]
    assert shown["decision"]["targets"][0]["thesis"]["text"] == "It is cheap. Alder's P/E is 20.0."
    assert shown["cuts"] == [{"ticker": "AAA", "side": "buy", "rule": "max_position", "before": 5000, "after": 1000}]
    calls = fund.export()["calls"]
    cost = "0.000400" if protocol == "anthropic" else "0.000140"
    assert {(c["model"], c["input_tokens"], c["output_tokens"], c["cost"]) for c in calls} == {(model, 100, 20, cost)}


def test_analysts_really_work_side_by_side(fund, desk):
    def together(barrier):
        def reply(request):
            barrier.wait(timeout=20)
            return desk.usual(request)

        return reply

    desk.script = dict.fromkeys(["market", "fundamentals", "news"], together(threading.Barrier(3)))
    assert fund.run(DAY)["status"] == "completed"


def test_each_role_has_its_own_view_and_all_read_the_strategy(fund, desk):
    fund.configure(fund={"strategy": "Only dull $companies {please}."})
    fund.run(DAY)
    assert all("Only dull $companies {please}." in request.text for request in desk.requests)
    assert [role_of(request) for request in desk.requests if "opens a refinery" in request.text] == [
        "news",
        "bull",
        "bear",
        "manager",
        "audit",
    ]
    assert "pe_ratio" not in desk.asked("market")[0].task
    assert "the news view is mixed" in desk.asked("bull")[0].task
    assert "the bull view is mixed" in desk.asked("bear")[0].task
    assert "the bear view is mixed" in desk.asked("manager")[0].task


def test_further_rounds_answer_each_other(fund, desk):
    fund.configure(desk={"debate_rounds": 2})
    fund.run(DAY)
    assert len(desk.requests) == 9
    assert "the bear view is mixed" in desk.asked("bull")[1].task
    assert "Bull, round 2:" in desk.asked("bear")[1].task


def test_an_analyst_with_no_data_is_skipped_visibly_and_the_debate_can_be_off(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models(), desk={"debate_rounds": 0})
    assert "News analyst: skipped, no headlines" in fund("run", "--date", DAY).out
    assert list(map(role_of, desk.requests)) == ["market", "manager", "audit"]


def test_the_owners_prompt_replaces_a_roles_and_is_stored(fund, desk):
    fund.write("prompts/bear.md", "Worry about debt {only}.")
    fund.run(DAY)
    assert not desk.asked("bear")
    assert "Worry about debt {only}." in desk.asked("custom")[0].task
    (fund.folder / "prompts/bear.md").unlink()
    assert fund("show", DAY, "--json").json["prompts"] == {"bear": "Worry about debt {only}."}


def test_a_role_can_be_left_to_rules_and_is_named_so(fund, desk):
    fund.configure(models={"analyst": "rules"})
    out = fund("run", "--date", DAY).out
    assert "Market analyst (rules, no model)" in out
    assert "Manager (anthropic/claude-sonnet-5-5)" in out
    assert len(desk.requests) == 4


def test_a_bad_target_is_rejected_alone(fund, desk):
    targets = [target("AAA", 0.05), target("BBB", float("nan")), target("ZZZ", 0.1), target("CCC", 0.1, answer=" ")]
    desk.script["manager"] = json.dumps({"summary": "", "forecasts": [], "targets": targets})
    shown = fund.run(DAY)
    assert [order["ticker"] for order in shown["orders"]] == ["AAA"]
    assert [rejection["ticker"] for rejection in shown["decision"]["rejected"]] == ["BBB", "ZZZ", "CCC"]


def test_a_blocked_claim_drops_its_trade_and_its_words_reach_no_one(fund, desk):
    desk.script["bull"] = {"summary": "Birchwood rose 73.1% today.", "points": []}
    desk.targets[DAY] = [target("AAA", 0.05), target("BBB", 0.05, thesis="Birchwood rose 73.1% today.")]
    assert [order["ticker"] for order in fund.run(DAY)["orders"]] == ["AAA"]
    assert "[withheld:" in fund("show").out
    for public in (desk.asked("manager")[0].text, fund("show").out, fund("show", "--json").out, fund("export").out):
        assert "73.1" not in public
    assert [role for role, words in fund.sql("SELECT role, words FROM blocks") if "73.1" in words] == [
        "bull",
        "manager",
    ]


def test_a_repair_replaces_the_unsupported_text_and_nothing_else(fund, desk):
    desk.targets[DAY] = [target("AAA", 0.05, thesis="Alder closed at {AAA.price}.")]
    texts = [{"id": "AAA.thesis"} | argument("", "AAA.close"), {"id": "summary"} | argument("Other.")]
    desk.script["repair"] = {"texts": texts}
    decision = fund.run(DAY)["decision"]
    assert decision["targets"][0]["thesis"]["text"] == "Alder closed at $100.00."
    assert decision["summary"]["text"] == "I would stay patient."


def test_a_models_text_cannot_drive_the_terminal(fund, desk):
    desk.script["bull"] = {"summary": "I think \x1b[H [bold]so[/bold].", "points": []}
    out = fund("run", "--date", DAY).out
    assert "\x1b" not in out
    assert "[bold]so[/bold]" in out


def test_a_model_failure_means_hold_and_resume_asks_only_for_the_rest(fund, desk):
    desk.targets[DAY] = [target("AAA", 0.05)]
    desk.script["manager"] = Reply("down", status=500)
    failed = fund("run", "--date", DAY)
    assert failed.code == 1
    assert f"paperfund resume {DAY}" in failed.err
    assert fund("show", "--json").json["orders"] == []
    desk.script.clear()
    desk.requests.clear()
    fund.configure(limits={"max_position": 0.01})  # the run keeps the mandate that it began with
    assert fund("resume", DAY, "--json").json["orders"][0]["shares"] == 500
    assert list(map(role_of, desk.requests)) == ["manager", "audit"]


def test_a_later_day_seals_a_failed_run(fund, desk):
    desk.script["bear"] = Reply("down", status=500)
    fund("run", "--date", DAY)
    desk.script.clear()
    fund.run("2024-06-04")
    first = fund.export()["runs"][0]
    assert first["status"] == "failed"
    assert len(first["digest"]) == 64
    assert fund("resume", DAY).code == 2
    assert len(desk.asked("manager")) == 1


def test_running_a_completed_day_again_changes_nothing(fund, desk):
    fund.run(DAY, "2024-06-04")
    before = fund.export()
    assert fund("run", "--date", DAY).code == 0
    assert fund.export() == before
    assert len(desk.requests) == 14


def test_decide_every_rests_the_desk(fund, desk):
    fund.configure(desk={"decide_every": 3})
    agendas = [fund.run(f"2024-06-0{day}")["agenda"] for day in (3, 4, 5, 6, 7)]
    assert agendas == ["decide", "rest", "rest", "decide", "rest"]
    assert len(desk.asked("manager")) == 2


def test_a_day_without_the_benchmark_commits_nothing_and_can_be_resumed(fund):
    fund.write_prices("SPY", flat(500, _2024_06_03=None))
    assert fund("run", "--date", DAY).code == 1
    assert fund.export()["runs"] == []  # it has not begun, so nothing is fixed
    fund.run("2024-05-31")
    failed = fund("run", "--date", DAY)
    assert failed.code == 1
    assert fund.sql("SELECT count(*) FROM bars WHERE run_id = ?", DAY) == [(0,)]
    assert "the benchmark, SPY" in failed.err
    fund.write_prices("SPY", flat(500))
    assert fund("resume", DAY).code == 0


def test_a_lasting_hole_in_the_data_can_be_passed_over(fund):
    fund.write_prices("SPY", flat(500, _2024_06_04=None))
    fund.run(DAY)
    assert fund("run", "--date", "2024-06-04").code == 1
    fund.run("2024-06-05")
    assert [row["date"] for row in fund.export()["nav"]] == [DAY, "2024-06-04", "2024-06-05"]


def test_the_shortlist_keeps_its_size_as_the_universe_grows(tmp_path, desk):
    fund = Fund(tmp_path, {f"S{number}": flat(10 + number) for number in range(40)}, models=desk.models())
    assert "Name their sectors" in fund("run", "--date", DAY).out
    assert {len(shortlist_of(request)) for request in desk.requests[:-1]} == {20}


@pytest.mark.parametrize(
    "flaw", [{"weight": None}, {"weight": "5%"}, {"weight": True}, {"answer": None}, {"ticker": 7}]
)
def test_a_malformed_target_or_forecast_costs_only_itself(fund, desk, flaw):
    forecasts = [{"ticker": "AAA", "probability": 0.6}, {"ticker": "BBB", "probability": 55}]
    desk.script["manager"] = {
        "summary": "",
        "forecasts": forecasts,
        "targets": [target("AAA", 0.05), target("BBB", 0.05) | flaw],
    }
    shown = fund.run(DAY)
    assert [order["ticker"] for order in shown["orders"]] == ["AAA"]
    assert len(shown["decision"]["rejected"]) == 1
    assert shown["decision"]["unforecast"] == ["BBB", "CCC"]


@pytest.mark.parametrize("repair", [Reply("down", status=503), "no JSON"])
def test_a_repair_that_fails_costs_one_trade_and_not_the_day(fund, desk, repair):
    desk.targets[DAY] = [target("AAA", 0.05, thesis="Alder closed at {AAA.price}."), target("BBB", 0.05)]
    desk.script["repair"] = repair
    assert [order["ticker"] for order in fund.run(DAY)["orders"]] == ["BBB"]
    assert fund("verify").code == 0


def test_history_that_is_added_later_is_used(fund, desk):
    fund.run(DAY)
    fund.write_prices("AAA", flat(days=trading_days("2023-06-01", "2024-07-31")))
    fund.run("2024-06-04")
    assert ["sma_200" in request.task for request in desk.asked("market")] == [False, True]


def test_a_typed_figure_must_be_one_that_its_writer_was_shown(fund, desk):
    fund.write_filings("AAA,2024-02-01,2023-01-01,2023-12-31,annual,9000000000,657000000,5")
    desk.script = {
        role: {"summary": "Alder keeps 7.3% of its sales.", "points": []} for role in ("market", "fundamentals")
    }
    market, fundamentals, *_ = (note["summary"] for note in fund.run(DAY)["notes"])
    assert market["withheld"] == ["no_fact"]
    assert fundamentals["citations"] == [{"start": 12, "end": 16, "fact_ids": ["AAA.net_margin"]}]
    count = {"run_id": DAY, "role": "market", "model": "anthropic/claude-sonnet-5-5", "kind": "no_fact"}
    assert fund.export()["blocks"] == [count | {"blocked": 1, "withheld": 1}]
