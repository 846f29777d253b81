"""A role that the owner's Python fills. Its replies are stored, so that a resumed run need not ask again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from paperfund.desk.replies import ManagerReply, NoteReply
from paperfund.desk.role import Seat
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import Passage, custom_author
from paperfund.fund.errors import FundError
from paperfund.fund.runs import CustomReply, reply_step
from paperfund.fund.validation import explain
from paperfund.gateway.calls import AuthoredReply, ReplyT
from paperfund.guardrails.grounding.gate import Checked, RejectedText, faults_of, printable
from paperfund.guardrails.grounding.prose.checker import ProseChecker
from paperfund.stores.fund.runs import Steps


@dataclass(frozen=True)
class CustomDesk:
    name: str
    write: Callable[[Seat], Any]

    def note(self, seat: Seat) -> AuthoredReply[NoteReply]:
        return self._reply(seat, NoteReply)

    def decide(self, seat: Seat) -> AuthoredReply[ManagerReply]:
        return self._reply(seat, ManagerReply)

    def repair(self, seat: Seat, flawed: Mapping[str, RejectedText]) -> Mapping[str, Argument]:
        return {}  # code would write the same again

    def fits(self, seat: Seat) -> bool:
        return True

    def _reply(self, seat: Seat, kind: type[ReplyT]) -> AuthoredReply[ReplyT]:
        try:
            return AuthoredReply(kind.model_validate(self.write(seat)), custom_author(self.name))
        except ValidationError as error:
            wanted = f"{self.name} must return a {kind.__name__} as the {seat.role}."
            raise FundError(f"{wanted} {explain(error.errors())}") from error


class PlainTextChecker:
    """Checks a plain string from custom code, which has no evidence to prove."""

    def __init__(self, briefing: Briefing) -> None:
        mandate = briefing.mandate
        self._checker = ProseChecker(briefing.facts, briefing.metrics, mandate.currency, mandate.benchmark)

    def check(self, text: str, subject: str) -> Checked:
        verdict = self._checker.check(printable(text), subject or None)
        return Checked(Passage(verdict.text, verdict.citations), tuple(faults_of(verdict.text, verdict.problems)))


@dataclass(frozen=True)
class RecordedDesk:
    desk: CustomDesk
    steps: Steps

    def note(self, seat: Seat) -> AuthoredReply[NoteReply]:
        return self._stored_reply(seat, self.desk.note, NoteReply)

    def decide(self, seat: Seat) -> AuthoredReply[ManagerReply]:
        return self._stored_reply(seat, self.desk.decide, ManagerReply)

    def repair(self, seat: Seat, flawed: Mapping[str, RejectedText]) -> Mapping[str, Argument]:
        return self.desk.repair(seat, flawed)

    def fits(self, seat: Seat) -> bool:
        return self.desk.fits(seat)

    def _stored_reply(
        self, seat: Seat, ask: Callable[[Seat], AuthoredReply[ReplyT]], kind: type[ReplyT]
    ) -> AuthoredReply[ReplyT]:
        step = reply_step(seat.role, seat.round)
        if not (stored := self.steps.get(seat.scope, step)):
            reply = CustomReply(self.desk.name, ask(seat).value.model_dump_json(), seat.heard_a_model)
            stored = self.steps.save(seat.scope, step, reply)
        elif stored.heard_a_model and not seat.heard_a_model:
            return ask(seat)  # the stored reply may repeat a model's words, and nobody would audit them now
        return AuthoredReply(kind.model_validate_json(stored.reply), custom_author(stored.name))
