"""Overrides of a fund's settings, as an experiment's variants and a league's members have them."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from paperfund.fund.errors import BadInput

SAME_DATA = ("data.", "fund.calendar", "fund.currency")

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}"


def check_names(names: Collection[str], where: object, table: str) -> None:
    """Each name is also a folder's, on file systems that ignore case too."""
    lowered = [name.lower() for name in names]
    if twice := [name for name in names if lowered.count(name.lower()) > 1]:
        raise BadInput(f"{where}: [{table}.{twice[0]}] and [{table}.{twice[1]}] could share a folder. Rename one.")
    for name in names:
        if not is_name(name):
            raise BadInput(
                f"{where}: [{table}.{name}] cannot name a folder. "
                "Use up to 40 letters, digits, hyphens and underscores."
            )


def is_name(name: str) -> bool:
    return bool(re.fullmatch(NAME_PATTERN, name))


def dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested tables as keys like `desk.memory`, with their values."""
    for key, value in table.items():
        if isinstance(value, Mapping) and (value or key != "start_with"):  # an empty start is a change too
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
