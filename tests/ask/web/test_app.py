import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import replace
from threading import Event

import httpx
import pytest

from paperfund.ask.setup import Options, open_agent
from paperfund.ask.web.access import Access
from paperfund.ask.web.errors import Refusal
from paperfund.ask.web.request_limits import RateLimiter
from paperfund.fund.errors import BadInput
from tests.support.collector import Collector
from tests.support.fake_ghostfolio import FakeGhostfolio
from tests.support.serving import RECORD, TOKEN, hold_back, serving, writing_to

WORTH = {"question": "What is it worth?"}
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def events(lines):
    for line in lines:
        if line.startswith("event: "):
            yield line.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))


def problem(response):
    assert response.json().keys() == {"error", "message"}
    assert "default-src 'none'" in response.headers["content-security-policy"]
    return response.status_code, response.json()["error"]


def test_a_conversation_is_answered_with_its_facts_and_counted(mine):
    with serving(mine()) as client:
        first = client.post("/chat", json={"question": "What is the price of Alder?"}).json()
        second = client.post("/chat", json={"question": "And Birchwood?", "conversation": first["conversation"]}).json()
        metrics, health, routes = client.get("/metrics"), client.get("/health"), client.get("/openapi.json")
    assert "$120.00" in first["text"]
    assert ("Birchwood", 40) in [(fact["name"], fact["value"]) for fact in second["citations"]]
    assert [use["name"] for use in second["tools"]] == ["quote"]
    assert metrics.headers["content-type"].startswith("text/plain; version=0.0.4")
    assert 'paperfund_questions_total{status="answered"} 2.0\n' in metrics.text
    assert "paperfund_tool_calls_total 2.0\n" in metrics.text
    assert health.json() == {"status": "ok"}
    assert {path: sorted(methods) for path, methods in routes.json()["paths"].items()} == {
        "/chat": ["post"],
        "/chat/stream": ["post"],
        "/proposals/{proposal_id}/confirm": ["post"],
        "/proposals/{proposal_id}/decline": ["post"],
        "/feedback": ["get", "post"],
        "/forms/{tool}": ["post"],
        "/conversations/{conversation}": ["delete", "get"],
    } | {
        path: ["get"] for path in ("/about", "/health", "/metrics", "/costs", "/forms", "/properties", "/conversations")
    }


def test_every_example_is_answered_with_no_model(home):
    home.run("2024-06-03", "2024-06-04")
    with serving(open_agent(Options(home.folder))) as client:
        examples = client.get("/about").json()["examples"]
        used = [client.post("/chat", json={"question": each}).json()["tools"] for each in examples]
    expected = ["decision", "scorecard", "holdings", "risk", "performance", "dividends", "offer", "retirement"]
    assert [[(use["name"], use["ok"]) for use in uses] for uses in used] == [[(name, True)] for name in expected]


def test_steps_stream_as_they_happen_unchecked_words_never_do_and_the_spend_is_reported(home, mine, model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test")
    home.configure(models=model.settings)
    model.turns = [{"calls": [{"tool": "summary"}]}, {"answer": ["Cash is {FUND.cash}.", "Alder rose 73.1% today."]}]
    hold_back(model, released := Event())
    with serving(mine(), questions_at_once=1) as client:
        with client.stream("POST", "/chat/stream", json=WORTH) as response:
            stream = events(response.iter_lines())
            assert next(stream) == ("step", {"step": "reason", "tool": None, "ok": None})
            assert [problem(client.post(path, json=WORTH)) for path in ("/chat", "/chat/stream")] == [(429, "busy")] * 2
            released.set()
            *steps, (last, answer) = stream
        costs = client.get("/costs").json()
        assert client.post("/chat", json=WORTH).status_code == 200
    assert response.headers["content-type"].startswith("text/event-stream")
    assert [step["step"] for _, step in steps] == ["act", "observe", "reason", "verify"]
    assert last == "answer"
    assert answer["text"] == "Cash is $1,000.00."
    assert answer["status"] == "partial"
    assert "73.1" not in str([steps, answer])
    assert float(costs["total"]) == float(costs["this_month"]) == float(answer["cost"]) > 0
    assert [(each["model"], each["requests"]) for each in costs["by_model"]] == [(model.settings["default"], 4)]


def test_an_unforeseen_error_is_json_or_an_event_and_holds_no_detail(mine):
    def broken():
        raise KeyError("something private")

    with mine() as agent, serving(nullcontext(replace(agent, today=broken))) as client:
        plain, streamed = client.post("/chat", json=WORTH), client.post("/chat/stream", json=WORTH)
    assert problem(plain) == (500, "failed")
    assert list(events(streamed.iter_lines())) == [("error", plain.json())]
    assert "private" not in plain.text


def test_a_proposal_is_carried_out_once_and_only_when_confirmed(home):
    with FakeGhostfolio() as ghostfolio, serving(writing_to(ghostfolio, home)) as client:
        kept, dropped = (client.post("/chat", json={"question": RECORD}).json()["proposal"]["id"] for _ in range(2))
        assert client.post(f"/proposals/{dropped}/decline").json() == {"message": "Nothing was changed."}
        assert problem(client.post(f"/proposals/{dropped}/confirm")) == (400, "bad_input")
        assert problem(client.get(f"/proposals/{kept}/confirm")) == (405, "wrong_method")
        assert client.post(f"/proposals/{kept}/confirm", headers={"Origin": "https://other.test"}).status_code == 403
        assert ghostfolio.writes == []
        assert "Recorded in Ghostfolio: BUY 2 MSFT" in client.post(f"/proposals/{kept}/confirm").json()["message"]
        assert problem(client.post(f"/proposals/{kept}/confirm")) == (400, "bad_input")
    assert [(body["symbol"], body["quantity"], body["unitPrice"]) for *_, body in ghostfolio.writes] == [
        ("MSFT", 2, 410.5)
    ]


@pytest.mark.parametrize("allowed", [False, True], ids=["personal", "personal and allowed"])
def test_thumbs_are_summed_and_reach_langfuse_only_where_traces_may(home, mine, allowed):
    with Collector() as collector:
        home.write(".env", collector.dotenv())
        with serving(mine(allow_traces=allowed)) as client:
            assert client.get("/feedback").json() == {"helpful": 0, "unhelpful": 0, "helpful_share": None}
            up, down = (client.post("/chat", json=WORTH).json()["trace_id"] for _ in range(2))
            for trace_id, helpful in [(up, True), (down, True), (down, False)]:
                client.post("/feedback", json={"trace_id": trace_id, "helpful": helpful, "comment": "About Alder"})
            assert client.get("/feedback").json() == {"helpful": 1, "unhelpful": 1, "helpful_share": 0.5}
            assert problem(client.post("/feedback", json={"trace_id": "none", "helpful": True})) == (400, "bad_input")
    scores = {score["traceId"]: score["value"] for score in collector.scores if score["name"] == "helpful"}
    assert scores == ({up: 1, down: 0} if allowed else {})
    assert bool(collector.bodies) == allowed
    assert b"Alder" not in b"".join(collector.bodies)


def test_bad_requests_are_refused_with_a_cause(mine):
    as_json = {"Content-Type": "application/json"}
    with serving(mine()) as client:
        for body, cause in [
            (b"{", "not a JSON object"),
            (b"[]", "not a JSON object"),
            (b"\xff\xfe\xfd", "not a JSON object"),
            (b'{"question": "  "}', "'question' is not allowed: string should have at least 1 character"),
            (b'{"question": "\\ud800"}', "'question'"),
            (b'{"question": "Cash?", "model": "other"}', "'model'"),
            (json.dumps({"question": "x" * 2001}), "at most 2000"),
        ]:
            response = client.post("/chat", content=body, headers=as_json)
            assert problem(response) == (400, "bad_input"), body
            assert cause in response.json()["message"]
        assert problem(client.post("/chat", content=json.dumps(WORTH))) == (400, "bad_input")
        assert problem(client.post("/chat", json={"question": "x" * 40_000})) == (413, "too_large")
        chunked = client.post("/chat", content=iter([b" " * 10_000] * 4), headers=as_json)
        assert "content-length" not in chunked.request.headers
        assert problem(chunked) == (413, "too_large")
        assert client.post("/chat", content=json.dumps({"question": "🙂" * 2000}), headers=as_json).status_code == 200
        for path in ("/docs", "/redoc", "/static/%2e%2e/app.py"):
            assert problem(client.get(path)) == (404, "not_found")


def test_foreign_hosts_and_origins_are_refused(mine):
    with serving(mine()) as client:
        port = client.base_url.port
        for host in ("other.test", f"localhost.other.test:{port}", f"other.test@localhost:{port}", "192.0.2.1"):
            assert problem(client.get("/", headers={"Host": host})) == (403, "foreign_host")
        for host in (f"localhost:{port}", f"[::1]:{port}"):
            assert client.get("/about", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200
        for origin in ("https://other.test", "null", f"http://127.0.0.1:{port + 1}"):
            assert problem(client.post("/chat", json=WORTH, headers={"Origin": origin})) == (403, "foreign_origin")
        from_a_link = {"Sec-Fetch-Site": "cross-site"}
        assert problem(client.get("/costs", headers=from_a_link)) == (403, "foreign_origin")
        assert client.get("/", headers=from_a_link).status_code == 200


def test_beyond_loopback_all_but_the_page_and_health_needs_the_token_and_the_rate_is_limited(mine):
    with serving(mine(), Access("0.0.0.0", TOKEN, ("fund.test",)), requests_a_minute=18) as client:
        paths = client.get("/openapi.json").json()["paths"]
        for path in paths.keys() - {"/health"}:
            assert {problem(client.request(method, path)) for method in paths[path]} == {(401, "token_needed")}
        for wrong in (f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode()):
            assert problem(client.get("/about", headers={"Authorization": wrong})) == (401, "token_needed")
        assert problem(client.get("/about")) == (429, "too_many_requests")
        assert [client.get(path).status_code for path in ("/", "/health", "/static/site.css")] == [200] * 3
        hosts = ["fund.test", "192.0.2.1:8000", "other.test"]
        assert [client.get("/about", headers=BEARER | {"Host": host}).status_code for host in hosts] == [200, 200, 403]
        assert [client.get("/about", headers=BEARER).status_code for _ in range(17)] == [200] * 16 + [429]


def test_the_rate_is_of_the_last_minute():
    rate = RateLimiter(2, iter([0, 30, 45, 60, 61]).__next__)
    waits = []
    for _ in range(5):
        try:
            rate.count_one()
            waits.append(None)
        except Refusal as refusal:
            waits.append(refusal.headers["Retry-After"])
    assert waits == [None, None, "15", None, "29"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (("0.0.0.0",), "needs a token"),
        (("::",), "needs a token"),
        (("",), "needs a token"),
        (("127.0.0.1", None, ("fund.test",)), "needs a token"),
        (("127.0.0.1", TOKEN, ("https://fund.test",)), "bare name"),
        (("0.0.0.0", "short"), "16 or more"),
    ],
)
def test_there_is_no_open_access_without_a_sound_token(given, cause):
    with pytest.raises(BadInput, match=cause):
        Access(*given)


def test_the_command_will_not_start_on_a_port_in_use_or_under_a_public_name_with_no_token(home, monkeypatch):
    monkeypatch.delenv("PAPERFUND_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        in_use, public = home("serve", "--port", port), home("serve", "--port", port, "--allow-host", "fund.test")
    assert in_use.code == 2
    assert public.code == 2
    assert f"Port {port} is in use" in in_use.err
    assert "Set PAPERFUND_TOKEN" in public.err


def test_the_command_serves_until_it_is_stopped_and_never_prints_the_token(home):
    command = [sys.executable, "-m", "paperfund", "serve", "--debug", "--port", "0", "--fund", home.folder]
    command += ["--portfolio", home.folder / "mine.json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | {"PAPERFUND_TOKEN": TOKEN}, **pipes) as server:
        try:
            greeting = server.stdout.readline()
            address = next(word for word in greeting.split() if word.startswith("http://127.0.0.1:"))
            assert httpx.post(f"{address}chat", json=WORTH, timeout=60).status_code == 401
            assert "$15,000" in httpx.post(f"{address}chat", json=WORTH, headers=BEARER, timeout=60).json()["text"]
        finally:
            server.send_signal(signal.SIGTERM)
        assert server.stdout.read() == "Whoever can ask it can also read your property records.\n"
        assert server.wait() == 0
    assert TOKEN not in greeting
