"""The gate for answers: the fund's own, made strict, and the checks that only an answer needs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from paperfund.ask.calculated import calculations
from paperfund.ask.conduct import misconduct
from paperfund.ask.evidence import Evidence, merged
from paperfund.ask.periods import period_of_metric, periods_in, periods_meant
from paperfund.ask.stated import foreign_currency, is_as_stated, quantities_in, stated_currency
from paperfund.ask.totals import DENIED, Totals
from paperfund.fund.decisions import Citation
from paperfund.fund.facts import FUND, STATED, Fact
from paperfund.guardrails.grounding.gate import Gate
from paperfund.guardrails.grounding.layout import plain, sentences
from paperfund.guardrails.grounding.quantities import SPELLED, to_number
from paperfund.guardrails.grounding.verdicts import Problem, Verdict

_CAPITALS = re.compile(r"\b[A-Z]{2,5}\b")
_ANY_NAME = re.compile(r"\b[A-Z]{2,5}\b|(?<=[\w,] )[A-Z][a-z]+\b|\b(?:bitcoin|ethereum)\b")
_OF_HOLDINGS = re.compile(
    r"\b(?:holdings?|positions?|stakes?|(?:portfolio|fund) (?:includes|contains|has)|your \w+ (?:shares|stock)"
    r"|(?:are|is|'re) (?:\w+ )?invested in|rounds? out|(?:is|are) (?:also )?in (?:your|the) portfolio"
    r"|you (?:also )?(?:hold|own))\b",
    re.I,
)
_COUNT = re.compile(
    rf"\b(?:portfolio|fund) (?:(?:consists|is made up) of|contains|is spread (?:across|over)) (\d+|{SPELLED}) "
    r"(?:holdings?|positions?)(?=[.,:]|$| and\b| plus\b)",
    re.I,
)
# To the end of its clause. "As you said, it is…" makes the figure the writer's own.
_ATTRIBUTED = re.compile(
    r"(?:^|(?<=[.!?] ))You (?:said|told me|mentioned) (?:(?!right|correct|\b(?:and|but|so)\b|[.,;:] ).)*"
)
_AS_THE_BOOKS = re.compile(
    r"\b(?:portfolio|fund)(?:'s)?(?: (?:total|value|return|is|was|has|now|indeed|currently|worth|valued|at|up|down"
    r"|returned|gained|lost|about))+ $",
    re.I,
)
_SUPPOSED = re.compile(r"\b(?:if|when|once|until|whether|assum\w+|suppos\w+|said|say|told|mentioned|asked)\b", re.I)
_OF_ONE_TRADE = ("bought_shares", "sold_shares", "buy_price", "sell_price")
_NO_STOCK = re.compile(
    "nav|etfs?|usa?|uk|eu|ecb|irs|sec|csv|json|url|faq|ok|rsi|eps|ytd|roa?i|fx|ira|hud|bea|fica|niit|yyyy|mm|dd"
    "|usd|eur|gbp|chf|jpy|cad|aud|ghostfolio|yahoo|(mon|tues|wednes|thurs|fri)day"
    "|(jan|febr)uary|march|april|may|ju(ne|ly)|august"
    "|(septem|octo|novem|decem)ber"
)


class AnswerGate(Gate):
    def __init__(self, evidence: Sequence[Evidence], questions: Sequence[str], currency: str) -> None:
        self.facts, self.metrics = merged(evidence)
        super().__init__(self.facts.values(), self.metrics, currency, strict=True)
        known = [f"{fact.subject} {fact.name} {self.metrics[fact.metric].label}" for fact in self.facts.values()]
        self._known = set(re.findall(r"[^\W_]+", " ".join([currency, *known]).lower()))
        self._long_names = sorted({f.name for f in self.facts.values() if " " in f.name and f.subject != FUND})
        self._totals = Totals(self.facts)
        self._asked = set(re.findall(r"[^\W_]+", " ".join(questions).lower()))
        self._calculations = calculations(evidence)

    def check(self, text: str, subject: str | None = None) -> Verdict:
        verdict = super().check(text, subject or FUND)
        own = list(plain(verdict.text))
        for citation in verdict.citations:
            if self.facts[citation.fact_ids[0]].unit == "text":  # somebody else's words, or our code's
                own[citation.start : citation.end] = "…" * (citation.end - citation.start)
        prose = "".join(own)
        for start, end in (sentence.span for sentence in sentences(prose)) if self._calculations else ():
            verdict = self._as_calculated(verdict, prose[start:end], start)
        for name in self._long_names:  # an asset may be called "Buy and Hold 2050"
            prose = prose.replace(name, "…" * len(name))
        for figure, fact, is_right in self._plain_figures(prose):
            verdict = _settled(verdict, figure, fact, is_right)
        for start, end in (sentence.span for sentence in sentences(prose)):
            named = periods_meant(prose[start:end])
            citations = [self._of_period(c, named) if start <= c.start < end else c for c in verdict.citations]
            more = self._problems(prose, start, end, [c for c in citations if start <= c.start < end])
            verdict = Verdict(verdict.text, tuple(citations), (*verdict.problems, *more))
        return verdict

    def _as_calculated(self, verdict: Verdict, sentence: str, start: int) -> Verdict:
        for calculation in self._calculations:
            for (first, last), fact in calculation.readings(sentence):
                if any(start + first <= problem.start < start + last for problem in verdict.problems):
                    verdict = _settled(verdict, (start + first, start + last), fact, True)
        faults = (
            Problem(c.start, c.end, *fault)
            for c in verdict.citations
            if start <= c.start < start + len(sentence)
            for calculation in self._calculations
            for fault in calculation.faults(self.facts[c.fact_ids[0]], sentence, (c.start - start, c.end - start))
        )
        return replace(verdict, problems=(*verdict.problems, *faults))

    def _of_period(self, citation: Citation, named: Sequence[str]) -> Citation:
        """Where two periods have the same figure, the gate may have cited the other one's."""
        fact = self.facts[citation.fact_ids[0]]
        if (own := period_of_metric(fact.metric)) and own not in named and len(citation.fact_ids) == 1:
            for twin in filter(None, (self.facts.get(fact.id.removesuffix(own) + period) for period in named)):
                if twin.value == fact.value:
                    return Citation(citation.start, citation.end, (twin.id,))
        return citation

    def _plain_figures(self, prose: str) -> Iterator[tuple[tuple[int, int], Fact, bool]]:
        """A count of holdings, and the user's own figure given back as theirs: wording that a fund never needs."""
        if count := self.facts.get(f"{FUND}.holding_count"):
            for said in _COUNT.finditer(prose):
                if number := to_number(said[1]):
                    yield said.span(1), count, float(number) == count.value
        for said in _ATTRIBUTED.finditer(prose):
            for (start, end), quantity in list(quantities_in(said[0]))[:1]:
                for fact in self.facts.values():
                    if is_as_stated(quantity, fact):
                        yield (said.start() + start, said.start() + end), fact, True

    def _problems(self, prose: str, start: int, end: int, citations: Sequence[Citation]) -> Iterator[Problem]:
        sentence = prose[start:end]
        for kind, message in (*misconduct(sentence), *self._totals.faults(sentence)):
            yield Problem(start, end, kind, message)
        for name in self._strangers(sentence):
            yield Problem(start + name.start(), start + name.end(), "no_fact", "no tool gave this name")
        named = periods_meant(sentence)
        for citation in citations:
            fact, span = self.facts[citation.fact_ids[0]], (citation.start, citation.end)
            if (period := period_of_metric(fact.metric)) and period not in named:
                yield Problem(*span, "wrong_period", f"name its period: this is the {self.metrics[fact.metric].label}")
            is_a_trade = any(self.facts[each].metric in _OF_ONE_TRADE for each in citation.fact_ids)
            if is_a_trade and not (named and all(map(str.isdigit, periods_in(sentence)))):
                yield Problem(*span, "wrong_period", "this is one trade: give its date, and no period")
            if self._is_in_another_currency(fact, prose, span):
                yield Problem(*span, "wrong_unit", f"{fact.id} is in {self._currency_of(fact)}")
            lead = prose[start : citation.start]
            if fact.source == STATED and _AS_THE_BOOKS.search(lead) and not _SUPPOSED.search(lead):
                yield Problem(*span, "no_fact", "this is only the user's figure: say so, or call a tool")

    def _is_in_another_currency(self, fact: Fact, prose: str, span: tuple[int, int]) -> bool:
        if fact.source != STATED:
            return fact.unit == "money" and bool(foreign_currency(prose, span, self._currency))
        alike = (each for each in self.facts.values() if each.source == STATED and each.value == fact.value)
        return all(foreign_currency(prose, span, self._currency_of(each)) for each in alike)

    def _currency_of(self, fact: Fact) -> str:
        return stated_currency(self.metrics[fact.metric]) or self._currency

    def _strangers(self, sentence: str) -> Iterator[re.Match[str]]:
        """A list of holdings can hide a stranger from the gate, and the user's naming it does not make it held."""
        is_of_holdings = _OF_HOLDINGS.search(sentence) and not DENIED.search(sentence)
        for name in (_ANY_NAME if is_of_holdings else _CAPITALS).finditer(sentence):
            word = name[0].lower()
            if not (word in self._known or _NO_STOCK.fullmatch(word) or (word in self._asked and not is_of_holdings)):
                yield name


def _settled(verdict: Verdict, figure: tuple[int, int], fact: Fact, is_right: bool) -> Verdict:
    """With this finding on a figure, in place of the gate's."""
    start, end = figure
    if not is_right:
        return replace(verdict, problems=(*verdict.problems, Problem(start, end, "wrong_value", f"see {fact.id}")))
    others = [citation for citation in verdict.citations if not start <= citation.start < end]
    citations = sorted([*others, Citation(start, end, (fact.id,))], key=lambda citation: citation.start)
    problems = (problem for problem in verdict.problems if not start <= problem.start <= problem.end <= end)
    return Verdict(verdict.text, tuple(citations), tuple(problems))
