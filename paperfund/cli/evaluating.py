"""The command that runs the eval suites."""

from dataclasses import asdict
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paperfund.cli.options import HERE, Fund, Json, parse_budget
from paperfund.cli.terminal import complain, print_json, say, spaced, table
from paperfund.fund.decisions import RULES
from paperfund.fund.errors import BadInput

if TYPE_CHECKING:
    from paperfund.evals.suite import Report

_DEFAULT_BUDGET = 5


class Suite(StrEnum):
    GROUNDING = "grounding"
    RETRIEVAL = "retrieval"
    DESK = "desk"


def eval(  # noqa: A001 (a function's name is its command's)
    suite: Annotated[Suite | None, typer.Option(help="Only this one.", show_default="all")] = None,
    model: Annotated[
        str | None, typer.Option(metavar="M", help='Run the desk scenarios on "provider/model". It costs money.')
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="N", help="Dollars for all of them.", show_default=str(_DEFAULT_BUDGET))
    ] = None,
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Score the gate, memory search and the desk. Needs no fund, and without --model no key or network."""
    if model is not None and suite not in (None, Suite.DESK):
        raise BadInput(f"The {suite} suite calls no model. Leave out --model, or use --suite desk.")
    if budget is not None and model is None:
        raise BadInput("Nothing is spent without --model. Name a model, or leave out --budget.")
    dollars = parse_budget(_DEFAULT_BUDGET if budget is None else budget)

    if model is None or model == RULES:
        reports = _offline([Suite.DESK] if model else [suite] if suite else list(Suite))
    else:
        reports = [_on_model(model, dollars, fund)]
    problems = [f"{report.suite}: {problem}" for report in reports for problem in report.problems]
    if as_json:
        print_json({"ok": not problems, "suites": {report.suite: _as_json(report) for report in reports}})
    else:
        for report in reports:
            _print(report)
        if not problems and model in (None, RULES):
            say("Every stored threshold holds.", "bold")
    for problem in problems:
        complain(problem)
    if problems:
        raise typer.Exit(1)


def _offline(suites: list[Suite]) -> list["Report"]:
    from paperfund.evals.suite import grounding_report, retrieval_report, rules_report, stored_thresholds

    reports = {Suite.GROUNDING: grounding_report, Suite.RETRIEVAL: retrieval_report, Suite.DESK: rules_report}
    return [reports[suite](stored_thresholds()[suite]) for suite in suites]


def _on_model(model: str, budget: Decimal, fund: Path) -> "Report":
    from paperfund.cli.progress import progress, stoppable
    from paperfund.evals.desk.candidate import load_candidate
    from paperfund.evals.desk.scenarios import load_scenarios
    from paperfund.evals.desk.sitting import sit_model
    from paperfund.evals.suite import model_report
    from paperfund.settings import SETTINGS_FILE

    # A folder that was named must hold a fund; the current one need not.
    candidate = load_candidate(model, budget, fund if fund != HERE or (fund / SETTINGS_FILE).is_file() else None)
    scenarios, results = load_scenarios(), []
    with progress(len(scenarios)) as advance:
        for result in sit_model(scenarios, candidate, stoppable):
            results.append(result)
            advance(f"{result.scenario}: {spaced(result.status)}")
    return model_report(candidate, results)


def _as_json(report: "Report") -> dict[str, Any]:
    return report.more | {key: value for key, value in asdict(report).items() if key not in ("suite", "more")}


def _print(report: "Report") -> None:
    say(f"{report.suite.capitalize()}. {report.about}", "bold")
    {"grounding": _print_grounding, "retrieval": _print_retrieval, "desk": _print_desk}[report.suite](report)
    say()


def _print_grounding(report: "Report") -> None:
    counts = {(row["kind"], row["supported"]): f"{row['blocked']}/{row['cases']}" for row in report.rows}
    kinds = sorted({kind for kind, _ in counts})
    rows = ([spaced(kind), counts.get((kind, False), ""), counts.get((kind, True), "")] for kind in kinds)
    table(["Kind", ">False texts caught", ">True texts blocked"], rows)
    caught, wrongly, cases = (report.measures[name] for name in ("caught", "wrongly_blocked", "cases"))
    say(f"Over {cases:,} cases it caught {caught:.1%} of the false texts, and blocked {wrongly:.1%} of the true ones.")


def _print_retrieval(report: "Report") -> None:
    figures = ("hit_at_1", "hit_at_5", "mrr")
    rows = ([spaced(row["documents"]), row["questions"], *(f"{row[f]:.2f}" for f in figures)] for row in report.rows)
    table(["Documents", ">Questions", ">Hit@1", ">Hit@5", ">MRR"], rows)


def _print_desk(report: "Report") -> None:
    rows = (
        [row["scenario"], spaced(row["status"]), "\n".join(f"{name}: {what}" for name, what in row["faults"].items())]
        for row in report.rows
    )
    table(["Scenario", "Result", "Failed checks"], rows)
    passed, failed, not_judged = (report.measures[name] for name in ("passed", "failed", "not_judged"))
    say(f"Passed {passed} of {passed + failed}" + (f", with {not_judged} more not judged." if not_judged else "."))
    if "cost" in report.more:
        say(f"Cost: ${report.more['cost']:,.4f}, of a budget of ${report.more['budget']:,.2f}.")
