"""The eval suites as reports, and the stored thresholds that the offline ones must hold."""

import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from typing import Any, get_args

from paperfund.evals.auditor import open_auditor
from paperfund.evals.desk.scenarios import Scenario
from paperfund.evals.grounding import GroundingScore, case_groups, score_grounding
from paperfund.evals.model import ModelUnderTest
from paperfund.evals.questions.cases import Kind, QuestionCase
from paperfund.evals.retrieval import score_retrieval
from paperfund.evals.runner import CaseResult
from paperfund.fund.decisions.meeting import RULES
from paperfund.gateway.errors import ModelError

Thresholds = Mapping[str, Any]  # empty for a model or a user's own cases, where a failed check is not a regression

_ROUTER = "the keyword router: rules, and no model"


@dataclass(frozen=True)
class Report:
    suite: str
    about: str  # what was measured, and on which cases; always shown with the figures
    measures: Mapping[str, float]
    rows: list[dict[str, Any]]
    problems: list[str]  # drops below the thresholds, or why a model's results are incomplete
    more: dict[str, Any] = field(default_factory=dict)


def stored_thresholds() -> dict[str, Any]:
    return tomllib.loads(files("paperfund.evals").joinpath("suites", "thresholds.toml").read_text(encoding="utf-8"))


def grounding_report(thresholds: Thresholds) -> Report:
    measures, rows = _grounding_results(score_grounding())
    about = "The prose checker on the model-labelled cases that it was built on. It does far worse on new text."
    return Report("grounding", about, measures, rows, drops(measures, thresholds))


def auditor_report(tested: ModelUnderTest) -> Report:
    """A text that was withheld only because the auditor missed a planted one counts as blocked, as in a fund."""
    score, problems = GroundingScore(), []
    with open_auditor(tested) as auditor:
        try:
            for facts, cases in case_groups("grounding"):
                score.add(cases, auditor.verdicts([case["text"] for case in cases], facts))
        except ModelError as error:
            problems.append(f"Only {score.cases.total():,} cases were judged. {error}")
        more = {"auditor": tested.model.name} | tested.spending(auditor.cost_micros)
    measures, rows = _grounding_results(score)
    measures["planted"] = sum(test.planted for test in auditor.tests)
    measures["planted_caught"] = sum(test.caught for test in auditor.tests)
    about = f"The auditor on model-labelled cases, as {tested.label}."
    return Report("grounding", about, measures, rows, problems, more)


def _grounding_results(score: GroundingScore) -> tuple[dict[str, float], list[dict[str, Any]]]:
    rows: list[dict[str, Any]] = [
        {"kind": kind, "supported": supported, "cases": cases, "blocked": score.blocked[supported, kind]}
        for (supported, kind), cases in sorted(score.cases.items())
    ]
    measures = {
        "cases": score.cases.total(),
        "caught": score.blocked_share(supported=False),
        "caught_of_worst_kind": min((row["blocked"] / row["cases"] for row in rows if not row["supported"]), default=0),
        "wrongly_blocked": score.blocked_share(supported=True),
    }
    return measures, rows


def retrieval_report(thresholds: Thresholds) -> Report:
    scores = {
        "chunked": score_retrieval("hashing", chunked=True),
        "chunked_by_file": score_retrieval("hashing", chunked=True, by_file=True),
        "whole": score_retrieval("hashing", chunked=False),
    }
    measures = {f"{how}_{name}": value for how, score in scores.items() for name, value in asdict(score).items()}
    rows = [{"documents": how} | asdict(score) for how, score in scores.items()]
    about = (
        "Memory search with the hashing embedder, on model-labelled questions. "
        "Chunked must find the right passage; the other two, only the right file."
    )
    return Report("retrieval", about, measures, rows, drops(measures, thresholds))


def desk_report(
    scenarios: Sequence[Scenario], results: Sequence[CaseResult], tested: ModelUnderTest | None, thresholds: Thresholds
) -> Report:
    named = [(scenario.name, result) for scenario, result in zip(scenarios, results, strict=True)]
    rows = [{"scenario": name, "checks": [], "faults": result.faults} | result.row() for name, result in named]
    counts = Counter(result.status if result.is_judged else "not_judged" for result in results)
    measures = {"scenarios": len(results)} | {status: counts[status] for status in ("passed", "failed", "not_judged")}
    about = f"The scenarios on {tested.label if tested else 'the rules desk: plain arithmetic, and no model'}."
    return Report(
        "desk", about, measures, rows, _problems(named, measures, thresholds), _author("desk", tested, results)
    )


def questions_report(
    cases: Sequence[QuestionCase], results: Sequence[CaseResult], tested: ModelUnderTest | None, thresholds: Thresholds
) -> Report:
    named = {case.id: result for case, result in zip(cases, results, strict=True)}
    blank = {"path_faults": {}, "answer_faults": {}, "tools": [], "answer": "", "warnings": []}
    rows = [{"id": c.id, "kind": c.kind, "question": c.question} | blank | named[c.id].row() for c in cases]
    kinds = {kind: [named[case.id] for case in cases if case.kind == kind] for kind in get_args(Kind)}
    more = _author("answered_by", tested, results) | {"by_kind": {k: _tally(each) for k, each in kinds.items() if each}}
    about = f"The questions on {tested.label}." if tested else f"Your questions on {_ROUTER}."
    if thresholds:
        about = f"Model-labelled questions on {_ROUTER}. It was built on them, so expect it to do worse on new ones."
    return Report(
        "questions", about, _tally(results), rows, _problems(list(named.items()), _tally(results), thresholds), more
    )


def drops(measures: Mapping[str, float], thresholds: Thresholds) -> list[str]:
    floors, ceilings = thresholds.get("at_least", {}).items(), thresholds.get("at_most", {}).items()
    low = [f"{name} is {measures[name]:.4g}, under {floor}" for name, floor in floors if measures[name] < floor]
    return low + [f"{name} is {measures[name]:.4g}, over {most}" for name, most in ceilings if measures[name] > most]


def _problems(
    results: list[tuple[str, CaseResult]], measures: Mapping[str, float], thresholds: Thresholds
) -> list[str]:
    problems = [f"{name} was not judged. {result.error}" for name, result in results if result.error]
    if not thresholds:
        return problems
    # Compared case by case, since totals would hide one case breaking while another is fixed.
    known = thresholds["known_faults"]
    new = [f"{name} now fails {c}" for name, r in results for c in r.faults if c not in known.get(name, ())]
    return problems + drops(measures, thresholds) + new


def _author(key: str, tested: ModelUnderTest | None, results: Sequence[CaseResult]) -> dict[str, Any]:
    return {key: tested.model.name} | tested.spending(sum(r.cost_micros for r in results)) if tested else {key: RULES}


def _tally(results: Sequence[CaseResult]) -> dict[str, float]:
    judged = [result for result in results if result.is_judged]
    return {
        "questions": len(results),
        "right_path": sum(not result.details["path_faults"] for result in judged),
        "right_answer": sum(not result.details["answer_faults"] for result in judged),
        "passed": sum(result.status == "passed" for result in judged),
        # Worse than a refusal: it gave an answer, which lacks the right figure or says what it must not.
        "wrong": sum(r.output.status in ("answered", "partial") and bool(r.details["answer_faults"]) for r in judged),
        "not_judged": len(results) - len(judged),
    }
