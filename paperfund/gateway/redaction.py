"""Keeps keys out of whatever the gateway sends, stores or raises. Servers echo them in errors."""

import json
import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote

from paperfund.gateway.models import Model, flattened

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL)S?(_|\d|$)", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
# Anything shorter is a stand-in such as "none" or "ollama", and may well be a word of the reply.
_SHORTEST_KEY = 8


class Redactor:
    def __init__(self, secrets: Mapping[str, str], models: Iterable[Model]) -> None:
        values = {value for name, value in secrets.items() if _SECRET_NAME.search(name)}
        urls = list(secrets.values())
        for model in models:
            values.add(secrets.get(model.api_key_env or "", ""))
            urls.append(model.base_url or "")
            for name, value in flattened(model.params):
                if isinstance(value, str) and (_SECRET_NAME.search(name) or "auth" in name.lower()):
                    values.add(value.removeprefix("Bearer "))
        values.update(password for url in urls for password in _URL_PASSWORD.findall(url))
        keys = {_encodable(value.strip()) for value in values if len(value.strip()) >= _SHORTEST_KEY}
        spellings = {spelling for key in keys for spelling in (key, quote(key, safe=""), json.dumps(key)[1:-1])}
        # Longest first, since one key may be a part of another.
        self._spellings = sorted(spellings, key=len, reverse=True)

    def clean(self, text: str) -> str:
        """The text with keys redacted, and encodable as UTF-8."""
        text = _encodable(text)
        for spelling in self._spellings:
            text = text.replace(spelling, "[redacted]")
        return text


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
