"""The weekly letter, by a model or by rules, through the same review as every other text."""

from collections.abc import Mapping

from paperfund.desk.auditor import Auditor
from paperfund.desk.briefing_text import week_view
from paperfund.desk.model_desk import ask_for_repair
from paperfund.desk.prompt_builder import house_rules, page_material, prompt_file, repair_task, shown_figures
from paperfund.desk.replies import MOST_CLAIMS, LetterReply
from paperfund.desk.review import Draft, Review, model_draft, review
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import FUND
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import LETTER, RULES, Letter
from paperfund.gateway.calls import Asker, CallKey, Prompt
from paperfund.gateway.output_schema import OutputSchema
from paperfund.guardrails.grounding.gate import Gate, RejectedText

_MAX_PARAGRAPHS = 8
_SCHEMA = OutputSchema(LetterReply, longest={"paragraphs": _MAX_PARAGRAPHS, "evidence": 2 * MOST_CLAIMS})


def write_letter(week: Briefing, gateway: Asker | None, prompts: Mapping[str, str]) -> Letter:
    """With no gateway, the letter is written by rules."""
    gate = Gate.of(week, groups=("holdings",))
    author, result = _by_a_model(week, gate, gateway, prompts) if gateway else (RULES, _by_rules(week, gate))
    paragraphs = tuple(passage for passage in result.passages.values() if passage.text or passage.withheld)
    cited = gate.facts_behind(paragraphs)
    return Letter(week.day, author, paragraphs, tuple(fact for fact in week.facts if fact.id in cited), result.tests)


def _by_a_model(week: Briefing, gate: Gate, gateway: Asker, prompts: Mapping[str, str]) -> tuple[str, Review]:
    scope, page, rules = f"{LETTER} {week.day}", week_view(week), house_rules(week.mandate)
    job = prompts.get(LETTER) or prompt_file(LETTER)
    shown = shown_figures(week, page, job)

    def repair(flawed: Mapping[str, RejectedText]) -> dict[str, Draft]:
        key, prompt = CallKey(scope, LETTER, purpose="repair"), Prompt(rules, repair_task(page.text, flawed))
        repaired = ask_for_repair(gateway, key, prompt, list(flawed))
        return {name: model_draft(gate, shown, written) for name, written in repaired.items()}

    reply = gateway.ask(CallKey(scope, LETTER), Prompt(rules, f"{page.text}\n\n# Your job\n\n{job}"), _SCHEMA)
    numbered = enumerate(reply.value.paragraphs[:_MAX_PARAGRAPHS], start=1)
    drafts = {f"paragraph_{number}": model_draft(gate, shown, written) for number, written in numbered}
    material = page_material(week.mandate, week_view(week), {LETTER: prompts[LETTER]} if LETTER in prompts else {})
    auditor = Auditor(gateway, scope, *material, week.metrics, week.mandate.currency)
    return reply.model, review(drafts, auditor, repair)


def _by_rules(week: Briefing, gate: Gate) -> Review:
    paragraphs = {"performance": _performance(week), "trades": _trades(week), "holdings": _holdings(week)}
    return review({name: Draft(*gate.prove(argument)) for name, argument in paragraphs.items()})


def _performance(week: Briefing) -> Argument:
    benchmark = week.mandate.benchmark
    five_days = [f"{FUND}.return_5d", f"{benchmark}.return_5d"]
    since = [f"{FUND}.return_since_inception", f"{benchmark}.return_since_fund_began"]
    known = [claim for claim in five_days if claim in week.facts_by_id]
    return Argument(evidence=[f"{FUND}.nav", *known, *(since[:1] if known else since)])


def _trades(week: Briefing) -> Argument:
    metrics = ("bought_shares", "sold_shares", "trade_reason", "exit_rule")
    trades = [id_ for t in week.tickers for metric in metrics if (id_ := f"{t}.{metric}") in week.facts_by_id]
    return Argument(evidence=[*trades, f"{FUND}.cash_weight"], view="" if trades else "No order was filled.")


def _holdings(week: Briefing) -> Argument:
    ranked = sorted((gain, t) for t in week.held if (gain := week.number(t, "gain_this_week")) is not None)
    if not ranked or ranked[0][0] == ranked[-1][0]:
        return Argument(evidence=[f"{ticker}.gain_this_week" for _, ticker in ranked[-1:]])
    best, worst = ranked[-1][1], ranked[0][1]
    return Argument(
        evidence=[f"{best}.gain_this_week highest in holdings", f"{worst}.gain_this_week lowest in holdings"]
    )
