"""An answer, as the terminal, the HTTP API and the chat page all get it."""

from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

DISCLAIMER = "This is information, and not financial, tax or legal advice."

Status = Literal["answered", "partial", "question", "unanswered"]


class SourceFact(BaseModel):
    """A fact that the answer relies on."""

    id: str
    name: str = Field(description="What the fact is about")
    label: str
    value: float | str
    shown: str
    unit: str
    as_of: date
    source: str
    formula: str


class CitedSpan(BaseModel):
    """A figure or quotation in a paragraph. Offsets count Unicode code points."""

    start: int
    end: int
    fact_ids: list[str]


class Paragraph(BaseModel):
    text: str
    spans: list[CitedSpan]


class ToolUse(BaseModel):
    name: str
    ok: bool
    seconds: float


class Proposal(BaseModel):
    """A change that is made only if the user confirms this id."""

    id: str
    description: str
    record: str = Field(
        default="", description="What it changes, if that exists once. A newer proposal on it withdraws this"
    )
    status: Literal["waiting", "confirmed", "declined", "withdrawn", "expired", "failed"] = "waiting"
    outcome: str = Field(default="", description="What was said when it was settled")


class Assumption(BaseModel):
    label: str
    shown: str
    source: str


class ProjectionChart(BaseModel):
    """Dollars, year by year."""

    title: str
    axis: str
    steps: list[int]
    columns: dict[str, list[Decimal]]
    charted: list[str] = Field(description="The columns that are worth a chart")


class Worksheet(BaseModel):
    """What lies behind a calculator's figures. Code wrote all of it."""

    tool: str
    assumptions: list[Assumption]
    notes: list[str]
    projection: ProjectionChart | None


class Answer(BaseModel):
    trace_id: str = Field(description="Also what feedback names")
    conversation: str
    question: str = Field(default="", description="As it was asked, or a heading for a filled form")
    status: Status
    text: str
    paragraphs: list[Paragraph]
    citations: list[SourceFact]
    reading: str = Field("", description='How a question was read with no model, as in "Dividends · AAPL · 2025"')
    suggestions: list[str] = Field([], description="Questions that can be answered, when this one could not")
    confidence: float = Field(description="0 for a refusal or a question, which has none")
    warnings: list[str]
    claims_blocked: int
    disclaimer: str = DISCLAIMER
    tools: list[ToolUse]
    worksheets: list[Worksheet]
    proposal: Proposal | None
    model: str = Field(description='Who worded it: a model, or "rules" for none')
    input_tokens: int
    output_tokens: int
    cost: Decimal = Field(description="Dollars")
    seconds: float


class ProgressEvent(BaseModel):
    """Progress. It holds nothing that a model wrote."""

    step: Literal["reason", "act", "observe", "verify"]
    tool: str | None = None
    ok: bool | None = None
