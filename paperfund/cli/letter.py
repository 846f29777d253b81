"""`paperfund letter`."""

from dataclasses import asdict
from pathlib import Path

from paperfund.cli.options import HERE, Fund, Json
from paperfund.cli.output.terminal import print_json, print_passage, say
from paperfund.fund.decisions.meeting import byline


def letter(fund: Fund = HERE, as_json: Json = False) -> None:
    """Print the latest weekly letter, writing it first if it is due."""
    from paperfund.stores.fund.record import read_record

    _write_if_due(fund)
    with read_record(fund) as record:
        latest = record.letters.latest()
        run = record.runs.get(latest.day.isoformat()) if latest else None
    if not (latest and run):
        if as_json:
            print_json(None)
        else:
            say("There is no letter yet. The first follows the run of a week's last trading day.")
    elif as_json:
        print_json(asdict(latest) | {"mode": run.mode, "facts": [fact._asdict() for fact in latest.facts]})
    else:
        author = byline(latest.author)
        say(f"{run.terms.mandate.name}: the week to {latest.day} ({run.mode})", "bold")
        for passage in latest.paragraphs:
            say()
            print_passage(passage)
        say(f"\nWritten by {author}. This is a paper fund, and not advice.", "dim")


def _write_if_due(fund: Path) -> None:
    from paperfund.cli.output.progress import stoppable
    from paperfund.graph.run_setup import RunSetup
    from paperfund.market.calendar import Calendar
    from paperfund.settings.league import SETTINGS_FILE, home_of
    from paperfund.settings.loader import load_settings
    from paperfund.site.letters import weeks_due, write_due_letters
    from paperfund.stores.fund.record import read_record

    # The writer's lock is taken only if a letter is due, so that reading one never waits for a run.
    with read_record(fund) as record:
        last = record.runs.last()
        if not last or not (home_of(fund) / SETTINGS_FILE).is_file():
            return
        if not weeks_due(record, Calendar(last.terms.mandate.calendar, last.day, last.day), only_latest=True):
            return
    with RunSetup(load_settings(fund)).open() as context, stoppable(context):
        write_due_letters(context)
