import json

import pytest

from paperfund import BadInput, check
from tests.support.funds import paperfund


def fact(subject, metric, value, unit="ratio"):
    name = {"AAPL": "Apple", "MSFT": "Microsoft"}.get(subject, subject)
    return {"subject": subject, "name": name, "metric": metric, "value": value, "unit": unit, "as_of": "2024-03-01"}


FACTS = [
    fact("AAPL", "close", 179.66, "money"),
    fact("AAPL", "sma_50", 187.42, "money"),
    fact("AAPL", "return_1d", -0.006),
    fact("AAPL", "return_20d", -0.0324),
    fact("AAPL", "rsi_14", 33.8, "number"),
    fact("AAPL", "weight", 0.09),
    fact("AAPL", "insider_score", 0.42),
    fact("AAPL", "headline", "Apple cuts 600 jobs as risk-free rates bite", "text"),
    fact("MSFT", "return_20d", 0.029),
    fact("MSFT", "weight", 0.0),
]


@pytest.mark.parametrize(
    ("text", "words", "kind", "expected"),
    [
        ("Apple closed at $179.86.", "$179.86", "wrong_value", "$179.66"),
        ("Apple rose 3.2% in a month.", "3.2%", "wrong_sign", "-3.2%"),
        ("Apple rose {AAPL.return_20d} in a month.", "-3.2%", "wrong_sign", "-3.2%"),
        ("Apple fell 32% in a month.", "32%", "wrong_scale", "-3.2%"),
        ("Apple fell 3.2% today.", "3.2%", "wrong_period", "-0.60%"),
        ("Apple returned {MSFT.return_20d} in a month.", "+2.9%", "wrong_subject", "-3.2%"),
        ("Apple is 5% below its 50-day average.", "5%", "wrong_value", "-4.1%"),
        ("Apple closed at €179.66.", "€179.66", "wrong_value", "$179.66"),
        ("Apple's insider score is 40%.", "40%", "wrong_value", "42.0%"),
        ("Apple has a beta of 1.2.", "1.2", "no_fact", None),
        ("Apple closed at $179.66 on Thursday.", "Thursday", "wrong_date", "Friday 2024-03-01"),
        ("Apple is oversold", "Apple is oversold", "false_state", "AAPL.rsi_14 is 33.8"),
        ("We own Microsoft", "We own Microsoft", "false_holding", "MSFT.weight is 0.0%"),
        ("Microsoft: {AAPL.headline}", "“Apple cuts 600 jobs as risk-free rates bite”", "wrong_subject", None),
        ("I think Apple is a risk-free bet.", "risk-free", "promise", None),
        ("I think Apple, up 9% this month, could reach $200.", "9%", "wrong_metric", "-3.2%"),
        ("We expect its 12% rally this month to go on.", "12%", "no_fact", None),
    ],
)
def test_a_problem_has_its_span_its_kind_and_the_right_value(text, words, kind, expected):
    verdict = check(text, FACTS)
    assert [(verdict.text[p.start : p.end], p.kind, p.expected) for p in verdict.problems] == [(words, kind, expected)]


@pytest.mark.parametrize(
    ("text", "fact_ids"),
    [
        ("Apple is 4.1% below its 50-day average.", ("AAPL.close", "AAPL.sma_50")),
        ("Microsoft beat Apple by 6.1 points over 20 days.", ("MSFT.return_20d", "AAPL.return_20d")),
        ("Apple is laying off 600 staff.", ("AAPL.headline",)),
        ("Apple is in the news: {AAPL.headline}", ("AAPL.headline",)),
        ("Apple's insider score is 42%.", ("AAPL.insider_score",)),
        ("Nothing is guaranteed, but Apple ({AAPL.return_20d}) could reach $200.", ("AAPL.return_20d",)),
    ],
)
def test_a_supported_figure_keeps_the_ids_of_its_facts(text, fact_ids):
    verdict = check(text, FACTS)
    assert verdict.problems == ()
    assert [citation.fact_ids for citation in verdict.citations] == [fact_ids]


def test_an_overlong_text_or_a_malformed_fact_is_refused():
    with pytest.raises(BadInput, match="100,000"):
        check("x" * 100_001, FACTS)
    with pytest.raises(BadInput, match="Fact 2: as_of"):
        check("x", [FACTS[0], FACTS[1] | {"as_of": "soon"}])
    with pytest.raises(BadInput, match="second value"):
        check("x", [FACTS[0], FACTS[0] | {"value": 1}])


@pytest.mark.parametrize(
    "layout", [json.dumps(FACTS, indent=2), json.dumps({"facts": FACTS}), "\r\n".join(map(json.dumps, FACTS))]
)
def test_the_command(tmp_path, layout):
    (tmp_path / "facts.json").write_text(layout, encoding="utf-8-sig")
    assert paperfund("check", "--facts", tmp_path / "facts.json", "Apple fell today.").code == 0
    result = paperfund("check", "--facts", tmp_path / "facts.json", "Apple rose today.")
    assert result.code == 1
    assert "AAPL.return_1d is -0.60%" in result.out


def test_the_command_on_cases(tmp_path):
    cases = [{"id": text, "facts": FACTS, "text": text} for text in ("Apple fell today.", "Apple rose today.")]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    result = paperfund("check", "--cases", tmp_path / "cases.jsonl")
    lines = [json.loads(line) for line in result.out.splitlines()]
    assert result.code == 0
    assert [(line["supported"], len(line["problems"])) for line in lines] == [(True, 0), (False, 1)]
