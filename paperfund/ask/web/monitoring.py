"""What the server says of itself: what it can be asked, how it has done, and what it has spent."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any, get_args

from paperfund.ask.agent import Agent
from paperfund.ask.answers import DISCLAIMER, Status
from paperfund.ask.web.schemas import About, CostReport, Ratings
from paperfund.fund.money import plain_dollars
from paperfund.stores.fund.calls import Total, total, totals_by
from paperfund.stores.private.database import PrivateStore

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
        examples=[question for tool, question in _EXAMPLES.items() if tool in tools],
        disclaimer=DISCLAIMER,
    )


def ratings(private: PrivateStore) -> Ratings:
    counts = private.conversations.ratings()
    up, down = counts[True], counts[False]
    return Ratings(helpful=up, unhelpful=down, helpful_share=round(up / (up + down), 4) if up + down else None)


def spending(private: PrivateStore) -> CostReport:
    attempts = private.calls.attempts()
    lists = {
        f"by_{by}": [{by: name} | _in_dollars(figures) for name, figures in totals_by(by, attempts).items()]
        for by in ("day", "model")
    }
    whole, month = total(attempts).cost_micros, private.calls.spend("", this_month=True).period_micros
    return CostReport.model_validate({"total": plain_dollars(whole), "this_month": plain_dollars(month)} | lists)


def prometheus_text(private: PrivateStore) -> str:
    """Read from the database, so a restart resets nothing. No label holds a user's or a model's words."""
    activity, rated, spend = private.conversations.activity(), ratings(private), total(private.calls.attempts())
    questions = dict.fromkeys(get_args(Status), 0) | {each.status: each.questions for each in activity}
    lines = [*_metric("questions_total", "Questions, by how they ended.", questions, "status")]
    for field, (name, meaning) in _SUMS.items():
        lines += _metric(f"{name}_total", meaning, {"": sum(getattr(each, field) for each in activity)})
    tokens = {"input": spend.input_tokens, "output": spend.output_tokens}
    lines += _metric("model_requests_total", "Requests to models.", {"": spend.requests})
    lines += _metric("model_tokens_total", "Tokens billed.", tokens, "direction")
    lines += _metric("model_cost_dollars_total", "Spent on models.", {"": spend.cost_micros / 1e6})
    thumbs = {"helpful": rated.helpful, "unhelpful": rated.unhelpful}
    lines += _metric("rated_answers", "Answers, by their latest rating.", thumbs, "rating")
    return "\n".join(lines) + "\n"


def _metric(name: str, meaning: str, values: Mapping[str, float], label: str = "") -> Iterator[str]:
    yield f"# HELP paperfund_{name} {meaning}"
    yield f"# TYPE paperfund_{name} {'counter' if name.endswith('_total') else 'gauge'}"
    for key, value in values.items():
        labels = f'{{{label}="{key}"}}' if label else ""
        yield f"paperfund_{name}{labels} {round(value, 6)}"


def _in_dollars(figures: Total) -> dict[str, Any]:
    return asdict(figures) | {"cost": plain_dollars(figures.cost_micros)}
