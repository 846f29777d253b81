"""What a sentence says of a calculator's figures: whose they are, for how long, when, and which way."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from paperfund.ask.evidence import Evidence
from paperfund.ask.stated import quantities_in
from paperfund.fund.facts import FUND, Fact
from paperfund.fund.metrics import Metric
from paperfund.guardrails.grounding.quantities import Quantity

Span = tuple[int, int]

_JOINT = re.compile(r"[,;] |\b(?:and|but|against|versus|compared (?:with|to)|while|whereas)\b", re.I)
_ABOUT = re.compile(r"\b(?:about|roughly|around|approximately) $", re.I)
_PER = re.compile(r"(?: more| less| extra)?(?: (?:a|per|each|every) |/)(month|year)\b| (month|year|annual)ly\b", re.I)
_NOW = re.compile(r"(?<!from )\b(?:today(?!'s)|(?:right )?now|currently|already)\b(?!.*\b(?:will|would|to)\b)", re.I)
_YEARS = re.compile(r"\b(?:after|in|over) (\d+) years\b", re.I)
_AGE = re.compile(r"\b(?:at|by)(?: age)? (\d\d)\b(?![.,]?\d|%| ?[km]\b| years)", re.I)
_AHEAD, _BEHIND = (re.compile(rf"\b(?:{words})\b", re.I) for words in ("ahead|more|better|beats", "behind|less|worse"))
_CUT = re.compile(r"(?<!not a )\b(?:cut|loss|drop|worse off|poorer)\b", re.I)
_NET, _GROSS = (re.compile(rf"\b(?:{words})\b", re.I) for words in ("after tax(?:es)?", "paper|before|gross|salary"))
_ENDS = re.compile(r"\b(?:ends?|leaves?|would have|grows? to|reach(?:es)?|comes? to)\b", re.I)
_WEALTH, _GAPS = ("final wealth", "final balance"), ("lead", "difference")


def _stems(text: str) -> set[str]:
    return {re.sub(r"(?<=\w{3})(?:t?ing|e?[sd]|e)$", "", word) for word in re.findall(r"[a-z]+", text.lower())}


# A clause is read here only if it has no words but these, its case's and its metric's. So "not" or "debt" stops it.
_PLAIN = _stems(
    "the a an you your you'd it is be would could will have of at in by to for from with if after over about roughly "
    "around approximately age years month per only up out comes ends leaves grows reaches supports gives buying home "
    "projected million thousand k m money dollars than ahead behind"
)


@dataclass(frozen=True)
class Calculation:
    """The facts of one call of a calculator."""

    facts: Sequence[Fact]
    metrics: Mapping[str, Metric]

    def faults(self, fact: Fact, sentence: str, span: Span) -> Iterator[tuple[str, str]]:
        """What is wrong around a figure that has this fact's value."""
        if fact not in self._results():
            return
        metric, clause = self.metrics[fact.metric], _clause(sentence, span)
        is_monthly = bool(re.search("^(?!yearly).*(?:monthly|twelfth)", f"{metric.label} {metric.formula}"))
        if (per := _PER.match(sentence, span[1])) and ((per[1] or per[2]).lower() == "month") != is_monthly:
            yield "wrong_period", f"{fact.id} is {'' if is_monthly else 'not '}a monthly figure"
        if metric.label.startswith("final") or metric.label in _GAPS:
            years, ages = ({float(said) for said in each.findall(sentence)} for each in (_YEARS, _AGE))
            end, age = self._assumed("retirement age"), self._assumed("age")
            horizon = end - age if end and age else self._assumed("years")
            if _NOW.search(clause) or (years and horizon not in years) or (end and ages and end not in ages):
                yield "wrong_period", f"{fact.id} is at the end of the projection, after {horizon:g} years"
        if "raise" in metric.label and float(fact.value) > 0 and _CUT.search(clause):
            yield "wrong_sign", f"{fact.id} is a raise"
        if metric.label == "salary raise" and _NET.search(sentence, 0, span[0]) and not _GROSS.search(clause):
            yield "wrong_metric", f"{fact.id} is on paper, before tax and prices"
        if metric.label in _GAPS and self._names_the_leader(sentence, span) is False:
            yield "wrong_sign", f"{fact.id} is by how much {self._ranked()[0].name} leads {self._ranked()[1].name}"

    def readings(self, sentence: str) -> Iterator[tuple[Span, Fact]]:
        """The figures that are beyond doubt one of these facts, each with any "about" before it."""
        label = ""
        for span, quantity in quantities_in(sentence):
            about = _ABOUT.search(sentence, 0, span[0])
            found = self._reading(sentence, span, replace(quantity, hedge="about" if about else ""), label)
            if found and not any(self.faults(found, sentence, span)):
                label = self.metrics[found.metric].label
                yield (about.start() if about else span[0], span[1]), found
        for said in _AGE.finditer(sentence) if label in _WEALTH else ():
            for fact in self.facts:
                if self.metrics[fact.metric].label == "retirement age" and fact.value == float(said[1]):
                    yield said.span(1), fact

    def _reading(self, sentence: str, span: Span, quantity: Quantity, last_label: str) -> Fact | None:
        clause = _clause(sentence, span)
        if quantity.unit != "money" or quantity.currency not in ("", "$") or quantity.sign or quantity.up_to:
            return None
        cases = self._cases_in(clause) or self._cases_in(sentence[: span[0]])
        said = _stems(re.sub(r"today's (?:money|dollars)", "", clause))
        said -= _stems(" ".join(fact.name for fact in self._results() if fact.subject in cases))
        unnamed = () if said - _PLAIN else _WEALTH if _ENDS.search(clause) else (last_label,)
        labels = dict.fromkeys(unnamed, _PLAIN) | self._labels_in(said)
        for fact in self._results():
            label = self.metrics[fact.metric].label
            is_own = self._names_the_leader(sentence, span) if label in _GAPS else cases == [fact.subject]
            is_plain = label in labels and said <= _PLAIN | labels[label]
            is_compared = label not in _GAPS and said & {"than", *_stems("ahead behind")}
            if is_own and is_plain and not is_compared and fact.unit == "money" and quantity.allows(float(fact.value)):
                return fact
        return None

    def _labels_in(self, said: set[str]) -> dict[str, set[str]]:
        """Those that are named most fully, with their words: "real raise" is not also the "raise" on paper."""
        metrics = [self.metrics[fact.metric] for fact in self._results()]
        phrases = [(m, _stems(phrase) - {"pay"}) for m in metrics for phrase in (m.label, *m.words)]
        found = [(metric, stems) for metric, stems in phrases if stems and stems <= said]
        most = max((len(stems - _PLAIN) for _, stems in found), default=0)
        return {m.label: stems | _stems(m.label) for m, stems in found if len(stems - _PLAIN) == most}

    def _names_the_leader(self, sentence: str, span: Span) -> bool | None:
        """Whether the cases are the two that the gap is between, in the right order. None if it does not say."""
        clause, ranked = _clause(sentence, span), [fact.subject for fact in self._ranked()[:2]]
        is_ahead, is_behind, cases = _AHEAD.search(clause), _BEHIND.search(clause), self._cases_in(clause)
        before = self._cases_in(sentence[: span[0]])
        if bool(is_ahead) == bool(is_behind) or not before:
            return None
        cases = cases if cases and cases[0] in before else [before[-1], *cases]
        return cases == (ranked if is_ahead else ranked[::-1])[: len(cases)]

    def _cases_in(self, text: str) -> list[str]:
        names = {fact.subject: fact.name for fact in self._results() if fact.subject != FUND}
        found = {}
        for subject, name in names.items():
            words = [re.sub("(?:t?ing|s)$", "", word) for word in re.sub("^(?:With|Only) ", "", name).split()]
            pattern = "[ -]".join(rf"{re.escape(word)}(?:e?s|t?ing)?" for word in words)
            if said := re.search(rf"\b{pattern}\b", text, re.I):
                found[subject] = said.start()
        return sorted(found, key=found.__getitem__)

    def _ranked(self) -> list[Fact]:
        finals = (fact for fact in self.facts if self.metrics[fact.metric].label in _WEALTH)
        return sorted(finals, key=lambda fact: -float(fact.value))

    def _results(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.unit != "text" and not fact.metric.startswith("assumed_")]

    def _assumed(self, label: str) -> float:
        return next((float(fact.value) for fact in self.facts if self.metrics[fact.metric].label == label), 0)


def calculations(evidence: Sequence[Evidence]) -> list[Calculation]:
    return [Calculation(list(each.facts.values()), each.metrics) for each in evidence if each.worksheet]


def _clause(sentence: str, span: Span) -> str:
    start = max((joint.end() for joint in _JOINT.finditer(sentence, 0, span[0])), default=0)
    return sentence[start : joint.start() if (joint := _JOINT.search(sentence, span[1])) else None]
