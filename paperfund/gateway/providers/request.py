"""The provider-neutral request and completion, and estimates of a request's size in tokens."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

from paperfund.gateway.calls import Prompt, Usage

Stop = Literal["end", "length", "refusal", "off_schema"]

# Tokenizers may spend a token on each digit and mark, so tables are counted that way. Words count
# as one token for every four letters, and capitals (tickers) as one for every two.
_TOKEN = re.compile(rb" ?[A-Za-z]?[a-z]{1,4}| ?[A-Z]{1,2}| {2,4}|.", re.DOTALL)
_CHAT_TEMPLATE_TOKENS = 100
# Providers add instructions around a schema, and bill them.
_PROVIDER_PREAMBLE_TOKENS = 1000
_TYPICAL_BYTES_PER_TOKEN = 3


@dataclass(frozen=True)
class Request:
    system: str
    user: str
    schema: dict[str, Any]
    cache: bool
    longest: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, prompt: Prompt, schema: dict[str, Any], longest: Mapping[str, int]) -> Self:
        """Some servers ignore a schema, so it is also in the text, at the end to keep the cached prefix stable."""
        instruction = "Reply with one JSON object that fits this schema, and nothing else:"
        return cls(
            prompt.shared, f"{prompt.task}\n\n{instruction}\n{_compact(schema)}", schema, prompt.cache, dict(longest)
        )

    def repair(self, problem: str) -> Self:
        """Ask again, without the bad reply: it may be long, and models copy what they are shown."""
        note = f"Your last reply could not be used: {problem}. Write it again, whole, as JSON only."
        return replace(self, user=f"{self.user}\n\n{note}")

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @cached_property
    def most_tokens(self) -> int:
        """An upper bound on the billable input, since no token is shorter than a byte."""
        return len(self._text) + len(json.dumps(self.schema)) + _PROVIDER_PREAMBLE_TOKENS

    @cached_property
    def cautious_tokens(self) -> int:
        """An estimate that errs on the long side, for deciding what fits a window."""
        return len(_TOKEN.findall(self._text)) + _CHAT_TEMPLATE_TOKENS

    @property
    def typical_tokens(self) -> int:
        return len(self._text) // _TYPICAL_BYTES_PER_TOKEN + _CHAT_TEMPLATE_TOKENS

    @property
    def _text(self) -> bytes:
        return (self.system + self.user).encode(errors="replace")


@dataclass(frozen=True)
class Completion:
    text: str
    stop: Stop
    usage: Usage

    @property
    def metered(self) -> bool:
        """Whether the server said what the request used. Clients fill in zeros when it did not."""
        return self.usage.input_tokens > 0 and (self.usage.output_tokens > 0 or not self.text)


def _compact(schema: dict[str, Any]) -> str:
    """The schema without the keywords that only say that it is strict."""

    def shorten(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("additionalProperties") is False:
            del node["additionalProperties"], node["required"]
        return node

    shortened = json.loads(json.dumps(schema), object_hook=shorten)
    return json.dumps(shortened, separators=(",", ":"), ensure_ascii=False)
