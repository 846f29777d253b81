from dataclasses import replace
from datetime import timedelta

import pytest

from paperfund.ask.forms.fields import calculator_forms
from paperfund.ask.forms.problems import FormError
from paperfund.ask.history import History
from paperfund.ask.setup import Options, open_agent
from paperfund.fund.errors import BadInput
from paperfund.household.planning.calculators import CALCULATORS
from tests.ask.conftest import NOW
from tests.support.funds import paperfund


@pytest.fixture
def agent(tmp_path, monkeypatch):
    monkeypatch.setenv("PAPERFUND_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with open_agent(Options(allow_writes=True), lambda: NOW) as agent:
        yield agent


def propose(agent, action, name="Home", **values):
    return agent.submit("change_property", {"action": action, "name": name, **values}, "c").proposal.id


def statuses(agent):
    return [each.answer.proposal.status for each in History(agent.private, agent.audience.asker("")).read("c")]


def test_every_calculator_has_a_form_with_all_its_inputs_and_the_essential_ones_first(agent):
    forms = {form.tool: form.fields for form in calculator_forms(agent.toolbox.tools)}
    for calculator in CALCULATORS:
        fields = forms[calculator.name]
        assert sorted(field.name for field in fields) == sorted(calculator.inputs.model_fields)
        assert fields == sorted(fields, key=lambda field: not field.essential)
        assert all(field.essential for field in fields if field.required)
    offer = {field.label: field for field in forms["offer"]}
    shown = [label for label, field in offer.items() if field.essential]
    assert shown == ["Offer wages", "Current wages", "Offer place", "Current place", "Status"]
    assert (offer["Spending share"].default, offer["Status"].kind, offer["Year"].kind) == ("80%", "choice", "number")


def test_a_form_runs_its_tool_and_asks_no_reasoner(agent):
    answer = replace(agent, reasoner=None).submit("tax", {"wages": "140k", "year": "2026", "long_gains": " "})
    # Taxable income is wages less 16,100; 17,966 is the tax on the first 105,700, and the rest is at 24%.
    assert {fact.label: fact.value for fact in answer.citations}["take home pay"] == 140_000 - 22_334 - 10_710
    assert (answer.status, answer.model, answer.cost) == ("answered", "rules", 0)
    assert not [warning for warning in answer.warnings if "model chose" in warning]


def test_the_router_never_reads_a_forms_heading(agent):
    class Listening:
        review = agent.reasoner.review

        def turn(self, inquiry, *more, **named):
            heard.append(inquiry.questions)
            return agent.reasoner.turn(inquiry, *more, **named)

    heard = []
    agent.ask("Hello", "c")
    agent.submit("tax", {"wages": "140k", "year": "2026"}, "c")
    replace(agent, reasoner=Listening()).ask("And 150k?", "c")
    assert heard[0] == ["And 150k?"]


def test_errors_name_the_label_and_belong_to_their_field_and_are_not_kept(agent):
    for tool, values, field, words in [
        ("offer", {"current_wages": "1"}, "offer_wages", "Offer wages is missing."),
        ("tax", {"wages": "lots"}, "wages", "Wages is not allowed: it should be an amount in dollars"),
        ("retirement", {"age": "4x"}, "age", "Age should be a whole number."),
        ("retirement", {"age": "70"}, "age", "Give “Age” no higher than “Retirement age”."),
        ("retirement", {"age": "40"}, "savings", "Give “Savings”"),
        ("tax", {"wages": "1", "spouse_wages": "5"}, "spouse_wages", "“Spouse wages” count only on a joint return"),
        ("change_property", {"action": "add", "name": "Home"}, "value", "“Value” is needed"),
        ("change_property", {"action": "remove", "name": "Home"}, "name", "No property of that"),
    ]:
        with pytest.raises(FormError) as refused:
            agent.submit(tool, values)
        assert words in refused.value.fields[field]
    assert agent.private.conversations.activity() == []


def test_only_forms_run_and_a_write_takes_the_flag(agent):
    with pytest.raises(BadInput, match="no such form"):
        agent.submit("properties", {})
    with open_agent(Options()) as reading, pytest.raises(BadInput, match="--allow-writes"):
        propose(reading, "add", value="1")


def test_a_blank_takes_a_link_away(agent):
    agent.confirm(propose(agent, "add", value="1m", linked_holding="House"), confirmed=True)
    agent.confirm(propose(agent, "change", linked_holding=""), confirmed=True)
    assert [(each.value, each.linked_holding) for each in agent.private.properties.all()] == [(10**6, "")]


def test_a_newer_proposal_withdraws_an_older_one_on_the_same_record_only(agent):
    older, other, newer = (propose(agent, "add", name, value="1m") for name in ("Home", "Flat", "HOME"))
    with pytest.raises(BadInput, match="a newer proposal"):
        agent.confirm(older, confirmed=True)
    agent.confirm(newer, confirmed=True)
    assert statuses(agent) == ["withdrawn", "waiting", "confirmed"]
    with open_agent(Options(allow_writes=True), lambda: NOW + timedelta(minutes=15)) as later:
        assert statuses(later)[1] == "expired"
        with pytest.raises(BadInput, match="not waiting"):
            later.confirm(other, confirmed=True)


@pytest.mark.parametrize(
    "meanwhile",
    [[("change", "home", "--mortgage", "5k")], [("remove", "Home"), ("add", "Home", "--value", "400k")]],
    ids=["changed", "made anew"],
)
def test_no_proposal_is_applied_to_a_record_that_has_changed(agent, meanwhile):
    paperfund("property", "add", "Home", "--value", "400k")
    proposal = propose(agent, "remove")
    assert [paperfund("property", *words).code for words in meanwhile] == [0] * len(meanwhile)
    with pytest.raises(BadInput, match="has changed since"):
        agent.confirm(proposal, confirmed=True)
    assert len(agent.private.properties.all()) == 1
    assert statuses(agent) == ["failed"]
