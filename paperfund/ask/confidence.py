"""How far an answer can be trusted, and what its reader should be warned of."""

from dataclasses import dataclass
from datetime import date

from paperfund.ask.answers import Status
from paperfund.ask.graph import AgentState
from paperfund.ask.tools.evidence import Evidence
from paperfund.fund.decisions.meeting import RULES
from paperfund.gateway.tools import Observation

LOW_CONFIDENCE = 0.7
_FRESH_DAYS = 4  # a long weekend
_GAPS, _UNFINISHED, _REPAIRED = 0.85, 0.6, 0.9


@dataclass(frozen=True)
class Confidence:
    status: Status
    confidence: float
    warnings: list[str]


def assess(state: AgentState, today: date) -> Confidence:
    """Confidence is the product of two shares: of the tools, and of the gate. Old prices are dated, and not wrong."""
    checked, seen = state["checked"], state["seen"]
    results, failures = [each.result for each in seen if each.result], _unmended(seen)
    warnings = [f"The {each.tool} tool failed. {each.error}" for each in failures]
    warnings += [warning for result in results for warning in result.warnings]
    tools = len(results) / (len(results) + len(failures)) if seen else 1
    tools *= _GAPS if any(result.warnings for result in results) else 1

    oldest = min((result.as_of for result in results if result.is_current), default=today)
    if (today - oldest).days > _FRESH_DAYS:
        warnings.append(f"These figures are from {oldest}.")

    gate = _REPAIRED if checked.claims_blocked else 1.0
    if checked.withheld:
        kinds = ", ".join(sorted({kind for passage in checked.withheld for kind in passage.withheld}))
        warnings.append(f"Part of the answer was withheld by the fact check ({kinds.replace('_', ' ')}).")
        gate = min(len(checked.passages) / (len(checked.passages) + len(checked.withheld)), _REPAIRED)
    if state["trouble"]:
        warnings.append(state["trouble"])
    if is_a_stand_in := bool(state["trouble"]) or checked.author != state["author"]:
        gate = _UNFINISHED
        warnings += ["The wording is the tools' own, and may not meet your question."] * bool(checked.passages)

    status: Status = "partial" if failures or checked.withheld or is_a_stand_in else "answered"
    if state["turn"].question and checked.passages and not (checked.withheld or is_a_stand_in):
        status = "question"
    elif not checked.passages or not (results or any(passage.citations for passage in checked.passages)):
        status = "unanswered"
        if checked.passages and checked.author != RULES:
            warnings.append("No tool gave anything for this answer, so it does not rest on the figures.")
    confidence = round(tools * gate, 2) if status in ("answered", "partial") else 0
    if 0 < confidence < LOW_CONFIDENCE:
        warnings.append("Confidence is low: check this before you rely on it.")
    return Confidence(status, confidence, list(dict.fromkeys(warnings)))


def _unmended(seen: list[Observation[Evidence]]) -> list[Observation[Evidence]]:
    """A call with malformed arguments does not count once the same tool has answered."""
    return [
        each
        for number, each in enumerate(seen)
        if each.error and not (each.was_malformed and any(o.tool == each.tool and o.result for o in seen[number:]))
    ]
