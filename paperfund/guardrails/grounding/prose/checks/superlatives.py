"""Claims that a subject ranks first or second among its peers. Each is tested against every peer."""

from itertools import takewhile

from paperfund.guardrails.grounding.prose.checks.scale import Scale, Side, compared_period, named_topic
from paperfund.guardrails.grounding.prose.findings import Findings
from paperfund.guardrails.grounding.prose.parsing.claims import SIGNS
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause, mentions_in
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention

_SELDOM_RANKED = ("price", "shares", "buy", "sell", "outlay", "limit")


def check_rank(word: Mention, clause: Clause, scale: Scale, mentioned: list[str], findings: Findings) -> None:
    before, after = clause.before(word), clause.after(word)
    near = list(takewhile(lambda m: not m.quantity and not m.is_unknown, after[:5]))
    side = _ranked(word, near, clause, scale)
    if not side:
        return
    direction = SIGNS[word["superlative"] or word["comparative"]]
    is_fall = side.topic == "drawdown" or any(m["move"] == "down" and m is not word for m in (*near, *before[:3]))
    if is_fall and not word.among("quality") and not word["contest"]:
        direction = -direction  # "the biggest fall" is the lowest return
    word.used = True
    if not any(m.quantity for m in clause.mentions):
        for move in (m for m in near if m["move"]):
            move.used = True
    place = int(before[0]["rank"] or 1) if before else 1
    loosely = any(m.among("one_of_several") for m in before[:4]) or any(m.quantity for m in (*before[:1], *after[:1]))
    (subject,) = side.subjects
    others = [scale.values(other, side) for other in _peer_group(subject, clause, scale, mentioned) if other != subject]
    truths, values = [], []
    for value in scale.values(subject, side):
        peers = [peer for each in others for peer in each if peer.metric == value.metric]
        ahead = sum((peer.number - value.number) * direction > 0 for peer in peers)
        truths.append(ahead <= max(len(peers) // 2, 1) if loosely else ahead == place - 1)
        values += [value, *peers] if peers else []
    findings.judge(clause, any(truths) != clause.is_negated(word), values, "false_comparison")


def _ranked(word: Mention, near: list[Mention], clause: Clause, scale: Scale) -> Side | None:
    """Who is ranked, and on what. "The best idea" is an opinion, and ranks no one."""
    before, after = clause.before(word), clause.after(word)
    has_own_noun = any(m.is_unknown for m in after[:1])
    cue = named_topic([word, *near]) or (None if has_own_noun else named_topic(before))
    if not cue and has_own_noun and not word["contest"]:
        return None
    topic = scale.implied_topic(word, cue, clause) or ("return" if word.among("race_place") else "")
    if not topic or (topic in _SELDOM_RANKED and not word.among("bare_superlative")):
        return None
    subjects = clause.subject_of(word, fund=False)
    later = next((m.subjects for m in after if m["subject"] and len(m.subjects) == 1), None)
    if later and not any(m["subject"] or m["refers_to"] == "it" for m in before):
        subjects = later
    period = cue["period"] if cue and cue["period"] else compared_period(topic, word, clause)
    return Side(subjects, topic, period) if len(subjects) == 1 else None


def _peer_group(subject: str, clause: Clause, scale: Scale, mentioned: list[str]) -> list[str]:
    """The subjects that a superlative ranks: those listed, or the holdings, or all of the same kind."""
    mentions, index = mentions_in(scale.clauses), scale.index
    if listed := next((m.subjects for m in mentions if m["subject"] and len(m.subjects) > 1), None):
        return list(listed)
    if subject in index.sectors:
        return index.sectors
    if any(m.among("pair") for m in mentions) and len(mentioned) > 1:
        return mentioned[-2:]
    ours = any(m["topic"] == "position" or m["refers_to"] in ("we", "fund") for m in clause.mentions)
    return (ours and index.holdings()) or index.stocks
