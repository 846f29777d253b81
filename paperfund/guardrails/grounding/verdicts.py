"""What the gate says of a text."""

from dataclasses import dataclass
from typing import NamedTuple

from paperfund.fund.decisions.meeting import Citation

MAX_LENGTH = 100_000  # of a text


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Problem:
    """An unsupported stretch of the rendered text."""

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
