"""Built-in prices and limits: a table for Claude, and litellm's bundled map for the rest."""

import functools
import importlib.util
import json
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from paperfund.gateway.models import Model, Price

_PRICE_MAP_FILE = "model_prices_and_context_window_backup.json"
_TIER_FIELD = re.compile(r"input_cost_per_token(_above_(\d+)k_tokens)")


@dataclass(frozen=True)
class CatalogEntry:
    price: Price | None = None
    context_window: int | None = None
    max_output_tokens: int | None = None
    effort: str | None = None  # for a model that would otherwise think at length, and bill for it
    takes_effort: bool = True


def _price(uncached: str, output: str, cache_write: str, cache_read: str) -> Price:
    return Price(Decimal(uncached), Decimal(output), Decimal(cache_write), Decimal(cache_read))


# As published in December 2026. Where no figure was found for the 5-6 models, a safe one stands in:
# cache writes at 1.25 and reads at 0.1 times the input price, and the smallest window in the family.
_CLAUDE = {
    "claude-sonnet-5-6": CatalogEntry(_price("2", "10", "2.50", "0.20"), 1_000_000, 128_000, "medium"),
    "claude-opus-5-6": CatalogEntry(_price("4", "20", "5", "0.20"), 200_000, effort="medium"),
    "claude-sonnet-5-5": CatalogEntry(_price("2", "10", "2.50", "0.10"), 1_000_000, 128_000, "medium"),
    "claude-opus-5-5": CatalogEntry(_price("4", "20", "5", "0.20"), 1_000_000, 128_000, "medium"),
    "claude-haiku-5-5": CatalogEntry(
        replace(
            _price("0.10", "0.50", "0.125", "0.01"),
            tiers=((100_000, _price("0.50", "2.50", "0.625", "0.05")),),
        ),
        1_000_000,
        128_000,
        "medium",
    ),
    "claude-sonnet-4-6": CatalogEntry(_price("3", "15", "3.75", "0.30"), 1_000_000, 128_000),
    "claude-haiku-4-5": CatalogEntry(_price("1", "5", "1.25", "0.10"), 200_000, 64_000, takes_effort=False),
}


def look_up(model: Model) -> CatalogEntry:
    """The model's catalog entry, which is empty for an unknown model."""
    if model.provider == "anthropic" and model.id in _CLAUDE:
        return _CLAUDE[model.id]
    for name in (model.name, f"{model.family}/{model.id}", model.id):
        row = _litellm_rows().get(name, {})
        if row.get("litellm_provider", "").startswith(model.family):
            return CatalogEntry(_listed_price(row), row.get("max_input_tokens"), row.get("max_output_tokens"))
    # OpenRouter charges Anthropic's prices, and writes 5.5 for 5-5.
    return _CLAUDE.get(model.name.removeprefix("openrouter/anthropic/").replace(".", "-"), CatalogEntry())


@functools.cache
def _litellm_rows() -> dict[str, dict[str, Any]]:
    """Reads litellm's price map from its file, because importing litellm takes seconds."""
    package = importlib.util.find_spec("litellm")
    if package is None or package.origin is None:
        return {}
    text = Path(package.origin).with_name(_PRICE_MAP_FILE).read_text(encoding="utf-8")
    rows: dict[str, dict[str, Any]] = json.loads(text, parse_float=Decimal)
    return rows


def _listed_price(row: dict[str, Any]) -> Price | None:
    # The map writes zero, or nothing, for models that are billed in some other way.
    if not (row.get("input_cost_per_token") and row.get("output_cost_per_token")):
        return None
    tiers = [(int(tier[2]) * 1000, _rates(row, tier[1])) for tier in map(_TIER_FIELD.fullmatch, row) if tier]
    return replace(_rates(row, ""), tiers=tuple(tiers))


def _rates(row: dict[str, Any], tier: str) -> Price:
    def per_million(field: str) -> Decimal:
        return Decimal(row.get(field + tier) or row.get(field) or 0) * 1_000_000

    return Price(
        input=per_million("input_cost_per_token"),
        output=max(per_million("output_cost_per_token"), per_million("output_cost_per_reasoning_token")),
        cache_write=per_million("cache_creation_input_token_cost") or None,
        cache_read=per_million("cache_read_input_token_cost") or None,
    )
