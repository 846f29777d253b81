import json

import pytest

from paperfund.evals import reports
from paperfund.evals.grounding import case_groups
from tests.support.desk_server import auditing
from tests.support.funds import paperfund
from tests.support.model_server import Reply

MODEL = "anthropic/claude-sonnet-5-5"
FACT = {"subject": "AAPL", "name": "Apple", "metric": "return_20d", "value": -0.032, "unit": "ratio"}
FACTS = [FACT | {"as_of": "2024-03-01"}]
TEXT = "Apple fell {AAPL.return_20d} in a month. The zebras were to blame."


@pytest.fixture
def check(tmp_path, desk, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", desk.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test")
    (tmp_path / "facts.json").write_text(json.dumps(FACTS))
    return lambda *more: paperfund("check", "--facts", "facts.json", *more)


def test_text_that_was_not_tested_is_never_called_supported(check):
    result = check(TEXT)
    assert result.code == 0
    assert "Supported" not in result.out
    assert "“The zebras were to blame.”" in result.out
    assert check(TEXT, "--json").json["unchecked"] == [{"start": 28, "end": 53, "text": "The zebras were to blame."}]
    assert check("Apple fell 3.2% in a month.").out == "Supported, with 1 figure checked.\n"


def test_with_a_model_the_auditor_reads_it(check, desk):
    assert check(TEXT, "--model", MODEL).out == f"Supported, as audited by {MODEL}.\n"
    assert '"Apple", "20-day return", "-3.20%"' in desk.requests[0].task
    desk.script["audit"] = auditing("The zebras")
    result = check(TEXT, "--model", MODEL, "--json")
    assert result.code == 1
    (problem,) = json.loads(result.out)["problems"]
    assert problem.items() >= {"kind": "unsupported_cause", "text": "The zebras", "message": "Not shown."}.items()


@pytest.mark.parametrize(
    ("audit", "words"), [(auditing(misses=1), "(unaudited)"), (Reply("No.", status=401), "got no answer")]
)
def test_an_audit_that_failed_supports_nothing(check, desk, audit, words):
    desk.script["audit"] = audit
    result = check(TEXT, "--model", MODEL)
    assert result.code == 1
    assert words in result.out + result.err


def test_it_keeps_to_its_budget(check, desk):
    assert "Raise --budget" in check(TEXT, "--model", MODEL, "--budget", "0.001").err
    assert desk.requests == []


def test_cases_on_the_same_facts_share_a_call(check, desk, tmp_path):
    cases = [{"id": n, "facts": FACTS, "text": text} for n, text in enumerate([TEXT, "Apple fell."])]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    desk.script["audit"] = auditing("zebras")
    lines = paperfund("check", "--cases", "cases.jsonl", "--model", MODEL).out.splitlines()
    assert [json.loads(line)["supported"] for line in lines] == [False, True]
    assert len(desk.requests) == 1


def test_the_grounding_suite_scores_a_model_as_the_auditor(check, desk, monkeypatch):
    facts, _ = next(case_groups("grounding"))
    texts = {"Blame the zebras.": False, "Blame the yaks.": False, "I would wait.": True, "I like zebras.": True}
    cases = [{"text": text, "supported": supported, "kind": "event"} for text, supported in texts.items()]
    monkeypatch.setattr(reports, "case_groups", lambda folder: [(facts, cases), (facts, cases[2:3])])
    desk.script["audit"] = auditing("zebras")
    report = paperfund("eval", "--suite", "grounding", "--model", MODEL, "--json").json["suites"]["grounding"]
    assert report["measures"].items() >= {"cases": 5, "caught": 0.5, "wrongly_blocked": 1 / 3, "planted": 6}.items()
    assert "6 of the 6 texts" in paperfund("eval", "--suite", "grounding", "--model", MODEL).out
