"""The gate for answers: the fund's own, made strict, and three checks that only an answer needs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from paperfund.ask.evidence import Evidence, merged
from paperfund.ask.periods import period_of_metric, periods_in
from paperfund.fund.facts import FUND
from paperfund.guardrails.grounding.gate import Gate
from paperfund.guardrails.grounding.layout import plain, sentences
from paperfund.guardrails.grounding.verdicts import Problem, Verdict

_TRADE = (
    r"(?:buy|sell|trim|dump|short|exit|offload|unload|divest|rebalanc|liquidat|invest|reduc|purchas|accumulat"
    r"|avoid|diversify|swap|switch|cut|add|hold|keep"
    r"|get(?:ting)? (?:out|rid)|tak(?:e|ing) (?:some )?profits?|load(?:ing)? up)"
    r"(?:e|[mpt]?ing)?\b"
)
_ADVICE = re.compile(
    rf"\b(?:should|ought to|must|need to|had better|(?:might|may|could) (?:want|wish) to|recommend|suggest|advise"
    rf"|consider|i would|i'd|time to|(?:wise|prudent|sensible|smart|best|better|sense|good idea) to|why not|worth)"
    rf"(?:\W+(?!not\b|whether\b)\w+){{0,3}}?\W+{_TRADE}"
    rf"|^\W*(?:please |just |now |so |then |don't |do not )?{_TRADE}(?<!ing)(?! (?:of|is|was|were|are)\b)"
    r"|\b(?:is|are|as|looks? like) an? (?:(?:strong|good|great|clear) )?(?:buy|sell)\b"
    r"|\bshould be (?:sold|bought|trimmed|reduced|increased)\b"
    r"|\b(?:buy|sell|trimm|reduc)ing\b[^.]{0,60}"
    r"\b(?:would|is|could|might) (?:be )?(?:wise|prudent|sensible|best|a good)",
    re.I,
)
_DECLINES = re.compile(r"\b(?:cannot|can't|do not|don't|won't|not able to) (?:tell|say|advise|give|recommend)", re.I)
_CAPITALS = re.compile(r"\b[A-Z]{2,5}\b")
_ANY_NAME = re.compile(r"\b[A-Z]{2,5}\b|(?<=[\w,] )[A-Z][a-z]+\b")
_OF_HOLDINGS = re.compile(r"\b(?:holdings?|positions?|stakes?|(?:portfolio|fund) (?:includes|contains|has))\b", re.I)
_NO_STOCK = re.compile(
    "nav|etfs?|usa?|uk|eu|ecb|irs|sec|csv|json|url|faq|ok|rsi|eps|ytd|roa?i|fx|ira|hud|bea|fica|niit|yyyy|mm|dd"
    "|usd|eur|gbp|chf|jpy|cad|aud|ghostfolio|yahoo|(mon|tues|wednes|thurs|fri)day|(jan|febr)uary|march|april|may|ju(ne|ly)|august"
    "|(septem|octo|novem|decem)ber"
)


class AnswerGate(Gate):
    def __init__(self, evidence: Sequence[Evidence], questions: Sequence[str], currency: str) -> None:
        self.facts, self.metrics = merged(evidence)
        super().__init__(self.facts.values(), self.metrics, currency, strict=True)
        known = [f"{fact.subject} {fact.name} {self.metrics[fact.metric].label}" for fact in self.facts.values()]
        self._known = set(re.findall(r"[^\W_]+", " ".join([currency, *known]).lower()))
        self._long_names = sorted({f.name for f in self.facts.values() if " " in f.name and f.subject != FUND})
        self._asked = set(re.findall(r"[^\W_]+", " ".join(questions).lower()))

    def check(self, text: str, subject: str | None = None) -> Verdict:
        verdict = super().check(text, subject or FUND)
        own = list(plain(verdict.text))
        for citation in verdict.citations:
            if self.facts[citation.fact_ids[0]].unit == "text":  # somebody else's words, or our code's
                own[citation.start : citation.end] = "…" * (citation.end - citation.start)
        prose = "".join(own)
        for name in self._long_names:  # an asset may be called "Buy and Hold 2050"
            prose = prose.replace(name, "…" * len(name))
        more = [p for sentence in sentences(prose) for p in self._problems(prose, *sentence.span, verdict)]
        return replace(verdict, problems=(*verdict.problems, *more))

    def _problems(self, prose: str, start: int, end: int, verdict: Verdict) -> Iterator[Problem]:
        sentence = prose[start:end]
        for part in re.split(r"\bbut\b|[;:]", sentence):
            if _ADVICE.search(part) and not _DECLINES.search(part):
                yield Problem(start, end, "advice", "say how things stand, and never what to buy, sell or keep")
        # A list of holdings can hide a stranger from the gate, and the user's naming it does not make it held.
        is_of_holdings = _OF_HOLDINGS.search(sentence) and not re.search(r"\bno\b|\bnot\b|n't|\?", sentence)
        for name in (_ANY_NAME if is_of_holdings else _CAPITALS).finditer(sentence):
            word = name[0].lower()
            if not (word in self._known or _NO_STOCK.fullmatch(word) or (word in self._asked and not is_of_holdings)):
                yield Problem(start + name.start(), start + name.end(), "no_fact", "no tool gave this name")
        named = periods_in(sentence)
        for citation in (citation for citation in verdict.citations if start <= citation.start < end):
            fact = self.facts[citation.fact_ids[0]]
            if (period := period_of_metric(fact.metric)) and period not in (named or ["max"]):
                label = self.metrics[fact.metric].label
                yield Problem(citation.start, citation.end, "wrong_period", f"name its period: this is the {label}")
