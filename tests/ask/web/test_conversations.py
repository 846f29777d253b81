import sqlite3
from contextlib import closing

import pytest

from paperfund.ask.setup import Options, open_agent
from tests.ask.conftest import NOW, calling, saying
from tests.support.funds import paperfund
from tests.support.serving import serving

ANN, BOB = ({"X-Visitor": name * 6} for name in ("ann", "bob"))
TAX = {"values": {"wages": "140k", "year": "2026"}}


def served(home, **more):
    return serving(open_agent(Options(home.folder, is_served=True, **more), lambda: NOW))


@pytest.fixture
def paid(home, model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test")
    home.configure(models=model.settings)
    model.turns = [saying("Ask me about the figures.")]
    return model


def test_conversations_are_listed_and_read_back_whole_after_a_restart(mine):
    with serving(mine()) as client:
        first = client.post("/chat", json={"question": "What are the holdings?", "conversation": "a/b c"}).json()
        other = client.post("/forms/tax", json=TAX).json()
        plan = {"values": {"age": "58", "savings": "100k"}, "conversation": "a/b c"}
        second = client.post("/forms/retirement", json=plan).json()
        client.post("/feedback", json={"trace_id": second["trace_id"], "helpful": False})
    with serving(mine()) as client:
        listed, past = client.get("/conversations").json(), client.get("/conversations/a%2Fb c").json()
    assert [(each["id"], each["title"], each["questions"]) for each in listed] == [
        ("a/b c", "What are the holdings?", 2),
        (other["conversation"], "Tax: wages 140k, year 2026", 1),
    ]
    assert [(each["answer"], each["helpful"]) for each in past] == [(first, None), (second, False)]
    assert second["worksheets"][0]["projection"]


def test_deleting_erases_every_word_and_frees_no_budget(mine, paid, tmp_path):
    paid.turns = [calling("change_property", action="add", name="Zanzibar", value="1m"), saying("Please confirm.")]
    with serving(mine(allow_writes=True)) as client:
        answer = client.post("/chat", json={"question": "Add my house in Zanzibar.", "conversation": "c"}).json()
        rating = {"trace_id": answer["trace_id"], "helpful": True, "comment": "Zanzibar!"}
        client.post("/feedback", json=rating)
        kept, costs = client.post("/forms/tax", json=TAX).json(), client.get("/costs").json()
        assert [client.delete("/conversations/c").status_code for _ in range(2)] == [200, 404]
        assert [each["id"] for each in client.get("/conversations").json()] == [kept["conversation"]]
        assert client.post(f"/proposals/{answer['proposal']['id']}/confirm").status_code == 400
        assert client.post("/feedback", json=rating).status_code == 400
        assert client.get("/costs").json() == costs
    with mine() as agent:
        assert agent.private.calls.spend("", this_month=True).period_micros == answer_micros(answer) > 0
    assert b"zanzibar" not in (tmp_path / "home/private.db").read_bytes().lower()


def answer_micros(answer):
    return round(float(answer["cost"]) * 1e6)


def test_a_served_fund_has_no_property_unless_it_is_asked_to(home):
    paperfund(
        "property", "add", "Lakeside", "--value", "450k", "--mortgage", "200k", "--rate", "3%", "--years-left", "20"
    )
    for with_property in (False, True):
        with served(home, with_property=with_property, allow_writes=True) as client:
            tools = client.get("/about").json()["tools"]
            worth = client.post("/forms/net_worth", json={"values": {"cash": "1000"}}).json()
            removal = {"values": {"action": "remove", "name": "Lakeside"}}
            replies = [
                client.get("/properties"),
                client.post("/forms/change_property", json=removal),
                client.post("/forms/equity", json={"values": {}}),
            ]
        assert ["properties" in tools, "change_property" in tools] == [with_property] * 2
        assert ("$251,000" in worth["text"], "Lakeside" in str(worth)) == (with_property, with_property)
        assert [reply.is_success for reply in replies] == [with_property] * 3


def test_a_served_fund_shows_nothing_from_elsewhere_and_its_budget_counts_it_all(home, mine, paid, tmp_path):
    elsewhere = []
    for options in Options(home.folder), Options(home.folder, is_served=True, with_property=True):
        with open_agent(options, lambda: NOW) as agent:
            for visitor in "", ANN["X-Visitor"]:
                elsewhere.append(agent.ask("My mortgage is secret.", "c", visitor=visitor))
                agent.rate(elsewhere[-1].trace_id, True)
    with mine() as agent:
        elsewhere.append(agent.ask("My holdings are secret.", "c"))
    with served(home) as client:
        assert client.get("/conversations", headers=ANN).json() == []
        assert client.delete("/conversations/c", headers=ANN).status_code == 404
        assert client.get("/feedback").json()["helpful"] == 0
        assert client.post("/feedback", json={"trace_id": elsewhere[0].trace_id, "helpful": False}).status_code == 400
        paid.requests.clear()
        own = [client.post("/chat", json={"question": "Hi", "conversation": "c"}, headers=h).json() for h in (ANN, {})]
        assert not [request for request in paid.requests if "secret" in request.task]
        costs, metrics = client.get("/costs").json(), client.get("/metrics").text
        assert float(costs["total"]) == float(costs["this_month"]) == sum(map(answer_micros, own)) / 1e6
        assert f"paperfund_model_requests_total {len(paid.requests)}.0" in metrics
        assert sum(float(line.split()[1]) for line in metrics.splitlines() if line.startswith("paperfund_ques")) == 2

        with closing(sqlite3.connect(tmp_path / "home/private.db")) as connection, connection:
            connection.execute("UPDATE attempts SET cost_micros = 777000000 WHERE rowid = 1")
        warnings = " ".join(client.post("/chat", json={"question": "Hi"}).json()["warnings"])
    assert "this month's budget does not cover it" in warnings
    assert "777" not in warnings


def test_visitors_of_a_served_fund_have_their_own_conversations(home):
    with served(home) as client:
        client.post("/forms/tax", json=TAX | {"conversation": "c"}, headers=ANN)
        assert client.get("/conversations", headers=BOB).json() == []
        for method in ("GET", "DELETE"):
            tried = [client.request(method, "/conversations/c", headers=h) for h in (BOB, {}, {"X-Visitor": "a"})]
            assert [reply.status_code for reply in tried] == [404, 400, 400]
        assert "X-Visitor" in client.get("/conversations").json()["message"]
        assert len(client.get("/conversations/c", headers=ANN).json()) == 1


@pytest.mark.parametrize("flags", [(), ("--with-property",)])
def test_the_command_shares_a_fund_and_offers_property_only_when_told_to(home, monkeypatch, flags):
    def create_app(agent, *_):
        seen.append((agent.audience.is_shared, agent.offers_property))
        raise KeyboardInterrupt

    seen = []
    monkeypatch.setattr("paperfund.ask.web.app.create_app", create_app)
    assert home("serve", "--port", 0, *flags).code == 0
    assert seen == [(True, bool(flags))]
