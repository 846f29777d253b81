"""Loads the vocabulary, and finds its phrases among a sentence's words."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product
from typing import Literal

from paperfund.fund.analysis.facts import FUND

Tags = Mapping[str, str]
# The keys of [words] in vocabulary.toml, so that mypy catches a misspelt one.
WordClass = Literal[
    "adjunct", "after_a_name", "announced_future", "anyones_verb", "article", "aside", "auxiliary", "bad",
    "bare_comparative", "bare_negative", "bare_superlative", "be", "before_a_figure", "before_a_level", "before_a_list",
    "before_a_number", "before_a_participle", "before_a_proposal", "before_a_reason", "before_a_trade", "before_a_verb",
    "before_an_object", "before_an_owner", "before_days", "between_names", "cash_raised", "causal", "conditional",
    "continuing_joint", "counted_group", "definite", "denial", "distance", "endpoint", "every", "far", "fund_noun",
    "good", "have", "holding_noun", "holdings", "indefinite", "known", "levels_again", "likewise", "list_ending",
    "move_noun", "move_only_with_period", "nav", "number", "numbered", "one_of_several", "only", "pair", "partial_sale",
    "past_auxiliary", "paying", "plural_move", "plural_pronoun", "present", "price_event", "price_word", "prospect",
    "qualifying", "quality", "quantifier", "race_place", "reaching", "relative", "remainder", "required", "since",
    "singular_pronoun", "size", "stand_in", "threshold", "triggered", "valuation_gap", "weak_cue", "weak_move",
    "what_is_lost", "wholly",
]  # fmt: skip

# A word, with any inner "&", "/", "." or apostrophe; or one mark. Hyphens part words, as spaces do.
TOKEN = re.compile(r"[^\W_]+(?:[&/'.][^\W\d_]+)*|--|[^\s\w-]")
_CHOICE = re.compile(r"\(([^()]*\|[^()]*|\w+)\)")
_CAMEL_PARTS = re.compile(r"[A-Z]+[a-z]+")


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
        for length in range(min(self._longest.get(words[position], 0), len(words) - position), 0, -1):
            if tags := self._tags.get(tuple(words[position : position + length])):
                return length, tags
        return 0, {}


@dataclass(frozen=True)
class Vocabulary:
    phrases: Phrases
    measures: Mapping[str, Mapping[str, tuple[str, ...]]]  # metric patterns, by topic and unit
    generic: frozenset[str]
    nicknames: Mapping[str, tuple[str, ...]]
    words: Mapping[WordClass, frozenset[str]]


@cache
def vocabulary() -> Vocabulary:
    tables = tomllib.loads(
        files("paperfund.guardrails.grounding").joinpath("vocabulary.toml").read_text(encoding="utf-8")
    )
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


@lru_cache(maxsize=4096)
def aliases(subject: str, name: str) -> frozenset[tuple[str, ...]]:
    """The name, its distinctive words, its initials as in "P&G", and any nickname."""
    words, known = words_of(name), vocabulary()
    parts = [word.removesuffix("'s") for word in (*words, *(part.lower() for part in _CAMEL_PARTS.findall(name)))]
    distinctive = [part for part in parts if len(part) > 2 and part.isalpha() and part not in known.generic]
    found = {words[:length] for length in range(2, len(words)) if words[length - 1] not in ("of", "&", "and")}
    found |= {(part,) for part in distinctive if part == words[0] or not known.phrases.get(part)}
    if words and (len(words[0]) > 2 or (len(words[0]) == 2 and name[:2].isupper())) and not known.phrases.get(words[0]):
        found.add(words[:1])
    found |= {words, *map(words_of, known.nicknames.get(subject, ()))}
    if len(subject) > 2 and name.lower().startswith(subject.lower()) and not known.phrases.get(subject.lower()):
        found.add((subject.lower(),))  # "Cat" for Caterpillar
    if len(words) > 2 and words[1] == "&":
        found.add((f"{words[0][0]}&{words[2][0]}",))
    # A name that is only the ticker must be written as the ticker, or "All" and "Now" would be stocks.
    return frozenset() if name == subject and subject.isupper() and len(words) < 2 else frozenset(filter(None, found))


@lru_cache(maxsize=64)
def custom_phrases(
    names: tuple[tuple[str, str], ...], topics: tuple[tuple[str, str], ...], sectors: frozenset[str]
) -> Phrases:
    """The phrases for these subjects and custom metrics. Cached, since a backtest has the same ones each day."""
    phrases = Phrases()
    for topic, label in topics:
        phrases.add(words_of(label), "topic", topic)
    claimed = Counter(alias for subject, name in names if subject != FUND for alias in aliases(subject, name))
    for subject, name in names:
        for alias in aliases(subject, name) if subject != FUND else ():
            if claimed[alias] == 1 or alias == words_of(name):
                for form in (alias, (*alias[:-1], alias[-1] + "'s")):
                    phrases.add(form, "subject", subject)
                    phrases.add(form, "any_case", "yes" if subject in sectors else "")
    return phrases
