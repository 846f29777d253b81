"""One request to any provider but Anthropic, through litellm."""

import copy
import re
from collections.abc import Mapping
from typing import Any

from paperfund.gateway.calls import Usage
from paperfund.gateway.models import is_local
from paperfund.gateway.providers.endpoint import Endpoint
from paperfund.gateway.providers.failures import NeverSent
from paperfund.gateway.providers.libraries import load_litellm
from paperfund.gateway.providers.request import Completion, Request, Stop

_STOPS: dict[str, Stop] = {"length": "length", "content_filter": "refusal"}
_ANY_JSON = {"type": "json_object"}  # the schema is in the prompt too
_NO_SCHEMAS = re.compile("response_format|json_schema")


def send(endpoint: Endpoint, request: Request, max_tokens: int) -> Completion:
    litellm = load_litellm()
    arguments = _arguments(endpoint, request, max_tokens)
    if endpoint.model.family == "ollama":
        # litellm asks about an unlisted model at Ollama's default address, whatever address it was given.
        listing = {"litellm_provider": "ollama_chat", "mode": "chat"}
        litellm.model_cost.setdefault(arguments["model"], listing)
    # litellm calls its logger_fn just before it sends.
    logged: list[object] = []
    try:
        try:
            response = litellm.completion(**arguments, logger_fn=logged.append)
        except litellm.BadRequestError as error:
            if arguments["response_format"] == _ANY_JSON or not _NO_SCHEMAS.search(str(error)):
                raise
            response = litellm.completion(**arguments | {"response_format": _ANY_JSON})  # a 400 is not billed
    except Exception as error:
        if not logged:
            raise NeverSent(str(error)) from error
        raise
    choice = response.choices[0]
    usage = _usage(getattr(response, "usage", None))
    if refusal := getattr(choice.message, "refusal", None):
        return Completion(str(refusal), "refusal", usage)
    return Completion(str(choice.message.content or ""), _STOPS.get(choice.finish_reason, "end"), usage)


def _arguments(endpoint: Endpoint, request: Request, max_tokens: int) -> dict[str, Any]:
    model = endpoint.model
    messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}]
    schema = copy.deepcopy(request.schema)  # litellm edits it in place for some providers.
    if model.base_url or is_local(model.name):
        _bound_lists(schema, request.longest)
    arguments = {
        "model": model.name,
        "messages": [message for message in messages if message["content"].strip()],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": schema},
        },
        "max_tokens": max_tokens,
        "api_base": endpoint.url,
        # Given no key, litellm searches for one. That is wanted only if the provider has no single key variable.
        "api_key": endpoint.key or ("none" if endpoint.key_variable else None),
        "timeout": model.timeout,
        "max_retries": 0,
        "drop_params": True,  # A provider without response_format still has the schema in the prompt.
    }
    if model.provider == "deepseek":
        arguments["response_format"] = _ANY_JSON
    if endpoint.effort:
        arguments["reasoning_effort"] = endpoint.effort
    elif model.family == "ollama":
        arguments["think"] = False  # or its thinking would use up the reply's tokens
    if model.family == "ollama":
        # Ollama silently cuts a prompt to its own small default window. Only its chat route keeps roles.
        arguments |= {"model": f"ollama_chat/{model.id}", "num_ctx": endpoint.context_window}
    return arguments | copy.deepcopy(dict(model.params))


def _bound_lists(node: dict[str, Any], longest: Mapping[str, int]) -> None:
    """Adds maxItems, without which a small model may repeat an item for ever. Hosted providers may reject it."""
    for name, child in node.get("properties", {}).items():
        if name in longest:
            child["maxItems"] = longest[name]
        _bound_lists(child.get("items", child), longest)


def _usage(reported: Any) -> Usage:
    def count(source: Any, name: str) -> int:
        return max(0, int(getattr(source, name, None) or 0))

    details = getattr(reported, "prompt_tokens_details", None)
    return Usage(
        input_tokens=count(reported, "prompt_tokens"),
        output_tokens=count(reported, "completion_tokens"),
        cache_write_tokens=count(details, "cache_write_tokens"),
        cache_read_tokens=count(details, "cached_tokens"),
    )
