"""The one loop that every text goes through: check, audit, repair once, withhold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from paperfund.desk.auditor import Auditor, AuditResult
from paperfund.desk.replies import as_argument
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import UNAUDITED, AuditTest, Passage, argued_passage
from paperfund.gateway.errors import ModelError
from paperfund.gateway.waits import Closed
from paperfund.guardrails.grounding.figures import ShownFigures
from paperfund.guardrails.grounding.gate import Fault, Gate, RejectedText
from paperfund.guardrails.grounding.planted_errors import AuditText


@dataclass(frozen=True)
class Draft:
    """A text after the checks in code. It must not be published while `to_audit` is set."""

    passage: Passage
    faults: tuple[Fault, ...] = ()
    subject: str = ""
    to_audit: str = ""
    written: Argument | None = None  # only if its writer may be asked to repair it

    @property
    def heard(self) -> Passage:
        """The passage as later roles in the same meeting see it."""
        return Passage(withheld=tuple(sorted({fault.kind for fault in self.faults}))) if self.faults else self.passage


class Blocked(NamedTuple):
    kind: str
    words: str
    repaired: bool


@dataclass(frozen=True)
class Review:
    passages: dict[str, Passage]  # fit to publish, by name
    blocked: dict[str, list[Blocked]]
    tests: tuple[AuditTest, ...] = ()
    repair_error: ModelError | None = None  # the error that made the repair fail


Repair = Callable[[Mapping[str, RejectedText]], Mapping[str, Draft]]


def model_draft(gate: Gate, shown: ShownFigures, written: Argument | str, subject: str = "") -> Draft:
    passage, faults = gate.check(as_argument(written), shown, subject)
    return Draft(passage, faults, subject, passage.prose, as_argument(written))


def review(drafts: Mapping[str, Draft], auditor: Auditor | None = None, repair: Repair | None = None) -> Review:
    """Raises ModelError if there are views to audit and the auditor does not answer. An unrepaired text is withheld."""
    findings = _audit(drafts, auditor, "write", ())
    first, tests, repair_error = _judged(drafts, findings), findings.tests, None
    flawed = {
        name: RejectedText(d.written, d.faults) for name, d in first.items() if d.faults and d.written is not None
    }
    second: dict[str, Draft] = {}
    if repair and flawed and findings.trusted:
        try:
            repaired = {name: replace(draft, written=None) for name, draft in repair(flawed).items()}
            findings = _audit(repaired, auditor, "repair", tests)
            second, tests = _judged(repaired, findings), tests + findings.tests
        except Closed:
            raise
        except ModelError as error:
            repair_error = error

    final, blocked = first | second, {}
    for name, draft in final.items():
        faults = dict.fromkeys((fault.kind, fault.words) for fault in (*first[name].faults, *draft.faults))
        blocked[name] = [Blocked(kind, words, repaired=not draft.faults) for kind, words in faults]
        if UNAUDITED in draft.heard.withheld:
            blocked[name].append(Blocked(UNAUDITED, draft.to_audit, repaired=False))
    return Review({name: draft.heard for name, draft in final.items()}, blocked, tests, repair_error)


def _audit(
    drafts: Mapping[str, Draft], auditor: Auditor | None, purpose: str, earlier_tests: tuple[AuditTest, ...]
) -> AuditResult:
    """A text that code has blocked is audited only if it can be repaired, so that the repair covers every fault."""
    texts = {
        name: AuditText(draft.subject, draft.to_audit)
        for name, draft in drafts.items()
        if draft.to_audit and (draft.written is not None or not draft.faults)
    }
    if not texts:
        return AuditResult({}, ())
    if not auditor:
        raise ModelError("A model wrote views, and no model is set to audit them. Set audit under [models].")
    return auditor.audit(texts, purpose, [test.model for test in earlier_tests if not test.passed])


def _judged(drafts: Mapping[str, Draft], findings: AuditResult) -> dict[str, Draft]:
    judged = {}
    for name, draft in drafts.items():
        passage = draft.passage
        if draft.to_audit and not findings.trusted:
            passage = argued_passage(Passage(withheld=(UNAUDITED,)), passage.sentences())
        judged[name] = replace(draft, passage=passage, faults=(*draft.faults, *findings.faults.get(name, ())))
    return judged
