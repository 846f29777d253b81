"""`paperfund backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from paperfund.cli.options import HERE, Fund
from paperfund.cli.output.terminal import command, plural, say
from paperfund.fund.errors import FundError

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The backup's folder.")]


def backup(folder: Folder, fund: Fund = HERE) -> None:
    """Write the whole database as text files, one per run. Run it again to add what is new."""
    from paperfund.stores.fund.backup import back_up
    from paperfund.stores.fund.record import read_record

    with read_record(fund) as record:
        written = back_up(record, folder)
        say(f"{folder} holds {plural(len(record.runs.digests()), 'run')}; wrote {plural(written, 'file')}.")


def restore(folder: Folder, fund: Fund = HERE) -> None:
    """Rebuild the database from a backup. It never overwrites one."""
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
        say(f"Restored {plural(len(record.runs.digests()), 'run')}. Replay them with: {command('verify', fund)}")
