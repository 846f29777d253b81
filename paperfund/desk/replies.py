"""What each role hands in.

Validation is loose on purpose: a bad ticker or weight costs that entry, not the whole reply.
"""

from math import nan
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from paperfund.fund.decisions import Stance


def _or_else(stand_in: object) -> WrapValidator:
    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return stand_in if isinstance(value, bool) else handler(value)
        except ValidationError:
            return stand_in

    return WrapValidator(validate)


Number = Annotated[float, _or_else(nan)]
Words = Annotated[str, _or_else("")]


class PointReply(BaseModel):
    ticker: Words = ""
    stance: Annotated[Stance, _or_else("neutral")] = "neutral"
    text: str


class NoteReply(BaseModel):
    summary: str
    points: list[PointReply]


class ForecastReply(BaseModel):
    ticker: Words = ""
    probability: Number = Field(nan, description="From 0 to 1")


class TargetReply(BaseModel):
    ticker: Words = ""
    weight: Number = Field(nan, description="Fraction of NAV to hold: 0.05 is 5%, 0 sells all")
    thesis: Words = ""
    answer: Words = Field("", description="Your answer to the other side")


class ManagerReply(BaseModel):
    summary: str
    forecasts: list[ForecastReply]
    targets: list[TargetReply]


class WeeklyReply(ManagerReply):
    lesson: Words = ""


def _not_blank(paragraphs: list[str]) -> list[str]:
    if not "".join(paragraphs).strip():
        raise ValueError("the letter is empty")
    return paragraphs


class LetterReply(BaseModel):
    paragraphs: Annotated[list[str], AfterValidator(_not_blank)]


class RepairedText(BaseModel):
    id: str
    text: str


class RepairReply(BaseModel):
    texts: list[RepairedText]
