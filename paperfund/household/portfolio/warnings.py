"""Warnings that name holdings."""

from collections.abc import Iterable

_MOST_NAMED = 10


def listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:_MOST_NAMED]) + (" and others" if len(distinct) > _MOST_NAMED else "")


def grouped(notes: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Each note is a name and what is said of it. Names of which the same is said share a sentence."""
    names: dict[str, list[str]] = {}
    for name, said in notes:
        names.setdefault(said, []).append(name)
    return tuple(f"{listed(alike)}: {said}" for said, alike in names.items())
