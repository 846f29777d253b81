"""`paperfund recall`."""

from dataclasses import asdict
from typing import Annotated

import typer

from paperfund.cli.options import HERE, Fund, Json
from paperfund.cli.output.terminal import paragraph, print_json, say, text


def recall(
    query: Annotated[str, typer.Argument(metavar="TEXT", help="What to look for.")],
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=100, help="How many at most.")] = 5,
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Search past decisions, outcomes, lessons and your notes."""
    from paperfund.graph.nodes.recall import open_recaller
    from paperfund.settings.loader import load_secrets, load_settings
    from paperfund.stores.fund.record import read_record, utc_now

    settings = load_settings(fund)
    with (
        read_record(fund) as record,
        open_recaller(settings, load_secrets(fund), record, fund, searchable=True) as memory,
    ):
        found = memory.search(query, utc_now().date(), limit)
    if as_json:
        print_json({"memories": [asdict(item) for item in found]})
        return
    for item in found:
        say(f"{item.known} · {item.kind} · {item.source}", "bold")
        paragraph(text(item.text))
    if not found:
        say("Nothing in memory matches that.")
