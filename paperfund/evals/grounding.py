"""Scores the gate on labelled cases."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from paperfund.guardrails.grounding.gate import Gate
from paperfund.guardrails.grounding.public import read_facts


@dataclass
class GroundingScore:
    """Counts by whether a case is supported, and its kind."""

    cases: Counter[tuple[bool, str]] = field(default_factory=Counter)
    blocked: Counter[tuple[bool, str]] = field(default_factory=Counter)

    def blocked_share(self, supported: bool) -> float:
        """Of unsupported cases this is the catch rate, and of supported ones the false-block rate."""
        kinds = [kind for kind in self.cases if kind[0] == supported]
        return sum(self.blocked[kind] for kind in kinds) / sum(self.cases[kind] for kind in kinds)


def score_grounding() -> GroundingScore:
    score = GroundingScore()
    for suite in files("paperfund.evals").joinpath("suites", "grounding").iterdir():
        for case, gate in cases_in(suite):
            score.cases[case["supported"], case["kind"]] += 1
            score.blocked[case["supported"], case["kind"]] += not gate.check(case["text"]).supported
    return score


def cases_in(suite: Traversable) -> Iterator[tuple[dict[str, Any], Gate]]:
    """A line is a named sheet of facts, or a case on an earlier sheet."""
    gates: dict[str, Gate] = {}
    for line in map(json.loads, suite.read_text(encoding="utf-8").splitlines()):
        if "text" in line:
            yield line, gates[line["sheet"]]
        else:
            gates[line["sheet"]] = Gate(read_facts(line["facts"]))
