"""Checked text as HTML, in which every figure links to its fact."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup, escape

from paperfund.fund.analysis.facts import Fact, show_value
from paperfund.fund.analysis.metrics import METRICS, Metric, metric_for
from paperfund.fund.decisions.meeting import UNAUDITED, Passage

_OPINION = Markup('<span class="opinion">{}</span>')
_SENTENCE_END = re.compile(r"(?<=[.!?”])\s+(?=[A-Z“])")


@dataclass(frozen=True)
class CitedFact:
    anchor: str
    fact: Fact
    label: str
    shown: str
    formula: str


def safe_name(name: str) -> str:
    """For a file or an anchor. Distinct names stay distinct."""
    return re.sub(r"[^A-Za-z0-9._-]", lambda match: f"~{ord(match[0]):x}", name)


def marked_up(passage: Passage, facts_at: str = "#fact-") -> Markup:
    """The writer's own words. A view is opinion throughout; in plain prose, a sentence with no checked figure is."""
    if passage.withheld == (UNAUDITED,):
        return Markup('<span class="withheld">The view is withheld as unaudited</span>')
    if passage.withheld:
        kinds = ", ".join(passage.withheld).replace("_", " ")
        return Markup('<span class="withheld">Withheld by the fact check: {}</span>').format(kinds)
    if passage.view is not None:
        return _OPINION.format(linked(passage.part(0, len(passage.view)), facts_at))
    text, citations = passage.text, passage.citations
    breaks = [m.end() for m in _SENTENCE_END.finditer(text) if not any(c.start < m.end() < c.end for c in citations)]
    parts = (passage.part(start, end) for start, end in pairwise([0, *breaks, len(text)]))
    return Markup().join(linked(part, facts_at) if part.citations else _OPINION.format(part.text) for part in parts)


def linked(passage: Passage, facts_at: str = "#fact-") -> Markup:
    html, position = Markup(), 0
    for citation in passage.citations:
        anchors = [safe_name(fact_id) for fact_id in citation.fact_ids]
        html += escape(passage.text[position : citation.start])
        link = Markup('<a class="figure" href="{}{}" data-facts="{}">{}</a>')
        html += link.format(facts_at, anchors[0], " ".join(anchors), passage.text[citation.start : citation.end])
        position = citation.end
    return html + escape(passage.text[position:])


def sources(
    passages: Iterable[Passage], facts: Mapping[str, Fact], currency: str, metrics: Mapping[str, Metric] = METRICS
) -> list[CitedFact]:
    cited = dict.fromkeys(fact_id for passage in passages for fact_id in passage.fact_ids)
    found = []
    for fact in (facts[fact_id] for fact_id in sorted(cited)):
        metric = metrics.get(fact.metric) or metric_for(fact.metric, fact.unit)
        found.append(
            CitedFact(safe_name(fact.id), fact, metric.label, show_value(fact.value, metric, currency), metric.formula)
        )
    return found
