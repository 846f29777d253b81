"""`paperfund export`."""

from pathlib import Path
from typing import Annotated

import typer

from paperfund.cli.options import HERE, Fund
from paperfund.cli.output.terminal import print_json, say


def export(
    csv: Annotated[Path | None, typer.Option(metavar="DIR", help="Write CSV files there instead.")] = None,
    fund: Fund = HERE,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> None:
    """Print the public record as JSON."""
    from paperfund.site import export as public
    from paperfund.stores.fund.record import read_record

    with read_record(fund) as record:
        if csv:
            for path in public.write_csv(record, csv):
                say(str(path))
        else:
            print_json(public.export(record))
