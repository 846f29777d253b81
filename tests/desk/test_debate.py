import re

import pytest

from tests.support.desk_server import argument, point, target
from tests.support.funds import Fund, trading_days, wandering

DAY = "2024-06-03"


@pytest.fixture
def fund(tmp_path, desk):
    ideas = [point(t, f"I like {t}.", f"{t}.close", stance="positive") for t in ("BBB", "AAA", "CCC")]
    answers = [point("AAA", "I doubt AAA.", stance="negative"), point("CCC", "I agree on CCC.", stance="positive")]
    desk.script["bull"] = {"summary": argument("Buy."), "points": ideas}
    desk.script["bear"] = {"summary": argument("Wait."), "points": answers}
    desk.targets[DAY] = [target(ticker, 0.05) for ticker in ("AAA", "BBB", "CCC")]
    return Fund(tmp_path, models=desk.models(), publish={"site": "public"})


def test_the_bear_is_asked_to_answer_each_idea_even_under_the_owners_prompt(fund, desk):
    fund.write("prompts/bear.md", "You are the bear. Worry.")
    fund.run(DAY)
    task = desk.asked("bear")[0].task
    assert "- BBB (positive): I like BBB. [BBB.close]" in task
    assert "The bull argued for BBB, AAA, CCC. Answer each" in task


def test_pages_show_the_decision_first_and_then_the_debate_in_pairs(fund):
    fund.run(DAY)
    page = re.sub("<[^>]+>", "", (fund.folder / f"public/days/{DAY}.html").read_text())
    order = ["I would stay patient.", "I like BBB.", "Birchwood closed", "The bear did not answer.", "I like AAA."]
    order += ["I doubt AAA.", "I like CCC.", "I agree on CCC.", "market view is mixed"]
    for text in (page, fund("show").out):
        position = 0
        for words in order:
            position = text.index(words, position)
        assert re.search(r"Opinion:? I like BBB\.", text)


def test_each_figure_of_the_evidence_links_to_its_fact(fund):
    fund.run(DAY)
    page = (fund.folder / f"public/days/{DAY}.html").read_text()
    assert (
        '<li>Birchwood closed at <a class="figure" href="#fact-BBB.close" data-facts="BBB.close">$100.00</a>.' in page
    )


def test_a_trade_that_nobody_opposed_says_so(fund):
    targets = fund.run(DAY)["decision"]["targets"]
    assert {t["ticker"]: t["unopposed"] for t in targets} == {"AAA": False, "BBB": True, "CCC": True}
    assert fund("show").out.count("Nobody opposed this trade") == 2
    assert (fund.folder / f"public/days/{DAY}.html").read_text().count("Nobody opposed this trade") == 2


def test_a_sale_is_opposed_by_the_bull(fund, desk):
    desk.targets["2024-06-04"] = [target("AAA", 0)]
    assert fund.run(DAY, "2024-06-04")["decision"]["targets"][0]["unopposed"] is False


def test_the_rules_write_evidence_and_their_bear_answers_every_purchase(tmp_path):
    days = trading_days("2023-05-01", DAY)
    fund = Fund(
        tmp_path, {t: wandering(seed, days, drift=1.004) for seed, t in enumerate(["AAA", "BBB", "CCC", "SPY"])}
    )
    shown = fund.run(DAY)
    assert shown["blocks"] == shown["audit"] == []
    assert {t["unopposed"] for t in shown["decision"]["targets"]} == {False}
    first = fund.export()["targets"][0]
    assert first["evidence"] == [f"{first['ticker']}.vs_sma_200", f"{first['ticker']}.return_60d"]
