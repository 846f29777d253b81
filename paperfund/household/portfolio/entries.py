"""What any portfolio file is read into: one entry for each row, whoever wrote the file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from paperfund.household.portfolio.amounts import ZERO
from paperfund.household.portfolio.base import ActivityKind, Movement
from paperfund.household.portfolio.prices import Listed

# "cash" only moves money, "balance" states it, and "unread" is a row that was not understood.
EntryKind = ActivityKind | Movement | Literal["cash", "balance", "unread"]


@dataclass(frozen=True, slots=True)
class Entry:
    day: date | None  # None for a position or a balance that its file does not date
    kind: EntryKind
    account: str
    currency: str  # perhaps a subunit, such as GBp
    symbol: str = ""
    quantity: Decimal = ZERO  # signed, except in a purchase or a sale
    price: Decimal | None = None
    amount: Decimal | None = None  # before the fee. A position's is its cost
    fee: Decimal = ZERO  # on a dividend, the tax withheld
    fee_currency: str = ""  # if it is not `currency`
    is_net: bool = False  # a dividend whose `amount` is after the tax
    is_summary: bool = False  # it repeats other rows, if the table has them
    cash: tuple[tuple[str, Decimal], ...] | None = None  # the change in each currency; None if the file keeps no cash
    name: str = field(default="", compare=False)  # brokers word it differently from one export to the next
    isin: str = ""
    origin: str = "YAHOO"  # whose symbol it is, by Ghostfolio's names for data sources
    comment: str = ""
    broker: str = ""
    id: str = ""  # the broker's, for the row
    line: str = field(default="", compare=False)  # where it stands, as in "line 12"


@dataclass
class Contents:
    entries: list[Entry] = field(default_factory=list)  # oldest first within a day
    notes: list[str] = field(default_factory=list)  # what was assumed
    currency: str | None = None  # the base currency, if a file names one
    manual_assets: dict[str, Listed] = field(default_factory=dict)


def oldest_first(entries: list[Entry], *, usually_newest_first: bool = False) -> list[Entry]:
    """Reverses a file that runs backwards, so that one day's trades come in the order in which they were made."""
    days = [entry.day for entry in entries if entry.day]
    steps = Counter((later > earlier) - (later < earlier) for earlier, later in pairwise(days))
    runs_backwards = steps[-1] > steps[1] or (steps[-1] == steps[1] and usually_newest_first)
    return entries[::-1] if runs_backwards else entries


def without_reversals(entries: Sequence[Entry]) -> list[Entry]:
    """A trade with a negative quantity cancels its like. One with nothing to cancel is not understood."""
    kept = [entry for entry in entries if not _is_reversal(entry)]
    for reversal in filter(_is_reversal, entries):
        wanted = (reversal.kind, reversal.account, reversal.symbol, -reversal.quantity, reversal.price)
        alike = [at for at, e in enumerate(kept) if (e.kind, e.account, e.symbol, e.quantity, e.price) == wanted]
        if earlier := [at for at in alike if (kept[at].day or date.max) <= (reversal.day or date.max)]:
            del kept[earlier[-1]]
        else:
            kept.append(replace(reversal, kind="unread", comment="it reverses a trade that is not in the file"))
    return kept


def _is_reversal(entry: Entry) -> bool:
    return entry.kind in ("buy", "sell") and entry.quantity < 0
