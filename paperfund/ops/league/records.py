"""Backs up a fund with all its members' records. A member's backup is in league/NAME, as its folder is."""

from pathlib import Path

from paperfund.ops.league.side_by_side import MemberErrors
from paperfund.settings.league import stored_members
from paperfund.stores.fund.backup import FUND_FILE, back_up
from paperfund.stores.fund.record import DATABASE_FILE, read_record


def back_up_all(fund: Path, backup: Path, errors: MemberErrors) -> tuple[int, int]:
    """The runs that the backup holds, and the files written. A member that fails does not cost the others theirs."""

    def save(folder: Path) -> tuple[int, int]:
        with read_record(folder) as record:
            return len(record.runs.digests()), back_up(record, backup / folder.relative_to(fund))

    counts = [save(fund)]
    for folder in stored_members(fund):
        with errors.catching(folder.name):
            counts.append(save(folder))
    return sum(runs for runs, _ in counts), sum(files for _, files in counts)


def restore_paths(backup: Path, fund: Path) -> list[tuple[Path, Path]]:
    """Each record's backup, and the folder to restore it into."""
    return [(each, fund / each.relative_to(backup)) for each in (backup, *stored_members(backup, FUND_FILE))]


def has_record(fund: Path) -> bool:
    return (fund / DATABASE_FILE).is_file() or bool(stored_members(fund))
