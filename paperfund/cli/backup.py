"""`paperfund backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from paperfund.cli.options import HERE, FundOrLeague
from paperfund.cli.output.terminal import command, plural, say
from paperfund.fund.errors import FundError

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The backup's folder.")]


def backup(folder: Folder, fund: FundOrLeague = HERE) -> None:
    """Write the whole database as text files, one per run. Run it again to add what is new."""
    from paperfund.cli.output.league import raise_member_errors
    from paperfund.ops.league.records import back_up_all
    from paperfund.ops.league.side_by_side import MemberErrors

    runs, written = back_up_all(fund, folder, errors := MemberErrors())
    say(f"{folder} holds {plural(runs, 'run')}; wrote {plural(written, 'file')}.")
    raise_member_errors(errors)


def restore(folder: Folder, fund: FundOrLeague = HERE) -> None:
    """Rebuild the database from a backup. It never overwrites one."""
    from paperfund.cli.output.league import raise_member_errors
    from paperfund.ops.league.records import restore_paths
    from paperfund.ops.league.side_by_side import MemberErrors

    own, *members = restore_paths(folder, fund)
    runs, errors = _restore(*own), MemberErrors()
    for saved, member in members:
        with errors.catching(member.name):
            runs += _restore(saved, member)
    raise_member_errors(errors)
    say(f"Restored {plural(runs, 'run')}. Replay them with: {command('verify', fund)}")


def _restore(folder: Path, fund: Path) -> int:
    from paperfund.stores.fund import backup as backups
    from paperfund.stores.fund.digest import first_broken_link
    from paperfund.stores.fund.record import read_record

    changed = backups.restore(folder, fund)
    with read_record(fund) as record:
        if broken := first_broken_link(record.database):
            raise FundError(
                f"Restored, but run {broken} does not match its digest: its file was changed, or the one before it "
                "is missing. Delete the restored fund.db, and restore from a whole backup."
            )
        if changed:
            raise FundError(
                f"Restored, and the chain holds, but {changed[0]} has lost lines that no digest covers, such as the "
                "cost of a failed call. Restore from a whole backup if you have one, or else go on with this."
            )
        return len(record.runs.digests())
