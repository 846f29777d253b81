"""Figures on matters that the vocabulary was not made for: a person's own, and a calculator's."""

from paperfund.fund.facts import STATED, Fact
from paperfund.guardrails.grounding.claims import Claim
from paperfund.guardrails.grounding.clauses import STRANGER, Clause
from paperfund.guardrails.grounding.figures import agrees, has_readings
from paperfund.guardrails.grounding.sheet import Sheet, Value


def assert_every_figure(clauses: list[Clause]) -> None:
    for clause in clauses:
        for mention in clause.mentions:
            mention.is_fact = mention.is_fact or mention.quantity is not None


def loosely_worded(claim: Claim, clauses: list[Clause], sheet: Sheet) -> Fact | None:
    """The fact behind a figure whose nearest words point to no fact, if there is no doubt which it is."""
    cited = claim.figure.cited
    if cited and cited.source != STATED:
        return cited if _is_named(cited, claim, clauses, sheet) and _agrees(claim, cited) else None
    # What the user said never stands against what is known.
    stated = [cited] if cited else [fact for fact in sheet.by_id.values() if fact.source == STATED]
    is_specific = claim.topic or any(m.subjects and m["refers_to"] != "we" for m in claim.clause.mentions)
    if is_specific and has_readings(claim, sheet):
        return None
    return next((fact for fact in stated if _agrees(claim, fact)), None)


def _is_named(fact: Fact, claim: Claim, clauses: list[Clause], sheet: Sheet) -> bool:
    """As in "your dividends are worth {…}": the sentence names the reference's metric, and no other subject."""
    topics = sheet.topics_of.get(fact.metric, ())
    mentions = [mention for clause in clauses for mention in clause.mentions]
    is_anothers_topic = claim.topic not in topics and (claim.topic in sheet.own_topics or claim.topic == "unknown")
    is_anothers = fact.subject not in claim.subjects and any(
        subject in (STRANGER, *sheet.stocks) or sheet.value(subject, fact.metric) for subject in claim.subjects
    )
    return any(m["topic"] in topics for m in mentions) and not is_anothers_topic and not is_anothers


def _agrees(claim: Claim, fact: Fact) -> bool:
    if isinstance(fact.value, str) or (claim.quantity.unit == "percent") != (fact.unit == "ratio"):
        return False
    return agrees(claim.quantity, claim.signs, Value(fact.value, fact.metric, (fact,)))
