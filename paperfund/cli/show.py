"""`paperfund show`."""

from typing import TYPE_CHECKING, Annotated

import typer

from paperfund.cli.options import HERE, Fund, Json, parse_day
from paperfund.fund.errors import BadInput

if TYPE_CHECKING:
    from paperfund.fund.runs import Run
    from paperfund.stores.fund.record import Record


def show(
    run_id: Annotated[
        str | None, typer.Argument(metavar="RUN_ID", help="The run's date.", show_default="the last run")
    ] = None,
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Show one day's meeting: what was said, decided, cut and ordered."""
    from paperfund.cli.output.meeting import print_day
    from paperfund.stores.fund.record import read_record

    with read_record(fund) as record:
        print_day(record, find_run(record, run_id), as_json)


def find_run(record: "Record", run_id: str | None) -> "Run":
    if not (last := record.runs.last()):
        raise BadInput("This fund has no runs yet. Start one with `paperfund run`.")
    if not (run := record.runs.get(parse_day(run_id).isoformat()) if run_id else last):
        raise BadInput(f"There is no run {run_id}. Name a trading day from {record.runs.first_day()} to {last.day}.")
    return run
