"""Prints a league's table, and reports its members' errors."""

from collections.abc import Mapping
from pathlib import Path

from paperfund.cli.output.terminal import (
    command,
    explain,
    is_bad_input,
    paragraph,
    plural,
    print_json,
    say,
    table,
    text,
)
from paperfund.fund.errors import BadInput, FundError


def print_league(folder: Path, as_json: bool) -> None:
    from paperfund.experiments import league_sections as words
    from paperfund.experiments.league import league_table
    from paperfund.experiments.report_sections import difference_cells
    from paperfund.scoring.training_cutoff import HINDSIGHT_WORDS

    league = league_table(folder)
    if as_json:
        print_json(league.as_json())
        return
    if not league.last:
        say(f"This league has not run yet. Start it with: {command('run', folder)}")
        return
    days, standings = league.ranking.days, words.standings_section(league)
    say(f"{league.name} · {'backtest, simulated' if league.last.backtest else league.last.mode}", "bold")
    for label in HINDSIGHT_WORDS.keys() & {record.hindsight for record in league.records.values()} - {"after"}:
        say(HINDSIGHT_WORDS[label], "yellow")
    say(league.ranking.headline + (f" {plural(len(days), 'shared day')}, {days[0]} to {days[-1]}." if days else ""))
    say()
    table([heading.replace(" ", "\n", 1) for heading in standings.headings], standings.rows)
    say()
    authors = ", ".join(f"{each.name} ({words.decided_by(each)})" for each in league.standings)
    for remark in (f"Members: {authors}.", *standings.notes):
        paragraph(text(remark, "dim"))
    for notice in words.notices(league):
        paragraph(text(notice, "yellow"))
    say("\nCould it be luck?", "bold")
    paragraph(text(league.ranking.finding))
    if gaps := words.leaders_gaps(league):
        rows = ((gap.ahead, gap.behind, gap.days, *difference_cells(gap.difference, "+.1%")) for gap in gaps)
        table(("Ahead", "Of", ">Days", ">By", ">Could really be"), rows)
        paragraph(text(words.method_note(league), "dim"))


def raise_member_errors(errors: Mapping[str, Exception], advice: str = "") -> None:
    """Members with the same error share a line."""
    names: dict[str, list[str]] = {}
    for name, error in errors.items():
        names.setdefault(explain(error), []).append(name)
    if lines := [f"{', '.join(each)}: {message}" for message, each in names.items()]:
        kind = BadInput if all(map(is_bad_input, errors.values())) else FundError
        raise kind("\n".join([*lines, advice]).strip())
