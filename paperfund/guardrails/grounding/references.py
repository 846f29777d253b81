"""Writers put `{AAPL.return_20d}` where a figure belongs, and code writes the figure."""

import re
from collections.abc import Mapping

from paperfund.fund.decisions import Citation
from paperfund.fund.facts import Fact, show_value
from paperfund.fund.metrics import Metric
from paperfund.guardrails.grounding.verdicts import Problem, Verdict

# A writer who adds the unit as well would otherwise get "$$12.00" or "3.2%%".
_REFERENCE = re.compile(r"(?P<before>[$€£¥]?)\{\{?(?P<id>[^{}]{0,120})\}\}?(?P<after>%?)|[{}]")


def render(text: str, facts: Mapping[str, Fact], metrics: Mapping[str, Metric], currency: str) -> Verdict:
    rendered, citations, problems, position = "", [], [], 0
    for match in _REFERENCE.finditer(text):
        rendered += text[position : match.start()]
        position, start = match.end(), len(rendered)
        if fact := facts.get((match["id"] or "").strip()):
            shown = show_value(fact.value, metrics[fact.metric], currency)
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
