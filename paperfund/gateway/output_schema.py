"""Builds the JSON schema that a model is sent, and parses its reply."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from paperfund.fund.validation import explain

T = TypeVar("T", bound=BaseModel)

# Providers reject a request with a keyword that they do not support, so limits go in the description.
_PORTABLE_KEYWORDS = ("type", "description", "enum")
_LIMIT_KEYWORDS = (
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "pattern",
    "format",
)
_OBJECT_START = re.compile(r'\{\s*["}]')
_MAX_OBJECTS_TRIED = 20


@dataclass(frozen=True)
class OutputSchema(Generic[T]):
    """`choices` maps a property's name to the strings that it may hold, at any depth.

    They steer the model only. `parse` ignores them, so that the caller can reject one bad entry
    without losing the rest of the reply. `longest` steers likewise, with the most items for a list of that name.
    """

    model: type[T]
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    longest: Mapping[str, int] = field(default_factory=dict)

    def schema(self) -> dict[str, Any]:
        """The JSON schema, in the strict subset that every provider takes."""
        root = _json_schema(self.model)
        return self._strict(root, root.get("$defs", {}), name="")

    def parse(self, text: str) -> T:
        """The first JSON object in `text` that fits the model. Raises ValueError with a short reason."""
        reason = "the reply holds no JSON object"
        try:
            for candidate in _json_objects(_after_thinking(text)):
                try:
                    return self.model.model_validate_json(candidate)
                except ValidationError as error:
                    reason = f"the reply does not fit the schema ({explain(error.errors())})"
        except RecursionError:
            reason = "the reply's JSON is nested too deeply"
        except ValueError as error:
            reason = f"the reply is not valid JSON: {str(error)[:100]}"
        raise ValueError(reason)

    def _strict(self, node: dict[str, Any], definitions: dict[str, Any], name: str) -> dict[str, Any]:
        if "$ref" in node:
            node = definitions[node["$ref"].rpartition("/")[2]] | node
        strict = {keyword: node[keyword] for keyword in _PORTABLE_KEYWORDS if keyword in node}
        if limits := ", ".join(f"{keyword} {node[keyword]}" for keyword in _LIMIT_KEYWORDS if keyword in node):
            strict["description"] = f"{strict.get('description', '')} ({limits})".lstrip()
        if "const" in node:
            strict["enum"] = [node["const"]]
        if options := node.get("anyOf") or node.get("oneOf"):
            strict["anyOf"] = [self._strict(option, definitions, name) for option in options]
        if "items" in node:
            strict["items"] = self._strict(node["items"], definitions, name)
        if node.get("type") == "string" and self.choices.get(name):
            strict["enum"] = list(dict.fromkeys(self.choices[name]))
        if node.get("type") == "object":
            if "properties" not in node:
                raise TypeError(f"A strict schema has no free-form objects: make {name!r} a list of models.")
            strict["properties"] = {
                key: self._strict(child, definitions, key) for key, child in node["properties"].items()
            }
            strict["required"] = list(node["properties"])
            strict["additionalProperties"] = False
        return strict


def _after_thinking(text: str) -> str:
    """Drop a reasoning block, which may hold drafts. Some chat templates swallow its opening tag."""
    text = text.lstrip()
    if text.startswith(("{", "```")):
        return text
    _, closed, answer = text.partition("</think>")
    return answer if closed or text.startswith("<think>") else text


def _json_objects(text: str) -> Iterator[bytes]:
    """Yields each top-level object. A malformed one raises, so that a part of it is not taken for the reply."""
    decoder = json.JSONDecoder(strict=False)  # Small models put raw line breaks in strings.
    position = 0
    for _ in range(_MAX_OBJECTS_TRIED):
        start = _OBJECT_START.search(text, position)
        if start is None:
            return
        value, position = decoder.raw_decode(text, start.start())
        # Encoding replaces lone surrogates, which no database or terminal would take.
        yield json.dumps(value, ensure_ascii=False).encode(errors="replace")


@lru_cache(maxsize=32)  # it takes milliseconds, and is asked for at every call
def _json_schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()
