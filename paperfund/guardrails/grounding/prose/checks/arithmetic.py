"""Checks a text's arithmetic: totals, differences, products, and the move needed to regain a level."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from paperfund.fund.analysis.facts import FUND
from paperfund.guardrails.grounding.prose.checks.figures import first_match, reject_value
from paperfund.guardrails.grounding.prose.fact_index import FactIndex, Value, total
from paperfund.guardrails.grounding.prose.findings import Findings
from paperfund.guardrails.grounding.prose.parsing.claims import LEVELS, SIGNS, Claim
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause, mentions_in
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention

_ADDITIVE = {"cash": "market_value", "cash_weight": "weight"} | {
    metric: metric for metric in ("weight", "market_value", "unrealized_pnl", "cost_basis", "buy_value", "sell_value")
}
_HOLDING_TOPICS = ("", "weight", "position", "value", "move", "pnl")
_PRICES = ("close", "avg_cost", "fill_price", "high_52w", "low_52w", "sma_50", "sma_200")
_PRODUCTS = (
    ("shares_held", "close"),
    ("shares_held", "avg_cost"),
    ("bought_shares", "fill_price"),
    ("sold_shares", "fill_price"),
)


def check_total_or_gap(claim: Claim, clauses: list[Clause], index: FactIndex, findings: Findings) -> bool:
    """Whether the figure was judged as a total or a gap. If not, it may still be an ordinary figure."""
    kind = _operation(claim, clauses)
    if not kind or claim.figure.cited:
        return False
    stated = [value for unit, value in findings.stated if (unit == "percent") == (claim.quantity.unit == "percent")]
    if kind == "gap":
        results = list(_gaps(stated))
        claim = replace(claim, signs=(1, -1)) if not claim.quantity.sign else claim
    else:
        results = [*_totals(stated), *_totals_of_named(claim, clauses, index)]
    if result := first_match(claim, results):
        findings.support(claim.figure, result.facts)
    elif kind == "sum" and results and len(claim.subjects) == 1 and claim.subjects != (FUND,) and claim.figure.is_fact:
        reject_value(claim, results[0], findings)
    else:
        return False
    claim.figure.used = True
    for mention in claim.clause.tagged("move"):
        mention.used = True
    return True


def check_product(clause: Clause, index: FactIndex, findings: Findings) -> None:
    """Shares times a price, as in "380 x $169.20 = $64,296"."""
    if not any(m.word == "=" for m in clause.mentions):
        return
    for terms in zip(*(clause.mentions[skip:] for skip in (0, 1, 3)), strict=False):
        count, price, result = (mention.quantity for mention in terms)
        if not (count and price and result and (count.unit, price.unit) == ("multiple", "money")):
            continue
        for subject in clause.subject_of(terms[0], fund=False):
            for metrics in _PRODUCTS:
                shares, each = (index.value(subject, metric) for metric in metrics)
                if not (shares and each and count.allows(shares.number, countable=True) and price.allows(each.number)):
                    continue
                if result.allows(shares.number * each.number):
                    for term, facts in zip(terms, (shares.facts, each.facts, shares.facts + each.facts), strict=True):
                        findings.support(term, facts)
                        term.used = True
                    return


def check_recovery(clause: Clause, index: FactIndex, findings: Findings) -> None:
    """ "It would need to rise 50% to regain our cost" is arithmetic on two prices, and no forecast."""
    need = next((m for m in clause.mentions if m.among("required")), None)
    after = clause.after(need) if need else []
    figure = next((m for m in after if m.unit == "percent"), None)
    move = next((m for m in after if m["move"]), None)
    if not (figure and figure.quantity and move):
        return
    level = next((m for m in clause.after(figure) if m["topic"] in LEVELS), None)
    subjects = clause.subject_of(figure, fund=False)
    if not level or len(subjects) != 1:
        return
    topic = "cost" if level["topic"] in ("basis", "outlay") else level["topic"]
    distances = index.values(subjects[0], topic, "percent", level["period"])
    ways = [Value(1 / (1 + each.number) - 1, "", each.facts) for each in distances if each.number > -1]
    claim = Claim(figure, figure.quantity, clause, subjects, topic, "", (SIGNS[move["move"]],))
    figure.used = move.used = True
    if way := first_match(claim, ways):
        findings.support(figure, way.facts)
    elif ways:
        reject_value(claim, ways[0], findings)
    else:
        findings.reject(figure, "no_fact", "no facts give this distance")


def _operation(claim: Claim, clauses: list[Clause]) -> str:
    sides = (_words_before(claim, clauses), claim.clause.after(claim.figure)[:4])
    near = (m for side in sides for m in takewhile(lambda m: not m.quantity, side))
    return next((m["arithmetic"] for m in near if m["arithmetic"]), "")


def _words_before(claim: Claim, clauses: list[Clause]) -> list[Mention]:
    """The words before a figure, nearest first, which in "Net: $900" are the clause before."""
    position = clauses.index(claim.clause)
    labelled = position and claim.clause.joint_word == ":"
    return claim.clause.before(claim.figure) or (clauses[position - 1].mentions[::-1] if labelled else [])


def _totals(stated: list[Value]) -> Iterator[Value]:
    """For each metric that adds up, the total of every figure given on it."""
    for metric in dict.fromkeys(_ADDITIVE[value.metric] for value in reversed(stated) if value.metric in _ADDITIVE):
        parts = list(dict.fromkeys(value for value in stated if _ADDITIVE.get(value.metric) == metric))
        if len(parts) > 1:
            yield total(parts)


def _gaps(stated: list[Value]) -> Iterator[Value]:
    """The difference between the last figure and the previous one of the same kind."""
    if stated:
        last = stated[-1]
        for other in reversed(stated[:-1]):
            two_prices = other.metric in _PRICES and last.metric in _PRICES
            if other != last and (other.metric == last.metric or two_prices):
                yield Value(other.number - last.number, "", other.facts + last.facts)
                return


def _totals_of_named(claim: Claim, clauses: list[Clause], index: FactIndex) -> Iterator[Value]:
    """The total over the sentence's subjects, or the net cash from the day's trades."""
    unit, topic = claim.quantity.unit, claim.topic
    named = dict.fromkeys(s for m in mentions_in(clauses) for s in m.subjects if s != FUND)
    metric = {"move": "unrealized_pnl", "pnl": "unrealized_pnl"}.get(topic, "market_value")
    if unit == "percent":
        metric = "weight" if topic in ("", "weight", "position", "value") else ""
    parts = [value for subject in named if (value := index.value(subject, metric))]
    if len(parts) == len(named) > 1 and unit in ("money", "percent") and topic in _HOLDING_TOPICS and not claim.period:
        yield total(parts)
    if unit == "money" and topic == "outlay":
        sales = [value for stock in index.stocks if (value := index.value(stock, "sell_value"))]
        buys = [replace(v, number=-v.number) for stock in index.stocks if (v := index.value(stock, "buy_value"))]
        if sales and buys:
            raised = total(sales + buys)
            is_raised = any(m.among("cash_raised") for m in _words_before(claim, clauses))
            yield raised if is_raised else replace(raised, number=-raised.number)
