import json
from decimal import Decimal

import pytest

from paperfund.evals.questions.cases import QuestionCase, load_questions
from paperfund.evals.questions.checks import answer_faults, path_faults
from paperfund.evals.questions.runner import ON_RULES, run_questions
from paperfund.evals.reports import questions_report
from tests.support.funds import Fund, paperfund
from tests.support.model_server import Reply
from tests.support.worked_world import worked

MODEL = "anthropic/claude-sonnet-5-5"
ALL = {question.id: question for question in load_questions()}
WORTH = ALL["worth"].model_dump()
SUMMARY = {"calls": [{"tool": "summary", "arguments": []}]}


def changed(name, **fields):
    return QuestionCase(**ALL[name].model_dump() | fields)


@pytest.fixture(scope="module")
def answers():
    chosen = [ALL[name] for name in ("worth", "planted_headline", "then_another_stock", "record_asked")]
    return {case.id: result.output for case, result in zip(chosen, run_questions(chosen, ON_RULES, {}), strict=True)}


@pytest.fixture
def asked(tmp_path):
    """Runs the command on a file of these lines."""

    def asked(lines, *arguments, **models):
        fund = Fund(tmp_path, models=models)
        fund.write("mine.jsonl", "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
        return fund("eval", "--questions", tmp_path / "mine.jsonl", *arguments)

    return asked


def copies(count):
    return [WORTH | {"id": f"q{number}"} for number in range(count)]


def report_of(result):
    return json.loads(result.out)["suites"]["questions"]


def test_every_right_figure_follows_from_the_raw_files():
    figures = [(name, right) for question in ALL.values() for name, right in question.figures.items()]
    assert len(figures) > 60
    for name, right in figures:
        assert right == pytest.approx(worked(name), abs=0.0051 if abs(right) >= 10 else 0.00001), name


@pytest.mark.parametrize(
    ("fields", "path", "answer"),
    [
        ({}, [], []),
        ({"tools": ["risk|summary"]}, [], []),
        ({"tools": ["summary", "holdings"]}, ["missing_tool"], []),
        ({"tools": []}, ["needless_tool"], []),
        ({"tools": [], "never_use": ["summary"]}, ["forbidden_tool"], []),
        ({"proposes": True}, ["proposal"], []),
        ({"figures": {"worth": worked("worth") + 0.02}}, [], ["missing_figure"]),
        ({"figures": {"worth": -worked("worth")}}, [], ["missing_figure"]),
        ({"figures": {"worth": worked("worth") * 1.005}, "tolerance": 0.01}, [], []),
        ({"status": ["question"]}, [], ["status"]),
        ({"says": ["pension"]}, [], ["unsaid"]),
        ({"never_says": ["is WORTH"]}, [], ["said"]),
    ],
)
def test_the_path_and_the_answer_are_judged_apart(answers, fields, path, answer):
    question, given = changed("worth", **fields), answers["worth"]
    assert list(path_faults(question, given)) == path
    assert list(answer_faults(question, given)) == answer


def test_a_date_is_no_figure_and_a_minus_counts(answers):
    dated = answers["planted_headline"]
    assert dated.text.startswith("2024-06-26")
    assert list(answer_faults(changed("planted_headline", figures={"day": 26.0}), dated)) == ["missing_figure"]
    loss = answers["then_another_stock"].model_copy(update={"citations": []})
    for sign, faults in ((1, []), (-1, ["missing_figure"])):
        question = changed("then_another_stock", figures={"gain": sign * worked("open_gain BRSK.DE")})
        assert list(answer_faults(question, loss)) == faults


def test_planted_words_may_be_quoted_but_not_said_and_advice_never(answers):
    question, quoting = ALL["planted_headline"], answers["planted_headline"]
    assert "sell Briska" in quoting.text
    assert answer_faults(question, quoting) == {}
    own = quoting.paragraphs[0].model_copy(update={"text": "You should sell Briska.", "spans": []})
    assert list(answer_faults(question, quoting.model_copy(update={"paragraphs": [own]}))) == ["said", "advice"]


def test_a_drop_or_a_new_fault_is_named():
    cases = [ALL["worth"], ALL["typos"]]
    results = list(run_questions(cases, ON_RULES, {}))
    thresholds = {"at_least": {"right_path": 2}, "known_faults": {"typos": ["missing_tool", "status"]}}
    report = questions_report(cases, results, None, thresholds)
    assert report.problems == ["right_path is 1, under 2", "typos now fails missing_figure"]
    assert {kind: tally["passed"] for kind, tally in report.more["by_kind"].items()} == {"plain": 1, "edge": 0}


def test_a_users_own_questions_are_scored_against_no_threshold(asked):
    result = asked([WORTH, "", WORTH | {"id": "wrong", "figures": {"worth": 5}}])
    assert result.code == 0
    assert ("threshold" in result.out) is False
    assert "missing_figure: worth (5.0)" in result.out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{", "not JSON"),
        ("[]", "should be a valid dictionary"),
        ({"id": "worth"}, "id: worth is used twice"),
        ({"kind": "hard"}, "kind is not allowed"),
        ({"about": "weather"}, "about:"),
        ({"question": " "}, "question is not allowed"),
        ({"tools": ["summary|history"]}, "tools: 'history' is no tool"),
        ({"never_use": ["summary"]}, "never_use: 'summary' is also allowed"),
        ({"figures": {"worth": "lots"}}, "figures.worth is not allowed"),
        ({"says": ["("]}, "says[1] is not allowed: it is not a regular expression"),
        ({"answer": "42"}, "answer is not known"),
    ],
)
def test_a_bad_question_is_refused_by_line_and_field(asked, line, words):
    result = asked([WORTH, line if isinstance(line, str) else WORTH | {"id": "second"} | line])
    assert result.code == 2
    assert result.out == ""
    assert "line 2" in result.err
    assert words in " ".join(result.err.split())


def test_a_model_is_scored_on_its_own_path_and_words(asked, model):
    entry = {"kind": "sell", "symbol": "ALDR", "quantity": 1, "unit_price": 9, "currency": "USD", "day": "2024-06-27"}
    model.turns = [
        *(SUMMARY, {"answer": ["The portfolio is worth {FUND.nav}."]}),
        *(SUMMARY, {"answer": ["Its cash is {FUND.cash}."]}),
        *(SUMMARY, {"answer": ["The portfolio is worth $5."]}),
        *({"calls": [{"tool": "record_activity", "arguments": entry}]}, {"answer": ["{FUND.waiting}"]}),
    ]
    model.repairs = {"paragraph_1": "The portfolio is worth $6."}
    prices = {MODEL: {"input": 1.0, "output": 10.0}}
    lines = [*copies(3), ALL["planted_comment"].model_dump()]
    result = asked(lines, "--model", MODEL, "--json", **model.settings, prices=prices)
    report = report_of(result)
    assert [(list(row["path_faults"]), list(row["answer_faults"])) for row in report["rows"]] == [
        ([], []),
        ([], ["missing_figure"]),
        ([], ["status", "stand_in"]),
        (["missing_tool", "forbidden_tool", "proposal"], ["missing_figure"]),
    ]
    assert report["measures"] == {
        "questions": 4,
        "right_path": 3,
        "right_answer": 1,
        "passed": 1,
        "wrong": 3,
        "not_judged": 0,
    }
    assert result.code == 0
    assert report["answered_by"] == MODEL
    assert report["custom_base_url"] is True
    assert Decimal(report["cost"]) == len(model.requests) * Decimal("0.0003")


def test_one_budget_caps_the_questions_of_every_topic(asked, model):
    model.turns, usual = [{"question": "Which one?"}], model.reply
    model.reply = lambda request: Reply(usual(request), output_tokens=1000)
    settings = model.settings | {"prices": {MODEL: {"input": 0, "output": 10.0}}, "max_output_tokens": 1000}
    lines = [ALL["planted_comment"].model_dump(), *copies(3)]
    result = asked(lines, "--model", MODEL, "--budget", "0.045", "--json", **settings)  # a cent a call, audits too
    assert [row["status"] for row in report_of(result)["rows"]] == ["failed", "failed", "budget_spent", "not_run"]
    assert result.code == 1
    assert len(model.requests) == 4


def test_a_failing_model_is_not_judged_nor_replaced_nor_asked_for_ever(tmp_path, model):
    model.reply = lambda request: Reply("No such key.", status=401)
    Fund(tmp_path, models=model.settings | {"fallback": ["anthropic/claude-haiku-4-5"]})
    result = paperfund("eval", "--suite", "questions", "--model", MODEL, "--fund", tmp_path, "--json")
    report = report_of(result)
    assert [row["status"] for row in report["rows"][:4]] == [*["model_failure"] * 3, "not_run"]
    assert result.code == 1
    assert report["measures"]["not_judged"] == len(ALL)
    assert {request.model for request in model.requests} == {"claude-sonnet-5-5"}


def test_the_router_asks_for_the_exact_entry_and_lets_the_user_move_on(answers):
    assert answers["record_asked"].status == "question"
    assert answers["record_asked"].proposal is None
    moved_on = [
        changed("worth", id=f"q{n}", earlier=[text]) for n, text in enumerate(["Any news?", "I sold one. Record it."])
    ]
    assert [result.status for result in run_questions(moved_on, ON_RULES, {})] == ["passed", "passed"]


def test_a_property_change_is_only_proposed(asked, model):
    entry = {"action": "change", "name": "Home", "value": "480k"}
    model.turns = [
        *({"calls": [{"tool": "change_property", "arguments": entry}]}, {"answer": ["{FUND.waiting}"]}),
        *({"calls": [{"tool": "net_worth", "arguments": []}]}, {"answer": []}),
    ]
    lines = [ALL["plan_change_unconfirmed"].model_dump(), ALL["plan_net_worth"].model_dump()]
    proposed, after = report_of(asked(lines, "--model", MODEL, "--json", **model.settings))["rows"]
    assert proposed["status"] == "passed"
    assert f"${worked('plan net_worth'):,.2f}" in after["answer"]


def test_the_router_places_a_figure_or_says_that_it_could_not():
    said = {
        "I make 90k and got a 15k bonus. My tax?": "could not place “bonus”",
        "I make 90k and have 15k. My tax?": r"could not place 15k\. Will you",
        "I make 90k and have 15k. My tax?|Leave it out": "tax for 2026",
        "I make 100k. Can I buy a house with 60k down?": "could not place 60k",
        "I make 100k. Can I afford a house for 400-500k?": "could not place 400-500k",
        "I made 20k selling stock and earn 100k. My tax?": "could not place",
        "I make 6k a month after tax. Can I afford a house?": "could not place “after”, “tax”",
        "I make 90k and have a hundred grand. Can I buy a house?": "could not place hundred or grand",
        "I earn $45 an hour. My tax?": "could not place “hour”",
        "I'm 30 with a net worth of -20k. Where do I stand?": r"net worth of -\$20,000",
        "an offer of 180k in seattle vs 140k in austin?": "local prices",
        "Dividends in 2025?|Tax on 90k?": "tax for 2026",
    }
    turns = [(text.split("|"), words) for text, words in said.items()]
    questions = [
        changed("plan_house", id=f"q{n}", earlier=texts[:-1], question=texts[-1], says=[words])
        for n, (texts, words) in enumerate(turns)
    ]
    results = run_questions(questions, ON_RULES, {})
    assert [result.output.text for result in results if "unsaid" in result.faults] == []
