"""Tests a figure against the facts that its wording points to, and says what is wrong with one that fails."""

from dataclasses import replace

from paperfund.fund.analysis.facts import FUND, show_value
from paperfund.fund.analysis.metrics import Display, Metric
from paperfund.guardrails.grounding.prose.fact_index import CASH, FactIndex, Value, total
from paperfund.guardrails.grounding.prose.findings import Findings
from paperfund.guardrails.grounding.prose.parsing.claims import Claim
from paperfund.guardrails.grounding.quantities import Quantity, currencies_meant

_ADDITIVE = ("weight", "value", "position", "pnl", "shares", "outlay", "basis", "buy", "sell", "revenue", "volume", "")
_UNSIGNED = ("drawdown",)  # "a drawdown of 8%" is -8%
_COUNTED = ("shares_held", "bought_shares", "sold_shares")
_DEFAULT_TOPICS = {"percent": ["weight"], "money": ["price", "value"], "plain": ["price", "shares"], "multiple": ["pe"]}
_DISPLAYS: dict[str, Display] = {"percent": "change", "money": "amount", "plain": "decimal", "multiple": "decimal"}


def supporting_values(claim: Claim, index: FactIndex, currency: str) -> list[Value]:
    """The values that make the claim true: one for each subject, or their sum. Empty if it is false."""
    written = claim.quantity.currency
    if written and currency not in currencies_meant(written):
        return []
    each = [_same_magnitude(claim.quantity, _candidates(claim, subject, index)) for subject in claim.subjects]
    if summed := first_match(claim, _sums(claim, each)):
        return [summed]
    matched = [first_match(claim, values) for values in each]
    return [value for value in matched if value] if all(matched) else []


def has_candidates(claim: Claim, index: FactIndex) -> bool:
    return any(_candidates(claim, subject, index) for subject in claim.subjects)


def first_match(claim: Claim, values: list[Value]) -> Value | None:
    return next((value for value in values if agrees(claim.quantity, claim.signs, value)), None)


def agrees(quantity: Quantity, signs: tuple[int, ...], value: Value) -> bool:
    number = value.number
    if quantity.is_growth:
        return quantity.allows(1 + number) if quantity.size > 1 else replace(quantity, size=0.5).allows(-number)
    if value.metric in _UNSIGNED and signs and quantity.sign <= 0:
        return quantity.allows(abs(number))
    countable = value.metric in _COUNTED
    # "Rose less than 1%" is not true of a fall.
    return any(
        sign * number >= -quantity.step / 2e3 and quantity.allows(abs(number), countable=countable) for sign in signs
    )


def reject_figure(claim: Claim, index: FactIndex, findings: Findings) -> None:
    each = [_candidates(claim, subject, index) for subject in claim.subjects]
    failing = (values for values in each if not first_match(claim, values))
    right = _sums(claim, each) or next(failing, each[0] if each else [])
    if not right:
        kind = _mix_up_kind(claim, index) or "no_fact"
        findings.reject(claim.figure, kind, "no fact gives this figure for this subject, metric and period")
    else:
        reject_value(claim, right[0], findings, _mix_up_kind(claim, index))


def reject_value(claim: Claim, right: Value, findings: Findings, mix_up: str = "") -> None:
    quantity = claim.quantity
    if agrees(quantity, (1, -1), right) and not agrees(quantity, claim.signs, right):
        kind = "wrong_sign"
    elif first_match(claim, [replace(right, number=right.number * 10.0**n) for n in (-6, -3, -2, -1, 1, 2, 3, 6)]):
        kind = "wrong_scale"
    else:
        kind = mix_up or "wrong_value"
    is_a_fact = len(right.facts) == 1 and right.facts[0].value == right.number
    metric = Metric("", "", "change" if quantity.is_growth else _DISPLAYS[quantity.unit], "")
    expected = findings.show(right.facts[0]) if is_a_fact else show_value(right.number, metric, findings.currency)
    ids = ", ".join(dict.fromkeys(fact.id for fact in right.facts))
    message = f"{ids} is {expected}" if is_a_fact else f"from {ids} it is {expected}"
    findings.reject(claim.figure, kind, message, expected)


def _candidates(claim: Claim, subject: str, index: FactIndex) -> list[Value]:
    unit, topic, cited = "percent" if claim.quantity.is_growth else claim.quantity.unit, claim.topic, claim.figure.cited
    if subject == CASH or (subject == FUND and unit == "money" and topic in ("price", "", "weight")):
        topic = "value" if topic in ("", "price", "weight", "position", "outlay") else topic
    if topic:
        values = index.values(subject, topic, unit, claim.period)
        speaks_of_holding = any(m["topic"] == "position" or m["refers_to"] == "we" for m in claim.clause.mentions)
        if topic in ("move", "return") and not claim.period and speaks_of_holding:
            values += index.values(subject, "pnl", unit, "")
        return values
    if _names_something_else(claim):
        return []
    is_a_price_bound = unit == "money" and claim.quantity.hedge in ("over", "under")
    if cited and not is_a_price_bound:
        # The wording names no metric, so the reference's own stands, if the subject and period are its own too.
        same_period = not claim.period or not cited.metric.startswith("return") or claim.period in cited.metric
        is_meant = same_period and cited.subject in (subject, FUND)
        return [Value(float(cited.value), cited.metric, (cited,))] if is_meant else []
    is_a_return = claim.quantity.sign or claim.period not in ("", "1") or _follows_a_verb(claim)
    defaults = ["return"] if unit == "percent" and is_a_return else _DEFAULT_TOPICS[unit]
    return [value for default in defaults for value in index.values(subject, default, unit, claim.period)]


def _same_magnitude(quantity: Quantity, values: list[Value]) -> list[Value]:
    """ "Above $190" is said of the price, though it is also true of a holding worth $90,000."""
    if quantity.hedge not in ("over", "under") or quantity.unit == "percent":
        return values
    return [value for value in values if quantity.size / 10 < abs(value.number) < quantity.size * 10] or values


def _names_something_else(claim: Claim) -> bool:
    """ "500 stores" and "its retention is 9%" are on no metric, whichever has that value."""
    figure, clause = claim.figure, claim.clause
    counts = any(m.is_unknown and m.word.endswith("s") for m in clause.after(figure)[:1])
    before = clause.before(figure)[:5]
    if len(before) < 3 or not (before[0].among("be") or before[0].word == "of"):
        return counts and claim.quantity.unit == "plain"
    is_owned = any(m.word == "its" or m.word.endswith("'s") for m in before[2:])
    return is_owned and bool(before[1]["event"] or (before[1].is_unknown and not figure.cited))


def _follows_a_verb(claim: Claim) -> bool:
    return any(m.is_unknown and m.word.endswith("ed") for m in claim.clause.before(claim.figure)[:1])


def _sums(claim: Claim, each: list[list[Value]]) -> list[Value]:
    if len(each) < 2 or not (claim.topic in _ADDITIVE or (claim.quantity.unit == "money" and claim.topic == "move")):
        return []
    sums = []
    for metric in dict.fromkeys(value.metric for value in each[0] if value.metric != "close"):
        parts = [value for values in each for value in values if value.metric == metric]
        if len(parts) == len(each):
            sums.append(total(parts, metric))
    return sums


def _mix_up_kind(claim: Claim, index: FactIndex) -> str:
    """The kind of error, if the figure belongs to another period, subject or metric."""
    if claim.quantity.hedge or len(claim.subjects) != 1:
        return ""
    subject = claim.subjects[0]
    if first_match(claim, _candidates(claim, subject, index)):
        return ""  # the right number, in another currency
    if claim.period and first_match(claim, _candidates(replace(claim, period=""), subject, index)):
        return "wrong_period"
    if any(first_match(claim, _candidates(claim, other, index)) for other in index.numbers if other != subject):
        return "wrong_subject"
    values = [Value(float(fact.value), fact.metric, (fact,)) for fact in index.numbers.get(subject, {}).values()]
    return "wrong_metric" if first_match(claim, values) else ""
