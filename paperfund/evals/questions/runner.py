"""Puts the questions to the agent, on the rules or on a model, and says how each ended."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from paperfund.ask.agent import Agent
from paperfund.ask.reasoner import ASK, Inquiry, Reasoner, Seen
from paperfund.ask.setup import assemble
from paperfund.desk.review import Review
from paperfund.evals.questions.cases import QuestionCase
from paperfund.evals.questions.checks import answer_faults, path_faults
from paperfund.evals.questions.world import TOPICS, clock
from paperfund.evals.runner import INTERRUPTED, CaseResult, judged, not_judged, run_cases
from paperfund.fund.decisions.meeting import RULES
from paperfund.gateway import calls
from paperfund.gateway.errors import BadReply, ModelError
from paperfund.gateway.tool_loop import Turn
from paperfund.household.properties import apply
from paperfund.settings.loader import load_settings
from paperfund.settings.sections import ModelEntry, ModelsSection
from paperfund.stores.fund.calls import total
from paperfund.stores.private.database import open_private

ON_RULES = ModelsSection(default=ModelEntry(name=RULES))


def on_model(name: str, budget: Decimal, fund: Path | None) -> ModelsSection:
    """No fallbacks, whose answers would pass for this model's. The world's clock stands still, so a month is all."""
    models = load_settings(fund).file.models if fund else ModelsSection()
    changes = {"fallback": [], "budget_per_run": budget, "budget_per_month": budget}
    return models.for_role(ASK, name).model_copy(update=changes)


def run_questions(
    questions: Sequence[QuestionCase], models: ModelsSection, secrets: Mapping[str, str]
) -> Iterator[CaseResult]:
    """One at a time, and each in a conversation of its own. Nothing is kept, and nothing is traced."""
    with _agents(questions, models, secrets) as agents:
        yield from run_cases(questions, lambda question: _run_one(question, agents[question.about]))


@contextmanager
def _agents(
    questions: Sequence[QuestionCase], models: ModelsSection, secrets: Mapping[str, str]
) -> Iterator[dict[str, Agent]]:
    """Each has its own day and property records. They share one log of calls, and so one budget."""
    with TemporaryDirectory() as scratch, open_private(None, clock) as shared, ExitStack() as stack:
        agents = {}
        for about in dict.fromkeys(question.about for question in questions):
            setting = TOPICS[about]
            private = stack.enter_context(open_private(None, setting.clock))
            private.calls = shared.calls
            for record in setting.records():
                apply(record, private.properties)
            topic = setting.topic(Path(scratch))
            agents[about] = stack.enter_context(assemble(topic, models, secrets, private, setting.clock, about))
        for question in questions:
            question.require_tools(agents[question.about].toolbox.tools)
        yield agents


@dataclass(frozen=True)
class _ErrorRecorder:
    """The agent covers for a failed model with the tools' own words, which must not be scored as the model's."""

    reasoner: Reasoner
    errors: list[ModelError] = field(default_factory=list)

    def turn(self, inquiry: Inquiry, number: int, seen: Seen, *, is_last: bool) -> calls.AuthoredReply[Turn]:
        with self._recording():
            return self.reasoner.turn(inquiry, number, seen, is_last=is_last)

    def review(self, inquiry: Inquiry, seen: Seen, paragraphs: Sequence[str]) -> Review:
        with self._recording():
            result = self.reasoner.review(inquiry, seen, paragraphs)
        if result.repair_error and not isinstance(result.repair_error, BadReply):
            self.errors.append(result.repair_error)
        return result

    @contextmanager
    def _recording(self) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            self.errors.append(error)
            raise


def _run_one(question: QuestionCase, agent: Agent) -> CaseResult:
    before = total(agent.private.calls.attempts()).cost_micros
    try:
        result = _converse(question, agent)
    except KeyboardInterrupt:
        result = INTERRUPTED
    return replace(result, cost_micros=total(agent.private.calls.attempts()).cost_micros - before)


def _converse(question: QuestionCase, agent: Agent) -> CaseResult:
    recorder = _ErrorRecorder(agent.reasoner)
    for text in (*question.earlier, question.question):
        answer = replace(agent, reasoner=recorder).ask(text, question.id)
        if recorder.errors:
            return not_judged(recorder.errors)
    path, said = path_faults(question, answer), answer_faults(question, answer)
    if answer.model == RULES != agent.model:
        said["stand_in"] = "nothing that the model wrote was shown"
    shown = {"tools": [use.name for use in answer.tools], "answer": answer.text, "warnings": answer.warnings}
    return judged(path | said, answer, path_faults=path, answer_faults=said, **shown)
