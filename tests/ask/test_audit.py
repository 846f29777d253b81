"""An answer goes through the fund's own gate."""

import pytest

from tests.ask.conftest import calling, saying
from tests.support.desk_server import audited_in, auditing, planted_in, role_of
from tests.support.model_server import ModelServer, Reply

WORDED = "All told it comes to {FUND.nav}, thanks to the zebras."

CASH = "The portfolio's cash is {FUND.cash}, or {FUND.cash_weight} of it."


@pytest.fixture
def ask(home, mine, model):
    home.configure(models=model.settings)

    def ask(*paragraphs):
        model.turns = [calling("summary"), saying(*paragraphs)]
        with mine() as agent:
            return agent.ask("What is it worth?")

    return ask


def test_an_answer_made_only_of_the_tools_statements_needs_no_audit(ask, model):
    answer = ask("The portfolio is worth {FUND.nav}. " + CASH)
    assert answer.text == "The portfolio is worth $15,000.00. The portfolio's cash is $1,000.00, or 6.7% of it."
    assert answer.status == "answered"
    assert "audit" not in map(role_of, model.requests)


def test_a_word_added_to_a_statement_is_audited_against_what_the_tools_gave(ask, model):
    ask(CASH, "The portfolio is worth {FUND.nav}. Wow.")
    request = model.requests[-1]
    real = [each["text"] for each in audited_in(request) if each not in planted_in(request)]
    assert real == ["The portfolio is worth $15,000.00. Wow."]
    assert "{FUND.nav} value: $15,000.00" in request.task
    assert "summary: The value and cash of the portfolio" in request.task
    assert "`advice`" in request.system


@pytest.mark.parametrize("audit", [lambda request: Reply("down", status=500), auditing(misses=1), auditing("zebras")])
def test_if_the_audit_fails_the_tools_statements_stand_in(ask, model, audit):
    model.audit = audit
    answer = ask(WORDED)
    assert answer.text.startswith("The portfolio is worth $15,000.00.")
    assert answer.status == "partial"
    assert answer.model == "rules"
    assert "zebras" not in answer.model_dump_json()


@pytest.mark.parametrize("words", ["You should sell Alder.", "I have recorded the sale.", "Gains are guaranteed."])
def test_advice_promises_and_claims_of_a_change_are_blocked_whatever_the_auditor_says(ask, words):
    assert ask("It comes to {FUND.nav}.", words).text == "It comes to $15,000.00."


def test_an_answer_goes_to_no_server_but_the_one_that_wrote_it(ask, home, model):
    with ModelServer(auditing()) as elsewhere:
        own = {"name": "anthropic/claude-haiku-5-5", "base_url": model.url + "/v1"}
        home.configure(models={"base_url": elsewhere.url, "ask": own})
        assert ask(WORDED).status == "answered"
    assert elsewhere.requests == []
