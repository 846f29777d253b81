"""Claims that something happened. Each needs a headline on the same subject, with the same polarity and amounts."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from paperfund.fund.analysis.facts import FUND, Fact
from paperfund.guardrails.grounding.prose.fact_index import CASH, FactIndex
from paperfund.guardrails.grounding.prose.findings import Findings
from paperfund.guardrails.grounding.prose.parsing.claims import Claim
from paperfund.guardrails.grounding.prose.parsing.clauses import UNKNOWN_SUBJECT, Clause, mentions_in
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention, Reader
from paperfund.guardrails.grounding.prose.parsing.sentences import plain
from paperfund.guardrails.grounding.quantities import Quantity

# Kinds that are often just another way to say the same news, or that ordinary prose also uses.
_LOOSE = frozenset({"contract", "product", "trial", "jobs", "results", "outage", "financing", "appointment"})
_NOT_CONTENT = ("filler", "joint", "subject", "refers_to", "mood", "reports", "news", "not")
_NEWS_TAGS = frozenset({"event", "polarity", "reports", "news"})


@dataclass(frozen=True)
class _Summary:
    kinds: frozenset[str]
    polarities: frozenset[tuple[str, str]]  # each with the kind of event nearest to it, if any
    stems: frozenset[str]
    labels: frozenset[str]
    amounts: tuple[tuple[Quantity, str], ...]  # each with the way that it moved, if any
    negated: bool


class Events:
    def __init__(self, index: FactIndex, reader: Reader) -> None:
        self._index, self._reader = index, reader
        self._summaries: dict[str, _Summary] = {}

    def source_of(self, claim: Claim, clauses: list[Clause]) -> Fact | None:
        """A headline that has this figure, in a sentence about the same thing."""
        said = _summarize(mentions_in(clauses))
        for headline in self._headlines(claim.clause, clauses):
            summary = self._summary_of(headline)
            units = (claim.quantity.unit, "plain" if claim.quantity.unit == "money" else claim.quantity.unit)
            way = _way_moved(claim.figure, claim.clause.mentions)
            has_it = any(
                amount.unit in units and claim.quantity.allows(amount.size) and {way, moved} != {"up", "down"}
                for amount, moved in summary.amounts
            )
            same_story = said.kinds & summary.kinds or said.stems & summary.stems
            if has_it and same_story and not _opposed(_summarize(claim.clause.mentions), summary):
                return headline
        return None

    def is_news(self, clause: Clause, clauses: list[Clause]) -> bool:
        """Whether a figure in the future tense is a company's announcement, which only a headline can support."""
        told = any(m["event"] or m["reports"] for m in mentions_in(clauses))
        return told and _is_reported(clause, clauses)

    def check(self, clause: Clause, clauses: list[Clause], findings: Findings) -> bool:
        """Whether the clause was about an event."""
        headlines = self._headlines(clause, clauses) if self._index.headlines else []
        facts = [m for m in clause.mentions if m.is_fact or _is_reported(clause, clauses)]
        may_echo = bool(headlines) and not any(m.used for m in facts)
        if not may_echo and not any(map(_may_be_news, clause.mentions)):
            return False
        said = _summarize(facts)
        # Headlines are read only when needed, since that costs more than the clause does.
        echoes = may_echo and len(said.stems) > 1 and any(self._echoes(said, headline) for headline in headlines)
        if not (echoes or _states_an_event(facts, clause, said)):
            return False
        for headline in headlines:
            if _supports(self._summary_of(headline), said):
                findings.support(clause, [headline])
                return True
        known = "; ".join(f"{headline.id} is {findings.show(headline)}" for headline in headlines[:3])
        message = f"no headline on this subject says so: {known}" if known else "there is no headline on this subject"
        findings.reject(clause, "unsupported_event", message, known or None)
        return True

    def _headlines(self, clause: Clause, clauses: list[Clause]) -> list[Fact]:
        named = [s for m in clause.mentions for s in m.subjects if s not in (FUND, CASH, UNKNOWN_SUBJECT)]
        later = [s for m in mentions_in(clauses) for s in m.subjects if m["subject"]]
        unknown_acts = clause.mentions[0].subjects == (UNKNOWN_SUBJECT,) and not named
        subjects = named[:1] or ([] if unknown_acts else clause.stock or later[:1])
        return [headline for subject in subjects for headline in self._index.headlines.get(subject, ())]

    def _echoes(self, said: _Summary, headline: Fact) -> bool:
        text = str(headline.value).lower()
        might = sum(stem[:3] in text for stem in said.stems) > 1
        return might and len(said.stems & self._summary_of(headline).stems) > 1

    def _summary_of(self, headline: Fact) -> _Summary:
        if headline.id not in self._summaries:
            text = plain(str(headline.value))
            self._summaries[headline.id] = _summarize(self._reader.read(text, (0, len(text)), {}))
        return self._summaries[headline.id]


def _may_be_news(mention: Mention) -> bool:
    return not _NEWS_TAGS.isdisjoint(mention.tags) if mention.tags else mention.word.endswith("ed")


def _is_reported(clause: Clause, clauses: list[Clause]) -> bool:
    """In "it said that it will split", the future is the company's claim and not the writer's."""
    mentions = mentions_in(clauses[: clauses.index(clause) + 1])
    moods = [m for m in mentions if m["mood"] in ("future", "supposed", "belief")]
    first_person = any(m["refers_to"] == "we" for m in mentions)
    writers_would = any(m.word == "would" for m in moods) and not any(m["reports"] for m in mentions)
    return not first_person and not writers_would and all(m.among("announced_future") for m in moods)


def _states_an_event(facts: list[Mention], clause: Clause, said: _Summary) -> bool:
    actor = next((m for m in facts if m.subjects), None)
    names_an_owner = any(m["subject"] and m.word.endswith("'s") for m in facts)
    by_us = actor is not None and actor.subjects == (FUND,) and not names_an_owner
    has_measure = any(m.used and (m["topic"] or m.quantity) for m in facts) or any(m["quote"] for m in facts)
    verbs = [
        m
        for m in facts
        if (m["polarity"] and not m.used) or m["reports"] or (m["event"] and m.word.endswith(("ed", "ing")))
    ]
    is_a_cause = clause.joint_among("causal") and bool(said.kinds - {"results", "outlook"})
    if not by_us and (is_a_cause or any(m["news"] for m in facts)):
        return True
    if by_us and not (said.kinds - _LOOSE - {"outlook", "deal", "divestment"}):
        return False
    if said.kinds - _LOOSE - {"outlook", "dividend", "rating"} or (said.kinds and verbs):
        return not clause.is_belief or bool(verbs) or any(m.word == "the" for m in facts)
    if has_measure or clause.is_belief or not actor or actor.subjects == (CASH,):
        return False
    if any(m["polarity"] and m.word.endswith("ed") and not (m.used or m["move"] or m["relation"]) for m in facts):
        return True
    # Any other verb of report, or past tense, straight after a company.
    after = [m for m in clause.after(actor) if not m.among("before_a_verb")][:1]
    return any(
        m["reports"]
        or (m["polarity"] and not (m["move"] or m["relation"] or m["comparative"]) and len(said.stems) > 1)
        or (m.is_unknown and m.word.endswith("ed") and len(said.stems) > 2 and not any(f["move"] for f in facts))
        for m in after
    )


def _supports(headline: _Summary, said: _Summary) -> bool:
    shared_kinds, shared_stems = said.kinds & headline.kinds, said.stems & headline.stems
    missing = said.kinds - headline.kinds
    if missing - _LOOSE or not (shared_kinds or len(shared_stems) >= min(2, max(len(said.stems) - 1, 1))):
        return False
    if missing and not shared_kinds and len(shared_stems) < 2:
        return False
    if any(
        label[:1] == other[:1] and label not in other and other not in label
        for label in said.labels - headline.labels
        for other in headline.labels
    ):
        return False
    return _opposed(said, headline) == (said.negated != headline.negated)


def _opposed(said: _Summary, headline: _Summary) -> bool:
    for polarity, kind in said.polarities:
        same_kind = {other for other, of in headline.polarities if of == kind}
        known = same_kind or {other for other, _ in headline.polarities if kind}
        if known and polarity not in known:
            return True
    return False


def _way_moved(figure: Mention, mentions: list[Mention]) -> str:
    position = mentions.index(figure)
    near = (*mentions[position + 1 : position + 2], *reversed(mentions[max(position - 2, 0) : position]))
    return next((m["move"] for m in near if m["move"]), "")


def _summarize(mentions: list[Mention]) -> _Summary:
    def nearest_kind(word: Mention) -> str:
        position = mentions.index(word)
        earlier = takewhile(lambda m: not m.among("before_a_reason"), mentions[max(position - 3, 0) : position][::-1])
        near = [m for m in (*mentions[position:][:7], *earlier) if m["event"]]
        return near[0]["event"] if near else ""

    content = [m for m in mentions if not (m.quantity or any(m[tag] for tag in _NOT_CONTENT))]
    return _Summary(
        frozenset(m["event"] for m in mentions if m["event"]),
        frozenset((m["polarity"], nearest_kind(m)) for m in mentions if m["polarity"] and not (m.used and m["move"])),
        frozenset(_stem(word) for m in content for word in m.word.split() if len(word) > 2),
        frozenset(m["label"] for m in mentions if m["label"]),
        tuple((m.quantity, _way_moved(m, mentions)) for m in mentions if m.quantity),
        any(m["not"] for m in mentions),
    )


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    import snowballstemmer

    # A stemmer keeps state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word[:40]))
