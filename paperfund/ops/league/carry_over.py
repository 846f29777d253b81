"""A fund that has run and then becomes a league goes on as one of its members."""

from contextlib import closing, suppress
from pathlib import Path

from paperfund.fund.errors import BadInput, FundError
from paperfund.settings.league import SETTINGS_FILE, current_members, stored_members
from paperfund.settings.loader import load_settings
from paperfund.stores.database import Database
from paperfund.stores.fund.record import DATABASE_FILE, Record, read_record, write_record


def carry_over(league: Path) -> str | None:
    """Copies the fund's record to the new member that changes no setting, and returns its name. The original stays."""
    with read_record(league) as record:
        if not (start := _start_of(record)) or any(_starts_with(folder, start) for folder in stored_members(league)):
            return None
    base = load_settings(league, allow_model_errors=True)
    unchanged = base.changed({}, "").file
    for member in current_members(league):
        if base.changed(base.overrides_of(member.name), member.name).file == unchanged and _is_new(member.folder):
            member.folder.mkdir(parents=True, exist_ok=True)
            partial = member.folder / f"{DATABASE_FILE}.copying"
            with write_record(league) as record, closing(Database(partial, writable=True)) as copy:
                record.database.copy_into(copy)
            partial.replace(member.folder / DATABASE_FILE)
            return member.name
    raise BadInput(
        f"This fund has already run, and no new member has its settings. To keep it going, add an empty table such as "
        f"[league.original] to {league / SETTINGS_FILE}. Or start the league in a new folder."
    )


def _start_of(record: Record) -> tuple[object, ...]:
    """What tells one fund's record from another's."""
    first = record.runs.get(str(record.runs.first_day()))
    return (first.day, first.cutoff, first.terms.mandate.name) if first else ()


def _starts_with(folder: Path, start: tuple[object, ...]) -> bool:
    with suppress(FundError), read_record(folder) as record:
        return _start_of(record) == start
    return True  # it cannot be read, which must not hold the others


def _is_new(folder: Path) -> bool:
    if not (folder / DATABASE_FILE).exists():
        return True
    with read_record(folder) as record:
        return not record.runs.last() and not record.calls.attempts()
