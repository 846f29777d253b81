"""The periods that tools take, and the words for them."""

import re
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from paperfund.fund.analysis.metrics import Display, Metric
from paperfund.fund.errors import BadInput
from paperfund.household.portfolio.periods import span

_NAMED = {
    "1d": "on the latest day",
    "wtd": "this week",
    "mtd": "this month",
    "ytd": "this year",
    "1y": "over the past year",
    "5y": "over five years",
    "max": "since the start",
}
_FORMS = f"{', '.join(_NAMED)}; 2024, 2024-03 or 2024-03-15; or FIRST..LAST, as in 2024-03-01..2024-06-30 or 2024.."


def _known(period: str) -> str:
    try:
        span(period, date.max.replace(year=2200))
    except BadInput:
        raise ValueError(f"it should be one of {_FORMS}") from None
    return period


Period = Annotated[
    str, BeforeValidator(lambda period: str(period).strip().lower()), AfterValidator(_known), Field(description=_FORMS)
]


def period_words(period: str) -> str:
    first, dots, last = map(_spelt, period.partition(".."))
    if dots:
        return f"from {first} to {last}" if first and last else f"since {first}" if first else f"up to {last}"
    return _NAMED.get(period) or f"{'on' if len(period) == 10 else 'in'} {first}"


def over(period: str, name: str, display: Display, formula: str) -> Metric:
    """A metric of one period. Its name ends in the period, so that two periods' facts stay apart."""
    key = period.replace("..", "_to_").replace("-", "_")
    return Metric(
        f"{name}_in_{key}", f"{name.replace('_', ' ')} ({period})", display, f"{formula}, {period_words(period)}"
    )


def _spelt(written: str) -> str:
    return f"{date.fromisoformat(f'{written}-01'):%B %Y}" if re.fullmatch(r"\d{4}-\d\d", written) else written
