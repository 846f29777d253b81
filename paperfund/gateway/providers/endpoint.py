"""Resolves a configured model to an endpoint: its address, key, price and limits."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

from paperfund.gateway.calls import Usage
from paperfund.gateway.errors import ModelSetupError
from paperfund.gateway.models import Model, Price, flattened, is_local, key_variable
from paperfund.gateway.providers import catalog
from paperfund.gateway.providers.request import Request

_FREE = Price(Decimal(0), Decimal(0))
_CLAUDE_CACHE_WRITE_PREMIUM = Decimal("1.25")
# Ollama allocates the whole window, so a model's own maximum would exhaust a laptop's memory.
_OLLAMA_WINDOW = 16_384
_DEFAULT_URLS = {"ollama": "http://localhost:11434", "lm_studio": "http://localhost:1234/v1"}
# These would let a request cost more than was reserved for it, or bypass the one retry loop.
_RESERVED_PARAMS = re.compile(
    r"model|messages|system|stream|n|fallbacks|(num|max)_retries|timeout|api_key|api_base|base_url"
    r"|max_(completion_|output_)?tokens|best_of|num_ctx|num_predict"
)


@dataclass(frozen=True)
class Endpoint:
    model: Model
    price: Price
    context_window: int | None
    max_output_tokens: int
    url: str | None = field(repr=False)
    key: str | None = field(repr=False)
    effort: str | None = None

    def after_truncation(self) -> "Endpoint":
        """The endpoint with lower effort, since thinking counts as output, or else with twice the output limit."""
        if self.effort not in (None, "none", "minimal", "low"):
            return replace(self, effort="low")
        doubled = 2 * self.max_output_tokens
        return replace(self, max_output_tokens=min(doubled, catalog.look_up(self.model).max_output_tokens or doubled))

    @property
    def key_variable(self) -> str | None:
        return self.model.api_key_env or key_variable(self.model.name)

    def require_key(self) -> None:
        name, variable = self.model.name, self.key_variable
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise ModelSetupError(f"The key for {name} has characters that no key has. Paste it again.")
        keyless = (self.model.base_url or is_local(name)) and not self.model.api_key_env
        if variable and not self.key and not keyless:
            raise ModelSetupError(
                f"{name} needs a key, and {variable} is not set. Set it in the environment or in the "
                f'fund\'s .env file ({variable}=...), or choose default = "rules" under [models].'
            )

    def output_limit(self, request: Request) -> int | None:
        """The most tokens that the reply may take; None if the prompt leaves too little room for one."""
        if self.context_window is None or self.context_window - request.most_tokens >= self.max_output_tokens:
            return self.max_output_tokens
        room = self.context_window - request.cautious_tokens
        if room < max(1, min(self.max_output_tokens, self.context_window // 4)):
            return None
        return min(room, self.max_output_tokens)

    def worst_cost_micros(self, request: Request, output_limit: int) -> int:
        uncached = Usage(request.most_tokens, output_limit)
        # Claude caches only when asked; other providers decide for themselves.
        may_cache = request.cache or self.model.provider != "anthropic"
        written = replace(uncached, cache_write_tokens=request.most_tokens if may_cache else 0)
        return max(self.price.cost_micros(uncached), self.price.cost_micros(written))


def resolve(model: Model, secrets: Mapping[str, str]) -> Endpoint:
    """Raises ModelSetupError for everything but a missing key, which only a call needs."""
    if not re.fullmatch(r"[a-z0-9_.-]+/\S+", model.name):
        raise ModelSetupError(
            f'{model.name!r} is not a model name. Write "provider/model", as in '
            '"anthropic/claude-sonnet-5-5" or "ollama_chat/llama3.1".'
        )
    names = {name for name, _ in flattened(model.params)}
    if not model.price and (price_params := sorted(names & {"service_tier", "speed", "inference_geo"})):
        raise ModelSetupError(
            f"{price_params[0]} changes what {model.name} costs. Give its price under [models.prices]."
        )
    if reserved := sorted(filter(_RESERVED_PARAMS.fullmatch, names)):
        raise ModelSetupError(
            f"{model.name} has {', '.join(reserved)} among its params, which paperfund sets itself. "
            "Remove it, and use the settings under [models] instead."
        )
    entry = catalog.look_up(model)
    window = entry.context_window
    if model.family == "ollama":
        window = min(window or _OLLAMA_WINDOW, _OLLAMA_WINDOW)
    variable = model.api_key_env or key_variable(model.name) or f"{model.family.upper()}_API_KEY"
    return Endpoint(
        model=model,
        price=_price(model, entry),
        context_window=model.context_window or window,
        max_output_tokens=min(model.max_output_tokens, entry.max_output_tokens or model.max_output_tokens),
        url=_url(model, secrets),
        key=secrets.get(variable, "").strip() or None,
        effort=model.effort or entry.effort,
    )


def _price(model: Model, entry: catalog.CatalogEntry) -> Price:
    price = model.price or (_FREE if is_local(model.name) else entry.price)
    if price is None:
        raise ModelSetupError(
            f"No price is known for {model.name}, so its spend could not be capped. Check the name, or add "
            "its dollars per million tokens to fund.toml (0 if it is free):\n\n"
            f'[models.prices."{model.name}"]\ninput = 1.00\noutput = 5.00'
        )
    if model.provider == "anthropic" and price.cache_write is None:
        return replace(price, cache_write=price.input * _CLAUDE_CACHE_WRITE_PREMIUM)
    return price


def _url(model: Model, secrets: Mapping[str, str]) -> str | None:
    family = model.family
    url = (
        model.base_url
        or secrets.get(f"{family.upper()}_BASE_URL")
        or secrets.get(f"{family.upper()}_API_BASE")
        or _DEFAULT_URLS.get(family)
    )
    if url is None and not is_local(model.name):
        return None
    # Without an explicit address, litellm may send a local model's prompt to a hosted service.
    if url is None or not re.match(r"https?://[^/\s]", url):
        raise ModelSetupError(
            f'{model.name} needs the address of its server, as in base_url = "http://127.0.0.1:8080/v1" under [models].'
        )
    url = url.rstrip("/")
    # These two clients add the whole path themselves.
    return url.removesuffix("/v1") if family in ("anthropic", "ollama") else url
