"""What particular providers need, through their real clients on loopback."""

from dataclasses import replace

import pytest

from paperfund.desk.replies import AuditReply, NoteReply
from paperfund.gateway.budget import Budget
from paperfund.gateway.errors import ModelError
from paperfund.gateway.models import Model
from paperfund.gateway.output_schema import OutputSchema
from paperfund.gateway.providers.catalog import look_up
from paperfund.gateway.waits import Waiter
from paperfund.settings.loader import load_settings, parse_settings
from tests.support.funds import paperfund
from tests.support.gateway_rig import GOOD, KEY, PROMPT
from tests.support.model_server import Reply

CUT_OFF = Reply('{"colour": "r', stop="length")


def sent(server):
    return [(r.body["output_config"].get("effort"), r.body["max_tokens"]) for r in server.requests]


@pytest.mark.parametrize(
    ("name", "tries"),
    [("claude-sonnet-5-5", [("medium", 8000), ("low", 8000)]), ("claude-haiku-4-5", [(None, 8000), (None, 16000)])],
)
def test_a_cut_off_reply_is_tried_again_with_less_thinking_or_more_room(rig, server, name, tries):
    rig.script(CUT_OFF, GOOD)
    rig.ask(rig.model(name=name))
    assert sent(server) == tries


def test_more_room_is_not_taken_at_the_price_of_the_call(rig, server):
    rig.script(CUT_OFF, GOOD)
    rig.ask(budget=Budget(100_000, 10**9))
    assert sent(server) == [(None, 8000)] * 2


def test_one_effort_serves_every_hosted_model_that_takes_one():
    models = 'effort = "high"\nfallback = ["anthropic/claude-haiku-4-5", "openai/o3", "ollama_chat/qwen3"]'
    route = parse_settings(f'[fund]\nuniverse = ["A"]\n[models]\n{models}', "").models.route("manager")
    assert [model.effort for model in route] == ["high", None, "high", None]


@pytest.mark.parametrize(
    ("status", "retries", "fallbacks", "tries"), [(529, 3, 0, 13), (429, 0, 0, 1), (529, 3, 1, 17)]
)
def test_a_busy_provider_is_given_minutes(rig, server, monkeypatch, status, retries, fallbacks, tries):
    waits = []
    monkeypatch.setattr(Waiter, "sleep", lambda self, seconds: waits.append(seconds))
    rig.script(Reply("busy", status))
    with pytest.raises(ModelError):
        rig.ask(rig.model(), *[rig.model(name="spare")] * fallbacks, retries=retries, backoff=1)
    assert len(server.requests) == tries
    assert (sum(waits) > 300) == bool(retries)


@pytest.mark.parametrize(("provider", "formats"), [("deepseek", []), ("openai", ["json_schema"])])
def test_a_server_that_takes_no_schema_is_asked_for_plain_json(rig, server, provider, formats):
    server.reply = lambda request: (
        Reply("This response_format type is unavailable now", 400) if request.schema else GOOD
    )
    assert rig.ask(rig.model(provider, "deepseek-chat")).value.colour == "red"
    assert [request.body["response_format"]["type"] for request in server.requests] == [*formats, "json_object"]


def test_ollama_does_not_think_and_its_lists_are_bounded(rig, server):
    rig.script({"summary": "", "points": []})
    rig.gateway(rig.model("ollama_chat", "qwen3")).ask(KEY, PROMPT, OutputSchema(NoteReply, longest={"evidence": 5}))
    rig.gateway().ask(replace(KEY, round=2), PROMPT, OutputSchema(NoteReply, longest={"evidence": 5}))
    ollama, claude = server.requests
    assert ollama.body["think"] is False
    assert ollama.raw.count(b"maxItems") == 2
    assert claude.raw.count(b"maxItems") == 0


def test_letter_case_changes_no_choice():
    point = NoteReply(summary="", points=[{"ticker": "aapl", "stance": "Negative"}]).points[0]
    assert point.ticker == "AAPL"
    assert point.stance == "negative"
    assert AuditReply(problems=[{"kind": "False_Trade"}]).problems[0].kind == "false_trade"


def test_claude_has_its_price_on_openrouter():
    assert look_up(Model("openrouter/anthropic/claude-sonnet-5.5")).price.output == 10


@pytest.mark.parametrize(
    ("model", "budgets"), [("opus-5-5", (2, 40)), ("sonnet-5-6", (1, 20)), ("haiku-5-5", (0.25, 5))]
)
def test_init_scales_the_budgets_to_the_price(tmp_path, model, budgets):
    paperfund("init", tmp_path, "--model", f"anthropic/claude-{model}")
    models = load_settings(tmp_path).file.models
    assert (models.budget_per_run, models.budget_per_month) == budgets
