"""The result of checking a text, and the spans that it refers to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from paperfund.fund.decisions.meeting import Citation

MAX_LENGTH = 100_000  # of a text


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Problem:
    """An unsupported span of the rendered text."""

    start: int
    end: int
    kind: str
    message: str
    expected: str | None = None  # the right value, where there is one


@dataclass(frozen=True, slots=True)
class Verdict:
    text: str  # with its references rendered
    citations: tuple[Citation, ...]
    problems: tuple[Problem, ...]
    unchecked: tuple[Span, ...] = ()  # sentences in which the prose checker found nothing to test

    @property
    def supported(self) -> bool:
        return not self.problems


def blanked(text: str, spans: Iterable[tuple[int, int]], fill: str) -> str:
    """The text with each span overwritten by `fill`, so that offsets do not change."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = fill * (end - start)
    return "".join(characters)
