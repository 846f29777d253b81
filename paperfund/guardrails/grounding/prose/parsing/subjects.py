"""Marks the mentions that name a subject, known or not, and joins those that make a list."""

from paperfund.fund.analysis.facts import FUND
from paperfund.guardrails.grounding.prose.fact_index import CASH, FactIndex
from paperfund.guardrails.grounding.prose.parsing.clauses import UNKNOWN_SUBJECT
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention
from paperfund.guardrails.grounding.prose.parsing.moods import is_finite_verb

_NAMING_TAGS = frozenset({"subject", "refers_to", "name", "period"})


def name_subjects(mentions: list[Mention], index: FactIndex) -> list[Mention]:
    """Sets each mention's subjects, and merges "A, B and C" into one mention."""
    fixed = {"fund": FUND, "we": FUND, "cash": CASH, "benchmark": index.benchmark or UNKNOWN_SUBJECT}
    merged: list[Mention] = []
    for position, mention in enumerate(mentions):
        if merged and _NAMING_TAGS.isdisjoint(mention.tags):
            merged.append(mention)
            continue
        following = mentions[position + 1 : position + 3]
        if subject := mention["subject"] or fixed.get(mention["refers_to"]):
            mention.subjects = (subject,)
        elif _is_unknown_subject(mention, merged, following):
            mention.subjects = (UNKNOWN_SUBJECT,)
        if mention["period"] and _extends_periods(merged, following):
            del merged[-1]
            merged[-1].tags = {"period": f"{merged[-1]['period']} {mention['period']}"}
            continue
        joints = _joints_since_a_name(merged) if mention["subject"] else 0
        if joints and _continues_a_list(merged[: -joints - 1], merged[-joints - 1 :], following):
            del merged[-joints:]
            merged[-1].subjects = tuple(dict.fromkeys(merged[-1].subjects + mention.subjects))
            merged[-1].end = mention.end
        else:
            merged.append(mention)
    return merged


def _is_unknown_subject(mention: Mention, before: list[Mention], following: list[Mention]) -> bool:
    """A capitalised word that acts like a company: it moves, owns a metric, or is held or traded."""
    if not (mention["name"] or (not before and mention.is_unknown)):
        return False
    previous = next((m for m in reversed(before[-3:]) if m["filler"] != "link" or m.among("before_an_object")), None)
    if previous and (previous["subject"] or previous.word.endswith("'s")):
        return False
    verb = next((m for m in following if not m.among("after_a_name")), None)
    acts = verb and (verb["topic"] == "price" or ((verb["move"] or verb["contest"]) and not verb.among("weak_move")))
    owns = mention.word.endswith("'s") and verb and (verb["topic"] or verb["period"])
    context = {m["book"] or m["topic"] or m["relation"] for m in before[-4:]} if mention["name"] else set()
    return bool(acts or owns or context & {"hold", "buy", "sell", "exit", "position", "shares", "above", "below"})


def _extends_periods(merged: list[Mention], following: list[Mention]) -> bool:
    """As in "over five days, a month and a year"."""
    if len(merged) < 2 or merged[-1]["joint"] not in ("comma", "and"):
        return False
    is_a_period = bool(merged[-2]["period"]) and not merged[-2].when and not merged[-2]["topic"]
    ends_there = not following or following[0].word in ".," or following[0].among("list_ending")
    return is_a_period and (ends_there or following[0].word == "returns")


def _joints_since_a_name(merged: list[Mention]) -> int:
    for count in (1, 2):
        if len(merged) > count and merged[-count - 1]["subject"]:
            joints = merged[-count:]
            return count if all(m["joint"] in ("comma", "and") or m.among("between_names") for m in joints) else 0
    return 0


def _continues_a_list(before: list[Mention], list_so_far: list[Mention], following: list[Mention]) -> bool:
    """In "we sold A and B rose", B starts a clause of its own."""
    first, *joints = list_so_far
    opens_clause = all(m["joint"] or m["refers_to"] in ("we", "they") or m.among("quantifier") for m in before[-1:])
    starts_statement = bool(following) and (is_finite_verb(following[0]) or bool(following[0].quantity))
    if len(joints) == 2 and len(first.subjects) == 1:
        return False
    if following and following[0].word == "at" and not opens_clause:
        return False
    return opens_clause or not starts_statement or (before[-1].among("before_a_list") and not _has_verb(before))


def _has_verb(mentions: list[Mention]) -> bool:
    return any(is_finite_verb(mention) or mention.quantity or mention["book"] for mention in mentions[-8:])
