"""Parses prose into claims and tests each against the facts. A figure with no matching fact is unsupported."""

import re
from collections.abc import Iterable, Mapping

from paperfund.fund.analysis.facts import FUND, Fact
from paperfund.fund.analysis.metrics import METRICS, Metric, metric_for
from paperfund.guardrails.grounding.prose.checks.arithmetic import check_product, check_recovery, check_total_or_gap
from paperfund.guardrails.grounding.prose.checks.attribution import is_mislabelled, is_misused
from paperfund.guardrails.grounding.prose.checks.comparisons import Comparisons
from paperfund.guardrails.grounding.prose.checks.events import Events
from paperfund.guardrails.grounding.prose.checks.figures import has_candidates, reject_figure, supporting_values
from paperfund.guardrails.grounding.prose.checks.holdings import check_count, check_limit, check_stop
from paperfund.guardrails.grounding.prose.checks.statements import check_statements
from paperfund.guardrails.grounding.prose.fact_index import FactIndex
from paperfund.guardrails.grounding.prose.findings import Findings
from paperfund.guardrails.grounding.prose.parsing.binding import bind
from paperfund.guardrails.grounding.prose.parsing.claims import Claim
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause, mentions_in
from paperfund.guardrails.grounding.prose.parsing.discourse import Discourse
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention, Reader
from paperfund.guardrails.grounding.prose.parsing.sentences import plain, sentences
from paperfund.guardrails.grounding.references import render
from paperfund.guardrails.grounding.verdicts import MAX_LENGTH, Problem, Span, Verdict, blanked

# Work within a sentence grows faster than its length, so capping that keeps the whole linear.
_MAX_MENTIONS = 150
_RECENT_FIGURES = 8  # figures that a later total or gap may draw on
_SPECIFIC_CHECKS = (check_product, check_recovery, check_limit, check_stop, check_count)
_QUOTED = re.compile(r"[\"“]([^\"“”\n]{10,400}?)[.,]?[\"”]")


class ProseChecker:
    """Indexes the facts once, and then checks any number of texts, from any thread."""

    def __init__(
        self,
        facts: Iterable[Fact],
        metrics: Mapping[str, Metric] = METRICS,
        currency: str = "USD",
        benchmark: str | None = None,
    ) -> None:
        self._index = FactIndex(facts, metrics, benchmark)
        units = {fact.metric: fact.unit for fact in self._index.by_id.values()}
        self._metrics = {name: metrics.get(name) or metric_for(name, unit) for name, unit in units.items()}
        self._currency = currency
        self._verdicts: dict[tuple[str, str | None], Verdict] = {}
        self._reader = Reader(self._index)
        self._events = Events(self._index, self._reader)
        self._quotable = {str(f.value).rstrip("."): f for each in self._index.headlines.values() for f in each}

    def check(self, text: str, subject: str | None = None) -> Verdict:
        """`subject` is what the text is about until it names another."""
        if (text, subject) not in self._verdicts:  # roles repeat one another
            self._verdicts[text, subject] = self._check(text, subject)
        return self._verdicts[text, subject]

    def _check(self, text: str, subject: str | None) -> Verdict:
        if len(text) > MAX_LENGTH:
            problem = Problem(0, len(text), "too_long", f"a text may have at most {MAX_LENGTH:,} characters")
            return Verdict(text, (), (problem,))
        rendered = render(text, self._index.by_id, self._metrics, self._currency)
        cited = {c.start: (c.end, self._index.by_id[c.fact_ids[0]]) for c in rendered.citations}
        for quote in _QUOTED.finditer(rendered.text):
            if headline := self._quotable.get(quote[1]):
                cited.setdefault(quote.start(), (quote.end(), headline))
        # Broken references are already reported, and the words of a quoted headline are not the writer's.
        hidden = [(problem.start, problem.end) for problem in rendered.problems]
        hidden += [(start + 1, end) for start, (end, fact) in cited.items() if isinstance(fact.value, str)]
        prose = blanked(plain(rendered.text), hidden, " ")

        findings = Findings(self._metrics, self._currency, problems=list(rendered.problems))
        about = (subject,) if subject else ()
        discourse = Discourse(self._index, about, about)
        claims: list[Claim] = []
        unchecked: list[Span] = []
        for sentence in sentences(prose):
            start, end = sentence.span
            mentions = [m for span in (*sentence.labels, sentence.span) for m in self._reader.read(prose, span, cited)]
            if len(mentions) > _MAX_MENTIONS:
                findings.problems.append(Problem(start, end, "too_long", "split this into shorter sentences"))
                continue
            if sentence.labels:  # a cell reads as one clause with its labels, whose own figures are checked apart
                mentions = [m for m in mentions if m.start >= start or not (m["joint"] or m.quantity or m.word in "%$")]
            clauses = discourse.clauses(mentions)
            found = len(findings.problems)
            claims = self._check_sentence(clauses, discourse.recent, claims, findings)
            self._trust_references(clauses, claims, {*about, *discourse.recent}, findings)
            is_tested = findings.relied_on or len(findings.problems) > found
            if not is_tested and not any(start <= p.start < end for p in rendered.problems):
                unchecked += _trimmed(prose, start, end)

        problems = sorted(dict.fromkeys(findings.problems), key=lambda problem: problem.start)
        citations = sorted(findings.citations, key=lambda citation: citation.start)
        return Verdict(rendered.text, tuple(citations), tuple(problems), tuple(unchecked))

    def _trust_references(
        self, clauses: list[Clause], claims: list[Claim], mentioned: set[str], findings: Findings
    ) -> None:
        """Drops the problems found in a figure that code rendered, unless the sentence clearly misuses it."""
        sentence = mentions_in(clauses)
        mislabelled = [c.figure for c in claims if c.figure.cited and is_mislabelled(c, c.figure.cited, self._index)]
        # With a word such as "above" before it, a figure is a bound, and the claim is about something else.
        for figure in (m for m in sentence if m.quantity and not m.quantity.hedge and m not in mislabelled):
            against = [p for p in findings.problems if (p.start, p.end) == (figure.start, figure.end)]
            if against and figure.cited and not is_misused(figure, figure.cited, sentence, mentioned, self._index):
                findings.problems = [problem for problem in findings.problems if problem not in against]
                findings.support(figure, [figure.cited])

    def _check_sentence(
        self, clauses: list[Clause], mentioned: list[str], previous: list[Claim], findings: Findings
    ) -> list[Claim]:
        """Each check marks the mentions that it has used, so the most specific run first."""
        findings.relied_on, findings.stated = [], findings.stated[-_RECENT_FIGURES:]
        comparisons = Comparisons(clauses, self._index, findings, mentioned)
        for clause in clauses:
            for check in _SPECIFIC_CHECKS:
                check(clause, self._index, findings)
            comparisons.check(clause)
        claims = bind(clauses, self._index, previous)
        for claim in claims:
            if not check_total_or_gap(claim, clauses, self._index, findings):
                self._check_figure(claim, clauses, findings)
        for clause in clauses:
            if not self._events.check(clause, clauses, findings) or clause.tagged("book"):
                check_statements(clause, self._index, findings)
        for clause in clauses:
            for mention in clause.mentions:
                if mention.when or "promise" in mention.tags or "quote" in mention.tags:
                    self._check_mention(mention, clause, clauses, findings)
        return claims

    def _check_figure(self, claim: Claim, clauses: list[Clause], findings: Findings) -> None:
        figure = claim.figure
        values = supporting_values(claim, self._index, self._currency)
        if values and not _is_denied(figure, claim.clause):
            findings.support(figure, (fact for value in values for fact in value.facts))
            findings.stated += [(claim.quantity.unit, value) for value in values]
            figure.used = True
        elif headline := self._events.source_of(claim, clauses):
            findings.support(figure, [headline])
        elif figure.cited and not figure.is_fact:
            if _is_of_another_subject(figure.cited, clauses):
                findings.reject(figure, "wrong_subject", f"this is a figure of {figure.cited.subject}")
            else:
                findings.support(figure, [figure.cited])
        elif values:
            findings.judge(claim.clause, False, values, "wrong_value")
        elif _is_denied(figure, claim.clause) and has_candidates(claim, self._index):
            return
        elif figure.is_fact or self._events.is_news(claim.clause, clauses):
            reject_figure(claim, self._index, findings)

    def _check_mention(self, mention: Mention, clause: Clause, clauses: list[Clause], findings: Findings) -> None:
        if mention["promise"] and not clause.is_negated(mention):
            findings.reject(mention, "promise", "the fund promises nothing")
        elif mention["quote"] and mention.cited:
            named = [s for m in mentions_in(clauses) if m["subject"] for s in m.subjects]
            if named and mention.cited.subject not in (*named, FUND):
                findings.reject(mention, "wrong_subject", f"this is a headline on {mention.cited.subject}")
            else:
                findings.support(mention, [mention.cited])
        elif mention.when and mention.is_fact:
            dates = {fact.as_of for fact in findings.relied_on} or self._index.dates
            quoted = any(mention.word in str(fact.value).lower() for fact in findings.relied_on if fact.unit == "text")
            if not quoted and not any(map(mention.when.matches, dates)):
                expected = ", ".join(f"{day:%A} {day}" for day in sorted(dates)[-3:])
                findings.reject(mention, "wrong_date", f"the facts are as of {expected}", expected or None)


def _trimmed(prose: str, start: int, end: int) -> list[Span]:
    """The sentence without the space around it, if it has any words."""
    sentence = prose[start:end]
    first = end - len(sentence.lstrip())
    return [Span(first, first + len(sentence.strip()))] if any(map(str.isalnum, sentence)) else []


def _is_denied(figure: Mention, clause: Clause) -> bool:
    """As in "not 5%" and "did not rise 5%"."""
    return any(m.among("denial") for m in clause.before(figure)[:3])


def _is_of_another_subject(fact: Fact, clauses: list[Clause]) -> bool:
    """Whether the sentence names companies, and the fact is on none of them."""
    named = {s for m in mentions_in(clauses) if m["subject"] for s in m.subjects}
    carried = {s for m in mentions_in(clauses) if m["refers_to"] for s in m.subjects}
    return bool(named) and fact.subject not in {FUND, *named, *carried} and fact.subject.isupper()
