"""A model as the one who chooses tools and words the answer."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from string import Template
from typing import Protocol

from pydantic import BaseModel

from paperfund.ask.tools.evidence import STATEMENT, Evidence, merged
from paperfund.desk.auditor import Auditor
from paperfund.desk.prompt_builder import repair_task
from paperfund.desk.review import Draft, Review, model_draft, review
from paperfund.fund.decisions.meeting import Passage
from paperfund.gateway.calls import AuthoredReply, CallKey, Prompt
from paperfund.gateway.output_schema import OutputSchema
from paperfund.gateway.tool_loop import ToolLoop, Turn
from paperfund.gateway.tools import Observation
from paperfund.guardrails.grounding.figures import ShownFigures
from paperfund.guardrails.grounding.forbidden_wording import advice
from paperfund.guardrails.grounding.gate import Gate, RejectedText, faults_of
from paperfund.guardrails.grounding.references import render
from paperfund.stores.private.conversations import Exchange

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


class _Paragraph(BaseModel):
    id: str
    text: str


class _Rewording(BaseModel):
    texts: list[_Paragraph]


class Reasoner(Protocol):
    def turn(self, inquiry: Inquiry, number: int, seen: Seen, *, is_last: bool) -> AuthoredReply[Turn]: ...

    def review(self, inquiry: Inquiry, seen: Seen, paragraphs: Sequence[str]) -> Review:
        """What of its own answer may be shown. Raises ModelError if that needs an audit, and there is none."""


@dataclass(frozen=True)
class ModelReasoner:
    loop: ToolLoop[Evidence]
    subject: str

    def turn(self, inquiry: Inquiry, number: int, seen: Seen, *, is_last: bool) -> AuthoredReply[Turn]:
        return self.loop.turn(CallKey(inquiry.scope, ASK, number), self._prompt(inquiry), seen, is_last=is_last)

    def review(self, inquiry: Inquiry, seen: Seen, paragraphs: Sequence[str]) -> Review:
        gate, prompt, gateway = gate_for(inquiry, seen), self._prompt(inquiry), self.loop.gateway
        material, facts = self.loop.with_results(prompt.task, seen), list(gate.facts.values())
        results = [each.result for each in seen if each.result]
        notes = [
            text for each in results for text in (*each.warnings, *(each.worksheet.notes if each.worksheet else ()))
        ]
        shown, statements = ShownFigures(facts, [*inquiry.questions, *notes]), _statements(results)

        def draft(text: str) -> Draft:
            is_stated = statements.fullmatch(text.strip())
            return own_draft(gate, text.strip()) if is_stated else model_draft(gate, shown, text)

        def repair(flawed: Mapping[str, RejectedText]) -> dict[str, Draft]:
            key, again = CallKey(inquiry.scope, ASK, 1, "repair"), Prompt(prompt.shared, repair_task(material, flawed))
            texts = gateway.ask(key, again, OutputSchema(_Rewording, {"id": list(flawed)})).value.texts
            return {each.id: draft(each.text) for each in texts if each.id in flawed and each.text.strip()}

        used = {each.tool for each in seen}
        tools = (
            t.manual() if name in used else f"{name}: {t.description}" for name, t in self.loop.toolbox.tools.items()
        )
        setting = f"The question is about {self.subject}. Amounts are in {gate.currency}. Today is {inquiry.today}."
        setting += "\n\n# The writer's tools\n\n" + "\n".join(tools)
        auditor = Auditor(
            gateway, inquiry.scope, f"{setting}\n\n{material}", facts, gate.metrics, gate.currency, _file("audit")
        )
        drafts = {f"paragraph_{n}": draft(text) for n, text in enumerate(paragraphs, start=1)}
        return review(drafts, auditor, repair)

    def _prompt(self, inquiry: Inquiry) -> Prompt:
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
            Template(_file("house")).substitute(
                subject=self.subject, currency=inquiry.stated.currency, today=inquiry.today
            ),
            "\n\n".join(f"# {title}\n\n{text}" for title, text in sections.items() if text),
        )


def gate_for(inquiry: Inquiry, seen: Seen) -> Gate:
    """With no ranks, since a tool may have listed only some of the holdings."""
    facts, metrics = merged([inquiry.stated, *(each.result for each in seen if each.result)])
    return Gate(facts, metrics, inquiry.stated.currency, inquiry.today, groups=(), conduct=advice)


def own_draft(gate: Gate, line: str) -> Draft:
    """What our own code wrote needs only its figures filled in."""
    rendered = render(line, gate.facts, gate.metrics, gate.currency)
    return Draft(Passage(rendered.text, rendered.citations), tuple(faults_of(rendered.text, rendered.problems)))


def _statements(results: Sequence[Evidence]) -> re.Pattern[str]:
    """Matches a paragraph that is made only of the tools' own sentences."""
    lines = {line for each in results for line in each.lines}
    lines |= {f"{{{f.id}}}" for each in results for f in each.facts.values() if f.metric == STATEMENT}
    choice = "|".join(map(re.escape, sorted(lines, key=lambda line: (-len(line), line))))
    return re.compile(rf"(?>(?:{choice})\s*)+" if lines else "(?!)")


def _file(name: str) -> str:
    return files("paperfund.ask").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8").strip()


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
