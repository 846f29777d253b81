"""Puts the questions to the agent, on the rules or on a model, and says how each ended."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from paperfund.ask.agent import Agent
from paperfund.ask.answers import Answer
from paperfund.ask.reasoner import ASK, Inquiry, Reasoner, Seen
from paperfund.ask.setup import assemble
from paperfund.desk.review import Review
from paperfund.evals.desk.runner import Status
from paperfund.evals.questions.cases import QuestionCase
from paperfund.evals.questions.checks import answer_faults, path_faults
from paperfund.evals.questions.world import TOPICS, clock
from paperfund.fund.decisions.meeting import RULES
from paperfund.gateway import calls
from paperfund.gateway.errors import BadReply, BudgetExceeded, ModelError
from paperfund.gateway.tool_loop import Turn
from paperfund.household.properties import apply
from paperfund.settings import ModelEntry, ModelsSection, load_settings
from paperfund.stores.fund.calls import total
from paperfund.stores.private.database import open_private

ON_RULES = ModelsSection(default=ModelEntry(name=RULES))
# A wrong key or a dead server would fail every question, each after its retries.
_FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class QuestionResult:
    question: QuestionCase
    status: Status
    answer: Answer | None = None  # none unless it was judged
    path_faults: dict[str, str] = field(default_factory=dict)
    answer_faults: dict[str, str] = field(default_factory=dict)
    error: str = ""
    cost_micros: int = 0


def on_model(name: str, budget: Decimal, fund: Path | None) -> ModelsSection:
    """No fallbacks, whose answers would pass for this model's. The world's clock stands still, so a month is all."""
    models = load_settings(fund).file.models if fund else ModelsSection()
    changes = {"fallback": [], "budget_per_run": budget, "budget_per_month": budget}
    return models.for_role(ASK, name).model_copy(update=changes)


def run_questions(
    questions: Sequence[QuestionCase], models: ModelsSection, secrets: Mapping[str, str]
) -> Iterator[QuestionResult]:
    """One at a time, and each in a conversation of its own. Nothing is kept, and nothing is traced."""
    failures, ended = 0, False
    with _agents(questions, models, secrets) as agents:
        for question in questions:
            result = QuestionResult(question, "not_run") if ended else _run_one(question, agents[question.about])
            failures = failures + 1 if result.status == "model_failure" else 0
            ended = result.status in ("budget_spent", "not_run") or failures == _FAILURES_IN_A_ROW
            yield result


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
class _Watched:
    """The agent covers for a failed model with the tools' own words, which must not be scored as the model's."""

    reasoner: Reasoner
    errors: list[ModelError] = field(default_factory=list)

    def turn(self, inquiry: Inquiry, number: int, seen: Seen, *, is_last: bool) -> calls.AuthoredReply[Turn]:
        with self._watching():
            return self.reasoner.turn(inquiry, number, seen, is_last=is_last)

    def review(self, inquiry: Inquiry, seen: Seen, paragraphs: Sequence[str]) -> Review:
        with self._watching():
            result = self.reasoner.review(inquiry, seen, paragraphs)
        if result.setback and not isinstance(result.setback, BadReply):
            self.errors.append(result.setback)
        return result

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            self.errors.append(error)
            raise


def _run_one(question: QuestionCase, agent: Agent) -> QuestionResult:
    before = total(agent.private.calls.attempts()).cost_micros
    try:
        result = _converse(question, agent)
    except KeyboardInterrupt:
        result = QuestionResult(question, "not_run", error="It was interrupted.")
    return replace(result, cost_micros=total(agent.private.calls.attempts()).cost_micros - before)


def _converse(question: QuestionCase, agent: Agent) -> QuestionResult:
    watched = _Watched(agent.reasoner)
    for text in (*question.earlier, question.question):
        answer = replace(agent, reasoner=watched).ask(text, question.id)
        if any(isinstance(error, BudgetExceeded) for error in watched.errors):
            return QuestionResult(question, "budget_spent", error="Its next request could have passed --budget.")
        if watched.errors:
            return QuestionResult(question, "model_failure", error=str(watched.errors[0]))
    path, said = path_faults(question, answer), answer_faults(question, answer)
    if answer.model == RULES != agent.model:
        said["stand_in"] = "nothing that the model wrote was shown"
    return QuestionResult(question, "failed" if path or said else "passed", answer, path, said)
