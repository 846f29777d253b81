"""The one wording of a pydantic error: what is wrong with which field, and the cure."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any

Location = Sequence[int | str]

_MAX_PROBLEMS = 5


class BadValue(ValueError):
    """Its message is the rest of a sentence that begins with the value, as in "is negative. Correct it."."""


def dotted(location: Location) -> str:
    """As in `rents[2].place`, counting from one."""
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part[:60]}" for part in location).lstrip(".")


def option(location: Location) -> str:
    """The field as the command line spells it."""
    return f"--{location[0]}".replace("_", "-") if location else ""


def explain(
    problems: Sequence[Mapping[str, Any]],
    name: Callable[[Location], str] = dotted,
    if_unknown: Callable[[Location], str] = lambda _: "Remove it.",
) -> str:
    """`problems` are a ValidationError's `errors()`, and `name` writes a field as the user types it."""
    sentences = (_sentence(problem, name(problem["loc"]), if_unknown) for problem in problems[:_MAX_PROBLEMS])
    return " ".join(dict.fromkeys(sentences))


def _sentence(problem: Mapping[str, Any], field: str, if_unknown: Callable[[Location], str]) -> str:
    kind, value, cause = problem["type"], problem.get("input"), problem.get("ctx", {}).get("error")
    if kind == "missing" or (isinstance(cause, BadValue) and value in (None, "")):
        return f"{field} is missing. Add it."
    if kind == "extra_forbidden":
        return f"{field or 'One of the fields'} is not known. {if_unknown(problem['loc'])}"
    if isinstance(cause, BadValue):
        return f"{field} {value if isinstance(value, Decimal) else reprlib.repr(value)} {cause}".lstrip()
    if kind.startswith("date") and not kind.startswith("datetime"):
        return f"{field} is not a date. Write it like 2024-01-31{', without quotes' * (kind == 'date_type')}."
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    message = message.partition(" or instance of ")[0]  # which names a class of ours
    if not field:
        return f"{message[0].upper()}{message[1:]}."
    # Text is not echoed: it could be a key pasted into the wrong place.
    given = f" = {str(value).lower()}" if isinstance(value, int | float) else ""
    verb = "has a value that is" if field.startswith("--") else "is"
    message = message[0].lower() + message[1:] if message[1:2].islower() else message
    return f"{field}{given} {verb} not allowed: {message}."
