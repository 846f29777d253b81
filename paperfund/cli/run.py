"""`paperfund run` and `resume`."""

from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from paperfund.cli.options import HERE, FundOrLeague, Json, parse_day
from paperfund.cli.output.terminal import command, complain, note
from paperfund.fund.errors import BadInput, FundError

_DRY_RUN = "This was a dry run: no order was placed, and only its spend was recorded."


def run(
    day: Annotated[str | None, typer.Option("--date", metavar="D", help="A past trading day to run.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Decide, but record only the spend.")] = False,
    fund: FundOrLeague = HERE,
    as_json: Json = False,
) -> None:
    """Run the cycle for the latest closed trading day, catching up any that were missed."""
    _run(fund, parse_day(day) if day else None, as_json, dry_run)


def resume(
    run_id: Annotated[str, typer.Argument(metavar="RUN_ID", help="The run's date.")],
    fund: FundOrLeague = HERE,
    as_json: Json = False,
) -> None:
    """Finish a run that was killed or failed. Nothing that it had done is done again."""
    from paperfund.cli.show import find_run
    from paperfund.settings.league import members_of
    from paperfund.stores.fund.record import read_record

    if members := members_of(fund):
        day = parse_day(run_id)
        if not any(_has_run(member.folder, day) for member in members):
            raise BadInput(f"No member has a run {run_id}. See the last of each with: {command('league', fund)}")
    else:
        with read_record(fund) as record:
            day = find_run(record, run_id).day
    _run(fund, day, as_json)


def _has_run(folder: Path, day: date) -> bool:
    from paperfund.stores.fund.record import read_record

    with suppress(FundError), read_record(folder) as record:
        return record.runs.get(day.isoformat()) is not None
    return False


def _run(fund: Path, day: date | None, as_json: bool, dry_run: bool = False) -> None:
    from paperfund.settings.league import members_of

    (_run_league if members_of(fund) else _run_fund)(fund, day, as_json, dry_run)


def _run_fund(fund: Path, day: date | None, as_json: bool, dry_run: bool) -> None:
    from paperfund.cli.output.meeting import print_day
    from paperfund.cli.output.progress import progress, stoppable
    from paperfund.ops.daily_run import DailyRun
    from paperfund.stores.fund.record import read_record

    daily = DailyRun(fund, day, dry_run, complain, partial(command, fund=fund))
    if daily.completed:
        note(f"{daily.day} is already completed, so it was not run again.")
        with read_record(fund) as record:
            print_day(record, daily.completed, as_json)
        if daily.is_due:
            with daily.open() as context:
                daily.run(context)
        return
    with daily.open() as context, stoppable(context):
        with progress() as advance:
            context.on_step = lambda current, step: advance(f"{current.run_id}  {step}")
            ended = daily.run(context)
        print_day(context.record, ended, as_json)
    if dry_run:
        note(_DRY_RUN)
        if ended.status == "failed":
            raise FundError(f"The dry run failed. {ended.error}")
    elif ended.status == "failed":
        raise FundError(f"{ended.run_id} failed. {ended.error}\nFinish it with: {daily.resume_command(ended)}")
    elif (site := daily.publisher.settings.site) and not daily.publisher.is_site_stale(ended):
        note(f"Its site is at {fund / site / 'index.html'}.")


def _run_league(folder: Path, day: date | None, as_json: bool, dry_run: bool) -> None:
    from paperfund.cli.output.league import print_league, raise_member_errors
    from paperfund.cli.output.meeting import print_day
    from paperfund.cli.output.progress import progress, stoppable
    from paperfund.ops.league.run import LeagueRun
    from paperfund.site.publisher import publish_league

    league = LeagueRun(folder, day, dry_run, complain, partial(command, fund=folder))
    with league.open() as contexts, stoppable(*contexts.values()):
        with progress() as advance:
            for context in contexts.values():
                context.on_step = lambda current, step: advance(f"{current.terms.mandate.name}  {step}")
            ended = league.run(contexts)
        for name, run in ended.items():
            if dry_run and name in contexts and not as_json:  # nothing of it will be left to show
                print_day(contexts[name].record, run, as_json)
            note(f"{name}: {run.run_id} {'was already ' * bool(league.runs[name].completed)}{run.status}.")
    for name in league.not_yet_joined:
        note(f"{name} had not joined by that day, so it was left out.")
    is_stopped = any(context.stopping.is_set() for context in contexts.values())
    front_page = publish_league(folder, complain) if ended and not dry_run and not is_stopped else None
    if ended:
        print_league(folder, as_json)
    if dry_run or front_page:
        note(_DRY_RUN if dry_run else f"Its site is at {front_page}.")
    failed = {name: run for name, run in ended.items() if run.status == "failed"}
    errors = league.errors | {name: FundError(f"{run.run_id} failed. {run.error}") for name, run in failed.items()}
    again = [league.runs[name].resume_command(run) for name, run in failed.items() if not dry_run]
    raise_member_errors(errors, f"Finish it with: {max(again)}" if again else "")
