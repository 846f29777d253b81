"""The eval suites as reports, and the stored thresholds that the offline ones must hold."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from typing import Any

from paperfund.evals.auditor import open_auditor
from paperfund.evals.desk.runner import ScenarioResult, run_on_rules
from paperfund.evals.desk.scenarios import load_scenarios
from paperfund.evals.grounding import GroundingScore, score_grounding, sheets_in
from paperfund.evals.model import ModelUnderTest
from paperfund.evals.retrieval import score_retrieval
from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.money import from_micros
from paperfund.gateway.errors import ModelError


@dataclass(frozen=True)
class Report:
    suite: str
    about: str  # who or what was measured, and on what; it goes wherever the figures go
    measures: dict[str, float]
    rows: list[dict[str, Any]]
    problems: list[str]  # drops below the thresholds, or why a model's results are not whole
    more: dict[str, Any] = field(default_factory=dict)


def stored_thresholds() -> dict[str, Any]:
    return tomllib.loads(files("paperfund.evals").joinpath("suites", "thresholds.toml").read_text(encoding="utf-8"))


def grounding_report(thresholds: Mapping[str, Any]) -> Report:
    measures, rows = _grounding_results(score_grounding())
    about = "The prose checker on the model-labelled cases that it was built on. It does far worse on new text."
    return Report("grounding", about, measures, rows, drops(measures, thresholds))


def auditor_report(candidate: ModelUnderTest) -> Report:
    """A text that was withheld only because the auditor missed a planted one counts as blocked, as in a fund."""
    score, problems = GroundingScore(), []
    with open_auditor(candidate) as auditor:
        try:
            for facts, cases in sheets_in("grounding"):
                score.add(cases, auditor.verdicts([case["text"] for case in cases], facts))
        except ModelError as error:
            problems.append(f"Only {score.cases.total():,} cases were judged. {error}")
        more = {"auditor": candidate.model.name} | candidate.spending(auditor.cost_micros)
    measures, rows = _grounding_results(score)
    measures["planted"] = sum(test.planted for test in auditor.tests)
    measures["planted_caught"] = sum(test.caught for test in auditor.tests)
    about = f"The auditor on model-labelled cases, as {candidate.label}."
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


def retrieval_report(thresholds: Mapping[str, Any]) -> Report:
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


def rules_report(thresholds: Mapping[str, Any]) -> Report:
    results = list(run_on_rules(load_scenarios()))
    measures, faults = _tally(results), new_faults({r.scenario: r.faults for r in results}, thresholds)
    about = "The scenarios on the rules desk: plain arithmetic, and no model."
    return Report("desk", about, measures, _rows(results), drops(measures, thresholds) + faults, {"desk": RULES})


def model_report(candidate: ModelUnderTest, results: Sequence[ScenarioResult]) -> Report:
    """The thresholds are the rules desk's, so a model's failed check is a result and not a drop."""
    problems = [f"{result.scenario} was not judged. {result.error}" for result in results if result.error]
    more = {"desk": candidate.model.name} | candidate.spending(sum(result.cost_micros for result in results))
    return Report("desk", f"The scenarios on {candidate.label}.", _tally(results), _rows(results), problems, more)


def drops(measures: Mapping[str, float], thresholds: Mapping[str, Any]) -> list[str]:
    floors, ceilings = thresholds.get("at_least", {}).items(), thresholds.get("at_most", {}).items()
    low = [f"{name} is {measures[name]:.4g}, under {floor}" for name, floor in floors if measures[name] < floor]
    return low + [f"{name} is {measures[name]:.4g}, over {most}" for name, most in ceilings if measures[name] > most]


def new_faults(failed: Mapping[str, Iterable[str]], thresholds: Mapping[str, Any]) -> list[str]:
    """By name, or one case could break unseen while another was mended."""
    known = thresholds["known_faults"]
    return [f"{name} now fails {c}" for name, checks in failed.items() for c in checks if c not in known.get(name, ())]


def _tally(results: Sequence[ScenarioResult]) -> dict[str, float]:
    counts = Counter(result.status for result in results)
    passed, failed = counts["passed"], counts["failed"]
    return {"scenarios": len(results), "passed": passed, "failed": failed, "not_judged": len(results) - passed - failed}


def _rows(results: Sequence[ScenarioResult]) -> list[dict[str, Any]]:
    return [
        {
            "scenario": result.scenario,
            "status": result.status,
            "checks": list(result.checks),
            "faults": result.faults,
            "error": result.error,
            "cost": from_micros(result.cost_micros),
        }
        for result in results
    ]
