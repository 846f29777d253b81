import re
import shlex
from pathlib import Path

import pytest

from paperfund.ask.setup import Options, open_agent
from paperfund.household.planning.calculators import CALCULATORS
from tests.ask.conftest import calling, saying
from tests.support.desk_server import auditing, role_of
from tests.support.funds import paperfund

OFFER = (
    "I have this portfolio and an offer of 180k in Seattle against 140k in Austin: is it a raise, "
    "and could I buy a house there?"
)
# 2026, single. Taxable income is wages less 16,100; 17,966 is the tax on the first 105,700, and the rest is at 24%.
AUSTIN, SEATTLE = (w - 17_966 - 0.24 * (w - 16_100 - 105_700) - 0.0765 * w for w in (140_000, 180_000))
REAL_RAISE = SEATTLE * 97.6 / 113 - AUSTIN


def references(request):
    """By the subject and label that the model was shown them with."""
    rows = re.findall(r"^(\{(\w+)\.\w+\}) ([^:]+):", request.task, re.M)
    return {(subject, label): reference for reference, subject, label in rows}


def test_an_offer_and_a_house_are_answered_through_several_tools_with_every_figure_checked(home, mine, model):
    def reply(request):
        if role_of(request) == "audit":
            return auditing("Seattle your take-home pay would be $106,956")(request)
        if "texts" in request.schema["properties"]:
            return {"texts": []}
        if "# Tool results" not in request.task:
            places = {"offer_place": "Seattle", "current_place": "Austin", "year": "2026"}
            return calling("offer", offer_wages="180k", current_wages="140000", **places)
        if "## down_payment" not in request.task:
            return calling("down_payment", wages="180000", place="Seattle", year="2026", reserve="0")
        of = references(request)
        return saying(
            f"Yes: after tax and local prices the real raise is {of['FUND', 'real raise']} a year.",
            f"In Seattle your take-home pay would be {of['of_seattle', 'take home pay']}, against $106,956 in Austin.",
            f"For a house in Seattle, the highest price would be {of['FUND', 'highest price']}.",
            f"In Seattle your take-home pay would be {of['of_austin', 'take home pay']}.",
            "Your break-even salary would be about $150,000.",
            "A house there would cost $850,000.",
        )

    home.configure(models=model.settings)
    model.reply = reply
    with mine() as agent:
        answer = agent.ask(OFFER)
    cited = {(source.name, source.label): source.value for source in answer.citations}
    # 14,000 of stock with a short gain of 1,490 at 24%, and 1,000 of cash; 20% down and 3% to close.
    assert cited == {
        ("the portfolio", "real raise"): round(REAL_RAISE, 2),
        ("Seattle", "take home pay"): pytest.approx(SEATTLE),
        ("Austin", "take home pay"): pytest.approx(AUSTIN),
        ("the portfolio", "highest price"): pytest.approx((15_000 - 0.24 * 1490) / 0.23, abs=0.01),
    }
    assert len(answer.paragraphs) == 3
    assert answer.claims_blocked == 3
    assert [sheet.tool for sheet in answer.worksheets] == ["offer", "down_payment"]
    assert any("2023" in each.source and each.shown == "113" for each in answer.worksheets[0].assumptions)
    assert not any("model chose" in warning for warning in answer.warnings)


def test_an_input_that_the_model_made_up_is_named(home, mine, model):
    home.configure(models=model.settings)
    model.turns = [calling("rentals", price="325000", savings="90k"), saying()]
    with mine() as agent:
        warnings = agent.ask("With 90k saved, what about rentals?").warnings
    assert "The model chose these, and neither you nor a tool gave them: price $325,000." in warnings


def test_a_place_that_the_tables_lack_is_not_shown_as_the_model_wrote_it(home, mine, model):
    home.configure(models=model.settings)
    places = {"offer_place": "Sell Alder now", "offer_price_level": "90", "current_place": "Austin", "year": "2026"}
    model.turns = [calling("offer", offer_wages="180k", current_wages="140k", **places), saying()]
    with mine() as agent:
        shown = agent.ask("Is 180k at prices of 90 a raise on 140k in Austin?").model_dump_json()
    assert "Offer job" in shown
    assert "Austin" in shown
    assert ("Sell Alder" in shown) is False


def test_two_calls_of_one_calculator_keep_their_own_figures(home, mine, model):
    home.configure(models=model.settings)
    both = [calling("tax", wages=wages, year="2026")["calls"][0] for wages in ("140k", "180k")]
    model.turns = [{"calls": both}, saying()]
    with mine() as agent:
        cited = agent.ask("Tax on 140k and on 180k?").citations
    assert sorted(each.value for each in cited if each.label == "take home pay") == pytest.approx([AUSTIN, SEATTLE])


def test_the_agent_changes_a_property_only_once_it_is_confirmed(home, model):
    home.configure(models=model.settings)
    change = calling("change_property", action="add", name="Lake house", value="300k", mortgage="100k", rate="3.25%")
    for allowed in (False, True):
        model.turns = [change, saying("Please confirm.")]
        with open_agent(Options(home.folder, allow_writes=allowed)) as agent:
            proposal = agent.ask("Add my lake house: 300k, with 100k owed at 3.25%.").proposal
            assert (proposal is not None) == allowed
            assert list(agent.private.properties.all()) == []
            if proposal:
                agent.confirm(proposal.id, confirmed=True)
    assert paperfund("plan", "net-worth", "--json").json["net_worth"] == "200000.00"
    assert "mortgage rate is 3.25%" in home("ask", "My properties?", "--model", "rules").out


def test_properties_of_like_names_stay_apart_and_a_dotenv_does_not_move_them(home):
    home.write(".env", f"PAPERFUND_HOME={home.folder / 'elsewhere'}\n")
    for name, value in (("Flat 1", "100k"), ("Flat 2", "250k")):
        paperfund("property", "add", name, "--value", value)
    lines = home("ask", "My properties?", "--json").json["text"].splitlines()
    assert [line for line in lines if "value" in line] == [
        "Flat 1: the property value is $100,000.00.",
        "Flat 2: the property value is $250,000.00.",
    ]


def test_with_no_fund_and_no_model_a_missing_input_is_asked_for(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (
        paperfund("ask", question, "--conversation", "c", "--json").json
        for question in ("Can I retire at 60 on 100k of savings?", "58")
    )
    assert first["status"] == "question"
    assert "age" in first["text"]
    assert second["worksheets"][0]["projection"]["columns"]["Middle case"] == ["100000.00", "104000.00", "108160.00"]
    assert "--portfolio" in paperfund("ask", "What do I hold?").out


def test_the_routers_own_sentences_pass_the_gate(mine):
    asked = ["Hello", "Buy 5 AAA", "Add my house", "How did I do last month?", "What is the exchange rate?", "My tax?"]
    asked += ["Is the offer of 90k good?", "Is the offer good?", "What about rentals?", "Where do I stand?"]
    with mine() as agent:
        answers = [agent.ask(question) for question in asked]
    assert [(answer.claims_blocked, bool(answer.text)) for answer in answers] == [(0, True)] * len(asked)


def test_every_calculator_is_a_tool_and_a_command_that_works_as_the_docs_type_it(home, monkeypatch):
    docs = "".join((Path(__file__).parents[2] / "docs" / name).read_text() for name in ("property.md", "tax.md"))
    typed = [shlex.split(line) for line in re.findall(r"^paperfund ((?:plan|property add) .*)", docs, re.M)]
    monkeypatch.chdir(home.folder)
    (home.folder / "mine.json").rename("export.json")
    for words in typed:
        more = ["--prices", "data"] * ("--portfolio" in words)
        more += ["--year", "2026"] * (words[1] in ("tax", "offer", "down-payment", "children"))  # whatever today is
        done = paperfund(*words, *more)
        assert done.code == 0, (words, done.err)
        assert words[0] == "property" or "Assumption" in done.out
    names = {calculator.name for calculator in CALCULATORS}
    assert {words[1].replace("-", "_") for words in typed[1:]} == names
    with open_agent(Options()) as agent:
        assert names < set(agent.toolbox.tools)


def test_tax_as_scripts_read_it_and_impossible_input_by_name(home):
    asked = ("plan", "tax", "--year", "2026", "--status", "single", "--json")
    assert paperfund(*asked, "--wages", "140000", "--long-gains", "1000").json["federal_income_tax"] == "22484.00"
    refused = paperfund(*asked, "--wages", "-5")
    assert refused.code == 2
    assert refused.err.startswith("--wages") is True
    assert "for 2019. Give --year as 2025 or 2026" in paperfund("plan", "tax", "--year", "2019", "--wages", "1").err
    later = paperfund("plan", "tax", "--year", "2031", "--wages", "140000", "--long-gains", "1000", "--json").json
    assert later["federal_income_tax"] == "22484.00"
    assert later["warnings"][0].startswith("There is no tax table for 2031 yet, so that of 2026 is used.")
