"""A fund that has run and then becomes a league goes on as one of its members."""

from contextlib import closing, suppress
from pathlib import Path

from paperfund.fund.errors import BadInput, FundError
from paperfund.settings.league import SETTINGS_FILE, current_members, home_of, stored_members
from paperfund.settings.loader import load_settings
from paperfund.stores.database import Database
from paperfund.stores.fund.record import DATABASE_FILE, Record, read_record, write_record


def carry_over(folder: Path) -> str | None:
    """Copies the record to the new member that changes no setting, and returns its name. The original stays.

    Call it before anything writes to a member, since one that has a database is not new.
    """
    league = home_of(folder)
    new = [member for member in current_members(league) if not (member.folder / DATABASE_FILE).exists()]
    for member in new if new and _start(league) and not _heir(league) else ():
        with suppress(BadInput):  # the run reports a mistake in the settings
            base = load_settings(league, allow_model_errors=True)
            if base.changed(base.overrides_of(member.name), "").file == base.changed({}, "").file:
                _copy(league, member.folder)
                return member.name
    return None


def require_one_history(folder: Path) -> None:
    """Refuses a run that would abandon the fund's book, or revive it after it has gone on in a league."""
    league = home_of(folder)
    if current_members(league):
        if _start(league) and not _heir(league):
            raise BadInput(
                "This fund has already run, and no new member has its settings. To keep it going, add an empty table "
                f"with a new name, such as [league.original], to {league / SETTINGS_FILE}. Or use a new folder."
            )
    elif stored_members(league) and _start(league) and (heir := _heir(league)):
        raise BadInput(
            f"This fund's record went on in {heir}. Put [league.{heir.name}] back, "
            f"or move that folder's {DATABASE_FILE} over the older one in {league}."
        )


def _heir(league: Path) -> Path | None:
    """A record that cannot be read might be the one, and must not hold the others."""
    start = _start(league)
    return next((folder for folder in stored_members(league) if _start(folder) in (start, None)), None)


def _start(folder: Path) -> tuple[object, ...] | None:
    """What tells one fund's record from another's. Empty before its first run, and None if it cannot be read."""
    with suppress(FundError), read_record(folder) as record:
        return _first_run(record)
    return None


def _first_run(record: Record) -> tuple[object, ...]:
    first = record.runs.get(str(record.runs.first_day()))
    return (first.day, first.cutoff, first.terms.mandate.name) if first else ()


def _copy(league: Path, member: Path) -> None:
    member.mkdir(parents=True, exist_ok=True)
    partial = member / f"{DATABASE_FILE}.copying"
    with write_record(league) as record, closing(Database(partial, writable=True)) as copy:
        record.database.copy_into(copy)
    partial.replace(member / DATABASE_FILE)
