"""One request to Claude, through the anthropic SDK."""

from functools import cache
from ssl import SSLContext
from typing import Any

from pydantic import BaseModel, NonNegativeInt

from paperfund.gateway.calls import Usage
from paperfund.gateway.providers.endpoint import Endpoint
from paperfund.gateway.providers.failures import NeverSent
from paperfund.gateway.providers.libraries import load_anthropic
from paperfund.gateway.providers.request import Completion, Request, Stop

_STOPS: dict[str | None, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
    "schema_enforcement_failed": "off_schema",
}


class _Block(BaseModel):
    type: str
    text: str = ""


class _Usage(BaseModel):
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None


class _Message(BaseModel):
    """Validates the response, since the SDK builds its Message from any body without checking it."""

    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None


def send(endpoint: Endpoint, request: Request, max_tokens: int) -> Completion:
    load_anthropic()
    import anthropic

    model = endpoint.model
    system: Any = [{"type": "text", "text": request.system}]
    if request.cache:
        system[0]["cache_control"] = {"type": "ephemeral"}
    output_config: Any = {"format": {"type": "json_schema", "schema": request.schema}}
    if endpoint.effort:
        output_config["effort"] = endpoint.effort
    try:
        client = anthropic.Anthropic(
            api_key=endpoint.key or "none",  # Given no key, the SDK goes looking for one.
            base_url=endpoint.url,
            timeout=model.timeout,
            max_retries=0,
            http_client=anthropic.DefaultHttpxClient(verify=_certificates()),
            open_telemetry=False,
        )
    except Exception as error:
        raise NeverSent(str(error)) from error
    with client:
        response = client.messages.with_raw_response.create(
            model=model.id,
            max_tokens=max_tokens,
            system=system if request.system.strip() else anthropic.omit,
            messages=[{"role": "user", "content": request.user}],
            output_config=output_config,
            extra_body=dict(model.params),
        )
        message = _Message.model_validate(response.http_response.json())
    text = "".join(block.text for block in message.content if block.type == "text")
    return Completion(text, _STOPS.get(message.stop_reason, "end"), _usage(message.usage or _Usage()))


@cache  # loading them takes longer than making a client does
def _certificates() -> SSLContext:
    import httpx2

    return httpx2.create_ssl_context()


def _usage(reported: _Usage) -> Usage:
    written = reported.cache_creation_input_tokens or 0
    read = reported.cache_read_input_tokens or 0
    # Anthropic's input count leaves out the cached part.
    return Usage(reported.input_tokens + written + read, reported.output_tokens, written, read)
