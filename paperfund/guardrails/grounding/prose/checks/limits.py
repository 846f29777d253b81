"""Claims that a weight is within one of the fund's limits, or beyond it, and by how much."""

from paperfund.fund.analysis.facts import FUND
from paperfund.guardrails.grounding.prose.checks.figures import agrees, reject_value
from paperfund.guardrails.grounding.prose.fact_index import CASH, FactIndex, Value
from paperfund.guardrails.grounding.prose.findings import Findings
from paperfund.guardrails.grounding.prose.parsing.claims import SIGNS, Claim
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause

_AT_THE_LIMIT = 0.005
_ON_WEIGHT = ("limit", "max_position", "max_sector", "min_cash")


def check_limit(clause: Clause, index: FactIndex, findings: Findings) -> None:
    cue = next((m for m in reversed(clause.mentions) if m.tags.get("topic") in _ON_WEIGHT), None)
    before = clause.before(cue)[:6] if cue else []
    is_at = len(before) > 2 and before[1].word == "at" and before[2].among("be")
    word = before[1] if is_at else next((m for m in before if m["relation"] or m["compliance"]), None)
    if not (cue and word and word.is_fact):
        return
    subjects = clause.subject_of(word, fund=False)
    if not subjects or subjects == (FUND,):
        return
    word.used = True
    margin = next((m for m in clause.before(word)[:1] if m.quantity and not m.cited), None)
    for subject in subjects:
        metric = cue["topic"] if cue["topic"] != "limit" else _limit_on(subject, index)
        weight, limit = index.value(subject, "weight"), index.value(FUND, metric)
        if not (weight and limit):
            findings.reject(clause, "no_fact", "no facts give this weight and its limit")
            return
        # To be within a floor is to be above it.
        direction = SIGNS[word["relation"]] or SIGNS[word["compliance"]] * (-1 if metric == "min_cash" else 1)
        gap = Value(weight.number - limit.number, "", weight.facts + limit.facts)
        is_within = not gap.number and word["compliance"] == "below"
        holds = abs(gap.number) <= _AT_THE_LIMIT if is_at else gap.number * direction > 0 or is_within
        findings.judge(clause, holds != clause.is_negated(word), [gap], "false_comparison")
        if margin and margin.quantity and not margin.used and not agrees(margin.quantity, (1,), weight):
            margin.used = True
            if agrees(margin.quantity, (direction,), gap):
                findings.support(margin, gap.facts)
            else:
                reject_value(Claim(margin, margin.quantity, clause, subjects, metric, "", (direction,)), gap, findings)


def check_stop(clause: Clause, index: FactIndex, findings: Findings) -> None:
    """As in "Apple hit our stop-loss"."""
    cue = next((m for m in clause.mentions if m.tags.get("topic") in ("stop_loss", "take_profit")), None)
    verb = next((m for m in clause.before(cue)[:3] if m.among("triggered")), None) if cue else None
    if not (cue and verb and verb.is_fact):
        return
    for subject in clause.subject_of(verb, fund=False):
        gain, limit = index.value(subject, "vs_cost"), index.value(FUND, cue["topic"])
        if gain and limit:
            reached = gain.number * (-1 if cue["topic"] == "stop_loss" else 1) >= limit.number
            findings.judge(clause, reached != clause.is_negated(verb), [gain, limit], "false_state")


def _limit_on(subject: str, index: FactIndex) -> str:
    return "min_cash" if subject == CASH else "max_sector" if subject in index.sectors else "max_position"
