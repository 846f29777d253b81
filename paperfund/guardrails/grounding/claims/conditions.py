"""A thesis's `wrong_if`: comparisons that are false today, and that code can test at any later close."""

from collections.abc import Mapping
from decimal import Decimal

from paperfund.fund.analysis.facts import Fact
from paperfund.fund.analysis.metrics import DAILY_METRICS, METRICS, Metric
from paperfund.guardrails.grounding.claims.language import BadClaim, ComparisonClaim, parse

MOST_CONDITIONS = 3


def condition(
    written: str, facts: Mapping[str, Fact], metrics: Mapping[str, Metric], currency: str, ticker: str, benchmark: str
) -> str:
    """The comparison in its one spelling. Raises BadClaim if it could not be tested later."""
    claim = parse(written, facts, currency)
    if not isinstance(claim, ComparisonClaim) or claim.fact.subject != ticker:
        raise BadClaim("untestable_condition", f"it must be a comparison that begins with a fact of {ticker}")
    fact, other = claim.fact, claim.other
    daily = {name for name in DAILY_METRICS if metrics[name] == METRICS[name]}  # not a signal of that name
    compared = [fact, *([other] if isinstance(other, Fact) else [])]
    if any(each.subject not in (ticker, benchmark) or each.metric not in daily for each in compared):
        raise BadClaim("untestable_condition", "only the stock's and the benchmark's prices and filings are tested")
    is_of_one_stock = isinstance(other, Fact) and other.subject == ticker
    if METRICS[fact.metric].display in ("price", "count") and not is_of_one_stock:
        raise BadClaim("untestable_condition", "a split would change a price or a volume")
    return f"{fact.id} {claim.operator} {other.id if isinstance(other, Fact) else _number(other, fact)}"


def _number(number: Decimal, fact: Fact) -> str:
    return f"{number.scaleb(2).normalize():f}%" if fact.unit == "ratio" else f"{number.normalize():f}"
