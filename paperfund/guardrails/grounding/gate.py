"""Code's half of the gate: it proves an argument's evidence, and checks its view as far as code can."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import Fact
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import Citation, Passage, argued
from paperfund.fund.market_data import Company
from paperfund.guardrails.grounding.claims.language import BadClaim
from paperfund.guardrails.grounding.claims.prover import Prover
from paperfund.guardrails.grounding.claims.sentences import Printer
from paperfund.guardrails.grounding.figures import ShownFigures, likeliest, needs_a_source, typed_figures
from paperfund.guardrails.grounding.forbidden_wording import Rule, misconduct, promises
from paperfund.guardrails.grounding.references import render
from paperfund.guardrails.grounding.verdicts import MAX_LENGTH, Problem


class Fault(NamedTuple):
    """Only its kind is ever shown to a reader."""

    kind: str
    words: str
    reason: str


class Flawed(NamedTuple):
    """What goes back to its writer."""

    written: Argument
    faults: tuple[Fault, ...]


class Checked(NamedTuple):
    passage: Passage  # without the claims that failed
    faults: tuple[Fault, ...]


class Gate:
    """Safe to share between threads. `conduct` is what a view may not say, whatever the facts are."""

    def __init__(
        self,
        facts: Mapping[str, Fact],
        metrics: Mapping[str, Metric],
        currency: str,
        day: date,
        shortlist: Sequence[Company] = (),
        groups: Sequence[str] = Prover.groups,
        conduct: Rule = promises,
    ) -> None:
        self.facts, self.metrics, self.currency, self._conduct = facts, metrics, currency, conduct
        sectors = frozenset(company.sector for company in shortlist) - {company.ticker for company in shortlist}
        self._prover = Prover(facts, shortlist, Printer(metrics, currency, day, sectors), groups)

    @classmethod
    def of(cls, briefing: Briefing, groups: Sequence[str] = Prover.groups) -> "Gate":
        currency = briefing.mandate.currency
        return cls(briefing.facts_by_id, briefing.metrics, currency, briefing.day, briefing.shortlist, groups)

    def prove(self, argument: Argument) -> Checked:
        """For what our own code wrote: the view is taken as it is."""
        proved, faults = self._evidence(argument)
        return Checked(argued(Passage(argument.view), proved), tuple(faults))

    def is_true(self, claim: str) -> bool:
        return not self._evidence(Argument(evidence=[claim]))[1]

    def facts_behind(self, passages: Iterable[Passage]) -> set[str]:
        """The ids of all that it takes to test the passages again."""
        ids = set()
        for passage in passages:
            ids |= {*passage.fact_ids, *(id_ for proof in passage.evidence for id_ in self._prover.rivals(proof.claim))}
        return ids

    def check(self, argument: Argument, shown: ShownFigures, subject: str = "") -> Checked:
        proved, faults = self._evidence(argument)
        if len(argument.view) > MAX_LENGTH:
            return Checked(Passage(), (Fault("too_long", "", f"a view has at most {MAX_LENGTH:,} characters"),))
        rendered = render(printable(argument.view), self.facts, self.metrics, self.currency)
        text = rendered.text
        faults += faults_of(text, rendered.problems)

        typed = _blanked(text, [*rendered.citations, *rendered.problems])
        cited = {fact_id for sentence in proved.values() for fact_id in sentence.fact_ids}
        own = ShownFigures([self.facts[fact_id] for fact_id in sorted(cited)], [each.text for each in proved.values()])
        citations = {citation.start: citation for citation in rendered.citations}
        for span, figure in typed_figures(typed):
            if needs_a_source(typed, span, figure):
                start, end = span
                found = [each.sources_of(figure, self.currency) for each in (own, shown)]
                if found == [None, None]:
                    faults.append(Fault("no_fact", text[start:end], "nothing that you were shown has this figure"))
                    continue
                sources = [fact for each in found for fact in each or ()]
                if ids := likeliest(sources, cited, subject, text, text[start:end]):
                    citations[start] = Citation(start, end, ids)

        names = {fact.name for fact in shown.facts if " " in fact.name}  # an asset may be called "Buy and Hold 2050"
        faults += faults_of(text, misconduct(typed, self._conduct, names))
        view = Passage(text, tuple(citations[start] for start in sorted(citations)))
        return Checked(argued(view, proved), tuple(dict.fromkeys(faults)))

    def _evidence(self, argument: Argument) -> tuple[dict[str, Passage], list[Fault]]:
        proved, faults = {}, []
        for claim in filter(None, (" ".join(printable(written).split()) for written in argument.evidence)):
            try:
                proved[claim] = self._prover.prove(claim)
            except BadClaim as error:
                faults.append(Fault(error.kind, claim, str(error)))
        return proved, faults


def faults_of(text: str, problems: Iterable[Problem]) -> list[Fault]:
    return [Fault(problem.kind, text[problem.start : problem.end], problem.message) for problem in problems]


def printable(text: str) -> str:
    """Without the control and invisible characters that could hide a figure or drive a terminal."""
    if not text.isprintable():
        text = "".join(c for c in text if c in "\n\t" or not unicodedata.category(c).startswith("C"))
    return text.strip()


def _blanked(text: str, spans: Sequence[Citation | Problem]) -> str:
    for span in spans:
        text = text[: span.start] + "_" * (span.end - span.start) + text[span.end :]
    return text
