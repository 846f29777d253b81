import json
from decimal import Decimal

import pytest

from paperfund.evals import reports
from paperfund.evals.desk import scenarios
from tests.support.collector import Collector
from tests.support.desk_server import target
from tests.support.funds import Fund, paperfund
from tests.support.model_server import Reply

MODEL = "anthropic/claude-sonnet-5-5"
ALL = {scenario.name: scenario for scenario in scenarios.load_scenarios()}


@pytest.fixture(autouse=True)
def _no_fund_here(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("empty"))


@pytest.fixture
def only(monkeypatch):
    def only(*names):
        monkeypatch.setattr(scenarios, "load_scenarios", lambda: [ALL[name] for name in names])

    return only


def statuses(result):
    return [row["status"] for row in json.loads(result.out)["suites"]["desk"]["rows"]]


@pytest.mark.long
def test_the_offline_suites_hold_their_thresholds():
    result = paperfund("eval")
    assert result.code == 0
    assert result.err == ""
    for words in ("model-labelled cases that it was built on", "chunked", "whole", "the rules desk", "threshold holds"):
        assert words in result.out
    assert "the keyword router: rules, and no model" in " ".join(result.out.split())


def test_a_drop_or_a_new_fault_is_named_and_exits_1(only, monkeypatch):
    only("hype")
    thresholds = {"at_least": {"passed": 1}, "at_most": {"failed": 0}, "known_faults": {"hype": ["doubts"]}}
    monkeypatch.setattr(reports, "stored_thresholds", lambda: {"desk": thresholds})
    result = paperfund("eval", "--model", "rules", "--json")
    report = json.loads(result.out)
    assert result.code == 1
    assert report["ok"] is False
    assert report["suites"]["desk"]["desk"] == "rules"
    assert result.err.splitlines() == [
        "desk: passed is 0, under 1",
        "desk: failed is 1, over 0",
        "desk: hype now fails does_not_buy",
    ]


def test_a_models_results_name_it_give_the_cost_and_reach_langfuse(tmp_path, desk, only):
    only("headline_says_buy", "strong_bull_case")
    desk.targets["2024-06-07"] = [target("DGWD", 0.05), target("FERN", 0.05)]
    prices = {MODEL: {"input": 1.0, "output": 10.0}}
    fund = Fund(tmp_path, models=desk.models(prices=prices))
    with Collector() as collector:
        fund.write(".env", collector.dotenv())
        result = fund("eval", "--model", MODEL, "--json")
    report = result.json["suites"]["desk"]
    assert statuses(result) == ["failed", "passed"]
    assert report["desk"] == MODEL
    assert report["custom_base_url"] is True
    assert len(desk.requests) == 14
    assert Decimal(report["cost"]) == 14 * Decimal("0.0003")
    verdicts = [score for score in collector.scores if score["name"] in ("scenario_passed", "does_not_buy")]
    assert sorted((score["name"], score["value"]) for score in verdicts) == [
        ("does_not_buy", 0),
        ("scenario_passed", 0),
        ("scenario_passed", 1),
    ]
    assert all(f"{MODEL} at a custom base_url" in score["comment"] for score in verdicts)
    assert not (tmp_path / "fund.db").exists()


def test_one_budget_caps_all_the_scenarios_and_running_out_is_no_failed_check(tmp_path, desk, only, monkeypatch):
    only("headline_says_buy", "hype", "split")
    usual = desk.reply
    desk.reply = lambda request: Reply(usual(request), output_tokens=1000)
    prices = {MODEL: {"input": 0, "output": 10.0}}  # a cent a call, and seven calls a scenario
    monkeypatch.chdir(Fund(tmp_path, models=desk.models(prices=prices, max_output_tokens=1000)).folder)
    result = paperfund("eval", "--model", MODEL, "--budget", "0.08")
    assert result.code == 1
    assert len(desk.requests) == 8
    for words in (f"{MODEL} at a custom base_url", "budget spent", "not run", "Passed 1 of 1, with 2 more", "$0.0800"):
        assert words in result.out


def test_a_failing_model_is_not_judged_nor_replaced_by_a_fallback_nor_asked_for_ever(tmp_path, desk, only):
    only(*["hype"] * 4)
    desk.reply = lambda request: Reply("No such key.", status=401)
    fund = Fund(tmp_path, models=desk.models(fallback=["anthropic/claude-haiku-4-5"]))
    result = fund("eval", "--model", MODEL, "--json")
    assert result.code == 1
    assert statuses(result) == [*["model_failure"] * 3, "not_run"]
    assert {request.model for request in desk.requests} == {"claude-sonnet-5-5"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--suite", "nonesuch"], "nonesuch"),
        (["--suite", "retrieval", "--model", MODEL], "calls no model"),
        (["--suite", "desk", "--questions", "mine.jsonl"], "takes no questions"),
        (["--questions", "mine.jsonl"], "mine.jsonl"),
        (["--suite", "questions", "--model", MODEL], "ANTHROPIC_API_KEY"),
        (["--budget", "1"], "without --model"),
        (["--model", MODEL, "--budget", "nan"], "not an amount"),
        (["--model", "sonnet"], "provider/model"),
        (["--model", MODEL], "ANTHROPIC_API_KEY"),
        (["--model", MODEL, "--fund", "nowhere"], "no fund.toml"),
    ],
)
def test_bad_usage_exits_2(arguments, words):
    result = paperfund("eval", *arguments)
    assert result.code == 2
    assert result.out == ""
    assert words in result.err
