"""What goes over the wire, and what is recorded of a good reply."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from paperfund.gateway.calls import AuthoredReply, Prompt, Usage
from paperfund.gateway.errors import ModelError, PromptTooLong
from tests.support.gateway_rig import GOOD, KEY, PROMPT, SHAPE, USUAL_COST, Pick
from tests.support.model_server import Reply

TABLE = Prompt("AAA|-12.34%|1,234.56|0.78\n" * 300, "Pick one.")


def test_a_good_reply_is_parsed_and_recorded(rig, server, provider, capfd):
    answer = rig.ask(rig.model(provider))

    assert answer == AuthoredReply(Pick(**GOOD), f"{provider}/first")
    [request] = server.requests
    assert request.model == "first"
    assert request.system == PROMPT.shared
    assert request.schema == SHAPE.schema()
    assert request.task.startswith(PROMPT.task)
    assert '"colour":{"type":"string","enum":["red","green"]}' in request.task
    [attempt] = rig.log.attempts
    sent = {"system": request.system, "user": request.task, "schema": request.schema, "cache": False, "longest": {}}
    assert json.loads(attempt.request) == sent
    outcome = attempt.outcome
    assert outcome.status == "accepted"
    assert outcome.reply == json.dumps(GOOD)
    assert outcome.usage == Usage(100, 20)
    assert outcome.cost_micros == USUAL_COST
    assert capfd.readouterr() == ("", "")


def test_an_accepted_call_is_never_asked_again_even_of_another_model(rig, server):
    first = rig.ask()
    assert rig.ask(rig.model(name="second")) == first
    assert len(server.requests) == 1


def test_a_stored_reply_that_no_longer_fits_is_an_error_not_a_new_request(rig, server):
    class Stricter(Pick):
        reason: str

    rig.ask()
    with pytest.raises(ModelError, match="stored judge reply"):
        rig.gateway().ask(KEY, PROMPT, replace(SHAPE, model=Stricter))
    assert len(server.requests) == 1


def test_claude_gets_its_effort_params_and_cache_marker(rig, server):
    model = rig.model(effort="low", params={"metadata": {"user_id": "me"}}, max_output_tokens=30_000)
    rig.ask(model, prompt=replace(PROMPT, cache=True))

    body = server.requests[0].body
    assert body["output_config"]["effort"] == "low"
    assert body["metadata"] == {"user_id": "me"}
    assert body["max_tokens"] == 30_000
    assert body["system"][0]["cache_control"] == {"type": "ephemeral"}


def test_claude_is_not_asked_to_cache_by_default(rig, server):
    rig.ask()
    assert b"cache_control" not in server.requests[0].raw


def test_litellm_gets_its_effort_params_and_output_limit(rig, server):
    rig.ask(rig.model("openai", "o3", effort="low", params={"seed": 7}, max_output_tokens=500))
    body = server.requests[0].body
    assert body["reasoning_effort"] == "low"
    assert body["seed"] == 7
    assert body["max_completion_tokens"] == 500


def test_params_can_replace_the_response_format(rig, server):
    rig.ask(rig.model("openai", params={"response_format": {"type": "json_object"}}))
    assert server.requests[0].body["response_format"] == {"type": "json_object"}


def test_an_empty_prefix_is_left_out(rig, server, provider):
    rig.ask(rig.model(provider), prompt=Prompt("", "Pick one.", cache=True))
    assert b"system" not in server.requests[0].raw


def test_claudes_cached_tokens_are_priced_as_such(rig):
    rig.script(Reply(GOOD, input_tokens=1300, cache_write_tokens=200, cache_read_tokens=1000))
    rig.ask(rig.model(name="claude-sonnet-5-5", price=None))

    [outcome] = rig.log.outcomes
    assert outcome.usage == Usage(1300, 20, 200, 1000)
    assert outcome.cost_micros == 100 * 2 + 200 * 2.5 + 1000 * 0.1 + 20 * 10


def test_openais_cached_tokens_are_priced_as_such(rig):
    rig.script(Reply(GOOD, input_tokens=1100, cache_read_tokens=1000))
    rig.ask(rig.model("openai", "gpt-4o-mini", price=None))
    assert rig.log.outcomes[0].cost_micros == 15 + 75 + 12


@pytest.mark.parametrize("local", ["ollama", "ollama_chat", "lm_studio", "hosted_vllm"])
def test_local_models_are_free_and_need_no_key(rig, local):
    assert rig.ask(rig.model(local, price=None)).model == f"{local}/first"
    assert rig.log.peak_micros == rig.log.outcomes[0].cost_micros == 0


@pytest.mark.parametrize(("window", "sent"), [(None, 16_384), (8192, 8192)])
def test_ollama_is_told_its_window_and_a_reply_limit_that_fits_it(rig, server, window, sent):
    rig.ask(rig.model("ollama_chat", context_window=window))
    options = server.requests[0].body["options"]
    assert options["num_ctx"] == sent
    assert 7000 < options["num_predict"] <= min(8000, sent - len(server.requests[0].text) // 3)


@pytest.mark.parametrize(
    ("family", "variable"),
    [
        ("anthropic", "ANTHROPIC_BASE_URL"),
        ("openai", "OPENAI_BASE_URL"),
        ("openai", "OPENAI_API_BASE"),
        ("ollama_chat", "OLLAMA_API_BASE"),
    ],
)
def test_the_usual_address_variables_are_honoured(rig, server, family, variable):
    secrets = {variable: f"{server.url}/v1/", "ANTHROPIC_API_KEY": "a", "OPENAI_API_KEY": "o"}
    rig.ask(rig.model(family, base_url=None), secrets=secrets)
    assert len(server.requests) == 1


def test_a_table_that_cannot_fit_is_never_sent(rig, server):
    # At the four characters a token that suit prose, this table would seem to fit.
    gateway = rig.gateway(rig.model(context_window=4096))

    assert gateway.fits(KEY.role, PROMPT, SHAPE)
    assert not gateway.fits(KEY.role, TABLE, SHAPE)
    with pytest.raises(PromptTooLong, match="context_window"):
        gateway.ask(KEY, TABLE, SHAPE)
    assert server.requests == rig.log.attempts == []


def test_a_prompt_too_long_for_one_model_goes_to_the_next(rig, server):
    rig.ask(rig.model(context_window=4096), rig.model(name="roomy"), prompt=TABLE)
    assert [request.model for request in server.requests] == ["roomy"]


COLD_START = """
import importlib, pkgutil, sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
import paperfund.gateway as package
from tests.support.gateway_rig import *

for module in pkgutil.iter_modules(package.__path__, "paperfund.gateway."):
    importlib.import_module(module.name)
url = sys.argv[1]
rig = Rig(SimpleNamespace(url=url))
rig.gateway(rig.model("openai", "gpt-4o-mini", price=None)).check()
assert not sys.modules.keys() & {"anthropic", "litellm", "openai"}

def fence(event, args):
    if event == "socket.getaddrinfo" and f"http://{args[0]}:{args[1]}" != url:
        print("strayed to", args[:2])
        raise OSError
sys.addaudithook(fence)

def ask(n):
    model = rig.model(["anthropic", "openai", "ollama_chat"][n % 3])
    return rig.gateway(model, retries=0).ask(CallKey("day", "judge", n), PROMPT, SHAPE)
with ThreadPoolExecutor(6) as pool:
    list(pool.map(ask, range(6)))
"""


@pytest.mark.long
def test_clients_load_only_when_needed_silently_and_from_many_threads_at_once(server, pytestconfig):
    command = [sys.executable, "-c", COLD_START, server.url]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0
    assert done.stdout == ""
    assert done.stderr == ""
    assert len(server.requests) == 6
