"""A research report on one stock, after the gate."""

from dataclasses import dataclass
from typing import Literal

from paperfund.fund.decisions.meeting import AuditTest, Passage

Topic = Literal["business", "results", "valuation", "news", "risks"]


@dataclass(frozen=True)
class Conclusion:
    passage: Passage
    objection: Passage
    probability: float | None  # of beating the benchmark over a year. None if the passage was withheld
    wrong_if: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    authors: tuple[str, ...]
    findings: tuple[tuple[Topic, Passage], ...]
    bull: tuple[Passage, ...] = ()
    bear: tuple[Passage, ...] = ()
    conclusion: Conclusion | None = None  # a fact sheet has none
    audit: tuple[AuditTest, ...] = ()

    @property
    def passages(self) -> list[Passage]:
        ending = (self.conclusion.passage, self.conclusion.objection) if self.conclusion else ()
        return [*ending, *(passage for _, passage in self.findings), *self.bull, *self.bear]
