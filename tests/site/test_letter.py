import pytest

from paperfund.stores.fund.record import read_record
from tests.support.desk_server import target
from tests.support.funds import Fund, flat, paperfund

THURSDAY, FRIDAY, MONDAY = "2024-06-06", "2024-06-07", "2024-06-10"


def letters(folder):
    with read_record(folder) as record:
        return record.letters.all()


@pytest.fixture(autouse=True)
def _key(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-0123456789")


def model_fund(folder, desk):
    return Fund(folder, models=desk.models(default="rules", letter=letter_model(desk)), publish={"letter": True})


def letter_model(desk):
    return {"name": "anthropic/claude-sonnet-5-5", "base_url": desk.url + "/v1"}


def test_rules_tell_the_week_from_its_facts_and_pass_the_gate(tmp_path, desk):
    prices = {"AAA": flat(_2024_06_07={"close": 110}), "BBB": flat(_2024_06_07={"close": 95}), "CCC": flat()}
    models = desk.models(analyst="rules", debate="rules", letter="rules")
    fund = Fund(tmp_path, prices, models=models, publish={"letter": True})
    desk.targets["2024-05-31"] = [target("AAA", 0.05), target("BBB", 0.05)]
    fund.run("2024-05-31", MONDAY)  # all of the week is missed, and caught up

    first, second = letters(tmp_path)
    words = " ".join(paragraph.text for paragraph in second.paragraphs)
    assert str(first.day) == "2024-05-31"
    assert str(second.day) == FRIDAY
    assert second.author == "rules"
    assert not any(paragraph.withheld for paragraph in (*first.paragraphs, *second.paragraphs))
    assert "bought 500 shares of Alder" in words
    assert "The fund made $4,972.50 on Alder this week, the best of the 2 holdings." in words
    assert "The fund lost $2,527.50 on Birchwood this week, the worst of the 2 holdings." in words
    facts = {fact.id: fact.value for fact in second.facts}
    assert facts["FUND.nav"] == float(fund.export()["nav"][-2]["nav"])
    assert facts["FUND.return_5d"] == pytest.approx(facts["FUND.nav"] / 1e6 - 1, abs=1e-6)
    assert "Written by rules" in fund("letter").out


def test_a_model_is_asked_once_a_week_and_its_blocked_words_are_withheld(tmp_path, desk):
    fund = model_fund(tmp_path / "fund", desk)
    fund.write("prompts/letter.md", "Write like a ship's log.")
    drafts = ["The fund's NAV is {FUND.nav}.", "The fund's NAV is $7,777,777.", "The fund's cash weight is 12.3%."]
    desk.script["custom"] = {"paragraphs": drafts}
    desk.script["repair"] = {"texts": [{"id": "paragraph_3", "evidence": ["FUND.cash_weight"], "view": ""}]}
    fund.run(THURSDAY)
    assert fund("letter", "--json").json is None
    fund.run(FRIDAY, MONDAY)

    shown = fund("letter", "--json")
    assert [bool(paragraph["withheld"]) for paragraph in shown.json["paragraphs"]] == [False, True, False]
    assert "7,777" not in shown.out + fund("letter").out
    assert ["ship's log" in request.task for request in desk.asked("custom")] == [True]
    assert {call["run_id"] for call in fund.export()["calls"]} == {f"letter {FRIDAY}"}

    assert fund("backup", tmp_path / "backup").code == 0
    assert paperfund("restore", tmp_path / "backup", "--fund", tmp_path / "copy").code == 0
    assert paperfund("letter", "--json", "--fund", tmp_path / "copy").json == shown.json
    assert paperfund("verify", "--fund", tmp_path / "copy").code == 0


def test_a_letter_over_budget_spares_the_run_and_is_written_later(tmp_path, desk):
    fund = model_fund(tmp_path, desk)
    fund.configure(models={"budget_per_run": 0})
    desk.script["custom"] = {"paragraphs": ["I think it was a quiet week."]}
    result = fund("run", "--date", FRIDAY)
    assert result.code == 0
    assert desk.requests == []
    assert letters(tmp_path) == []
    assert "The letter was not written" in result.err

    fund.configure(models={"budget_per_run": 1})
    assert "a quiet week" in fund("letter").out


def test_a_backtest_has_every_week_by_rules_and_the_last_by_a_model(tmp_path, desk):
    period = ("backtest", "--from", "2024-06-28", "--to", "2024-07-08", "--out")
    desk.script["custom"] = {"paragraphs": ["I think it was a quiet week."]}
    Fund(tmp_path / "a", publish={"letter": True})(*period, tmp_path / "rules")
    model_fund(tmp_path / "b", desk)(*period, tmp_path / "model")
    assert [str(letter.day) for letter in letters(tmp_path / "rules")] == ["2024-06-28", "2024-07-05"]
    assert [str(letter.day) for letter in letters(tmp_path / "model")] == ["2024-07-05"]
