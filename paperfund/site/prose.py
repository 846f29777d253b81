"""Checked text as HTML, in which every figure links to its fact."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from markupsafe import Markup, escape

from paperfund.fund.decisions import Passage
from paperfund.fund.facts import Fact, show_value
from paperfund.fund.metrics import METRICS, Metric, metric_for

_SENTENCE_END = re.compile(r"(?<=[.!?”])\s+(?=[A-Z“])")


@dataclass(frozen=True)
class Source:
    anchor: str
    fact: Fact
    label: str
    shown: str
    formula: str


def safe_name(name: str) -> str:
    """For a file or an anchor. Distinct names stay distinct."""
    return re.sub(r"[^A-Za-z0-9._-]", lambda match: f"~{ord(match[0]):x}", name)


def marked_up(passage: Passage, facts_at: str = "#fact-") -> Markup:
    """A sentence with no checked figure is set as opinion."""
    if passage.withheld:
        kinds = ", ".join(passage.withheld).replace("_", " ")
        return Markup('<span class="withheld">Withheld by the fact check: {}</span>').format(kinds)
    text, citations = passage.text, passage.citations
    breaks = [m.end() for m in _SENTENCE_END.finditer(text) if not any(c.start < m.end() < c.end for c in citations)]
    html = Markup()
    for start, end in zip([0, *breaks], [*breaks, len(text)], strict=True):
        position = start
        for citation in (citation for citation in citations if start <= citation.start < end):
            anchors = [safe_name(fact_id) for fact_id in citation.fact_ids]
            html += escape(text[position : citation.start])
            link = Markup('<a class="figure" href="{}{}" data-facts="{}">{}</a>')
            html += link.format(facts_at, anchors[0], " ".join(anchors), text[citation.start : citation.end])
            position = citation.end
        rest = text[position:end]
        html += escape(rest) if position > start else Markup('<span class="opinion">{}</span>').format(rest)
    return html


def sources(
    passages: Iterable[Passage], facts: Mapping[str, Fact], currency: str, metrics: Mapping[str, Metric] = METRICS
) -> list[Source]:
    cited = dict.fromkeys(fact_id for passage in passages for c in passage.citations for fact_id in c.fact_ids)
    found = []
    for fact in (facts[fact_id] for fact_id in sorted(cited)):
        metric = metrics.get(fact.metric) or metric_for(fact.metric, fact.unit)
        found.append(
            Source(safe_name(fact.id), fact, metric.label, show_value(fact.value, metric, currency), metric.formula)
        )
    return found
