"""Checks that a figure rendered from a reference is given the right subject, metric and direction."""

from collections.abc import Collection

from paperfund.fund.analysis.facts import FUND, Fact
from paperfund.guardrails.grounding.prose.fact_index import FactIndex
from paperfund.guardrails.grounding.prose.parsing.claims import SIGNS, Claim
from paperfund.guardrails.grounding.prose.parsing.clauses import UNKNOWN_SUBJECT
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention

_REACH = 4  # mentions between a verb and its figure, as in "fell by a further"


def is_misused(
    figure: Mention, fact: Fact, sentence: list[Mention], mentioned: Collection[str], index: FactIndex
) -> bool:
    """Whether the figure has the wrong company or direction. `mentioned` has the subjects named so far."""
    position = sentence.index(figure)
    before, after = sentence[:position][::-1], sentence[position + 1 :]
    return (
        _is_of_another_subject(fact, before, after, mentioned, index)
        or _direction(before, after) * float(fact.value) < 0
    )


def is_mislabelled(claim: Claim, fact: Fact, index: FactIndex) -> bool:
    """As in "its RSI of {a P/E}", where the words right before the figure name something else."""
    before = claim.clause.before(claim.figure)[:2]
    if len(before) == 2 and (before[0].word == "of" or before[0].among("be")):
        is_labelled = bool(before[1]["topic"] or before[1]["event"])
    else:
        is_labelled = claim.topic == "unknown" and any(mention["move"] for mention in before[:1])
    meant = index.metrics(claim.topic, claim.quantity.unit, claim.period) if claim.topic else ()
    return is_labelled and fact.metric not in meant


def _is_of_another_subject(
    fact: Fact, before: list[Mention], after: list[Mention], mentioned: Collection[str], index: FactIndex
) -> bool:
    if len(after) > 1 and after[0].word == "for" and after[1]["subject"]:
        return fact.subject not in after[1].subjects
    named = [m for m in before if m.subjects and m["refers_to"] in ("", "fund", "benchmark")]
    # In "A beat B, with {…}" it may be either's.
    owners = {s for m in (*named[:1], *[m for m in named if not m.is_object][:1]) for s in m.subjects}
    if fact.subject in index.stocks:
        companies = owners - {FUND, *index.sectors} or {s for s in owners if index.value(s, fact.metric)}
        return fact.subject not in (companies or mentioned or [fact.subject])
    # The fund's, a sector's or the benchmark's figure is often set beside a company that it says something of.
    nearest = [m for m in before[:_REACH] if m in named[:1]]
    return fact.subject not in owners and any(
        subject == UNKNOWN_SUBJECT or index.value(subject, fact.metric) for m in nearest for subject in m.subjects
    )


def _direction(before: list[Mention], after: list[Mention]) -> int:
    if after and after[0].word in ("above", "below"):
        return SIGNS[after[0].word]
    for mention in before[:_REACH]:
        if mention["move"] or mention["joint"] or mention.quantity or mention.word in ("to", "at", "from", "than"):
            return SIGNS[mention["move"]]
    return 0
