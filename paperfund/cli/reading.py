"""Commands that only read the record."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paperfund.cli.options import HERE, Fund, Json, parse_day
from paperfund.cli.terminal import print_json, say
from paperfund.fund.errors import BadInput

if TYPE_CHECKING:
    from paperfund.fund.runs import Run
    from paperfund.stores.record import Record


def status(fund: Fund = HERE, as_json: Json = False) -> None:
    """Show the book and the last run."""
    from paperfund.cli.standing import print_standing
    from paperfund.stores.record import read_record

    with read_record(fund) as record:
        print_standing(record, fund, as_json)


def show(
    run_id: Annotated[
        str | None, typer.Argument(metavar="RUN_ID", help="The run's date.", show_default="the last run")
    ] = None,
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Show one day's meeting: what was said, decided, cut and ordered."""
    from paperfund.cli.meeting import print_day
    from paperfund.stores.record import read_record

    with read_record(fund) as record:
        print_day(record, find_run(record, run_id), as_json)


def costs(fund: Fund = HERE, as_json: Json = False) -> None:
    """Show what the models have cost, by day, role and model."""
    from paperfund.cli.spending import print_costs
    from paperfund.stores.record import read_record

    with read_record(fund) as record:
        print_costs(record, as_json)


def export(
    csv: Annotated[Path | None, typer.Option(metavar="DIR", help="Write CSV files there instead.")] = None,
    fund: Fund = HERE,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> None:
    """Print the public record as JSON."""
    from paperfund.site import export as public
    from paperfund.stores.record import read_record

    with read_record(fund) as record:
        if csv:
            for path in public.write_csv(record, csv):
                say(str(path))
        else:
            print_json(public.export(record))


def find_run(record: "Record", run_id: str | None) -> "Run":
    if not (last := record.runs.last()):
        raise BadInput("This fund has no runs yet. Start one with `paperfund run`.")
    if not (run := record.runs.get(parse_day(run_id).isoformat()) if run_id else last):
        raise BadInput(f"There is no run {run_id}. Name a trading day from {record.runs.first_day()} to {last.day}.")
    return run
