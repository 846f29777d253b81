"""What the desk said and decided, after the gate. Nothing here holds a blocked claim's words but `Block`."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

RULES = "rules"  # the author of whatever no model wrote

Role = str  # one of ROLES, or the name of an analyst of the owner's own
Stance = Literal["positive", "negative", "neutral"]

ANALYSTS: tuple[Role, ...] = ("market", "fundamentals", "news")
DEBATERS: tuple[Role, ...] = ("bull", "bear")
ROLES: tuple[Role, ...] = (*ANALYSTS, *DEBATERS, "manager")
_OWN_CODE = "own code"


def is_analyst(role: Role) -> bool:
    return role not in (*DEBATERS, "manager")


def role_title(role: Role) -> str:
    return role.replace("_", " ").capitalize() + (" analyst" if is_analyst(role) else "")


def byline(author: str) -> str:
    """So that the rules are never taken for a model."""
    return "rules, no model" if author == RULES else author


def own_author(name: str) -> str:
    """The author of what the owner's Python wrote. A model's name has no space, so the two cannot be confused."""
    return f"{_OWN_CODE}: {name}"


def is_own_author(author: str) -> bool:
    return author.startswith(_OWN_CODE)


@dataclass(frozen=True, slots=True)
class Citation:
    """A stretch of a passage, and the facts that support it."""

    start: int
    end: int
    fact_ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Passage:
    """Checked text. One that was withheld has no text, only the kinds of problem that it had."""

    text: str = ""
    citations: tuple[Citation, ...] = ()
    withheld: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Block:
    """One unsupported claim, for the raw record."""

    role: Role
    author: str
    kind: str
    words: str
    repaired: bool


@dataclass(frozen=True, slots=True)
class Point:
    ticker: str
    stance: Stance
    passage: Passage


@dataclass(frozen=True, slots=True)
class Note:
    """An analyst's report or one turn of the debate."""

    role: Role
    round: int
    author: str = ""
    summary: Passage = Passage()
    points: tuple[Point, ...] = ()
    skipped: str = ""  # why the role had nothing to read

    @property
    def title(self) -> str:
        return role_title(self.role) + (f", round {self.round}" if self.round > 1 else "")

    @property
    def passages(self) -> tuple[Passage, ...]:
        return self.summary, *(point.passage for point in self.points)


@dataclass(frozen=True, slots=True)
class Forecast:
    ticker: str
    probability: float


@dataclass(frozen=True, slots=True)
class Target:
    ticker: str
    weight: Decimal
    thesis: Passage
    answer: Passage


@dataclass(frozen=True, slots=True)
class Rejection:
    ticker: str
    reason: str
    weight: Decimal | None = None  # what was asked for, if it was a possible weight


@dataclass(frozen=True, slots=True)
class Decision:
    author: str
    summary: Passage
    forecasts: tuple[Forecast, ...]
    targets: tuple[Target, ...]
    rejected: tuple[Rejection, ...]
    unforecast: tuple[str, ...] = ()  # shortlisted, but with a missing, repeated or impossible forecast
    lesson: Passage | None = None  # weekly, from the forecasts that were resolved

    @property
    def passages(self) -> tuple[Passage, ...]:
        reasoning = (passage for target in self.targets for passage in (target.thesis, target.answer))
        return self.summary, *([self.lesson] if self.lesson else []), *reasoning
