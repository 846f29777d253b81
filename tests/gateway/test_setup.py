"""Names, keys and prices, checked before any call."""

import tomllib
from decimal import Decimal

import pytest

from paperfund.gateway.calls import Usage
from paperfund.gateway.errors import ModelSetupError
from paperfund.gateway.models import Model, Price, is_local, key_variable
from paperfund.gateway.providers.catalog import look_up
from tests.support.gateway_rig import PROMPT, SHAPE

CLAUDE = Model("anthropic/claude-sonnet-5-5")


@pytest.mark.parametrize("secrets", [{}, {"ANTHROPIC_API_KEY": " "}])
def test_a_missing_key_says_how_to_set_one_or_choose_rules(rig, secrets, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "only-in-the-process-environment")
    with pytest.raises(ModelSetupError, match=r'ANTHROPIC_API_KEY.*\.env.*default = "rules"'):
        rig.gateway(CLAUDE, secrets=secrets).check()


def test_a_missing_key_never_falls_back_silently(rig, server):
    with pytest.raises(ModelSetupError):
        rig.ask(CLAUDE, rig.model())
    assert server.requests == []


def test_a_fallback_is_checked_too(rig):
    with pytest.raises(ModelSetupError, match="OPENAI_API_KEY"):
        rig.gateway(rig.model(), Model("openai/gpt-4o-mini")).check()


@pytest.mark.parametrize("name", ["anthropic/claude-next", "openai/my-model", "groq/gpt-4o-mini"])
def test_an_unknown_price_is_refused_with_the_toml_to_add(rig, server, name):
    with pytest.raises(ModelSetupError) as raised:
        rig.gateway(Model(name, base_url=server.url)).check()
    snippet = str(raised.value).partition("\n\n")[2]
    assert tomllib.loads(snippet)["models"]["prices"][name].keys() == {"input", "output"}


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Model("claude-sonnet-5-5"), "provider/model"),
        (Model("openai/"), "provider/model"),
        (Model("/gpt"), "provider/model"),
        (Model("hosted_vllm/m"), "base_url"),
        (Model("ollama/m", base_url="myserver"), "base_url"),
        (Model("ollama/m", params={"max_tokens": 10**6}), "max_tokens among its params"),
        (Model("ollama/m", api_key_env="UNSET_KEY"), "UNSET_KEY is not set"),
        (Model("ollama/m", api_key_env="CURLY_KEY"), "Paste it again"),
    ],
)
def test_a_malformed_model_is_refused(rig, model, message):
    with pytest.raises(ModelSetupError, match=message):
        rig.gateway(model, secrets={"CURLY_KEY": "“sk-pasted”"}).check()


def test_a_role_without_a_model_is_refused(rig):
    with pytest.raises(ModelSetupError, match="poet"):
        rig.gateway().fits("poet", PROMPT, SHAPE)


def test_an_estimate_needs_no_key(rig):
    assert rig.gateway(CLAUDE).estimate("judge", PROMPT, SHAPE, 100) > 100 * 10


def test_providers_are_known_by_name():
    assert [is_local(name) for name in ("ollama_chat/a", "openai/ollama", "rules")] == [True, False, False]
    assert key_variable("openrouter/anthropic/claude") == "OPENROUTER_API_KEY"
    assert key_variable("ollama/a") is key_variable("bedrock/a") is None


@pytest.mark.parametrize(
    ("name", "usage", "micros"),
    [
        ("anthropic/claude-sonnet-5-6", Usage(1000, 100), 3000),
        ("anthropic/claude-opus-4-6", Usage(1000, 100), 7500),
        ("anthropic/claude-haiku-5-5", Usage(100_000), 10_000),
        ("anthropic/claude-haiku-5-5", Usage(100_002), 50_001),
        ("openai/gpt-4o-mini", Usage(1000, 100), 210),
    ],
)
def test_built_in_prices(name, usage, micros):
    assert look_up(Model(name)).price.cost_micros(usage) == micros


def test_long_prompt_prices_are_read_from_litellms_map():
    price = look_up(Model("gemini/gemini-2.5-pro")).price
    assert price.cost_micros(Usage(400_000)) > 2 * price.cost_micros(Usage(200_000))


def test_a_listed_price_of_zero_is_no_price():
    listing = look_up(Model("ollama/llama3.1"))
    assert listing.price is None
    assert listing.context_window == 8192


def test_cost_is_rounded_up():
    assert Price(Decimal("0.01"), Decimal(0)).cost_micros(Usage(1)) == 1
