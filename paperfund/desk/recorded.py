"""Stores what the owner's code replied, as the gateway does for a model, so that a resumed run need not ask again."""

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
        return self._kept(seat, self.desk.note, NoteReply)

    def decide(self, seat: Seat) -> AuthoredReply[ManagerReply]:
        return self._kept(seat, self.desk.decide, ManagerReply)

    def repair(self, seat: Seat, flawed: Mapping[str, Flawed]) -> Mapping[str, Argument]:
        return self.desk.repair(seat, flawed)

    def fits(self, seat: Seat) -> bool:
        return self.desk.fits(seat)

    def _kept(
        self, seat: Seat, ask: Callable[[Seat], AuthoredReply[ReplyT]], kind: type[ReplyT]
    ) -> AuthoredReply[ReplyT]:
        step = reply_step(seat.role, seat.round)
        if not (kept := self.steps.get(seat.scope, step)):
            reply = ask(seat).value
            own = OwnReply(self.desk.name, reply.model_dump_json(), seat.heard_a_model)
            kept = self.steps.save(seat.scope, step, own)
        elif kept.heard_a_model and not seat.heard_a_model:
            return ask(seat)  # the kept reply may repeat a model's words, and nobody would audit them now
        return AuthoredReply(kind.model_validate_json(kept.reply), own_author(kept.name))
