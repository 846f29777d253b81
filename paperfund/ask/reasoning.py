"""A model as the one who chooses tools and words the answer."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from string import Template
from typing import Protocol

from paperfund.ask.evidence import Evidence
from paperfund.desk.models import ask_for_repair
from paperfund.desk.prompting import repair_task
from paperfund.gateway.calls import Answer, CallKey, Prompt
from paperfund.gateway.tool_loop import ToolLoop, Turn
from paperfund.gateway.tools import Observation
from paperfund.guardrails.grounding.verdicts import Verdict
from paperfund.stores.conversations import Exchange

ASK = "ask"
_REMEMBERED_LENGTH = 600

Seen = Sequence[Observation[Evidence]]


@dataclass(frozen=True)
class Inquiry:
    scope: str  # what its model calls are charged to
    question: str
    earlier: Sequence[Exchange]
    stated: Evidence  # the user's own figures
    today: date

    @property
    def questions(self) -> list[str]:
        return [*(exchange.question for exchange in self.earlier), self.question]


class Reasoner(Protocol):
    def turn(self, inquiry: Inquiry, number: int, seen: Seen, *, is_last: bool) -> Answer[Turn]: ...

    def repair(self, inquiry: Inquiry, seen: Seen, unsupported: Mapping[str, Verdict]) -> Mapping[str, str]: ...


@dataclass(frozen=True)
class ModelReasoner:
    loop: ToolLoop[Evidence]
    subject: str

    def turn(self, inquiry: Inquiry, number: int, seen: Seen, *, is_last: bool) -> Answer[Turn]:
        return self.loop.turn(CallKey(inquiry.scope, ASK, number), self._prompt(inquiry), seen, is_last=is_last)

    def repair(self, inquiry: Inquiry, seen: Seen, unsupported: Mapping[str, Verdict]) -> Mapping[str, str]:
        prompt = self._prompt(inquiry)
        prompt = Prompt(prompt.shared, repair_task(self.loop.with_results(prompt.task, seen), unsupported))
        return ask_for_repair(self.loop.gateway, CallKey(inquiry.scope, ASK, 1, "repair"), prompt, list(unsupported))

    def _prompt(self, inquiry: Inquiry) -> Prompt:
        house = Template(files("paperfund.ask").joinpath("prompts", "house.md").read_text(encoding="utf-8"))
        earlier = "\n".join(
            f"User: {_quoted(each.question)}\nYou: {_quoted(each.answer[:_REMEMBERED_LENGTH])}"
            for each in inquiry.earlier
        )
        sections = {
            "Earlier in this conversation (call a tool again for any figure of it)": earlier,
            "The question": _quoted(inquiry.question),
            "Figures that the user gave": inquiry.stated.for_a_model() if inquiry.stated.facts else "",
        }
        return Prompt(
            house.substitute(subject=self.subject, currency=inquiry.stated.currency, today=inquiry.today).strip(),
            "\n\n".join(f"# {title}\n\n{text}" for title, text in sections.items() if text),
        )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
