"""Stores what the owner's code replied, as the gateway does for a model, so that a resumed run need not ask again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from paperfund.desk.own import OwnDesk
from paperfund.desk.replies import ManagerReply, NoteReply
from paperfund.desk.seat import Seat
from paperfund.fund.arguments import Argument
from paperfund.fund.decisions import own_author
from paperfund.fund.runs import OwnReply, reply_step
from paperfund.gateway.calls import Answer, ReplyT
from paperfund.guardrails.grounding.gate import Flawed
from paperfund.stores.runs import Steps


@dataclass(frozen=True)
class KeptDesk:
    desk: OwnDesk
    steps: Steps

    def note(self, seat: Seat) -> Answer[NoteReply]:
        return self._kept(seat, self.desk.note, NoteReply)

    def decide(self, seat: Seat) -> Answer[ManagerReply]:
        return self._kept(seat, self.desk.decide, ManagerReply)

    def repair(self, seat: Seat, flawed: Mapping[str, Flawed]) -> Mapping[str, Argument]:
        return self.desk.repair(seat, flawed)

    def fits(self, seat: Seat) -> bool:
        return self.desk.fits(seat)

    def _kept(self, seat: Seat, ask: Callable[[Seat], Answer[ReplyT]], kind: type[ReplyT]) -> Answer[ReplyT]:
        step = reply_step(seat.role, seat.round)
        if not (kept := self.steps.get(seat.scope, step)):
            reply = ask(seat).value
            own = OwnReply(self.desk.name, reply.model_dump_json(), seat.heard_a_model)
            kept = self.steps.save(seat.scope, step, own)
        elif kept.heard_a_model and not seat.heard_a_model:
            return ask(seat)  # the kept reply may repeat a model's words, and nobody would audit them now
        return Answer(kind.model_validate_json(kept.reply), own_author(kept.name))
