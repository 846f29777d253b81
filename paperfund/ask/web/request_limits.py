"""What every request passes before a route sees it, and the headers that every response gains."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from paperfund.ask.web.access import TOKEN_VARIABLE, Access, is_own_origin
from paperfund.ask.web.errors import Refusal, as_refusal

_MINUTE = 60
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class RequestLimits:
    body_bytes: int = 32_768  # the longest question fits, however its characters are escaped
    requests_a_minute: int = 120
    questions_at_once: int = 4


class RateLimiter:
    """The requests of the last minute."""

    def __init__(self, most: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._most, self._clock, self._times = most, clock, deque[float](maxlen=most)

    def count_one(self) -> None:
        now = self._clock()
        if len(self._times) == self._most and (wait := ceil(self._times[0] + _MINUTE - now)) > 0:
            message = f"That is more than {self._most} requests in a minute. Try again in {wait} s."
            raise Refusal(429, "too_many_requests", message, {"Retry-After": str(wait)})
        self._times.append(now)


class Guard:
    def __init__(self, app: ASGIApp, access: Access, limits: RequestLimits) -> None:
        self._app, self._access, self._limits = app, access, limits
        # Counted apart, so that those without the token cannot use up the share of those with it.
        self._rates = {is_admitted: RateLimiter(limits.requests_a_minute) for is_admitted in (True, False)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        has_begun = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check(scope["path"], Headers(scope=scope))
            await self._app(scope, self._bounded(receive), send_with_headers)
        except Exception as error:
            if has_begun:
                raise
            await as_refusal(error).response()(scope, receive, send_with_headers)

    def _check(self, path: str, headers: Headers) -> None:
        host = headers.get("host", "")
        if not self._access.knows_host(host):
            message = "The server does not go by that name. Use the address that it printed, or add --allow-host NAME."
            raise Refusal(403, "foreign_host", message)
        is_public = path in ("/", "/health", "/openapi.json") or path.startswith("/static/")
        # A browser sends no Origin for an image or a link, but still says whose page asked.
        is_embedded = not is_public and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if is_embedded or ("origin" in headers and not is_own_origin(headers["origin"], host)):
            raise Refusal(403, "foreign_origin", "Another site's page sent this request. Use the server's own page.")
        if is_public:
            return
        is_admitted = self._access.admits(headers.get("authorization", ""))
        self._rates[is_admitted].count_one()
        if not is_admitted:
            message = f"The token is missing or wrong. Send the server's {TOKEN_VARIABLE} as Authorization: Bearer."
            raise Refusal(401, "token_needed", message, {"WWW-Authenticate": "Bearer"})

    def _bounded(self, receive: Receive) -> Receive:
        """Counts what arrives, since Content-Length may be absent. Starlette's own limit does not answer in JSON."""
        most, received = self._limits.body_bytes, 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > most:
                raise Refusal(413, "too_large", f"The request is over {most:,} bytes. Send a shorter one.")
            return message

        return receive_within_limit
