"""The router's vocabulary, and the words of a question that have not yet been accounted for."""

import re
import tomllib
from collections.abc import Container
from functools import cache
from importlib.resources import files
from typing import Any

_WORD = re.compile(r"[$€£]?[^\W_](?:[\w'&-]|[.,](?=\d))*%?|[%<>=+*]")


@cache
def declared(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def filler() -> frozenset[str]:
    return frozenset(declared("words")["filler"].split())


def has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.I) is not None


class Remainder:
    """A question from which each stretch is blanked out once it has been understood."""

    def __init__(self, question: str) -> None:
        self.text = " ".join(question.replace("\u2019", "'").split())

    def take(self, pattern: str) -> list[re.Match[str]]:
        matches = list(re.finditer(rf"(?<![\w$])(?:{pattern})(?:'s)?(?![\w&])", self.text, re.I))
        for match in matches:
            self.blank(*match.span())
        return matches

    def blank(self, start: int, end: int) -> None:
        self.text = self.text[:start] + " " * (end - start) + self.text[end:]

    def words(self, but: Container[str] = ()) -> list[str]:
        """What is left, apart from filler."""
        found = (word.strip("'-") for word in _WORD.findall(self.text))
        return [word for word in dict.fromkeys(found) if word.lower() not in filler() and word.lower() not in but]
