"""Prints what a calculator worked out, and what it assumed."""

from collections.abc import Sequence

from paperfund.ask.answers import DISCLAIMER, Worksheet
from paperfund.cli.output.terminal import paragraph, say, spaced, table, text
from paperfund.fund.money import show_money
from paperfund.household.planning.plans import CURRENCY, AssumedValue, Figure, Plan, format_value


def print_plan(plan: Plan, assumed: Sequence[AssumedValue]) -> None:
    paragraph(text(plan.verdict, "bold"), indent=0)
    for warning in plan.warnings:
        paragraph(text(warning, "yellow"), indent=0)
    _print_cases([figure for figure in plan.figures if figure.case])
    if plain := [figure for figure in plan.figures if not figure.case]:
        say()
        table(("Figure", ">Value", "How"), ((_label(f), format_value(f.value, f.kind), f.formula) for f in plain))
    _print_projection(plan)
    say()
    rows = (
        (a.label, format_value(a.value, a.kind), a.source, a.option and f"--{a.option.replace('_', '-')}")
        for a in assumed
    )
    table(("Assumption", ">Value", "Source", "Change it with"), rows)
    say()
    for note in (*plan.notes, DISCLAIMER):
        paragraph(text(note, "dim"), indent=0)


def print_worksheet(worksheet: Worksheet) -> None:
    """A shorter form than `print_plan`, to follow an answer from the agent."""
    _print_projection(worksheet)
    by_source: dict[str, list[str]] = {}
    for each in worksheet.assumptions:
        by_source.setdefault(each.source, []).append(f"{each.label} {each.shown}")
    say(f"\nAssumed for {spaced(worksheet.tool)}", "dim")
    for line in (*(f"{', '.join(listed)} ({source})" for source, listed in by_source.items()), *worksheet.notes):
        paragraph(text(line, "dim"))


def _print_cases(figures: Sequence[Figure]) -> None:
    cases = list(dict.fromkeys(figure.case for figure in figures if figure.case))
    cells = {(_label(figure), figure.case): format_value(figure.value, figure.kind) for figure in figures}
    if cases:
        say()
        rows = (
            [label, *(cells.get((label, case), "") for case in cases)] for label in dict.fromkeys(map(_label, figures))
        )
        table(["", *(f">{case.name}" for case in cases)], rows)


def _print_projection(result: Plan | Worksheet) -> None:
    if projection := result.projection:
        say(f"\n{projection.title}", "bold")
        years = zip(projection.steps, *projection.columns.values(), strict=True)
        rows = ([step, *(show_money(amount, CURRENCY, 0) for amount in row)] for step, *row in years)
        table([projection.axis, *(f">{heading}" for heading in projection.columns)], rows)


def _label(figure: Figure) -> str:
    return spaced(figure.name).capitalize()
