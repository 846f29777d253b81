"""`paperfund halt` and `unhalt`."""

from pathlib import Path

from paperfund.cli.options import HERE, FundOrLeague
from paperfund.cli.output.terminal import command, say


def halt(fund: FundOrLeague = HERE) -> None:
    """Stop new decisions. Runs still settle and protect the book."""
    _set_halted(fund, "yes")
    say(f"Halted. Orders already waiting still fill. Start deciding again with: {command('unhalt', fund)}")


def unhalt(fund: FundOrLeague = HERE) -> None:
    """Start deciding again, from the next run."""
    _set_halted(fund, "")
    say("The next run will decide.")


def _set_halted(fund: Path, value: str) -> None:
    from paperfund.cli.output.league import raise_member_errors
    from paperfund.ops.league.side_by_side import MemberErrors
    from paperfund.settings.league import current_members
    from paperfund.stores.fund.record import require_fund, write_record

    def set_flag(folder: Path) -> None:
        require_fund(folder)
        with write_record(folder) as record:
            record.set_flag("halted", value)

    errors, members = MemberErrors(), current_members(fund)
    for member in members:
        with errors.catching(member.name):
            set_flag(member.folder)
    raise_member_errors(errors)
    if not members:
        set_flag(fund)
