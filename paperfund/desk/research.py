"""A research report by models: a researcher with a few look-ups, a bull, a bear and an editor, and then the audit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import Template
from typing import Protocol

from paperfund.desk.auditor import Auditor
from paperfund.desk.briefing_text import Page, research_view
from paperfund.desk.model_desk import ask_for_repair
from paperfund.desk.prompt_builder import argument_rules, prompt_file, repair_task
from paperfund.desk.replies import MOST_CLAIMS, CaseReply, ConclusionReply, LookUpKind, ResearchReply, is_blank
from paperfund.desk.review import Draft, model_draft, review
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import AUDIT, DEBATERS, Passage
from paperfund.fund.decisions.report import Conclusion, Report, Topic
from paperfund.gateway.calls import Asker, AuthoredReply, CallKey, Prompt, ReplyT
from paperfund.gateway.errors import ModelError
from paperfund.gateway.output_schema import OutputSchema
from paperfund.guardrails.grounding.claims.conditions import MOST_CONDITIONS
from paperfund.guardrails.grounding.figures import ShownFigures
from paperfund.guardrails.grounding.gate import Gate, RejectedText

RESEARCHER, EDITOR = "researcher", "editor"
# A typical report's calls. A repair of the conclusion adds two.
USUAL_CALLS = (RESEARCHER, RESEARCHER, RESEARCHER, *DEBATERS, EDITOR, AUDIT)
MOST_CALLS = 10

_TURNS, _LOOK_UPS, _FINDINGS, _POINTS = 3, 10, 10, 4
RESEARCH_SCHEMA = OutputSchema(
    ResearchReply, longest={"look_ups": _LOOK_UPS, "findings": _FINDINGS, "evidence": MOST_CLAIMS}
)
_CASE = OutputSchema(CaseReply, longest={"points": _POINTS, "evidence": MOST_CLAIMS})
_CONCLUSION = OutputSchema(ConclusionReply, longest={"evidence": MOST_CLAIMS, "wrong_if": MOST_CONDITIONS})


class Facts(Protocol):
    briefing: Briefing  # it grows with each look-up
    looked_up: list[str]

    def look_up(self, kind: LookUpKind, query: str) -> None: ...


@dataclass
class CountedCalls:
    """Reports each call as it begins, and refuses one past the limit."""

    gateway: Asker
    on_call: Callable[[str], None]
    made: int = 0

    def ask(
        self, key: CallKey, prompt: Prompt, schema: OutputSchema[ReplyT], after: Sequence[str] = ()
    ) -> AuthoredReply[ReplyT]:
        if self.made == MOST_CALLS:
            raise ModelError(f"A report takes at most {MOST_CALLS} calls. Try again, or with another model.")
        self.made += 1
        self.on_call(key.role)
        return self.gateway.ask(key, prompt, schema, after)

    def fits(self, role: str, prompt: Prompt, schema: OutputSchema[ReplyT]) -> bool:
        return self.gateway.fits(role, prompt, schema)


@dataclass
class ResearchDesk:
    facts: Facts
    gateway: Asker
    scope: str
    _drafts: dict[str, Draft] = field(default_factory=dict)
    _authors: list[str] = field(default_factory=list)

    def write(self) -> Report:
        topics = self._research()
        cases = {side: self._argue(side) for side in DEBATERS}
        reply = self._ask(EDITOR, prompt_file("conclusion"), _CONCLUSION)
        briefing, heard, material = self.facts.briefing, self._page(), self._page(with_heard=False)
        self._drafts |= {name: self._draft(getattr(reply, name)) for name in ("conclusion", "objection")}

        def repair(flawed: Mapping[str, RejectedText]) -> dict[str, Draft]:
            key, prompt = (
                CallKey(self.scope, EDITOR, purpose="repair"),
                Prompt(self._rules, repair_task(heard.text, flawed)),
            )
            return {
                name: self._draft(each) for name, each in ask_for_repair(self.gateway, key, prompt, [*flawed]).items()
            }

        shown, currency = list((heard.facts | material.facts).values()), briefing.mandate.currency
        auditor = Auditor(self.gateway, self.scope, material.text, shown, briefing.metrics, currency)
        result = review(self._drafts, auditor, repair)
        passages, stands = result.passages, bool(result.passages["conclusion"].prose)
        wrong_if, _ = Gate.of(briefing).conditions(reply.wrong_if, briefing.tickers[0], briefing.mandate.benchmark)
        probability = reply.probability if stands and 0 <= reply.probability <= 1 else None
        return Report(
            tuple(dict.fromkeys(self._authors)),
            tuple((topic, passages[name]) for name, topic in topics.items()),
            tuple(passages[name] for name in cases["bull"]),
            tuple(passages[name] for name in cases["bear"]),
            Conclusion(passages["conclusion"], passages["objection"], probability, wrong_if if stands else ()),
            result.tests,
        )

    def prompt(self, job: str) -> Prompt:
        return Prompt(self._rules, f"{self._page().text}\n\n# Your job\n\n{job}")

    def _research(self) -> dict[str, Topic]:
        left = _LOOK_UPS
        for turn in range(1, _TURNS + 1):
            left = 0 if turn == _TURNS else left
            offer = Template(prompt_file("look_ups")).substitute(left=left) if left else "No look-up is left."
            reply = self._ask(
                RESEARCHER, Template(prompt_file(RESEARCHER)).substitute(look_ups=offer), RESEARCH_SCHEMA, turn
            )
            if not (asked := reply.look_ups[:left]):
                break
            left -= len(asked)
            for each in asked:
                self.facts.look_up(each.kind, each.query)
        named = {f"researcher {n}": each for n, each in enumerate(reply.findings[:_FINDINGS], start=1)}
        kept = self._keep({name: Argument(evidence=each.evidence, view=each.view) for name, each in named.items()})
        return {name: named[name].topic for name in kept}

    def _argue(self, side: str) -> list[str]:
        points = self._ask(side, prompt_file(f"research_{side}"), _CASE).points[:_POINTS]
        return self._keep({f"{side} {number}": point for number, point in enumerate(points, start=1)})

    def _keep(self, written: Mapping[str, Argument | str]) -> list[str]:
        """As on the desk, only the decision's texts are repaired."""
        drafts = {
            name: replace(self._draft(each), written=None) for name, each in written.items() if not is_blank(each)
        }
        self._drafts |= drafts
        return list(drafts)

    def _ask(self, role: str, job: str, schema: OutputSchema[ReplyT], turn: int = 1) -> ReplyT:
        reply = self.gateway.ask(CallKey(self.scope, role, turn), self.prompt(job), schema)
        self._authors.append(reply.model)
        return reply.value

    def _draft(self, written: Argument | str) -> Draft:
        briefing = self.facts.briefing
        shown = ShownFigures(list(self._page(with_heard=False).facts.values()), [self._rules])
        return model_draft(Gate.of(briefing), shown, written, briefing.tickers[0])

    def _page(self, *, with_heard: bool = True) -> Page:
        heard: dict[str, Passage] = {name: draft.heard for name, draft in self._drafts.items() if with_heard}
        return research_view(self.facts.briefing, self.facts.looked_up, heard)

    @property
    def _rules(self) -> str:
        arguments = argument_rules(self.facts.briefing.tickers[0], "one to four", "two to four plain sentences")
        return Template(prompt_file("research")).substitute(arguments=arguments)
