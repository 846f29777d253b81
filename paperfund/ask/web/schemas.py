"""What the routes take and give, besides an answer."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from paperfund.ask.agent import MAX_QUESTION


class _Sent(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class QuestionBody(_Sent):
    question: str = Field(min_length=1, max_length=MAX_QUESTION)
    conversation: str | None = Field(None, max_length=100, description="From an earlier answer, to go on from it")


class FormBody(_Sent):
    values: dict[str, Annotated[str, Field(max_length=200)]] = Field(description="By field name, as they were typed")
    conversation: str | None = Field(None, max_length=100, description="From an earlier answer, to go on from it")


class Rating(_Sent):
    trace_id: str = Field(max_length=100)
    helpful: bool = Field(strict=True)
    comment: str = Field("", max_length=2000, description="Kept in the private database, and sent nowhere")


class Ratings(BaseModel):
    helpful: int
    unhelpful: int
    helpful_share: float | None = Field(description="Null until an answer is rated")


class Confirmation(BaseModel):
    message: str


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class About(BaseModel):
    subject: str
    model: str = Field(description='"rules" for none')
    tools: list[str]
    can_write: bool
    is_shared: bool = Field(description="Whether each visitor has their own conversations, as on a served fund")
    examples: list[str]
    disclaimer: str


class SpendTotals(BaseModel):
    requests: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost: str = Field(description="Dollars")


class DaySpend(SpendTotals):
    day: str


class ModelSpend(SpendTotals):
    model: str


class CostReport(BaseModel):
    total: str = Field(description="Dollars")
    this_month: str
    by_day: list[DaySpend]
    by_model: list[ModelSpend]
