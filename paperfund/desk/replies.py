"""The reply schema of each role.

Validation is loose on purpose: a bad ticker or weight costs that entry, not the whole reply.
"""

from math import nan
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)
from pydantic.json_schema import SkipJsonSchema

from paperfund.fund.decisions.arguments import Argument, Claims
from paperfund.fund.decisions.meeting import Stance
from paperfund.fund.decisions.report import Topic
from paperfund.guardrails.grounding.gate import printable

# Readers see the kind, so it is a fixed list and not the auditor's free text.
ProblemKind = Literal[
    "wrong_value",
    "false_direction",
    "false_comparison",
    "false_holding",
    "false_trade",
    "unsupported_event",
    "unsupported_cause",
    "unsupported_fact",
    "promise",
    "advice",
    "forecast",
    "false_action",
]
MOST_CLAIMS = 5  # per argument, where the provider enforces the schema
_STANCES = {"bullish": "positive", "bearish": "negative"}


def _fallback(default: object) -> WrapValidator:
    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return default if isinstance(value, bool) else handler(value)
        except ValidationError:
            return default

    return WrapValidator(validate)


Number = Annotated[float, _fallback(nan)]
Words = Annotated[str, _fallback("")]
# Models do not always keep to the letter case in a schema.
_LOWER = BeforeValidator(lambda given: str(given).strip().lower())
Ticker = Annotated[Words, AfterValidator(lambda ticker: ticker.strip().upper())]
WrittenText = Argument | SkipJsonSchema[str]  # a model is asked for an argument; custom code may give a string
OptionalText = Annotated[WrittenText, _fallback("")]


class PointReply(BaseModel):
    ticker: Ticker = ""
    stance: Annotated[Stance, BeforeValidator(lambda s: _STANCES.get(s, s)), _LOWER, _fallback("neutral")] = "neutral"
    evidence: Claims = []
    view: Words = ""
    text: SkipJsonSchema[Argument | str | None] = None  # custom code may give this instead of the two above

    @property
    def argument(self) -> Argument | str:
        return Argument(evidence=self.evidence, view=self.view) if self.text is None else self.text


class NoteReply(BaseModel):
    summary: WrittenText
    points: list[PointReply]


class ForecastReply(BaseModel):
    ticker: Ticker = ""
    probability: Number = Field(nan, description="From 0 to 1")


class TargetReply(BaseModel):
    ticker: Ticker = ""
    weight: Number = Field(nan, description="Fraction of NAV to hold: 0.05 is 5%, 0 sells all")
    thesis: OptionalText = ""
    answer: OptionalText = Field("", description="Your answer to the other side")
    wrong_if: Claims = []


class ManagerReply(BaseModel):
    summary: WrittenText
    forecasts: list[ForecastReply]
    targets: list[TargetReply]


class WeeklyReply(ManagerReply):
    lesson: OptionalText = ""


def as_argument(written: Argument | str) -> Argument:
    return Argument(view=written) if isinstance(written, str) else written


def is_blank(written: Argument | str) -> bool:
    argument = as_argument(written)
    return not printable("".join([argument.view, *argument.evidence]))


def _not_blank(paragraphs: list[WrittenText]) -> list[WrittenText]:
    if all(map(is_blank, paragraphs)):
        raise ValueError("the letter is empty")
    return paragraphs


class LetterReply(BaseModel):
    paragraphs: Annotated[list[WrittenText], AfterValidator(_not_blank)]


LookUpKind = Literal["filings", "news", "prices", "peers", "memory"]


class LookUpReply(BaseModel):
    kind: Annotated[LookUpKind, _LOWER, _fallback("filings")] = "filings"
    query: Words = ""


class FindingReply(BaseModel):
    topic: Annotated[Topic, _LOWER, _fallback("business")] = "business"
    evidence: Claims = []
    view: Words = ""


class ResearchReply(BaseModel):
    look_ups: list[LookUpReply] = []
    findings: list[FindingReply] = []


class CaseReply(BaseModel):
    points: list[WrittenText]


class ConclusionReply(BaseModel):
    conclusion: WrittenText
    objection: OptionalText = ""
    probability: Number = Field(nan, description="From 0 to 1")
    wrong_if: Claims = []


class RepairedText(BaseModel):
    id: str
    evidence: Claims = []
    view: Words = ""


class RepairReply(BaseModel):
    texts: list[RepairedText]


class ProblemReply(BaseModel):
    id: Words = ""
    quote: Words = ""
    kind: Annotated[ProblemKind, _LOWER, _fallback("unsupported_fact")] = "unsupported_fact"
    reason: Words = ""


class AuditReply(BaseModel):
    problems: list[ProblemReply]
