"""Unresolved data problems, and how far each could move NAV."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from paperfund.fund.money import Cents, from_cents, show_money

_MOST_NAMED = 3


@dataclass(frozen=True, slots=True)
class Doubt:
    ticker: str
    since: date
    cents: Cents  # what is at stake; for a holding with no price, all of it
    problem: str


def amount_in_doubt(doubts: Sequence[Doubt]) -> Cents:
    return sum(doubt.cents for doubt in doubts)


def doubt_warning(doubts: Sequence[Doubt], currency: str) -> str:
    """A warning sentence, or an empty string if there are no doubts."""
    tickers = list(dict.fromkeys(doubt.ticker for doubt in doubts))
    named = ", ".join(tickers[:_MOST_NAMED]) + " and others" * (len(tickers) > _MOST_NAMED)
    return (
        f"NAV is in doubt by up to {show_money(from_cents(amount_in_doubt(doubts)), currency)} ({named})."
        if doubts
        else ""
    )
