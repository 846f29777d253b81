"""A role played by the user's Python function, and the check on the plain text that it may return."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from paperfund.desk.replies import ManagerReply, NoteReply
from paperfund.desk.role import Seat
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import Passage, own_author
from paperfund.fund.errors import FundError
from paperfund.fund.validation import explain
from paperfund.gateway.calls import AuthoredReply, ReplyT
from paperfund.guardrails.grounding.gate import Checked, Flawed, faults_of, printable
from paperfund.guardrails.grounding.prose.checker import ProseChecker


@dataclass(frozen=True)
class CustomDesk:
    name: str
    write: Callable[[Seat], Any]

    def note(self, seat: Seat) -> AuthoredReply[NoteReply]:
        return self._reply(seat, NoteReply)

    def decide(self, seat: Seat) -> AuthoredReply[ManagerReply]:
        return self._reply(seat, ManagerReply)

    def repair(self, seat: Seat, flawed: Mapping[str, Flawed]) -> Mapping[str, Argument]:
        return {}  # code would write the same again

    def fits(self, seat: Seat) -> bool:
        return True

    def _reply(self, seat: Seat, kind: type[ReplyT]) -> AuthoredReply[ReplyT]:
        try:
            return AuthoredReply(kind.model_validate(self.write(seat)), own_author(self.name))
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
