"""The desk as language models fill it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from paperfund.desk.prompting import repair_prompt, role_prompt
from paperfund.desk.replies import ManagerReply, NoteReply, RepairReply, WeeklyReply
from paperfund.desk.seat import Seat
from paperfund.fund.decisions import is_analyst
from paperfund.fund.runs import speaking_order
from paperfund.gateway.calls import Answer, Asker, CallKey, Prompt
from paperfund.gateway.errors import BadReply, PromptTooLong
from paperfund.gateway.shape import Shape
from paperfund.guardrails.grounding.verdicts import Verdict

_TYPICAL_SENTENCE = "The stock has a 20-day return of +1.2%, and I think that the trend has some way to run yet. "
_TYPICAL_POINTS = 6
_RECALLED_SENTENCES = 20


class ModelDesk:
    def __init__(self, gateway: Asker) -> None:
        self._gateway = gateway

    def note(self, seat: Seat) -> Answer[NoteReply]:
        return self._gateway.ask(CallKey(seat.scope, seat.role, seat.round), role_prompt(seat), reply_shape(seat))

    def decide(self, seat: Seat) -> Answer[ManagerReply]:
        return self._gateway.ask(CallKey(seat.scope, seat.role), role_prompt(seat), reply_shape(seat))

    def repair(self, seat: Seat, unsupported: Mapping[str, Verdict]) -> Mapping[str, str]:
        key = CallKey(seat.scope, seat.role, seat.round, "repair")
        return ask_for_repair(self._gateway, key, repair_prompt(seat, unsupported), list(unsupported))

    def fits(self, seat: Seat) -> bool:
        return self._gateway.fits(seat.role, typical_prompt(seat), reply_shape(seat))


def ask_for_repair(gateway: Asker, key: CallKey, prompt: Prompt, names: list[str]) -> Mapping[str, str]:
    try:
        reply = gateway.ask(key, prompt, Shape(RepairReply, {"id": names})).value
    except (BadReply, PromptTooLong):
        return {}  # the texts are withheld, which costs their trades and not the day
    return {repaired.id: repaired.text for repaired in reply.texts}


def reply_shape(seat: Seat) -> Shape[Any]:
    decision = WeeklyReply if seat.briefing.asks_for_a_lesson else ManagerReply
    return Shape(decision if seat.role == "manager" else NoteReply, {"ticker": seat.briefing.tickers})


def typical_prompt(seat: Seat) -> Prompt:
    """The seat's prompt, padded for the notes that have not been written yet."""
    turns = speaking_order(seat.briefing.mandate.debate_rounds, seat.briefing.mandate.own_analysts)
    notes = 0 if is_analyst(seat.role) else sum(map(len, turns if seat.role == "manager" else turns[:-1]))
    sentences = notes * (2 + 2 * min(len(seat.briefing.shortlist), _TYPICAL_POINTS))
    sentences += _RECALLED_SENTENCES if notes and seat.briefing.mandate.memory else 0
    prompt = role_prompt(seat)
    return replace(prompt, task=prompt.task + _TYPICAL_SENTENCE * sentences)
