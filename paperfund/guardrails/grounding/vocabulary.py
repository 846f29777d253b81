"""Loads the vocabulary, and finds its phrases among a sentence's words."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product

Tags = Mapping[str, str]

# A word, with any inner "&", "/", "." or apostrophe; or one mark. Hyphens part words, as spaces do.
TOKEN = re.compile(r"[^\W_]+(?:[&/'.][^\W\d_]+)*|--|[^\s\w-]")
_CHOICE = re.compile(r"\(([^()]*\|[^()]*|\w+)\)")


def words_of(phrase: str) -> tuple[str, ...]:
    return tuple(TOKEN.findall(phrase.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")))


class Phrases:
    def __init__(self) -> None:
        self._tags: dict[tuple[str, ...], dict[str, str]] = {}
        self._longest: dict[str, int] = {}

    def add(self, words: tuple[str, ...], tag: str, value: str) -> None:
        if words:
            self._tags.setdefault(words, {}).setdefault(tag, value)
            self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def get(self, *words: str) -> Tags:
        return self._tags.get(words, {})

    def longest_at(self, words: Sequence[str], position: int) -> tuple[int, Tags]:
        """How many words the longest phrase there has, and its tags."""
        longest = self._longest.get(words[position])
        if not longest:
            return 0, {}
        for length in range(min(longest, len(words) - position), 0, -1):
            if tags := self._tags.get(tuple(words[position : position + length])):
                return length, tags
        return 0, {}


@dataclass(frozen=True)
class Vocabulary:
    phrases: Phrases
    measures: Mapping[str, Mapping[str, tuple[str, ...]]]  # metric patterns, by topic and unit
    generic: frozenset[str]
    nicknames: Mapping[str, tuple[str, ...]]
    words: Mapping[str, frozenset[str]]  # by class


@cache
def vocabulary() -> Vocabulary:
    tables = tomllib.loads(files("paperfund.fund").joinpath("vocabulary.toml").read_text(encoding="utf-8"))
    measures = {
        topic: {unit: tuple(patterns.split()) for unit, patterns in units.items()}
        for topic, units in tables.pop("measures").items()
    }
    generic = frozenset(_expand(tables.pop("generic")["yes"]))
    nicknames = {subject: tuple(_expand(names)) for subject, names in tables.pop("nickname").items()}
    words = {name: frozenset(_expand(listed)) for name, listed in tables.pop("words").items()}
    phrases = Phrases()
    phrases.add((",",), "joint", "comma")
    for tag, values in tables.items():
        for value, listed in values.items():
            for phrase in _expand(listed):
                phrases.add(words_of(phrase), tag, value)
    return Vocabulary(phrases, measures, generic, nicknames, words)


def _expand(listed: str) -> Iterator[str]:
    for entry in listed.split(","):
        parts = _CHOICE.split(entry.strip())
        options = (part.split("|") if number % 2 else [part] for number, part in enumerate(parts))
        yield from map("".join, product(*options))
