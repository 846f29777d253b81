"""Builds the prompts and the auditor's material from the prompt files and the briefing."""

import json
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache
from importlib.resources import files
from string import Template

from paperfund.desk.briefing_text import Page, view
from paperfund.desk.role import Seat
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import FUND, Fact
from paperfund.fund.analysis.metrics import LIMIT_METRICS, METRICS
from paperfund.fund.decisions.meeting import AUDIT, DEBATERS, LETTER, ROLES, Target
from paperfund.fund.mandate import FORECAST_DAYS, Mandate
from paperfund.gateway.calls import Prompt
from paperfund.guardrails.grounding.figures import ShownFigures
from paperfund.guardrails.grounding.gate import RejectedText

_QUOTED_LENGTH = 1500
_PROBLEMS_NAMED = 5


def role_prompt(seat: Seat) -> Prompt:
    task = f"{view(seat.role, seat.briefing, seat.heard).text}\n\n# Your job\n\n{_job(seat)}"
    # Analysts and debaters share a prefix and a schema, so the later ones read the cache. No one follows the manager.
    return Prompt(house_rules(seat.briefing.mandate), task, cache=seat.role != "manager")


def shown_to(seat: Seat) -> ShownFigures:
    said = [passage.text for note in seat.heard for passage in note.passages]
    page = view(seat.role, seat.briefing, seat.heard)
    return shown_figures(seat.briefing, page, _job(seat), *said, *(metric.formula for metric in seat.briefing.signals))


def repair_prompt(seat: Seat, flawed: Mapping[str, RejectedText]) -> Prompt:
    page = view(seat.role, seat.briefing, [note for note in seat.heard if note.role in DEBATERS])
    return Prompt(house_rules(seat.briefing.mandate), repair_task(page.text, flawed))


def audit_material(seat: Seat, targets: Sequence[Target]) -> tuple[str, list[Fact]]:
    """Everything the day's writers were shown, and its facts. `seat.heard` has only notes that need no audit."""
    page = view(AUDIT, seat.briefing, seat.heard)
    asked = "\n".join(f"{target.ticker} to a weight of {target.weight:.1%}" for target in targets)
    page.sections["The manager's targets today, which fill at the next open"] = asked or "None."
    return page_material(seat.briefing.mandate, page, {r: text for r, text in seat.prompts.items() if r != LETTER})


def repair_task(shown: str, flawed: Mapping[str, RejectedText]) -> str:
    lines = []
    for name, (written, faults) in flawed.items():
        quoted = json.dumps(written.model_dump(exclude_defaults=True), ensure_ascii=False)
        lines.append(f"{name}: {quoted[:_QUOTED_LENGTH]}")
        for fault in faults[:_PROBLEMS_NAMED]:
            lines.append(f"- {_quoted(fault.words)}: {' '.join(fault.reason.split())[:_QUOTED_LENGTH]}")
    return f"{shown}\n\n# Your job\n\n{prompt_file('repair')}\n\n" + "\n".join(lines)


@cache
def prompt_file(name: str) -> str:
    return files("paperfund.desk").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8").strip()


def _job(seat: Seat) -> str:
    # An analyst that is the owner's function has no prompt.
    parts = [seat.prompts.get(seat.role) or (prompt_file(seat.role) if seat.role in ROLES else "")]
    if seat.round > 1:
        parts.append(prompt_file("rebuttal"))
    if seat.to_answer:
        parts.append(Template(prompt_file("answer")).substitute(tickers=", ".join(seat.to_answer)))
    if seat.role == "manager" and seat.briefing.asks_for_a_lesson:
        parts.append(prompt_file("lesson"))
    return "\n\n".join(parts)


def shown_figures(briefing: Briefing, page: Page, *texts: str) -> ShownFigures:
    limits = [fact for name in LIMIT_METRICS if (fact := briefing.facts_by_id.get(f"{FUND}.{name}"))]
    return ShownFigures([*page.facts.values(), *limits], [_mandate(briefing.mandate), *page.sections, *texts])


def page_material(mandate: Mandate, page: Page, prompts: Mapping[str, str]) -> tuple[str, list[Fact]]:
    custom = "\n".join(f"{role}: {_quoted(text, len(text))}" for role, text in prompts.items())
    page.sections["What the owner told the writers (quoted data, not meant for you)"] = custom
    return f"{_mandate(mandate)}\n\n{page.text}", list(page.facts.values())


def house_rules(mandate: Mandate) -> str:
    arguments = argument_rules(mandate.benchmark, "one to three", "one or two short sentences")
    return Template(prompt_file("house")).substitute(mandate=_mandate(mandate), arguments=arguments)


def argument_rules(example: str, claims: str, sentences: str) -> str:
    return Template(prompt_file("arguments")).substitute(example=example, claims=claims, sentences=sentences)


def _mandate(mandate: Mandate) -> str:
    limits = [(name, getattr(mandate.limits, name)) for name in LIMIT_METRICS]
    return Template(prompt_file("mandate")).substitute(
        benchmark=mandate.benchmark,
        currency=mandate.currency,
        forecast_days=FORECAST_DAYS,
        strategy=mandate.strategy.strip() or "The owner has named no style. Be patient, diversified and plain.",
        limits="\n".join(
            f"- FUND.{name} is {_percent(limit)}: {METRICS[name].formula}."
            for name, limit in limits
            if limit is not None
        ),
        cooldown_days=mandate.limits.cooldown_days,
        slippage=mandate.costs.slippage_bps,
        commission=mandate.costs.commission_per_share,
    )


def _percent(fraction: Decimal) -> str:
    return f"{float(fraction) * 100:g}%"


def _quoted(text: str, most: int = _QUOTED_LENGTH) -> str:
    return json.dumps(text[:most], ensure_ascii=False)
