"""The grounding gate: proves an argument's evidence, and checks the figures and wording of its view."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import Fact
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import Citation, Passage, argued_passage
from paperfund.fund.market_data import Company
from paperfund.guardrails.grounding.claims.conditions import MOST_CONDITIONS, condition
from paperfund.guardrails.grounding.claims.language import BadClaim
from paperfund.guardrails.grounding.claims.prover import Prover
from paperfund.guardrails.grounding.claims.sentences import Printer
from paperfund.guardrails.grounding.figures import ShownFigures, facts_to_cite, needs_a_source, typed_figures
from paperfund.guardrails.grounding.forbidden_wording import WordingRule, promises, wording_problems
from paperfund.guardrails.grounding.references import render
from paperfund.guardrails.grounding.verdicts import MAX_LENGTH, Problem, blanked


class Fault(NamedTuple):
    """A problem in a text. Only its kind is ever shown to a reader."""

    kind: str
    words: str
    reason: str


class RejectedText(NamedTuple):
    """A rejected argument and its faults, as sent to the writer for repair."""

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
        conduct: WordingRule = promises,
    ) -> None:
        self.facts, self.metrics, self.currency, self._conduct = facts, metrics, currency, conduct
        sectors = frozenset(company.sector for company in shortlist) - {company.ticker for company in shortlist}
        self._prover = Prover(facts, shortlist, Printer(metrics, currency, day, sectors), groups)

    @classmethod
    def of(cls, briefing: Briefing, groups: Sequence[str] = Prover.groups) -> "Gate":
        currency = briefing.mandate.currency
        return cls(briefing.facts_by_id, briefing.metrics, currency, briefing.day, briefing.shortlist, groups)

    def prove(self, argument: Argument) -> Checked:
        """Proves the evidence and leaves the view unchecked. For text that the rules wrote."""
        proved, faults = self._evidence(argument)
        return Checked(argued_passage(Passage(argument.view), proved), tuple(faults))

    def is_true(self, claim: str) -> bool:
        return not self._evidence(Argument(evidence=[claim]))[1]

    def conditions(self, claims: Iterable[str], ticker: str, benchmark: str) -> tuple[tuple[str, ...], list[Fault]]:
        """Those of a thesis's `wrong_if` that can stand, and the faults of the others."""
        kept, faults = [], []
        for claim in filter(None, map(printable, claims)):
            try:
                if self.is_true(spelt := condition(claim, self.facts, self.metrics, self.currency, ticker, benchmark)):
                    raise BadClaim("already_true", "it is true today")
                kept.append(spelt)
            except BadClaim as error:
                faults.append(Fault(error.kind, claim, str(error)))
        return tuple(dict.fromkeys(kept))[:MOST_CONDITIONS], faults

    def facts_behind(self, passages: Iterable[Passage]) -> set[str]:
        """The ids of the facts that are needed to test the passages again."""
        ids: set[str] = set()
        for passage in passages:
            ids.update(passage.fact_ids, *(self._prover.peer_ids(proof.claim) for proof in passage.evidence))
        return ids

    def check(self, argument: Argument, shown: ShownFigures, subject: str = "") -> Checked:
        proved, faults = self._evidence(argument)
        if len(argument.view) > MAX_LENGTH:
            return Checked(Passage(), (Fault("too_long", "", f"a view has at most {MAX_LENGTH:,} characters"),))
        rendered = render(printable(argument.view), self.facts, self.metrics, self.currency)
        text = rendered.text
        faults += faults_of(text, rendered.problems)

        spans = [(c.start, c.end) for c in rendered.citations] + [(p.start, p.end) for p in rendered.problems]
        typed = blanked(text, spans, "_")
        cited = {fact_id for sentence in proved.values() for fact_id in sentence.fact_ids}
        evidence = ShownFigures([self.facts[id_] for id_ in sorted(cited)], [each.text for each in proved.values()])
        citations = {citation.start: citation for citation in rendered.citations}
        for span, figure in typed_figures(typed):
            if needs_a_source(typed, span, figure):
                start, end = span
                found = [each.sources_of(figure, self.currency) for each in (evidence, shown)]
                if found == [None, None]:
                    faults.append(Fault("no_fact", text[start:end], "nothing that you were shown has this figure"))
                    continue
                sources = [fact for each in found for fact in each or ()]
                if ids := facts_to_cite(sources, cited, subject, text, text[start:end]):
                    citations[start] = Citation(start, end, ids)

        names = {fact.name for fact in shown.facts if " " in fact.name}  # an asset may be called "Buy and Hold 2050"
        faults += faults_of(text, wording_problems(typed, self._conduct, names))
        view = Passage(text, tuple(citations[start] for start in sorted(citations)))
        return Checked(argued_passage(view, proved), tuple(dict.fromkeys(faults)))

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
    """Removes the control and invisible characters that could hide a figure or drive a terminal."""
    if not text.isprintable():
        text = "".join(c for c in text if c in "\n\t" or not unicodedata.category(c).startswith("C"))
    return text.strip()
