"""`paperfund eval`."""

from dataclasses import asdict
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paperfund.cli.options import HERE, Fund, Json, fund_if_any, parse_budget
from paperfund.cli.output.eval_reports import print_report
from paperfund.cli.output.terminal import complain, print_json, say, spaced
from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.errors import BadInput

if TYPE_CHECKING:
    from paperfund.evals.reports import Report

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
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Score the gate, memory search, the desk and answers. Needs no fund, and without --model no key or network."""
    suite = _chosen(suite, model, questions)
    if budget is not None and model is None:
        raise BadInput("Nothing is spent without --model. Name a model, or leave out --budget.")
    dollars = parse_budget(_DEFAULT_BUDGET if budget is None else budget)

    if model is None or model == RULES:
        reports = [_offline(each, questions) for each in ([suite] if suite else Suite)]
    elif suite == Suite.QUESTIONS:
        reports = [_questions_on_model(model, dollars, fund_if_any(fund), questions)]
    elif suite == Suite.GROUNDING:
        reports = [_auditor_on_model(model, dollars, fund_if_any(fund))]
    else:
        reports = [_desk_on_model(model, dollars, fund_if_any(fund))]
    problems = [f"{report.suite}: {problem}" for report in reports for problem in report.problems]
    if as_json:
        print_json({"ok": not problems, "suites": {report.suite: _as_json(report) for report in reports}})
    else:
        for report in reports:
            print_report(report)
        if not problems and model in (None, RULES) and not questions:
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


def _offline(suite: Suite, questions: Path | None) -> "Report":
    from paperfund.evals.reports import grounding_report, retrieval_report, rules_report, stored_thresholds

    if suite == Suite.QUESTIONS:
        return _questions_on_rules(questions, None if questions else stored_thresholds()[suite])
    reports = {Suite.GROUNDING: grounding_report, Suite.RETRIEVAL: retrieval_report, Suite.DESK: rules_report}
    return reports[suite](stored_thresholds()[suite])


def _questions_on_rules(file: Path | None, thresholds: dict[str, Any] | None) -> "Report":
    from paperfund.evals.questions.cases import load_questions
    from paperfund.evals.questions.reports import rules_report
    from paperfund.evals.questions.runner import ON_RULES, run_questions

    return rules_report(list(run_questions(load_questions(file), ON_RULES, {})), thresholds)


def _questions_on_model(model: str, budget: Decimal, fund: Path | None, file: Path | None) -> "Report":
    from paperfund.cli.output.progress import progress
    from paperfund.evals.model import load_model
    from paperfund.evals.questions.cases import load_questions
    from paperfund.evals.questions.reports import model_report
    from paperfund.evals.questions.runner import on_model, run_questions

    questions, candidate, results = load_questions(file), load_model(model, budget, fund), []
    with progress(len(questions)) as advance:
        for result in run_questions(questions, on_model(model, budget, fund), candidate.secrets):
            results.append(result)
            advance(f"{result.question.id}: {spaced(result.status)}")
    return model_report(results, candidate)


def _auditor_on_model(model: str, budget: Decimal, fund: Path | None) -> "Report":
    from paperfund.cli.output.progress import progress
    from paperfund.evals.model import load_model
    from paperfund.evals.reports import auditor_report

    candidate = load_model(model, budget, fund)
    with progress() as advance:
        advance("Auditing the cases")
        return auditor_report(candidate)


def _desk_on_model(model: str, budget: Decimal, fund: Path | None) -> "Report":
    from paperfund.cli.output.progress import progress, stoppable
    from paperfund.evals.desk.runner import run_on_model
    from paperfund.evals.desk.scenarios import load_scenarios
    from paperfund.evals.model import load_model
    from paperfund.evals.reports import model_report

    candidate = load_model(model, budget, fund)
    scenarios, results = load_scenarios(), []
    with progress(len(scenarios)) as advance:
        for result in run_on_model(scenarios, candidate, stoppable):
            results.append(result)
            advance(f"{result.scenario}: {spaced(result.status)}")
    return model_report(candidate, results)


def _as_json(report: "Report") -> dict[str, Any]:
    return report.more | {key: value for key, value in asdict(report).items() if key not in ("suite", "more")}
