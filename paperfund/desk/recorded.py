"""Stores the replies of custom code, as the gateway does a model's, so that a resumed run need not ask again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from paperfund.desk.custom import CustomDesk
from paperfund.desk.replies import ManagerReply, NoteReply
from paperfund.desk.role import Seat
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import own_author
from paperfund.fund.runs import OwnReply, reply_step
from paperfund.gateway.calls import AuthoredReply, ReplyT
from paperfund.guardrails.grounding.gate import Flawed
from paperfund.stores.fund.runs import Steps


@dataclass(frozen=True)
class RecordedDesk:
    desk: CustomDesk
    steps: Steps

    def note(self, seat: Seat) -> AuthoredReply[NoteReply]:
        return self._stored_reply(seat, self.desk.note, NoteReply)

    def decide(self, seat: Seat) -> AuthoredReply[ManagerReply]:
        return self._stored_reply(seat, self.desk.decide, ManagerReply)

    def repair(self, seat: Seat, flawed: Mapping[str, Flawed]) -> Mapping[str, Argument]:
        return self.desk.repair(seat, flawed)

    def fits(self, seat: Seat) -> bool:
        return self.desk.fits(seat)

    def _stored_reply(
        self, seat: Seat, ask: Callable[[Seat], AuthoredReply[ReplyT]], kind: type[ReplyT]
    ) -> AuthoredReply[ReplyT]:
        step = reply_step(seat.role, seat.round)
        if not (stored := self.steps.get(seat.scope, step)):
            reply = OwnReply(self.desk.name, ask(seat).value.model_dump_json(), seat.heard_a_model)
            stored = self.steps.save(seat.scope, step, reply)
        elif stored.heard_a_model and not seat.heard_a_model:
            return ask(seat)  # the stored reply may repeat a model's words, and nobody would audit them now
        return AuthoredReply(kind.model_validate_json(stored.reply), own_author(stored.name))
