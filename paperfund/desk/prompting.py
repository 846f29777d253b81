"""Puts a prompt together from the prompt files and the briefing."""

import json
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from importlib.resources import files
from string import Template

from paperfund.desk.seat import Seat
from paperfund.desk.views import view, week_view
from paperfund.fund.briefing import Briefing
from paperfund.fund.letters import LETTER
from paperfund.fund.mandate import FORECAST_DAYS, Mandate
from paperfund.fund.metrics import LIMIT_METRICS, METRICS
from paperfund.gateway.calls import Prompt
from paperfund.guardrails.grounding.verdicts import Verdict

_QUOTED_LENGTH = 1500
_PROBLEMS_NAMED = 5


def role_prompt(seat: Seat) -> Prompt:
    job = seat.prompts.get(seat.role) or _file(seat.role)
    if seat.round > 1:
        job += "\n\n" + _file("rebuttal")
    if seat.role == "manager" and seat.briefing.asks_for_a_lesson:
        job += "\n\n" + _file("lesson")
    task = f"{view(seat.role, seat.briefing, seat.heard)}\n\n# Your job\n\n{job}"
    # Analysts and debaters share a prefix and a schema, so the later ones read the cache. No one follows the manager.
    return Prompt(_house_rules(seat.briefing.mandate), task, cache=seat.role != "manager")


def repair_prompt(seat: Seat, unsupported: Mapping[str, Verdict]) -> Prompt:
    return _repair(seat.briefing.mandate, view(seat.role, seat.briefing, ()), unsupported)


def letter_prompt(week: Briefing, prompts: Mapping[str, str]) -> Prompt:
    job = prompts.get(LETTER) or _file(LETTER)
    return Prompt(_house_rules(week.mandate), f"{week_view(week)}\n\n# Your job\n\n{job}")


def letter_repair_prompt(week: Briefing, unsupported: Mapping[str, Verdict]) -> Prompt:
    return _repair(week.mandate, week_view(week), unsupported)


def _repair(mandate: Mandate, shown: str, unsupported: Mapping[str, Verdict]) -> Prompt:
    return Prompt(_house_rules(mandate), repair_task(shown, unsupported))


def repair_task(shown: str, unsupported: Mapping[str, Verdict]) -> str:
    lines = []
    for name, verdict in unsupported.items():
        lines.append(f"{name}: {_quoted(verdict.text)}")
        for problem in verdict.problems[:_PROBLEMS_NAMED]:
            lines.append(f"- {_quoted(verdict.text[problem.start : problem.end])}: {problem.message}")
    faults = "\n".join(lines)
    return f"{shown}\n\n# Your job\n\n{_file('repair')}\n\n{faults}"


def _house_rules(mandate: Mandate) -> str:
    limits = [(name, getattr(mandate.limits, name)) for name in LIMIT_METRICS]
    return Template(_file("house")).substitute(
        benchmark=mandate.benchmark,
        currency=mandate.currency,
        example=mandate.benchmark,
        forecast_days=FORECAST_DAYS,
        strategy=mandate.strategy.strip() or "The owner has named no style. Be patient, diversified and plain.",
        limits="\n".join(
            f"- {{FUND.{name}}} is {_percent(limit)}: {METRICS[name].formula}."
            for name, limit in limits
            if limit is not None
        ),
        cooldown_days=mandate.limits.cooldown_days,
        slippage=mandate.costs.slippage_bps,
        commission=mandate.costs.commission_per_share,
    )


def _percent(fraction: Decimal) -> str:
    return f"{float(fraction) * 100:g}%"


def _quoted(text: str) -> str:
    return json.dumps(text[:_QUOTED_LENGTH], ensure_ascii=False)


@cache
def _file(name: str) -> str:
    return files("paperfund.desk").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8").strip()
