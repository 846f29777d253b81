"""Corporate events that the owner declares, such as a delisting, which is never inferred from missing data."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

EventKind = Literal["delisting", "takeover", "rename", "split", "dividend", "confirm"]


@dataclass(frozen=True, slots=True)
class Event:
    kind: EventKind
    ticker: str
    day: date
    price: Decimal | None = None  # cash per share, for a delisting or a takeover
    to: str | None = None  # the new ticker
    ratio: Decimal | None = None  # new shares per old share
    amount: Decimal | None = None  # a dividend, per share

    @property
    def corrects_a_bar(self) -> bool:
        return self.kind in ("split", "dividend")

    @property
    def ends_ticker(self) -> bool:
        return self.kind in ("delisting", "takeover", "rename")
