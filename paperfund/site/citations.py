"""Checked text as HTML, in which every figure links to its fact."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup, escape

from paperfund.fund.analysis.facts import Fact, show_value
from paperfund.fund.analysis.metrics import METRICS, Metric, metric_for
from paperfund.fund.decisions.meeting import UNAUDITED, Passage
from paperfund.site.formats import long_dates, tone, true_minus, typeset
from paperfund.site.meanings import block_words, metric_words, source_words

_OPINION = Markup('<span class="opinion">{}</span>')
_GAINS = ("gain_this_week", "unrealized_pnl")  # amounts that are a gain or a loss
_SENTENCE_END = re.compile(r"(?<=[.!?”])\s+(?=[A-Z“])")


@dataclass(frozen=True)
class CitedFact:
    anchor: str
    fact: Fact
    label: str
    shown: str
    tone: str
    source: str
    meaning: str


def safe_name(name: str) -> str:
    """For a file or an anchor. Distinct names stay distinct."""
    return re.sub(r"[^A-Za-z0-9._-]", lambda match: f"~{ord(match[0]):x}", name)


def marked_up(passage: Passage, facts_at: str = "#fact-") -> Markup:
    """The writer's own words. A view is opinion throughout; in plain prose, a sentence with no checked figure is."""
    if passage.withheld:
        return Markup('<span class="withheld">{}</span>').format(_why_withheld(passage))
    if passage.view is not None:
        return _OPINION.format(linked(passage.part(0, len(passage.view)), facts_at))
    text, citations = passage.text, passage.citations
    breaks = [m.end() for m in _SENTENCE_END.finditer(text) if not any(c.start < m.end() < c.end for c in citations)]
    parts = (passage.part(start, end) for start, end in pairwise([0, *breaks, len(text)]))
    return Markup().join(
        linked(part, facts_at) if part.citations else _OPINION.format(typeset(part.text)) for part in parts
    )


def plain_text(passage: Passage) -> str:
    """For where there is no markup, which must still show that something was withheld."""
    mark = f"[{_why_withheld(passage)}.] " if passage.withheld else ""
    return " ".join(f"{mark}{typeset(passage.text)}".split())


def _why_withheld(passage: Passage) -> str:
    if passage.withheld == (UNAUDITED,):
        return f"The view is withheld as unaudited: {block_words(passage.withheld)}"
    return f"Withheld by the fact check: {block_words(passage.withheld)}"


def linked(passage: Passage, facts_at: str = "#fact-") -> Markup:
    html, position, text = Markup(), 0, true_minus(passage.text)
    for citation in passage.citations:
        anchors = [safe_name(fact_id) for fact_id in citation.fact_ids]
        html += escape(long_dates(text[position : citation.start]))
        link = Markup('<a class="figure" href="{}{}" data-facts="{}">{}</a>')
        html += link.format(facts_at, anchors[0], " ".join(anchors), long_dates(text[citation.start : citation.end]))
        position = citation.end
    return html + escape(long_dates(text[position:]))


def sources(
    passages: Iterable[Passage], facts: Mapping[str, Fact], currency: str, metrics: Mapping[str, Metric] = METRICS
) -> list[CitedFact]:
    cited = dict.fromkeys(fact_id for passage in passages for fact_id in passage.fact_ids)
    found = []
    for fact in (facts[fact_id] for fact_id in sorted(cited)):
        metric = metrics.get(fact.metric) or metric_for(fact.metric, fact.unit)
        shown = typeset(show_value(fact.value, metric, currency))
        if fact.metric in _GAINS and not isinstance(fact.value, str) and fact.value > 0:
            shown = f"+{shown}"
        colour = tone(shown) if metric.display == "change" or fact.metric in _GAINS else ""
        source = typeset(source_words(fact.source))
        found.append(CitedFact(safe_name(fact.id), fact, metric.label, shown, colour, source, metric_words(metric)))
    return found
