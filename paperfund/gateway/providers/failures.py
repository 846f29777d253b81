"""Classifies a client's exception: what went wrong, whether to retry, and whether it may be billed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from paperfund.gateway.providers.endpoint import Endpoint

_NO_CREDIT = re.compile(r"insufficient[_ ](quota|balance|credit)|credit balance|spend limit", re.IGNORECASE)
_TOO_LONG = re.compile(r"context[_ ](length|window|size)|prompt is too long", re.IGNORECASE)
_TRANSIENT_STATUSES = (408, 409, 429)
_BUSY = {429: "the rate limit was reached", 529: "the provider is overloaded"}


class NeverSent(Exception):
    """The client gave up on a request before sending it."""


@dataclass(frozen=True)
class Failure:
    """`detail` is in the server's or the client's words, and may hold a key."""

    cause: str
    cure: str
    detail: str = ""
    retry: bool = True
    retry_after: float = 0
    billable: bool = False
    busy: bool = False


def diagnose(error: Exception, endpoint: Endpoint) -> Failure:
    # litellm's exceptions invent statuses, even for a malformed 200, so the underlying errors
    # decide. They are matched by name, because they come from two SDKs and two HTTP libraries.
    causes: dict[str, Any] = {
        kind.__name__: cause
        for cause in _causes(error)
        if type(cause).__module__ != "litellm.exceptions"
        for kind in type(cause).__mro__
    }
    # Later lines hold tracebacks and truncated bodies, in which a partial key would escape redaction.
    summary = str(error).partition("\n")[0]
    if http_error := causes.get("HTTPStatusError") or causes.get("APIStatusError"):
        return _http_failure(http_error.response, summary, endpoint)
    if causes.keys() & {"ConnectError", "ConnectTimeout"}:
        cure = "Check the network, or base_url and that its server is running."
        return Failure("the server could not be reached", cure)
    if isinstance(error, NeverSent):
        cure = "Check the model's name, key and params under [models]."
        return Failure("the request could not be made", cure, summary, retry=False)
    if any("Timeout" in name for name in causes):
        cure = "Try again later, or raise timeout under [models]."
        return Failure(f"the request timed out after {endpoint.model.timeout:g} s", cure, billable=True)
    cure = "Try again later, or check that base_url is a model server."
    return Failure("the server's answer was broken", cure, summary, billable=True)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _http_failure(response: Any, message: str, endpoint: Endpoint) -> Failure:
    status: int = response.status_code
    # litellm rewrites messages, and masks a part of the keys in them, so the body comes first.
    body = response.text or message
    detail = _message_in(body)
    if status == 402 or _NO_CREDIT.search(body):
        cause, cure = "the account has no credit", "Add credit with the provider, or choose another model."
    elif status >= 500 or status in _TRANSIENT_STATUSES:
        cause = _BUSY.get(status, "the server failed")
        cure = "Try again later, or add a fallback under [models]."
        return Failure(
            f"{cause} (HTTP {status})", cure, detail, retry_after=_retry_after(response.headers), busy=status in _BUSY
        )
    elif status in (401, 403):
        variable = endpoint.key_variable or "the provider's key"
        cause, cure = "the key was refused", f"Check {variable} in the environment or .env."
    elif status == 404:
        cause, cure = "the model was not found", "Check its name, and any base_url, under [models]."
    elif status == 413 or _TOO_LONG.search(body):
        cause = "the prompt is too long for the model"
        cure = "Set context_window under [models] to what the server allows."
    else:
        cause, cure = "the request was refused", "Check the model's name and settings under [models]."
    return Failure(f"{cause} (HTTP {status})", cure, detail, retry=False)


def _message_in(body: str) -> str:
    try:
        error = json.loads(body)["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError, RecursionError):
        return body


def _retry_after(headers: Any) -> float:
    """The Retry-After header in seconds. It holds either seconds or a date."""
    value = headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    try:
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError, OverflowError):
        return 0
