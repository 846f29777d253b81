"""A figure as a claim, and the groups of topics that the checks share."""

from dataclasses import dataclass

from paperfund.fund.analysis.metrics import LIMIT_METRICS
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause, Subjects
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention
from paperfund.guardrails.grounding.quantities import Quantity

SIGNS = {"up": 1, "above": 1, "down": -1, "below": -1, "": 0}
# Topics that say what is spoken of, and give way to any word that says what about it.
WEAK = ("position", "shares", "price", "outlay")
OF_THE_FUND_TOO = ("return", "move", "excess", "volatility", "drawdown", "high", "value", "price", "")
LEVELS = ("average", "high", "low", "cost", "basis", "outlay", "fill")

LIMITS = ("limit", *LIMIT_METRICS)


@dataclass(frozen=True, slots=True)
class Claim:
    """That a figure is a subject's value on a topic. An empty topic or period is one that the wording leaves open."""

    figure: Mention
    quantity: Quantity
    clause: Clause
    subjects: Subjects
    topic: str
    period: str
    signs: tuple[int, ...]  # those that the wording allows; none if it contradicts itself
