"""Roles played by language models, and the prompt sizes used for estimates."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from paperfund.desk.auditor import AUDIT_SCHEMA, audit_prompt
from paperfund.desk.prompt_builder import audit_material, repair_prompt, role_prompt
from paperfund.desk.replies import MOST_CLAIMS, ManagerReply, NoteReply, RepairReply, WeeklyReply, is_blank
from paperfund.desk.role import Seat
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import AUDIT
from paperfund.fund.runs import turns_of
from paperfund.gateway.calls import Asker, AuthoredReply, CallKey, Prompt
from paperfund.gateway.output_schema import OutputSchema
from paperfund.guardrails.grounding.claims.conditions import MOST_CONDITIONS
from paperfund.guardrails.grounding.gate import RejectedText

_TYPICAL_TEXT = (
    "- ABC (positive): The trend has some way to run yet, and I think that the market is too gloomy about what the "
    "business can earn. I would add on a pullback. [ABC.return_20d > 0; ABC.pe_ratio lowest in shortlist]\n"
)
_TYPICAL_POINTS = 6
_RECALLED_TEXTS = 10


class ModelDesk:
    def __init__(self, gateway: Asker) -> None:
        self._gateway = gateway

    def note(self, seat: Seat) -> AuthoredReply[NoteReply]:
        return self._gateway.ask(CallKey(seat.scope, seat.role, seat.round), role_prompt(seat), reply_schema(seat))

    def decide(self, seat: Seat) -> AuthoredReply[ManagerReply]:
        return self._gateway.ask(CallKey(seat.scope, seat.role), role_prompt(seat), reply_schema(seat))

    def repair(self, seat: Seat, flawed: Mapping[str, RejectedText]) -> Mapping[str, Argument]:
        key = CallKey(seat.scope, seat.role, seat.round, "repair")
        return ask_for_repair(self._gateway, key, repair_prompt(seat, flawed), list(flawed))

    def fits(self, seat: Seat) -> bool:
        return self._gateway.fits(seat.role, typical_prompt(seat), reply_schema(seat))


def ask_for_repair(gateway: Asker, key: CallKey, prompt: Prompt, names: list[str]) -> dict[str, Argument]:
    schema = OutputSchema(RepairReply, {"id": names}, {"texts": len(names), "evidence": MOST_CLAIMS})
    texts = gateway.ask(key, prompt, schema).value.texts
    repaired = {text.id: Argument(evidence=text.evidence, view=text.view) for text in texts if text.id in names}
    return {name: argument for name, argument in repaired.items() if not is_blank(argument)}


def reply_schema(seat: Seat) -> OutputSchema[Any]:
    if seat.role == AUDIT:
        return AUDIT_SCHEMA
    decision = WeeklyReply if seat.briefing.asks_for_a_lesson else ManagerReply
    tickers = seat.briefing.tickers
    longest = dict.fromkeys(("points", "forecasts", "targets"), len(tickers)) | {"evidence": MOST_CLAIMS}
    longest |= {"wrong_if": MOST_CONDITIONS} if seat.role == "manager" else {}
    return OutputSchema(decision if seat.role == "manager" else NoteReply, {"ticker": tickers}, longest)


def typical_prompt(seat: Seat) -> Prompt:
    """The role's prompt, padded to allow for the notes that have not been written yet."""
    mandate = seat.briefing.mandate
    turns = [role for role, _ in turns_of(mandate)]
    if seat.role == AUDIT:
        prompt, notes = audit_prompt(audit_material(seat, ())[0], {}), len(turns) + 1
    else:
        prompt, notes = role_prompt(seat), len(turns) - {"manager": 0, "bear": 1, "bull": 2}.get(seat.role, len(turns))
    texts = notes * (1 + min(len(seat.briefing.shortlist), _TYPICAL_POINTS))
    texts += _RECALLED_TEXTS if notes and mandate.memory else 0
    return replace(prompt, task=prompt.task + _TYPICAL_TEXT * texts)
