"""Tools that a model may call, with validated arguments, a time limit, and errors returned as results."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from paperfund.fund.validation import explain
from paperfund.gateway.waits import Waiter

T = TypeVar("T")

UNKNOWN_TOOL = "unknown"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tool(Generic[T]):
    name: str
    description: str
    parameters: type[BaseModel]
    run: Callable[[Any], T]
    read_only: bool = True

    def manual(self) -> str:
        fields = self.parameters.model_json_schema().get("properties", {})
        required = {name for name, field in self.parameters.model_fields.items() if field.is_required()}
        lines = (f"  - {name}{'*' * (name in required)}: {_describe(field)}" for name, field in fields.items())
        return "\n".join([f"{self.name}: {self.description}", *lines])


@dataclass(frozen=True)
class Observation(Generic[T]):
    """A tool call's result or error. `tool` and `error` contain no model output, so they are safe to show."""

    tool: str
    arguments: Mapping[str, Any]
    result: T | None
    error: str
    seconds: float
    was_malformed: bool = False


class Toolbox(Generic[T]):
    def __init__(self, tools: Iterable[Tool[T]], user_error: type[Exception], seconds: float) -> None:
        """An exception of type `user_error` has a message that can be shown to the user."""
        self.tools = {tool.name: tool for tool in tools}
        self._user_error, self._seconds = user_error, seconds

    def call(self, name: str, arguments: Mapping[str, Any]) -> Observation[T]:
        started, result, error = time.monotonic(), None, ""
        if not (tool := self.tools.get(name)):
            return Observation(UNKNOWN_TOOL, arguments, None, "There is no such tool.", 0)
        try:
            parsed = tool.parameters.model_validate(arguments)
            result = Waiter().run(lambda: tool.run(parsed), self._seconds)
        except ValidationError as invalid:
            return Observation(name, arguments, None, _explain(invalid, tool.parameters), 0, True)
        except TimeoutError:
            error = f"It did not answer within {self._seconds:g} seconds. Try again."
        except self._user_error as expected:
            error = str(expected)
        except Exception as unforeseen:
            _log.debug("The %s tool failed.", name, exc_info=True)
            error = f"It hit an unexpected {type(unforeseen).__name__}. Ask again with --debug to see where."
        return Observation(name, arguments, result, error, time.monotonic() - started)


def _explain(invalid: ValidationError, parameters: type[BaseModel]) -> str:
    """An unknown argument is not named, since its name is untrusted text."""
    known = parameters.model_fields
    return explain(
        invalid.errors(),
        lambda location: next((str(field) for field in location[:1] if field in known), ""),
        lambda _: f"It takes only: {', '.join(known) or 'nothing'}.",
    )


def _describe(field: Mapping[str, Any]) -> str:
    choices = [str(choice) for option in field.get("anyOf", [field]) for choice in option.get("enum", ())]
    default = field.get("default")
    parts = [field.get("description", ""), "|".join(choices), "" if default in (None, "") else f"default {default}"]
    return "; ".join(filter(None, parts))
