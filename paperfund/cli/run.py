"""`paperfund run` and `resume`."""

from contextlib import nullcontext
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paperfund.cli.options import HERE, Fund, Json, parse_day
from paperfund.cli.output.terminal import command, complain, note
from paperfund.fund.errors import FundError

if TYPE_CHECKING:
    from paperfund.fund.runs import Run


def run(
    day: Annotated[str | None, typer.Option("--date", metavar="D", help="A past trading day to run.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Decide, but record only the spend.")] = False,
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Run the cycle for the latest closed trading day, catching up any that were missed."""
    _run(fund, parse_day(day) if day else None, as_json, dry_run)


def resume(
    run_id: Annotated[str, typer.Argument(metavar="RUN_ID", help="The run's date.")],
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Finish a run that was killed or failed. Nothing that it had done is done again."""
    from paperfund.cli.show import find_run
    from paperfund.stores.fund.record import read_record

    with read_record(fund) as record:
        day = find_run(record, run_id).day
    _run(fund, day, as_json)


def _run(fund: Path, day: date | None, as_json: bool, dry_run: bool = False) -> None:
    from paperfund.cli.output.meeting import print_day
    from paperfund.cli.output.progress import progress, stoppable
    from paperfund.graph.dry_run import open_dry_run
    from paperfund.graph.run_setup import RunSetup
    from paperfund.graph.runner import run_day
    from paperfund.settings.loader import load_settings
    from paperfund.site.publisher import Publisher, alerting_on_refusal
    from paperfund.stores.fund.record import read_record

    guard = partial(alerting_on_refusal, fund, complain) if day is None and not dry_run else nullcontext
    with guard():
        setup = RunSetup(load_settings(fund, allow_model_errors=not dry_run), day)
        day = day or setup.latest_day()

    def resume_hint(failed: "Run") -> str:
        return command(f"resume {day}" if failed.day == day else f"run --date {day}", fund)

    publisher = Publisher(fund, setup.settings.file.publish, setup.secrets, complain, resume_hint)
    with read_record(fund) as record:
        done, last = record.runs.get(day.isoformat()), record.runs.last()
        if done and done.status == "completed":
            note(f"{day} is already completed, so it was not run again.")
            print_day(record, done, as_json)
        is_unstamped = done is not None and publisher.needs_timestamp(record, done, setup.clock())
    if done and done.status == "completed":
        if done == last and not dry_run and (is_unstamped or publisher.is_site_stale(done)):  # as after a kill
            with setup.open() as context:
                publisher.publish(context, done)
        return
    with guard():
        setup.check(day, allow_model_errors=not dry_run)
    with open_dry_run(setup) if dry_run else setup.open() as context, stoppable(context):
        if not dry_run:
            context.publish = publisher.publish
            publisher.before_run(context.record)
        with progress() as advance:
            context.on_step = lambda current, step: advance(f"{current.run_id}  {step}")
            ended = run_day(context, day)
        print_day(context.record, ended, as_json)
    if dry_run:
        note("This was a dry run: no order was placed, and only its spend was recorded.")
        if ended.status == "failed":
            raise FundError(f"The dry run failed. {ended.error}")
    elif ended.status == "failed":
        raise FundError(f"{ended.run_id} failed. {ended.error}\nFinish it with: {resume_hint(ended)}")
    elif publisher.settings.site and not publisher.is_site_stale(ended):
        note(f"Its site is at {fund / publisher.settings.site / 'index.html'}.")
