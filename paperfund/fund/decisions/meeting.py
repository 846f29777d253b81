"""Roles, authors, and the checked notes and decision of a meeting. Only `Block` holds a blocked claim's words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Literal

from paperfund.fund.analysis.facts import Fact

RULES = "rules"  # the author of whatever no model wrote

Role = str  # one of ROLES, or the name of a custom analyst
Stance = Literal["positive", "negative", "neutral"]

ANALYSTS: tuple[Role, ...] = ("market", "fundamentals", "news")
DEBATERS: tuple[Role, ...] = ("bull", "bear")
ROLES: tuple[Role, ...] = (*ANALYSTS, *DEBATERS, "manager")
AUDIT = "audit"  # the role that reads the others' views
UNAUDITED = "unaudited"  # why a view is withheld when the auditor failed its own test
RECORDING = "recording/claude"  # the author of the recorded demo's replies
_CUSTOM_PREFIX = "own code"
LETTER = "letter"  # the role that writes it


def is_analyst(role: Role) -> bool:
    return role not in (*DEBATERS, "manager")


def role_title(role: Role) -> str:
    return role.replace("_", " ").capitalize() + (" analyst" if is_analyst(role) else "")


def byline(author: str) -> str:
    """The author as shown to readers, so that the rules are never taken for a model, nor a recording for a call."""
    return {RULES: "rules, no model", RECORDING: "a recording of Claude"}.get(author, author)


def custom_author(name: str) -> str:
    """The author name for custom code. A model's name has no space, so the two cannot be confused."""
    return f"{_CUSTOM_PREFIX}: {name}"


def is_custom_author(author: str) -> bool:
    return author.startswith(_CUSTOM_PREFIX)


def is_model(author: str) -> bool:
    return author not in ("", RULES) and not is_custom_author(author)


@dataclass(frozen=True, slots=True)
class Citation:
    """A span of a passage, and the facts that support it."""

    start: int
    end: int
    fact_ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Proof:
    """A claim, and the span of its sentence in a passage."""

    claim: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Passage:
    """Checked text: a view and then its evidence, or else plain prose.

    One that was blocked has no text, only the kinds of problem that it had. An unaudited one keeps its evidence.
    """

    text: str = ""
    citations: tuple[Citation, ...] = ()
    withheld: tuple[str, ...] = ()
    view: str | None = None  # the start of `text`; None for plain prose
    evidence: tuple[Proof, ...] = ()

    @property
    def prose(self) -> str:
        """The writer's own words."""
        return self.text if self.view is None else self.view

    @property
    def fact_ids(self) -> list[str]:
        return [fact_id for citation in self.citations for fact_id in citation.fact_ids]

    def part(self, start: int, end: int) -> "Passage":
        within = (citation for citation in self.citations if start <= citation.start < end)
        return Passage(self.text[start:end], tuple(_moved(citation, -start) for citation in within))

    def sentences(self) -> dict[str, "Passage"]:
        """The evidence, by claim."""
        return {proof.claim: self.part(proof.start, proof.end) for proof in self.evidence}


def argued_passage(view: Passage, sentences: Mapping[str, Passage]) -> Passage:
    """Joins a view and the sentence of each claim. A sentence that two claims share is printed once."""
    text, citations, proofs = view.text, list(view.citations), dict[str, Proof]()
    for claim, sentence in sentences.items():
        if sentence.text not in proofs:
            start = len(text) + bool(text)
            text = f"{text} {sentence.text}" if text else sentence.text
            citations += [_moved(citation, start) for citation in sentence.citations]
            proofs[sentence.text] = Proof(claim, start, len(text))
    return Passage(text, tuple(citations), view.withheld, view.text, tuple(proofs.values()))


def _moved(citation: Citation, by: int) -> Citation:
    return replace(citation, start=citation.start + by, end=citation.end + by)


@dataclass(frozen=True, slots=True)
class AuditTest:
    """How the auditor did, in one call, on the false texts that were planted among the real ones."""

    model: str
    planted: int
    caught: int

    @property
    def passed(self) -> bool:
        return self.caught == self.planted


@dataclass(frozen=True, slots=True)
class Audit:
    tests: tuple[AuditTest, ...]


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
    answering: tuple[str, ...] = ()  # for the bear, the stocks that the bull had just argued for

    @property
    def title(self) -> str:
        return role_title(self.role) + (f", round {self.round}" if self.round > 1 else "")

    @property
    def passages(self) -> tuple[Passage, ...]:
        return self.summary, *(point.passage for point in self.points)


@dataclass(frozen=True, slots=True)
class DebateExchange:
    """What the two sides said of one stock in one round."""

    ticker: str
    bull: tuple[Point, ...]
    bear: tuple[Point, ...]


def exchanges(bull: Note, bear: Note) -> list[DebateExchange]:
    """The bull's ideas in its order, and then the stocks that only the bear raised."""
    return [
        DebateExchange(
            ticker, *(tuple(point for point in side.points if point.ticker == ticker) for side in (bull, bear))
        )
        for ticker in dict.fromkeys(point.ticker for point in (*bull.points, *bear.points))
    ]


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
    unopposed: bool = False  # the other side's case in the debate has nothing against it
    wrong_if: tuple[str, ...] = ()  # comparisons that are false on the day, and are tested at every later close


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
    renewed: tuple[Target, ...] = ()  # holdings that get a new thesis and keep their shares

    @property
    def argued(self) -> tuple[Target, ...]:
        return *self.targets, *self.renewed

    @property
    def passages(self) -> tuple[Passage, ...]:
        reasoning = (passage for target in self.argued for passage in (target.thesis, target.answer))
        return self.summary, *([self.lesson] if self.lesson else []), *reasoning


@dataclass(frozen=True)
class Letter:
    day: date  # the week's last trading day
    author: str
    paragraphs: tuple[Passage, ...]
    facts: tuple[Fact, ...]  # those that it cites, or ranks a stock against
    audit: tuple[AuditTest, ...] = ()
