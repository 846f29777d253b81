"""What each role hands in.

Validation is loose on purpose: a bad ticker or weight costs that entry, not the whole reply.
"""

from pydantic import BaseModel, Field

from paperfund.fund.decisions import Stance


class PointReply(BaseModel):
    ticker: str
    stance: Stance = "neutral"
    text: str


class NoteReply(BaseModel):
    summary: str
    points: list[PointReply]


class ForecastReply(BaseModel):
    ticker: str
    probability: float = Field(description="From 0 to 1")


class TargetReply(BaseModel):
    ticker: str
    weight: float = Field(description="Fraction of NAV to hold: 0.05 is 5%, 0 sells all")
    thesis: str = ""
    answer: str = Field("", description="Your answer to the other side")


class ManagerReply(BaseModel):
    summary: str
    forecasts: list[ForecastReply]
    targets: list[TargetReply]


class RepairedText(BaseModel):
    id: str
    text: str


class RepairReply(BaseModel):
    texts: list[RepairedText]
