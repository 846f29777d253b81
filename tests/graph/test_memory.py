import shutil

import pytest

from paperfund.memory.index import MemoryIndex
from tests.support.desk_server import auditing, day_of, role_of, target
from tests.support.funds import Fund, flat, paperfund, trading_days

DAYS = trading_days("2024-05-01", "2024-06-10")


@pytest.fixture
def fund(tmp_path, desk):
    """Alder, bought on 1 May with odds of 80%, has lost 10% when that forecast falls due on 30 May."""
    prices = {"AAA": flat(_2024_05_20={"close": 90}), "BBB": flat(), "CCC": flat()}
    fund = Fund(tmp_path, prices, models=desk.models(analyst="rules"), desk={"memory": True, "debate_rounds": 0})

    def manager(request):
        reply = desk.usual(request) | {"forecasts": [{"ticker": "AAA", "probability": 0.8}]}
        return reply | {"lesson": "This week's hit rate is {FUND.week_hit_rate}. I should be less sure of Alder."}

    desk.script["manager"], desk.targets["2024-05-01"] = manager, [target("AAA", 0.05)]
    return fund


def test_no_run_of_a_backtest_recalls_its_own_future_and_it_replays_without_the_index(fund, desk):
    fund.write("notes/2024-05-15 alder.md", "# Alder\nAlder depends on one refinery.")
    fund.write("notes/2024-07-01 alder.md", "Alder went on to soar.")
    fund.write("notes/undated.md", "Alder is what I would have bought.")
    out = fund.folder / "out"
    assert fund("backtest", "--from", DAYS[0], "--to", DAYS[-1], "--out", out).code == 0
    first_recalled = {}
    for day in DAYS:
        for memory in paperfund("show", day, "--json", "--fund", out).json["recalled"]:
            assert memory["known"] <= day
            first_recalled.setdefault(memory["kind"], day)
    assert first_recalled == {
        "decision": "2024-05-02",
        "note": "2024-05-15",
        "outcome": "2024-05-30",
        "lesson": "2024-06-03",
    }
    prompts = {day_of(request): request.text for request in desk.asked("manager")}
    assert not any("soar" in prompt or "would have bought" in prompt for prompt in prompts.values())
    assert "it returned -10.0%, and the benchmark +0.0%" in prompts["2024-05-30"]
    assert ("hit_rate" in prompts["2024-05-29"]) is False
    assert "FUND|1|0.0%|0.640" in prompts["2024-05-30"]
    assert [day for day, prompt in prompts.items() if "`lesson`" in prompt] == ["2024-05-31", "2024-06-07"]
    assert "This week's hit rate is 0.0%. I should" in prompts["2024-06-03"]
    assert {role_of(request) for request in desk.requests} == {"manager", "audit"}
    shutil.rmtree(out / "memory")
    assert paperfund("verify", "--fund", out).code == 0
    assert (out / "memory").exists() is False


def test_deleting_the_index_changes_no_prompt_and_no_decision(fund, desk):
    fund.write("notes/alder.md", "Alder depends on one refinery.\n\n# Birchwood\nBirchwood has too much debt.")
    histories = []
    for delete in (False, True):
        desk.requests.clear()
        for day in DAYS[:4]:
            if delete:
                shutil.rmtree(fund.folder / "memory")
            fund.run(day)
        histories.append(([request.raw for request in desk.requests], fund.export()["runs"]))
        (fund.folder / "fund.db").unlink()
    assert histories[0] == histories[1]
    assert b"too much debt" in histories[0][0][-1]


def test_a_remembered_figure_can_be_quoted_with_its_date_but_never_passes_for_todays(fund, desk):
    fund.write("notes/2024-04-01.md", "Alder closed at $77.70 and announced a buyback.")
    theses = ["I recall this of Alder: {FUND.memory_1}", "Alder closed at $77.70.", "Alder announced a buyback."]
    desk.targets[DAYS[0]] = [
        target(ticker, 0.05, thesis) for ticker, thesis in zip(["AAA", "BBB", "CCC"], theses, strict=True)
    ]
    desk.script["audit"] = auditing(*theses[1:])
    targets = fund.run(DAYS[0])["decision"]["targets"]
    assert "never today's figures" in desk.asked("audit")[0].task
    assert "77.70" not in fund.sql("SELECT text FROM memories WHERE kind = 'decision'")[0][0]
    assert [t["thesis"]["text"] for t in targets] == [
        "I recall this of Alder: “2024-04-01: Alder closed at $77.70 and announced a buyback.” Alder closed at $100.00."
    ]


def test_a_lesson_that_fails_the_gate_is_not_remembered(fund, desk):
    usual = desk.script["manager"]
    desk.script["manager"] = lambda request: usual(request) | {"lesson": "Our hit rate is 99%."}
    assert fund.run(DAYS[0], "2024-05-31")["decision"]["lesson"]["withheld"] == ["no_fact"]
    assert fund.sql("SELECT * FROM memories WHERE kind = 'lesson'") == []


def test_with_the_index_locked_the_day_runs_without_memory_and_says_so(fund):
    fund.run(DAYS[0])
    other = MemoryIndex(fund.folder / "memory", "hashing", "paperfund")
    other.sync([])
    result = fund("run", "--date", DAYS[1])
    other.close()
    assert result.code == 0
    assert "The day ran without memory" in result.out
    assert fund("verify").code == 0


def test_a_deleted_note_is_no_longer_recalled(fund):
    fund.write("notes/b.txt", "Birchwood has too much debt.")
    assert [memory["kind"] for memory in fund.run(DAYS[0])["recalled"]] == ["note"]
    assert "too much debt" in fund("recall", "debt").out
    (fund.folder / "notes/b.txt").unlink()
    assert [memory["kind"] for memory in fund.run(DAYS[1])["recalled"]] == ["decision"]


def test_the_rules_desk_never_opens_the_index(tmp_path):
    fund = Fund(tmp_path, desk={"memory": True})
    fund.write("notes/b.txt", "Birchwood has too much debt.")
    lesson = fund.run(DAYS[0], "2024-05-31")["decision"]["lesson"]
    assert lesson["text"].endswith("The fund's Brier score this week is 0.250.")
    assert not (tmp_path / "memory").exists()


def test_a_forecast_on_a_stock_with_no_price_is_not_resolved_as_flat(fund):
    fund.write_prices("AAA", flat(_2024_05_30=None))
    fund.run(DAYS[0], "2024-05-30")
    assert fund.export()["forecasts"][0]["resolved_on"] is None
