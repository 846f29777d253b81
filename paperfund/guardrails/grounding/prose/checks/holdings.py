"""Checks claims about the fund's holdings, the day's trades, and its limits."""

from paperfund.fund.analysis.facts import FUND
from paperfund.guardrails.grounding.prose.checks.figures import agrees, reject_value
from paperfund.guardrails.grounding.prose.fact_index import CASH, FactIndex, Value
from paperfund.guardrails.grounding.prose.findings import Findings
from paperfund.guardrails.grounding.prose.parsing.claims import SIGNS, Claim
from paperfund.guardrails.grounding.prose.parsing.clauses import UNKNOWN_SUBJECT, Clause
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention

_WHOLE_BOOK = 0.995
_INFINITIVES = {"buying": "buy", "selling": "sell", "trading": "trade"}
_FILLS = {
    **dict.fromkeys(("buy", "open"), ("bought_shares",)),
    **dict.fromkeys(("sell", "trim", "exit"), ("sold_shares",)),
    "trade": ("bought_shares", "sold_shares"),
}
_AT_THE_LIMIT = 0.005
_ON_WEIGHT = ("limit", "max_position", "max_sector", "min_cash")


def check_book(word: Mention, clause: Clause, index: FactIndex, findings: Findings) -> bool:
    """Whether the word was a claim about the fund's own holdings or trades."""
    if not (word["book"] or word["trade"] or word["topic"] == "position" or word.word == "exposure"):
        return False
    named = _named(word, clause)
    if word["book"] and (kind := _kind_of_verb(word, clause, named)):
        negated = clause.is_negated(word)
    elif word["trade"]:
        kind, negated = _kind_of_noun(word, clause), clause.is_negated(word)
    elif not word["book"] and _asserts_a_position(word, clause):
        named.sort(key=lambda m: not (m["subject"] and m.start < word.start))
        ranks = any(m["superlative"] or m["comparative"] for m in clause.before(word))
        kind, negated = "hold", clause.is_negated(word) and not ranks
    else:
        return False
    negated = negated or any(_is_nothing(m) for m in clause.after(word)[:2])
    if kind == "idle":
        kind, negated = "trade", not negated
    subjects = named[0].subjects if named else ()
    if not named and negated and kind in _FILLS and _is_of_the_whole_day(word, clause):
        subjects = clause.stock or tuple(index.stocks)
    if not kind or not subjects or subjects[0] in index.sectors:
        return False
    for subject in subjects:
        if kind in _FILLS:
            findings.judge(
                clause, _traded(kind, subject, index) != negated, _trade_values(subject, index), "false_trade"
            )
        else:
            _check_holding(kind, subject, negated, clause, index, findings)
    word.used = True
    return True


def check_count(clause: Clause, index: FactIndex, findings: Findings) -> None:
    """As in "the fund holds five stocks", which only a whole book can show."""
    if not any(m.among("holdings") for m in clause.mentions):
        return
    for owner, verb, figure, noun in zip(*(clause.mentions[skip:] for skip in range(4)), strict=False):
        is_ours = owner.subjects == (FUND,) and (verb["book"] == "hold" or verb.among("have"))
        is_a_count = figure.unit == "plain" and figure.is_fact and noun.among("holdings")
        if is_ours and is_a_count and figure.quantity and (book := _all_weights(index)):
            figure.used = True
            findings.judge(clause, figure.quantity.allows(len(index.holdings()), countable=True), book, "false_holding")


def _named(word: Mention, clause: Clause) -> list[Mention]:
    near = (*clause.after(word), *clause.before(word))
    return [m for m in near if m.subjects not in ((), (FUND,), (CASH,)) and not m.is_object]


def _kind_of_verb(word: Mention, clause: Clause, named: list[Mention]) -> str:
    """The action that the verb claims for the fund, or an empty string if it is not about the fund."""
    kind, before, after = word["book"], clause.before(word), clause.after(word)
    actor = next((m for m in before if m.subjects), None)
    ours = actor.subjects == (FUND,) if actor else clause.about == (FUND,) or kind != "hold" or "long" in word.word
    passive = any(m.among("be") for m in before[:2]) and word.word.endswith(("ed", "sold", "bought", "held"))
    is_a_return = word["move"] and any(m.unit == "percent" for m in after[:1])
    is_the_companys = word.among("anyones_verb") and named and named[0].start < word.start
    if not (ours or passive or kind == "idle" or word.word.startswith("in ")) or is_a_return or is_the_companys:
        return ""
    if kind in _INFINITIVES:
        denied = clause.is_negated(word) and any(m.among("past_auxiliary") for m in before)
        return _INFINITIVES[kind] if denied else ""
    if kind == "sell" and any(m.among("wholly") for m in (*before[:1], *after[:4])):
        return "exit"
    is_partial = word.among("partial_sale") and any(m.among("only") for m in before[:1])
    return "trim" if kind == "sell" and is_partial else kind


def _kind_of_noun(word: Mention, clause: Clause) -> str:
    """ "Our purchase of Apple today" and "no sales of Apple" speak of the day's fills; "Apple's sales" does not."""
    before, after = clause.before(word), clause.after(word)
    if any(m["subject"] for m in before) or not any(m["period"] == "1" or m["not"] for m in clause.mentions):
        return ""
    is_noun = any(m.among("bare_negative") or m.among("definite") or m.among("before_a_trade") for m in before[:2])
    has_object = len(after) > 1 and after[0].among("before_an_object") and bool(after[1].subjects)
    return word["trade"] if is_noun and (has_object or _is_of_the_whole_day(word, clause)) else ""


def _asserts_a_position(word: Mention, clause: Clause) -> bool:
    before = clause.before(word)
    ours = any(m["refers_to"] in ("we", "fund") for m in clause.mentions) or word.word == "holding"
    is_traded = any(m["book"] or m["topic"] in ("buy", "sell") for m in clause.mentions)
    is_proposed = any(m.among("before_a_proposal") for m in before[:2]) and not any(m["mood"] == "fact" for m in before)
    return (ours or clause.is_negated(word)) and not is_traded and not is_proposed


def _is_of_the_whole_day(word: Mention, clause: Clause) -> bool:
    rest = [m for m in clause.after(word) if m.word != "." and not m["filler"] and not _is_nothing(m)]
    return len(rest) == 1 and rest[0]["period"] == "1"


def _is_nothing(mention: Mention) -> bool:
    return mention.among("bare_negative") or (mention.quantity is not None and mention.quantity.size == 0)


def _traded(kind: str, subject: str, index: FactIndex) -> bool:
    """A trade always leaves a fact, so the lack of one shows that there was none."""
    if not any((value := index.value(subject, metric)) and value.number for metric in _FILLS[kind]):
        return False
    held = index.held(subject)
    if kind == "open":
        earlier = index.value(subject, "shares_before_buying")
        return not (earlier and earlier.number)
    return held is None or kind not in ("exit", "trim") or bool(held.number) == (kind == "trim")


def _trade_values(subject: str, index: FactIndex) -> list[Value]:
    fills = (index.value(subject, metric) for metric in _FILLS["trade"])
    return [value for value in (*fills, index.held(subject), index.value(subject, "close")) if value]


def _check_holding(
    kind: str, subject: str, negated: bool, clause: Clause, index: FactIndex, findings: Findings
) -> None:
    held, negated = index.held(subject), negated != (kind == "absent")
    values = [held] if held else _all_weights(index) if negated or subject == UNKNOWN_SUBJECT else []
    size = held.number if held else 0
    findings.judge(clause, (size < 0 if kind == "short" else size != 0) != negated, values, "false_holding")


def _all_weights(index: FactIndex) -> list[Value]:
    """Every weight, if they leave no room for another holding."""
    weights = [value for subject in (*index.stocks, CASH) if (value := index.value(subject, "weight"))]
    return weights if sum(value.number for value in weights) >= _WHOLE_BOOK else []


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
