"""A filled form as the agent's reasoner: it runs its one tool, and the tool's own sentences answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from paperfund.ask.forms.fields import Form, form_of
from paperfund.ask.forms.problems import invalid_inputs, refused
from paperfund.ask.reasoner import Inquiry, Seen, gate_for, own_draft
from paperfund.ask.tools.evidence import Evidence
from paperfund.ask.tools.properties import CHANGE_PROPERTY
from paperfund.desk.review import Review, review
from paperfund.fund.decisions.meeting import RULES
from paperfund.gateway.calls import AuthoredReply
from paperfund.gateway.tool_loop import ToolCall, Turn
from paperfund.gateway.tools import Tool


@dataclass(frozen=True)
class FilledForm:
    form: Form
    values: Mapping[str, str]

    @classmethod
    def checked(cls, tool: Tool[Evidence], typed: Mapping[str, str]) -> "FilledForm":
        """A blank field is left out, except in a change to a record, where it takes a link away."""
        keeps_blanks = tool.name == CHANGE_PROPERTY and typed.get("action") == "change"
        values = {name: value.strip() for name, value in typed.items() if keeps_blanks or value.strip()}
        form = form_of(tool.name, tool.description, tool.parameters)
        try:
            tool.parameters.model_validate(values)
        except ValidationError as invalid:
            raise invalid_inputs(form, invalid) from None
        return cls(form, values)

    @property
    def heading(self) -> str:
        """What stands for the question in a conversation."""
        if self.form.tool == CHANGE_PROPERTY:
            return f"{self.values['action'].capitalize()} a property: {self.values['name']}"
        given = [f"{f.label.lower()} {self.values[f.name]}" for f in self.form.fields if f.name in self.values]
        return f"{self.form.title}: {', '.join(given)}" if given else self.form.title

    def turn(self, inquiry: Inquiry, number: int, seen: Seen, *, is_last: bool) -> AuthoredReply[Turn]:
        if not seen:
            # A call drops "" and "null" as a model's ways of giving nothing. The inputs strip the space again.
            arguments = {name: f"{value} " if value in ("", "null") else value for name, value in self.values.items()}
            call = ToolCall.model_validate({"tool": self.form.tool, "arguments": arguments})
            return AuthoredReply(Turn(calls=[call]), RULES)
        if not (result := seen[0].result):
            raise refused(self.form, seen[0].error)
        return AuthoredReply(Turn(answer=list(dict.fromkeys(result.lines))), RULES)

    def review(self, inquiry: Inquiry, seen: Seen, paragraphs: Sequence[str]) -> Review:
        gate = gate_for(inquiry, seen)
        return review({str(number): own_draft(gate, line) for number, line in enumerate(paragraphs)})
