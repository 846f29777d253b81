"""Tells what a sentence asserts from what it plans, forecasts or supposes."""

from itertools import pairwise

from paperfund.guardrails.grounding.prose.parsing.clauses import WINDOWED, Clause
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention

_INDICATORS = ("rsi", "pe", "volatility", "margin", "net_margin", "operating_margin", "drawdown")


def is_finite_verb(mention: Mention) -> bool:
    word, mood = mention.word, mention["mood"]
    past = len(word) > 4 and word.endswith("ed") and not word.endswith("eed") and mood != "future"
    return past or (mood == "fact" and not mention["joint"] and word != "from")


def mark_moods(clauses: list[Clause]) -> None:
    """Marks plans and forecasts as not facts, from their cue to the next verb that asserts something."""
    mood, belief = "", False
    for clause in clauses:
        carries_on = clause.joined_by("and") or (clause.joint_among("continuing_joint"))
        mood = "future" if mood and carries_on else ""
        cues = {mention["mood"] for mention in clause.tagged("mood")}
        belief = clause.is_belief = (belief and carries_on) or "belief" in cues
        if mood or cues & {"future", "supposed"}:
            mood = _mark_mentions(clause, mood)
            _mark_hypothetical_subject(clause)
            _mark_upside_as_forecast(clause)


def _mark_mentions(clause: Clause, mood: str) -> str:
    """Returns the mood in which the clause ends."""
    previous = None
    for mention in clause.mentions:
        if mention["mood"] == "supposed" or (mention["mood"] == "future" and mood != "supposed"):
            mood = mention["mood"]
        elif mention.among("present") or (mood == "future" and _asserts(mention, previous)):
            mood = ""
        known = previous is not None and (_is_definite(previous) or previous.word == "from")
        mention.is_fact = not mood or bool(mention.quantity and (known or _is_described(mention, clause)))
        previous = mention
    return mood


def _asserts(verb: Mention, previous: Mention | None) -> bool:
    return is_finite_verb(verb) and not (previous and previous.among("before_a_participle"))


def _is_definite(mention: Mention) -> bool:
    return mention.among("definite") or mention.word.endswith("'s")


def _is_described(figure: Mention, clause: Clause) -> bool:
    """As in "its P/E of 45" and "its 20-day gain of 9%", which state the figure wherever they stand."""
    before = clause.before(figure)[:5]
    if clause.joint_word == "with" and any(m["topic"] in _INDICATORS for m in before[:3]):
        return True
    if figure.unit == "percent" and any(m["topic"] == "stop_loss" for m in before[1:2]):
        return before[0].word == "of"
    if len(before) < 3:
        return False
    is_a_level = before[0].word == "at" and before[1]["topic"] in WINDOWED
    if not (is_a_level or (before[0].word == "of" and (before[1]["topic"] or before[1]["move"]))):
        return False
    return any(map(_is_definite, before[2:]))


def _mark_hypothetical_subject(clause: Clause) -> None:
    """In "a fall below $140 would change my mind", what comes before the verb has not happened."""
    modal = next((position for position, m in enumerate(clause.mentions) if m.among("conditional")), 0)
    head = clause.mentions[:modal]
    if head and head[0].among("indefinite") and any(m["move"] or m["relation"] or m.among("price_event") for m in head):
        for mention in head:
            mention.is_fact = False


def _mark_upside_as_forecast(clause: Clause) -> None:
    """ "20% upside" is a forecast, unless it is the distance to some level."""
    for figure, noun in pairwise(clause.mentions):
        if figure.quantity and noun.among("prospect") and not clause.tagged("topic"):
            figure.is_fact = False
