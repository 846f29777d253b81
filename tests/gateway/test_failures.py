"""Retries, repairs and fallbacks, and what each kind of failure costs."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from paperfund.gateway.errors import ModelError
from tests.support.gateway_rig import GOOD, KEY, PROMPT, SHAPE, USUAL_COST
from tests.support.model_server import Reply

FOR_EVER = 3600


@pytest.mark.parametrize("status", [408, 429, 500, 529])
def test_a_passing_error_is_retried_and_costs_nothing(rig, provider, status):
    rig.script(Reply("busy", status), GOOD)
    rig.ask(rig.model(provider))
    assert [(o.status, o.cost_micros) for o in rig.log.outcomes] == [("error", 0), ("accepted", USUAL_COST)]


def test_only_the_gateway_retries(rig, server, provider, capfd):
    rig.script(Reply("on fire", 500))
    with pytest.raises(ModelError, match=r"first: the server failed \(HTTP 500\): on fire\. Try again later"):
        rig.ask(rig.model(provider), retries=2)
    assert len(server.requests) == len(rig.log.attempts) == 3
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("status", "message", "cure"),
    [
        (401, "invalid key", "in the environment or .env"),
        (402, "pay up", "Add credit"),
        (400, "Your credit balance is too low", "Add credit"),
        (429, "insufficient_quota", "Add credit"),
        (404, "no such model", "Check its name"),
        (400, "prompt is too long", "Set context_window"),
        (400, "bad parameter", "name and settings"),
    ],
)
def test_a_hopeless_error_is_not_retried_and_names_its_cure(rig, server, provider, status, message, cure):
    rig.script(Reply(message, status))
    with pytest.raises(ModelError) as raised:
        rig.ask(rig.model(provider))
    assert message in str(raised.value)
    assert cure in str(raised.value)
    assert len(server.requests) == 1
    assert rig.log.outcomes[0].cost_micros == 0


def test_fallbacks_are_tried_in_order_and_the_one_that_answered_is_named(rig, server):
    rig.script(Reply("no", 401), Reply("down", 503), Reply("down", 503), GOOD)
    first = rig.model()
    answer = rig.ask(first, first, rig.model("openai", "second"), rig.model("ollama", "third"), retries=1)
    assert answer.model == "ollama/third"
    assert [request.model for request in server.requests] == ["first", "second", "second", "third"]


def test_the_error_tells_what_befell_each_model(rig):
    rig.script(Reply("no", 401), Reply("gone", 404))
    with pytest.raises(ModelError, match=r"first: the key .*ANTHROPIC_API_KEY.*second: the model was not"):
        rig.ask(rig.model(), rig.model(name="second"))


@pytest.mark.parametrize("family", ["anthropic", "openai"])
@pytest.mark.parametrize(
    ("bad", "problem"),
    [
        (Reply(GOOD, stop="length"), "cut off"),
        (Reply("I will not.", stop="refusal"), "refused"),
        (Reply({"colour": "red"}), "score is missing"),
        (Reply("Red, I think."), "no JSON object"),
        (Reply(""), "no JSON object"),
    ],
)
def test_a_bad_reply_is_paid_for_repaired_once_and_then_falls_back(rig, server, family, bad, problem):
    rig.script(bad, bad, GOOD)
    assert rig.ask(rig.model(family), rig.model(name="second")).model == "anthropic/second"

    assert rig.log.statuses == ["rejected", "rejected", "accepted"]
    assert {outcome.cost_micros for outcome in rig.log.outcomes} == {USUAL_COST}
    assert problem in rig.log.outcomes[0].problem
    assert [problem in request.task for request in server.requests] == [False, True, False]


def test_a_repair_can_succeed(rig, provider):
    rig.script(Reply('{"colour": "re', stop="length"), GOOD)
    assert rig.ask(rig.model(provider), retries=0).value.colour == "red"


@pytest.mark.parametrize(
    "broken",
    [
        Reply(raw_body="<html>Welcome</html>"),
        Reply(raw_body="{}"),
        Reply(raw_body="[1]"),
        Reply(raw_body=b"\xff\xfe\x00"),
        Reply(hang_up=True),
    ],
)
def test_a_broken_answer_is_retried_and_stays_charged(rig, server, provider, broken):
    rig.script(broken, GOOD)
    rig.ask(rig.model(provider))
    assert rig.log.statuses == ["error", "accepted"]
    assert len(server.requests) == 2
    assert rig.log.attempts[0].charged_micros == rig.log.attempts[0].reserved_micros > 0


@pytest.mark.parametrize("family", ["anthropic", "openai"])
def test_a_reply_without_usage_stays_charged(rig, family):
    rig.script(Reply(GOOD, usage=False))
    rig.ask(rig.model(family))
    assert rig.log.attempts[0].charged_micros == rig.log.attempts[0].reserved_micros > USUAL_COST


@pytest.mark.parametrize("slow", [Reply(GOOD, delay=FOR_EVER), Reply(raw_body=" " * 10**6, trickle=0.01)])
def test_a_hung_or_trickling_request_times_out_and_stays_charged(rig, provider, slow):
    rig.script(slow)
    with pytest.raises(ModelError, match=r"timed out after 0\.2 s.*raise timeout"):
        rig.ask(rig.model(provider, timeout=0.2), retries=0)
    assert rig.log.outcomes[0].cost_micros == rig.log.attempts[0].reserved_micros > 0


def test_a_refused_connection_is_retried_and_costs_nothing(rig, provider):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        rig.own_urls.append(url)
        with pytest.raises(ModelError, match="could not be reached") as raised:
            rig.ask(rig.model(provider, base_url=url), retries=1)
    assert [outcome.cost_micros for outcome in rig.log.outcomes] == [0, 0]
    assert url not in str(raised.value)


def test_a_request_that_the_client_cannot_make_is_not_retried_and_costs_nothing(rig):
    with pytest.raises(ModelError, match="could not be made"):
        rig.ask(rig.model("no_such_provider"))
    assert [outcome.cost_micros for outcome in rig.log.outcomes] == [0]


@pytest.mark.parametrize("header", [str(FOR_EVER), "Fri, 01 Jan 2100 00:00:00 GMT", "nan", "-1", "soon"])
def test_no_retry_after_can_stall_a_call(rig, header):
    rig.script(Reply("slow down", 429, {"retry-after": header}), GOOD)
    assert rig.ask(max_wait=0.01).value.colour == "red"


def ask_then_close(gateway, once: threading.Event) -> None:
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(gateway.ask, KEY, PROMPT, SHAPE)
        try:
            assert once.wait(120)
            with pytest.raises(TimeoutError):
                asking.result(0.3)
        finally:
            gateway.close()
        with pytest.raises(ModelError, match="stopped"):
            asking.result(60)


def test_retry_after_is_obeyed_until_the_gateway_closes(rig, server, provider):
    asked = threading.Event()
    server.reply = lambda _: asked.set() or Reply("slow down", 429, {"retry-after": str(FOR_EVER)})
    ask_then_close(rig.gateway(rig.model(provider), max_wait=FOR_EVER), asked)
    assert len(server.requests) == 1


def test_closing_abandons_a_hung_request_which_stays_charged(rig, server):
    asked = threading.Event()
    server.reply = lambda _: asked.set() or Reply(GOOD, delay=FOR_EVER)
    ask_then_close(rig.gateway(rig.model(), rig.model(name="second")), asked)
    [attempt] = rig.log.attempts
    assert attempt.charged_micros == attempt.reserved_micros > 0


def test_a_closed_gateway_starts_nothing(rig, server):
    gateway = rig.gateway()
    gateway.close()
    with pytest.raises(ModelError, match="stopped"):
        gateway.ask(KEY, PROMPT, SHAPE)
    assert server.requests == rig.log.attempts == []
