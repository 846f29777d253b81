"""Commands that examine, copy and pause a fund."""

from pathlib import Path
from typing import Annotated

import typer

from paperfund.cli.options import HERE, Fund, Json
from paperfund.cli.terminal import command, plural, print_json, say
from paperfund.fund.errors import FundError

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The backup's folder.")]

_STYLES = {"ok": "", "warning": "yellow", "problem": "red"}


def doctor(
    probe: Annotated[bool, typer.Option("--probe", help="Also call each model once. It costs a little.")] = False,
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Check settings, keys, data, model prices and the database."""
    from paperfund.ops.doctor import examine

    findings = []
    for finding in examine(fund, probe):
        findings.append(finding)
        if not as_json:
            say(f"{finding.level:8} {finding.subject:9} {finding.message}", _STYLES[finding.level])
    problems = [finding for finding in findings if finding.level == "problem"]
    if as_json:
        checks = [{"subject": f.subject, "level": f.level, "message": f.message} for f in findings]
        print_json({"ok": not problems, "checks": checks})
    if problems:
        raise typer.Exit(2 if any(problem.bad_input for problem in problems) else 1)


def backup(folder: Folder, fund: Fund = HERE) -> None:
    """Write the whole database as text files, one per run. Run it again to add what is new."""
    from paperfund.stores.backup import back_up
    from paperfund.stores.record import read_record

    with read_record(fund) as record:
        written = back_up(record, folder)
        say(f"{folder} holds {plural(len(record.runs.digests()), 'run')}; wrote {plural(written, 'file')}.")


def restore(folder: Folder, fund: Fund = HERE) -> None:
    """Rebuild the database from a backup. It never overwrites one."""
    from paperfund.stores import backup as backups
    from paperfund.stores.digest import first_broken_link
    from paperfund.stores.record import read_record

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


def halt(fund: Fund = HERE) -> None:
    """Stop new decisions. Runs still settle and protect the book."""
    _set_halted(fund, "yes")
    say(f"Halted. Orders already waiting still fill. Start deciding again with: {command('unhalt', fund)}")


def unhalt(fund: Fund = HERE) -> None:
    """Start deciding again, from the next run."""
    _set_halted(fund, "")
    say("The next run will decide.")


def _set_halted(fund: Path, value: str) -> None:
    from paperfund.stores.record import require_fund, write_record

    require_fund(fund)
    with write_record(fund) as record:
        record.set_flag("halted", value)
