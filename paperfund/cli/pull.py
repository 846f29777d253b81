"""`paperfund pull` and `push`."""

from typing import Annotated

import typer

from paperfund.cli.backup import restore
from paperfund.cli.options import HERE, FundOrLeague
from paperfund.cli.output.terminal import say
from paperfund.fund.errors import BadInput, FundError


def pull(
    start: Annotated[bool, typer.Option("--start", help="If there is no data branch, begin one.")] = False,
    fund: FundOrLeague = HERE,
) -> None:
    """Restore the database from the data branch of the folder's git remote."""
    from paperfund.ops.data_branch import branch_exists, fetched_backup, push_backup
    from paperfund.ops.league.side_by_side import MemberErrors
    from paperfund.stores.fund.record import write_record

    if branch_exists(fund):
        with fetched_backup(fund) as backup:
            restore(backup, fund)
    elif start:
        push_backup(fund, MemberErrors())  # before any model is paid, this shows that the record can be saved
        with write_record(fund):
            say("Began the record on the data branch.")
    else:
        raise FundError(
            "The remote has no data branch. If this fund has run before, push that branch back from a clone. "
            "If it is new, start it by hand: gh workflow run fund.yml -f action=start"
        )


def push(fund: FundOrLeague = HERE) -> None:
    """Back the database up to the data branch of the folder's git remote. The push is never forced."""
    from paperfund.cli.output.league import raise_member_errors
    from paperfund.ops.data_branch import push_backup
    from paperfund.ops.league.records import has_record
    from paperfund.ops.league.side_by_side import MemberErrors
    from paperfund.stores.fund.record import DATABASE_FILE

    if not has_record(fund):
        raise BadInput(f"There is no {DATABASE_FILE} in {fund} to save. Run the fund, or `paperfund pull` it, first.")
    is_pushed = push_backup(fund, errors := MemberErrors())
    say("Pushed the record to the data branch." if is_pushed else "There is nothing new to push.")
    raise_member_errors(errors)
