"""The periods that tools take, and the words for them."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from paperfund.fund.analysis.metrics import Display, Metric

# The first words are how we say each; the pattern is how anyone might.
_PERIODS = {
    "1d": ("on the latest day", r"latest day|today|yesterday|last (?:trading )?day|daily"),
    "wtd": ("this week", r"this week|week[ -]to[ -]date|wtd"),
    "mtd": ("this month", r"this month|month[ -]to[ -]date|mtd"),
    "ytd": ("this year", r"this year|year[ -]to[ -]date|ytd"),
    "1y": ("over the past year", r"past year|the last year|(?:12|twelve)[ -]months?|(?:one|1)[ -]year|1y"),
    "5y": ("over five years", r"(?:five|5)[ -]years?|5y"),
    "max": ("since the start", r"in all|all[ -]time|overall|in total|since (?:the start|inception)|ever|altogether"),
}
_YEAR = r"(?:19[7-9]|20\d)\d"
# Those that no tool takes. A total since the start is not one of them.
OTHER_PERIOD = re.compile(
    r"\b(?:(?:last|previous|past|this|each|every|per|a) (?:\w+ )?(?:week|month|quarter|year)s?"
    r"|weekly|monthly|quarterly|yearly|annual(?:ly|i[sz]ed)?|Q[1-4])\b",
    re.I,
)


def _known(period: str) -> str:
    if period not in _PERIODS and not re.fullmatch(_YEAR, period):
        raise ValueError(f"it should be a year, or one of {', '.join(_PERIODS)}")
    return period


Period = Annotated[
    str,
    BeforeValidator(lambda period: str(period).strip().lower()),
    AfterValidator(_known),
    Field(description=f"{', '.join(_PERIODS)}, or a year such as 2024"),
]


def period_words(period: str) -> str:
    return _PERIODS[period][0] if period in _PERIODS else f"in {period}"


def periods_in(text: str) -> list[str]:
    named = [name for name, (_, pattern) in _PERIODS.items() if re.search(rf"\b(?:{pattern})\b", text, re.I)]
    return named + re.findall(rf"(?<![\d.,$-])\b{_YEAR}\b(?![-%]|[.,]\d)", text)


def over(period: str, name: str, display: Display, formula: str) -> Metric:
    """A metric of one period. Its name ends in the period, so that two periods' facts stay apart."""
    label = name.replace("_", " ")
    return Metric(f"{name}_in_{period}", f"{label} ({period})", display, f"{formula}, {period_words(period)}")
