"""The questions' results as a report, and the stored thresholds that the router must hold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from paperfund.evals.model import ModelUnderTest
from paperfund.evals.questions.cases import Kind
from paperfund.evals.questions.runner import QuestionResult
from paperfund.evals.reports import Report, drops, new_faults
from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.money import from_micros

_ROUTER = "the keyword router: rules, and no model"


def rules_report(results: Sequence[QuestionResult], thresholds: Mapping[str, Any] | None) -> Report:
    """A user's own questions have no thresholds."""
    if thresholds is None:
        return _report(f"Your questions on {_ROUTER}.", results, {"answered_by": RULES})
    about = f"Model-labelled questions on {_ROUTER}. It was built on them, so expect it to do worse on new ones."
    report = _report(about, results, {"answered_by": RULES})
    faults = new_faults({r.question.id: r.path_faults | r.answer_faults for r in results}, thresholds)
    return replace(report, problems=report.problems + drops(report.measures, thresholds) + faults)


def model_report(results: Sequence[QuestionResult], candidate: ModelUnderTest) -> Report:
    """The thresholds are the router's, so a model's failed check is a result and not a drop."""
    more = {"answered_by": candidate.model.name} | candidate.spending(sum(result.cost_micros for result in results))
    return _report(f"The questions on {candidate.label}.", results, more)


def _report(about: str, results: Sequence[QuestionResult], more: dict[str, Any]) -> Report:
    kinds = {kind: [result for result in results if result.question.kind == kind] for kind in get_args(Kind)}
    by_kind = {kind: _tally(chosen) for kind, chosen in kinds.items() if chosen}
    problems = [f"{result.question.id} was not judged. {result.error}" for result in results if result.error]
    return Report("questions", about, _tally(results), list(map(_row, results)), problems, more | {"by_kind": by_kind})


def _tally(results: Sequence[QuestionResult]) -> dict[str, float]:
    judged = [result for result in results if result.answer]
    return {
        "questions": len(results),
        "right_path": sum(not result.path_faults for result in judged),
        "right_answer": sum(not result.answer_faults for result in judged),
        "passed": sum(result.status == "passed" for result in judged),
        "not_judged": len(results) - len(judged),
    }


def _row(result: QuestionResult) -> dict[str, Any]:
    answer = result.answer
    return {
        "id": result.question.id,
        "kind": result.question.kind,
        "question": result.question.question,
        "status": result.status,
        "path_faults": result.path_faults,
        "answer_faults": result.answer_faults,
        "tools": [use.name for use in answer.tools] if answer else [],
        "answer": answer.text if answer else "",
        "warnings": answer.warnings if answer else [],
        "error": result.error,
        "cost": from_micros(result.cost_micros),
    }
