"""Collects what the checks find in one text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from paperfund.fund.analysis.facts import Fact, show_value
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.decisions.meeting import Citation
from paperfund.guardrails.grounding.prose.fact_index import Value
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention
from paperfund.guardrails.grounding.verdicts import Problem


@dataclass
class Findings:
    metrics: Mapping[str, Metric]
    currency: str
    citations: list[Citation] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    relied_on: list[Fact] = field(default_factory=list)  # by the current sentence
    stated: list[tuple[str, Value]] = field(default_factory=list)  # the latest supported figures, with their units

    def support(self, where: Mention | Clause, facts: Iterable[Fact]) -> None:
        """Only figures and quotations are cited, so that citations never overlap."""
        used = list(facts)
        self.relied_on += used
        if isinstance(where, Mention):
            self.citations.append(Citation(where.start, where.end, tuple(dict.fromkeys(fact.id for fact in used))))

    def reject(self, where: Mention | Clause, kind: str, message: str, expected: str | None = None) -> None:
        first, last = (where, where) if isinstance(where, Mention) else (where.mentions[0], where.mentions[-1])
        self.problems.append(Problem(min(first.start, last.start), max(first.end, last.end), kind, message, expected))

    def judge(self, clause: Clause, true: bool, values: Iterable[Value], kind: str) -> None:
        """Records the result of a claim that has no figure, and the values that decided it."""
        facts = list(dict.fromkeys(fact for value in values for fact in value.facts))
        if not facts:
            self.reject(clause, "no_fact", "no fact says whether this is so")
        elif true:
            self.support(clause, facts)
        else:
            known = ", ".join(f"{fact.id} is {self.show(fact)}" for fact in facts[:4])
            self.reject(clause, kind, f"the facts say otherwise: {known}", known)

    def show(self, fact: Fact) -> str:
        return show_value(fact.value, self.metrics[fact.metric], self.currency)
