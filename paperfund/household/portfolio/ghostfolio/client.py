"""Talks to one Ghostfolio. No message holds the token or the address."""

import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, TypeVar

import httpx
from pydantic import ValidationError

from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.validation import dotted
from paperfund.household.portfolio.fields import Fields
from paperfund.tabular import values

TOKEN_VARIABLE = "GHOSTFOLIO_TOKEN"

Reply = TypeVar("Reply", bound=Fields)

_TIMEOUT = httpx.Timeout(20, connect=5)
_LOOK_FIRST = "The activity may or may not have been recorded. Look in Ghostfolio before trying again."
_CURES = {403: "Check that this user may do that.", 429: "Wait a while, and try again."}


class NotFound(FundError):
    """No such route, symbol or rate."""


class Client:
    def __init__(self, url: str, token: str) -> None:
        self._address, self._token, self._session = _api_address(url), token, ""
        # A proxy is for the outside world, and would be handed the token in clear.
        self._http = httpx.Client(timeout=_TIMEOUT, follow_redirects=False, trust_env=url.lower().startswith("https:"))

    def get(self, shape: type[Reply], path: str, query: Mapping[str, str] | None = None) -> Reply:
        try:
            if not self._session:
                self._log_in()
            response = self._send("GET", path, params=query)
            if response.status_code == 401:
                self._log_in()
                response = self._send("GET", path, params=query)
        except httpx.HTTPError as error:
            cause = "did not answer in time" if isinstance(error, httpx.TimeoutException) else "could not be reached"
            raise FundError(f"Ghostfolio {cause}. Check its address, and that it is running.") from None
        self._require_success(response)
        try:
            return shape.model_validate(_content(response))
        except ValidationError as error:
            field = values.text(dotted(error.errors()[0]["loc"]))[:100] or "its body"
            raise FundError(
                f"Ghostfolio's reply was not understood, at {field}. Check the address, or use an export instead."
            ) from None

    def post_once(self, path: str, body: Mapping[str, object]) -> None:
        """Ghostfolio does not look for duplicates, so nothing is sent again, even after a new login."""
        try:
            response = self._send("POST", path, json=body)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise FundError("Ghostfolio could not be reached, and nothing was recorded. Check that it runs.") from None
        except httpx.HTTPError:
            raise FundError(f"Ghostfolio's answer never came. {_LOOK_FIRST}") from None
        if response.is_client_error:
            raise FundError(f"Ghostfolio refused it ({self._reason(response)}), and nothing was recorded. Correct it.")
        # A proxy's login page is a success too.
        if not response.is_success or not isinstance(_content(response), dict):
            raise FundError(f"Ghostfolio did not confirm it ({self._reason(response)}). {_LOOK_FIRST}")

    def _log_in(self) -> None:
        self._session = ""
        response = self._send("POST", "v1/auth/anonymous", json={"accessToken": self._token})
        if response.status_code in (401, 403):
            raise BadInput(f"Ghostfolio refused the security token. Check {TOKEN_VARIABLE}.")
        if response.status_code not in (404, 405):
            self._require_success(response)
        content = _content(response)
        session = content.get("authToken") if isinstance(content, dict) else None
        if not (isinstance(session, str) and session and session.isascii() and session.isprintable()):
            raise BadInput("There is no Ghostfolio at that address. Give its root, such as http://localhost:3333.")
        self._session = session

    def _send(self, method: str, path: str, **content: Any) -> httpx.Response:
        # Nothing is kept open between questions, so there is nothing to close.
        headers = {"Connection": "close"} | ({"Authorization": f"Bearer {self._session}"} if self._session else {})
        return self._http.request(method, f"{self._address}/{path}", headers=headers, **content)

    def _require_success(self, response: httpx.Response) -> None:
        if response.is_redirect:
            raise BadInput("That address redirects, and the token is not sent on. Give Ghostfolio's final address.")
        if not response.is_success:
            cure = _CURES.get(response.status_code, "Try later, or look at its log.")
            kind = NotFound if response.status_code == 404 else FundError
            raise kind(f"Ghostfolio answered with an error ({self._reason(response)}). {cure}")

    def _reason(self, response: httpx.Response) -> str:
        content = _content(response)
        message = content.get("message") or "" if isinstance(content, dict) else ""
        said = values.text("; ".join(map(str, message)) if isinstance(message, list) else str(message))
        for secret in filter(None, (self._token, self._session)):
            said = said.replace(secret, "…")
        return f"{response.status_code} {said[:200]}".strip()


def _content(response: httpx.Response) -> Any:
    try:
        return json.loads(response.content, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError):
        return None


def _api_address(url: str) -> str:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if not address.host or address.userinfo or address.query or address.fragment:
        raise BadInput(f"Give Ghostfolio's root alone, like http://localhost:3333, and the token in {TOKEN_VARIABLE}.")
    return str(address).rstrip("/").removesuffix("/api") + "/api"
