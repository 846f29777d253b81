"""A role's turn, and what it takes to fill one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from paperfund.desk.replies import ManagerReply, NoteReply
from paperfund.fund.briefing import Briefing
from paperfund.fund.decisions import Note, Role
from paperfund.gateway.calls import Answer
from paperfund.guardrails.grounding.verdicts import Verdict


@dataclass(frozen=True)
class Seat:
    scope: str  # what its model calls are charged to
    role: Role
    round: int
    briefing: Briefing
    heard: tuple[Note, ...]  # the notes written before this turn, already checked
    prompts: Mapping[str, str]  # the owner's own, by role


class Desk(Protocol):
    def note(self, seat: Seat) -> Answer[NoteReply]: ...

    def decide(self, seat: Seat) -> Answer[ManagerReply]: ...

    def repair(self, seat: Seat, unsupported: Mapping[str, Verdict]) -> Mapping[str, str]:
        """New texts for any of those that the gate sent back, under the same ids."""

    def fits(self, seat: Seat) -> bool:
        """Whether this briefing leaves room for the notes that the seat will hear."""
