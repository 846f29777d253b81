"""The inputs to a role's turn, and the protocol that models, rules and custom code implement."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from paperfund.desk.replies import ManagerReply, NoteReply
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import Note, Role, is_model
from paperfund.gateway.calls import AuthoredReply
from paperfund.guardrails.grounding.gate import RejectedText


@dataclass(frozen=True)
class Seat:
    scope: str  # the budget scope of its model calls
    role: Role
    round: int
    briefing: Briefing
    heard: tuple[Note, ...]  # the notes written before this turn, checked by code but not yet audited
    prompts: Mapping[str, str]  # custom prompts, by role

    @property
    def heard_a_model(self) -> bool:
        return any(is_model(note.author) for note in self.heard)

    @property
    def to_answer(self) -> tuple[str, ...]:
        """For the bear, the stocks that the bull has just argued for."""
        bull = (note for note in self.heard if self.role == "bear" and (note.role, note.round) == ("bull", self.round))
        return tuple(dict.fromkeys(point.ticker for note in bull for point in note.points if point.passage.text))


class RolePlayer(Protocol):
    def note(self, seat: Seat) -> AuthoredReply[NoteReply]: ...

    def decide(self, seat: Seat) -> AuthoredReply[ManagerReply]: ...

    def repair(self, seat: Seat, flawed: Mapping[str, RejectedText]) -> Mapping[str, Argument]:
        """Rewrites any of the rejected texts, under the same ids."""

    def fits(self, seat: Seat) -> bool:
        """Whether the prompt, with the notes still to come, fits the context window."""
