"""A figure as a claim, and the groups of topics that the checks share."""

from dataclasses import dataclass

from paperfund.fund.analysis.metrics import LIMIT_METRICS
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause, Subjects
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention
from paperfund.guardrails.grounding.quantities import Quantity

SIGNS = {"up": 1, "above": 1, "down": -1, "below": -1, "": 0}
# Generic topics, which any more specific topic word overrides.
WEAK = ("position", "shares", "price", "outlay")
FUND_TOPICS = ("return", "move", "excess", "volatility", "drawdown", "high", "value", "price", "")
LEVELS = ("average", "high", "low", "cost", "basis", "outlay", "fill")

LIMITS = ("limit", *LIMIT_METRICS)


@dataclass(frozen=True, slots=True)
class Claim:
    """A claim that a figure is a subject's value on a topic. An empty topic or period was not stated."""

    figure: Mention
    quantity: Quantity
    clause: Clause
    subjects: Subjects
    topic: str
    period: str
    signs: tuple[int, ...]  # those that the wording allows; none if it contradicts itself
