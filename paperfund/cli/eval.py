"""`paperfund eval`."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import asdict
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paperfund.cli.options import HERE, FundOrLeague, Json, fund_if_any, parse_budget
from paperfund.cli.output.eval_reports import print_report
from paperfund.cli.output.terminal import complain, print_json, say, spaced
from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.errors import BadInput

if TYPE_CHECKING:
    from paperfund.evals.reports import Report
    from paperfund.evals.runner import CaseResult

_DEFAULT_BUDGET = 5


class Suite(StrEnum):
    GROUNDING = "grounding"
    RETRIEVAL = "retrieval"
    DESK = "desk"
    QUESTIONS = "questions"


def evaluate(
    suite: Annotated[Suite | None, typer.Option(help="Only this one.", show_default="all")] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="M", help='Run the desk scenarios, the questions or the audit on "provider/model". It costs money.'
        ),
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="N", help="Dollars for all of them.", show_default=str(_DEFAULT_BUDGET))
    ] = None,
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Ask your own questions, about the same made-up world.")
    ] = None,
    fund: FundOrLeague = HERE,
    as_json: Json = False,
) -> None:
    """Score the gate, memory search, the desk and answers. Needs no fund, and without --model no key or network."""
    suite = _chosen(suite, model, questions)
    if budget is not None and model is None:
        raise BadInput("Nothing is spent without --model. Name a model, or leave out --budget.")
    dollars = parse_budget(_DEFAULT_BUDGET if budget is None else budget)

    model = None if model == RULES else model
    reports = [_run(each, model, dollars, fund, questions) for each in ([suite] if suite else Suite)]
    problems = [f"{report.suite}: {problem}" for report in reports for problem in report.problems]
    if as_json:
        print_json({"ok": not problems, "suites": {report.suite: _as_json(report) for report in reports}})
    else:
        for report in reports:
            print_report(report)
        if not problems and not (model or questions):
            say("Every stored threshold holds.", "bold")
    for problem in problems:
        complain(problem)
    if problems:
        raise typer.Exit(1)


def _chosen(suite: Suite | None, model: str | None, questions: Path | None) -> Suite | None:
    """None is all of them."""
    if questions and suite not in (None, Suite.QUESTIONS):
        raise BadInput(f"The {suite} suite takes no questions. Leave out --suite, or --questions.")
    if model is not None and suite == Suite.RETRIEVAL:
        raise BadInput(
            f"The {suite} suite calls no model. Leave out --model, or use --suite desk, grounding or questions."
        )
    return Suite.QUESTIONS if questions else suite or (None if model is None else Suite.DESK)


def _run(suite: Suite, model: str | None, budget: Decimal, fund: Path, questions: Path | None) -> "Report":
    from paperfund.cli.output.progress import progress, stoppable
    from paperfund.evals import reports
    from paperfund.evals.desk.runner import run_on_model, run_on_rules
    from paperfund.evals.desk.scenarios import load_scenarios
    from paperfund.evals.model import load_model
    from paperfund.evals.questions.cases import load_questions
    from paperfund.evals.questions.runner import ON_RULES, on_model, run_questions

    def collected(names: list[str], results: Iterable["CaseResult"]) -> list["CaseResult"]:
        done = []
        with progress(len(names)) if model else nullcontext(str) as advance:
            for name, result in zip(names, results, strict=True):
                done.append(result)
                advance(f"{name}: {spaced(result.status)}")
        return done

    cases = load_questions(questions) if suite == Suite.QUESTIONS else []
    tested = load_model(model, budget, fund_if_any(fund)) if model else None
    thresholds = {} if model or questions else reports.stored_thresholds()[suite]
    if suite == Suite.QUESTIONS:
        models = on_model(model, budget, fund_if_any(fund)) if model else ON_RULES
        results = run_questions(cases, models, tested.secrets if tested else {})
        return reports.questions_report(cases, collected([case.id for case in cases], results), tested, thresholds)
    if suite == Suite.DESK:
        scenarios = load_scenarios()
        results = run_on_model(scenarios, tested, stoppable) if tested else run_on_rules(scenarios)
        return reports.desk_report(scenarios, collected([each.name for each in scenarios], results), tested, thresholds)
    if tested:
        with progress() as advance:
            advance("Auditing the cases")
            return reports.auditor_report(tested)
    return (reports.grounding_report if suite == Suite.GROUNDING else reports.retrieval_report)(thresholds)


def _as_json(report: "Report") -> dict[str, Any]:
    return report.more | {key: value for key, value in asdict(report).items() if key not in ("suite", "more")}
