"""Replaces each reference, such as `{AAPL.return_20d}`, with the fact's value."""

import re
from collections.abc import Mapping

from paperfund.fund.analysis.facts import Fact, show_value
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.decisions.meeting import Citation
from paperfund.guardrails.grounding.verdicts import Problem, Verdict

# A writer who adds the unit as well would otherwise get "$$12.00" or "3.2%%".
_REFERENCE = re.compile(r"(?P<before>[$€£¥]?)\{\{?(?P<id>[^{}]{0,120})\}\}?(?P<after>%?)|[{}]")
_VERBS = {
    "-": re.compile(r"\b(?:fell|fallen|dropped|declined|slipped|lost|down|(?:loss|fall|drop) of)(?: by)? $", re.I),
    "+": re.compile(r"\b(?:rose|risen|gained|grew|grown|climbed|up|(?:gain|rise) of)(?: by)? $", re.I),
}


def render(text: str, facts: Mapping[str, Fact], metrics: Mapping[str, Metric], currency: str) -> Verdict:
    rendered, citations, problems, position = "", [], [], 0
    for match in _REFERENCE.finditer(text):
        rendered += text[position : match.start()]
        position, start = match.end(), len(rendered)
        if fact := facts.get((match["id"] or "").strip()):
            shown = show_value(fact.value, metrics[fact.metric], currency)
            if _words_carry_the_sign(fact, shown, rendered, text[position : position + 12]):
                shown = shown[1:]
            before = "" if match["before"] in shown else match["before"]
            after = "" if shown.endswith("%") else match["after"]
            rendered += before + shown + after
            citations.append(Citation(start, len(rendered), (fact.id,)))
            if before or after:
                problems.append(Problem(start, len(rendered), "wrong_unit", f"{fact.id} is {shown}"))
        else:
            rendered += match[0]
            problems.append(Problem(start, len(rendered), "unknown_reference", "no fact has this id"))
    return Verdict(rendered + text[position:], tuple(citations), tuple(problems))


def _words_carry_the_sign(fact: Fact, shown: str, before: str, after: str) -> bool:
    """As in "fell 17.8%". Where the words say the opposite, the sign stays, for the checks to see."""
    if isinstance(fact.value, str) or not (verbs := _VERBS.get(shown[0])):
        return False
    is_a_distance = fact.metric == "drawdown" or fact.metric.startswith("vs_")
    side = " below" if shown[0] == "-" else " above"
    return bool(verbs.search(before[-20:])) or (is_a_distance and after.startswith(side))
