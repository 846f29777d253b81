"""Model settings, prices and the retry policy, and which key each provider needs."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from paperfund.gateway.calls import Usage

_LOCAL_PROVIDERS = frozenset(
    {"ollama", "ollama_chat", "lm_studio", "llamafile", "hosted_vllm", "docker_model_runner", "lemonade"}
)
_KEY_VARIABLES = {
    "anthropic": "ANTHROPIC_API_KEY",
    "cerebras": "CEREBRAS_API_KEY",
    "cohere_chat": "COHERE_API_KEY",
    "dashscope": "DASHSCOPE_API_KEY",
    "deepinfra": "DEEPINFRA_API_KEY",
    "deepseek": "DEEPSEEK_API_KEY",
    "fireworks_ai": "FIREWORKS_AI_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "groq": "GROQ_API_KEY",
    "mistral": "MISTRAL_API_KEY",
    "moonshot": "MOONSHOT_API_KEY",
    "openai": "OPENAI_API_KEY",
    "openrouter": "OPENROUTER_API_KEY",
    "perplexity": "PERPLEXITYAI_API_KEY",
    "sambanova": "SAMBANOVA_API_KEY",
    "together_ai": "TOGETHERAI_API_KEY",
    "xai": "XAI_API_KEY",
}


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens, which is also micro-dollars per token.

    Cached tokens with no price of their own cost as much as other input. `tiers` holds the prices
    that take over, for the whole request, once its input is longer than so many tokens.
    """

    input: Decimal
    output: Decimal
    cache_write: Decimal | None = None
    cache_read: Decimal | None = None
    tiers: tuple[tuple[int, "Price"], ...] = ()

    def cost_micros(self, usage: Usage) -> int:
        reached = {above: price for above, price in self.tiers if usage.input_tokens > above}
        rate = reached[max(reached)] if reached else self
        uncached = max(0, usage.input_tokens - usage.cache_write_tokens - usage.cache_read_tokens)
        return math.ceil(
            uncached * rate.input
            + usage.cache_write_tokens * (rate.input if rate.cache_write is None else rate.cache_write)
            + usage.cache_read_tokens * (rate.input if rate.cache_read is None else rate.cache_read)
            + usage.output_tokens * rate.output
        )


@dataclass(frozen=True)
class Model:
    """`name` is "provider/model". `params` go to the provider as they are (a temperature, say)."""

    name: str
    base_url: str | None = None
    api_key_env: str | None = None
    price: Price | None = None
    context_window: int | None = None
    max_output_tokens: int = 8000
    timeout: float = 120
    effort: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def provider(self) -> str:
        return self.name.partition("/")[0]

    @property
    def family(self) -> str:
        """The provider, without litellm's suffix for its chat route."""
        return self.provider.removesuffix("_chat")

    @property
    def id(self) -> str:
        """What the provider calls this model."""
        return self.name.partition("/")[2]


@dataclass(frozen=True)
class Policy:
    """`backoff` is the first wait between tries, in seconds; it doubles, up to `max_wait`."""

    retries: int = 3
    patience: int = 4  # multiplies the retries for a busy provider, when no fallback is left
    concurrency: int = 3
    backoff: float = 1.0
    max_wait: float = 60.0


def is_local(name: str) -> bool:
    """Whether the model runs on the user's own hardware, and so is free and needs no key."""
    return Model(name).provider in _LOCAL_PROVIDERS


def key_variable(name: str) -> str | None:
    """The usual variable for the provider's key; None if it needs no key, or has no single one."""
    return _KEY_VARIABLES.get(Model(name).provider)


def flattened(params: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Every name and value, at any depth."""
    for name, value in params.items():
        yield name, value
        if isinstance(value, Mapping):
            yield from flattened(value)
