"""Gives each period to the topic or the clauses that it belongs to."""

from itertools import pairwise

from paperfund.guardrails.grounding.prose.parsing.clauses import Clause
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention

WINDOWED = ("average", "rsi", "volatility", "high", "low", "range")


def attach_windows(mentions: list[Mention]) -> None:
    """In "50-day average" the period belongs to the topic, and to nothing else."""
    for position, mention in enumerate(mentions):
        previous = mentions[position - 1] if position else None
        quantity = mention.quantity
        if quantity and quantity.unit == "plain" and previous and previous.among("before_days"):
            mention.quantity, mention.tags = None, {"period": f"{quantity.size:.0f}"}
        if not mention["period"] or mention.when:
            continue
        following = [m for m in mentions[position + 1 : position + 4] if m["filler"] != "link" and m.word != "closing"]
        if not mention["topic"] and following and following[0]["topic"] in WINDOWED and mention.word != "today's":
            following[0].tags = {**following[0].tags, "period": mention["period"]}
            mention.tags = {"filler": "link"}
            continue
        if not mention["topic"] and set(mention["period"].split()) <= {"50", "200"}:
            mention.tags = {**mention.tags, "topic": "average"}
        mention.used = bool(mention["topic"])


def share_periods(clauses: list[Clause]) -> None:
    """A clause that names no period has the last one named, or else the next."""
    for clause in clauses:
        for previous, mention in pairwise(clause.mentions):
            if mention.when and previous.among("since"):
                mention.when, mention.tags = None, {"period": "other"}
        for mention in clause.mentions:
            mention.used = mention.used or (bool(mention["period"]) and mention["topic"] in WINDOWED)
    named = [[m["period"] for m in clause.mentions if m["period"] and not m.used] for clause in clauses]
    current = ""
    for position, clause in enumerate(clauses):
        joined = position + 1 < len(clauses) and (joint := clauses[position + 1].joint) and joint["joint"] != "plain"
        clause.period = current or (
            named[position + 1][0] if joined and named[position + 1] and not _moves(clauses[position + 1]) else ""
        )
        current = named[position][-1] if named[position] else current


def _moves(clause: Clause) -> bool:
    return bool(clause.tagged("move") or clause.tagged("topic")) and not clause.tagged("subject")
