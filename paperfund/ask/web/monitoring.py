"""What the server says of itself: what it can be asked, how it has done, and what it has spent."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from datetime import UTC
from typing import Any, get_args

from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge

from paperfund.ask.agent import Agent
from paperfund.ask.answers import DISCLAIMER, Status
from paperfund.ask.web.schemas import About, CostReport, Ratings
from paperfund.fund.money import plain_dollars
from paperfund.stores.fund.calls import StoredAttempt, Total, total, totals_by

# By the tool that answers each, with or without a model.
_EXAMPLES = {
    "decision": "What was the latest decision?",
    "scorecard": "Could the result be luck?",
    "holdings": "What are the holdings?",
    "risk": "How concentrated is the portfolio?",
    "performance": "What is the return this year?",
    "dividends": "How much came in dividends?",
    "offer": "Is an offer of 180k in Seattle a raise against 140k in Austin, for 2026?",
    "retirement": "I'm 40, have 150k of savings and save 18k a year. Am I on track?",
}
_SUMS = {
    "seconds": ("answer_seconds", "Time spent answering."),
    "confidence": ("answer_confidence", "Confidence added up: divide by questions for the mean."),
    "tool_calls": ("tool_calls", "Tools run."),
    "tool_failures": ("tool_failures", "Tools that failed."),
    "claims_blocked": ("claims_blocked", "Claims that the fact check stopped."),
}


def describe(agent: Agent) -> About:
    tools = agent.toolbox.tools
    return About(
        subject=agent.subject,
        model=agent.model,
        tools=list(tools),
        can_write=bool(agent.writers),
        is_shared=agent.audience.is_shared,
        examples=[question for tool, question in _EXAMPLES.items() if tool in tools],
        disclaimer=DISCLAIMER,
    )


def ratings(agent: Agent) -> Ratings:
    counts = agent.private.conversations.ratings(agent.audience.counted)
    up, down = counts[True], counts[False]
    return Ratings(helpful=up, unhelpful=down, helpful_share=round(up / (up + down), 4) if up + down else None)


def spending(agent: Agent) -> CostReport:
    attempts = _attempts(agent)
    lists = {
        f"by_{by}": [{by: name} | _in_dollars(figures) for name, figures in totals_by(by, attempts).items()]
        for by in ("day", "model")
    }
    first = agent.clock().astimezone(UTC).date().replace(day=1)
    whole, month = total(attempts).cost_micros, total(a for a in attempts if a.started_at.date() >= first).cost_micros
    return CostReport.model_validate({"total": plain_dollars(whole), "this_month": plain_dollars(month)} | lists)


@dataclass(frozen=True)
class _Collector:
    """Read from the database, so a restart resets nothing. No label holds a user's or a model's words."""

    agent: Agent

    def collect(self) -> Iterator[Metric]:
        activity = self.agent.private.conversations.activity(self.agent.audience.counted)
        rated, spend = ratings(self.agent), total(_attempts(self.agent))
        questions = dict.fromkeys(get_args(Status), 0) | {each.status: each.questions for each in activity}
        yield _labelled(Counter("paperfund_questions", "Questions, by how they ended.", labels=["status"]), questions)
        for field, (name, meaning) in _SUMS.items():
            yield Counter(f"paperfund_{name}", meaning, sum(getattr(each, field) for each in activity))
        yield Counter("paperfund_model_requests", "Requests to models.", spend.requests)
        tokens = {"input": spend.input_tokens, "output": spend.output_tokens}
        yield _labelled(Counter("paperfund_model_tokens", "Tokens billed.", labels=["direction"]), tokens)
        yield Counter("paperfund_model_cost_dollars", "Spent on models.", spend.cost_micros / 1e6)
        thumbs = {"helpful": rated.helpful, "unhelpful": rated.unhelpful}
        yield _labelled(Gauge("paperfund_rated_answers", "Answers, by their latest rating.", labels=["rating"]), thumbs)


def prometheus_text(agent: Agent) -> bytes:
    return generate_latest(_Collector(agent))


def _attempts(agent: Agent) -> list[StoredAttempt]:
    return agent.private.calls.attempts(prefix=agent.audience.scope_prefix)


def _labelled(metric: Counter | Gauge, values: Mapping[str, float]) -> Metric:
    for label, value in values.items():
        metric.add_metric([label], value)
    return metric


def _in_dollars(figures: Total) -> dict[str, Any]:
    return asdict(figures) | {"cost": plain_dollars(figures.cost_micros)}
