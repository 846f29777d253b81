"""Overrides of a fund's settings, as an experiment's variants and a league's members have them."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

SAME_DATA = ("data.", "fund.calendar", "fund.currency")

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}"


def name_fault(name: str, earlier: Collection[str]) -> str:
    """Why this cannot also be a folder's name, on file systems that ignore case too. Empty if it can."""
    if not is_name(name):
        return "cannot name a folder. Use up to 40 letters, digits, hyphens and underscores."
    twin = next((other for other in earlier if other.lower() == name.lower()), None)
    return f"and {twin} could share a folder. Rename one." if twin else ""


def is_name(name: str) -> bool:
    return bool(re.fullmatch(NAME_PATTERN, name))


def dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested tables as keys like `desk.memory`, with their values."""
    for key, value in table.items():
        if isinstance(value, Mapping) and (value or key != "start_with"):  # an empty start is a change too
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
