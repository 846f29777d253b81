"""How far a league's members have got, which decides when a newcomer may start."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from paperfund.fund.errors import FundError
from paperfund.fund.runs import Run
from paperfund.settings.league import current_members
from paperfund.stores.fund.record import read_record


@dataclass(frozen=True)
class History:
    first_day: date
    last: Run
    is_halted: bool


def histories(league: Path) -> dict[str, History]:
    """Of the current members that have run."""
    found = {}
    for member in current_members(league):
        with suppress(FundError), read_record(member.folder) as record:
            if (first_day := record.runs.first_day()) and (last := record.runs.last()):
                found[member.name] = History(first_day, last, bool(record.flag("halted")))
    return found


def is_before_joining(known: dict[str, History], name: str, day: date, latest: date) -> bool:
    """A newcomer never starts in the league's past, where it would have hindsight."""
    if name in known:
        return day < known[name].first_day
    return any(day < each.last.day or (day < latest and each.last.mode == "live") for each in known.values())
