"""Scores the prose checker, or the auditor, on labelled cases."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from paperfund.fund.analysis.facts import Fact
from paperfund.guardrails.grounding.api import read_facts
from paperfund.guardrails.grounding.prose.checker import ProseChecker
from paperfund.guardrails.grounding.verdicts import Verdict


@dataclass
class GroundingScore:
    """Counts, keyed by (whether the case is supported, the case's kind)."""

    cases: Counter[tuple[bool, str]] = field(default_factory=Counter)
    blocked: Counter[tuple[bool, str]] = field(default_factory=Counter)

    def add(self, cases: Iterable[dict[str, Any]], verdicts: Iterable[Verdict]) -> None:
        for case, verdict in zip(cases, verdicts, strict=True):
            self.cases[case["supported"], case["kind"]] += 1
            self.blocked[case["supported"], case["kind"]] += not verdict.supported

    def blocked_share(self, supported: bool) -> float:
        """Of unsupported cases this is the catch rate, and of supported ones the false-block rate."""
        kinds = [kind for kind in self.cases if kind[0] == supported]
        return sum(self.blocked[kind] for kind in kinds) / max(sum(self.cases[kind] for kind in kinds), 1)


def score_grounding() -> GroundingScore:
    score = GroundingScore()
    for facts, cases in case_groups("grounding"):
        score.add(cases, map(ProseChecker(facts).check, [case["text"] for case in cases]))
    return score


def case_groups(folder: str) -> Iterator[tuple[list[Fact], list[dict[str, Any]]]]:
    """Each set of facts with its cases. A line of a suite is either a named set ("sheet") or a case that names one."""
    for suite in sorted(files("paperfund.evals").joinpath("suites", folder).iterdir(), key=lambda file: file.name):
        lines = list(map(json.loads, suite.read_text(encoding="utf-8").splitlines()))
        for sheet in (line for line in lines if "text" not in line):
            yield read_facts(sheet["facts"]), [c for c in lines if "text" in c and c["sheet"] == sheet["sheet"]]
