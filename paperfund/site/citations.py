"""Checked text as HTML, in which every figure links to its fact."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from markupsafe import Markup, escape

from paperfund.fund.analysis.facts import Fact, show_value
from paperfund.fund.analysis.metrics import METRICS, Metric, metric_for
from paperfund.fund.decisions.meeting import UNAUDITED, Passage
from paperfund.site.formats import escaped, long_date, long_dates, sentence, tone, true_minus, typeset
from paperfund.site.meanings import block_words, metric_words, source_words

_OPINION = '<span class="opinion">{}</span>'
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


@lru_cache(maxsize=4096)
def safe_name(name: str) -> str:
    """For a file or an anchor. Distinct names stay distinct."""
    return re.sub(r"[^A-Za-z0-9._-]", lambda match: f"~{ord(match[0]):x}", name)


def argument(passage: Passage, label: str = "", style: str = "", facts_at: str = "#fact-") -> Markup:
    """A view, marked as opinion, and its evidence beneath; or plain prose.

    It is most of what a site holds, and a template's macro takes several times as long over it.
    """
    html, has_words = "", passage.prose or passage.withheld
    if has_words or label:
        opening = f'<p class="{escaped(style)}">' if style else "<p>"
        tag = '<span class="label tag">Opinion</span> ' if passage.view else ""
        html = f"{opening}{escape(label)}{tag}{_prose(passage, facts_at) if has_words else ''}</p>\n"
    if passage.evidence:
        proofs = {proof.claim: proof for proof in passage.evidence}.values()
        items = "".join([f"<li>{_linked(passage, proof.start, proof.end, facts_at)}</li>" for proof in proofs])
        html += f'<ul class="evidence" aria-label="Evidence">{items}</ul>'
    return Markup(html)


def _prose(passage: Passage, facts_at: str) -> str:
    """The writer's own words. A view is opinion throughout; in plain prose, a sentence with no checked figure is."""
    if passage.withheld:
        return f'<span class="withheld">{escaped(_why_withheld(passage))}</span>'
    if passage.view is not None:
        return _OPINION.format(_linked(passage, 0, len(passage.view), facts_at))
    text, citations, html = passage.text, passage.citations, ""
    breaks = [m.end() for m in _SENTENCE_END.finditer(text) if not any(c.start < m.end() < c.end for c in citations)]
    for start, end in pairwise([0, *breaks, len(text)]):
        part = _linked(passage, start, end, facts_at)
        html += part if any(start <= c.start < end for c in citations) else _OPINION.format(part)
    return html


def plain_text(passage: Passage) -> str:
    """For where there is no markup, which must still show that something was withheld."""
    mark = f"[{_why_withheld(passage)}.] " if passage.withheld else ""
    return " ".join(f"{mark}{typeset(passage.text)}".split())


def _why_withheld(passage: Passage) -> str:
    if passage.withheld == (UNAUDITED,):
        return f"The view is withheld as unaudited: {block_words(passage.withheld)}"
    return f"Withheld by the fact check: {block_words(passage.withheld)}"


def linked(passage: Passage) -> Markup:
    return Markup(_linked(passage, 0, len(passage.text), "#fact-"))


def _linked(passage: Passage, start: int, end: int, facts_at: str) -> str:
    """That span of the passage, as HTML."""
    html, position, text = "", 0, true_minus(passage.text[start:end])
    for citation in passage.citations:
        if start <= citation.start < end:
            anchors, first, last = list(map(safe_name, citation.fact_ids)), citation.start - start, citation.end - start
            link = f'<a class="figure" href="{escaped(facts_at)}{anchors[0]}" data-facts="{" ".join(anchors)}">'
            html += f"{escaped(long_dates(text[position:first]))}{link}{escaped(long_dates(text[first:last]))}</a>"
            position = last
    return html + escaped(long_dates(text[position:]))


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


def source_rows(cited: Iterable[CitedFact]) -> Markup:
    """The rows of a page's table of facts. Like `argument`, it is too often called to be a macro."""
    html = ""
    for each in cited:
        fact, name = each.fact, escaped(f"{sentence(each.fact.name)}: {each.label}")
        style = f' class="n {each.tone}"' if fact.unit != "text" else ""
        html += (
            f'<tr id="fact-{each.anchor}"><th scope="row">{name}</th><td{style}>{escaped(each.shown)}</td>'
            f'<td class="date">{long_date(fact.as_of)}</td><td>{escaped(each.source)}</td>'
            f"<td>{escaped(each.meaning)}</td></tr>\n"
        )
    return Markup(html)
