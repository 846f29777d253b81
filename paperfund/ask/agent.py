"""The agent that every face talks to."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import takewhile
from uuid import uuid4

from paperfund.ask.answers import Answer, CitedSpan, Paragraph, ProgressEvent, Proposal, SourceFact, ToolUse
from paperfund.ask.audience import Audience
from paperfund.ask.confidence import assess
from paperfund.ask.forms.fields import has_form
from paperfund.ask.forms.filled import FilledForm
from paperfund.ask.graph import AgentContext, AgentState, CheckedAnswer, run_agent_loop
from paperfund.ask.reasoner import Inquiry, Reasoner
from paperfund.ask.tools.evidence import Evidence
from paperfund.ask.tools.planning import warn_of_guesses
from paperfund.ask.tools.properties import CHANGE_PROPERTY, PROPERTIES, RecordWrite
from paperfund.ask.user_figures import stated_figures
from paperfund.fund.analysis.facts import show_value
from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.money import from_micros
from paperfund.gateway.tools import Toolbox
from paperfund.gateway.tracing import Tracer
from paperfund.stores.fund.calls import total
from paperfund.stores.fund.record import Clock
from paperfund.stores.private.conversations import Asker, Exchange
from paperfund.stores.private.database import PrivateStore

MAX_QUESTION = 2000
REMEMBERED = 6

_NOT_WAITING = "That change is not waiting: it is done, declined, or too old. Ask for it again."
_WITHDRAWN = "That change is not waiting: a newer proposal on the same record withdrew it."


@dataclass(frozen=True)
class Agent:
    """Safe to share between threads."""

    subject: str  # what it answers about, as a page may call it
    model: str
    toolbox: Toolbox[Evidence]
    reasoner: Reasoner
    private: PrivateStore
    tracer: Tracer
    currency: Callable[[], str]
    today: Callable[[], date]  # of what is asked about: a fund's is its last day
    clock: Clock
    writers: Mapping[str, Callable[[str], str]]  # each carries out a confirmed entry, and says what it did
    is_a_backtest: bool  # which has ended, so its figures do not grow old
    audience: Audience

    @property
    def offers_property(self) -> bool:
        return PROPERTIES in self.toolbox.tools

    def ask(
        self,
        question: str,
        conversation: str | None = None,
        on_step: Callable[[ProgressEvent], None] = lambda step: None,
        visitor: str = "",
    ) -> Answer:
        if not question.strip() or len(question) > MAX_QUESTION:
            raise BadInput(f"A question needs from 1 to {MAX_QUESTION:,} characters, and this has {len(question):,}.")
        return self._answer(question, conversation, self.audience.asker(visitor), on_step)

    def submit(
        self, tool: str, values: Mapping[str, str], conversation: str | None = None, visitor: str = ""
    ) -> Answer:
        """Answers a filled form with no model. One that is refused raises FormError, and is not kept."""
        if tool == CHANGE_PROPERTY and self.offers_property and tool not in self.writers:
            raise BadInput("This server only reads. To change a record here, start it with --allow-writes.")
        if not has_form(tool) or tool not in self.toolbox.tools:
            raise BadInput("There is no such form here. /forms lists the calculators.")
        filled = FilledForm.checked(self.toolbox.tools[tool], values)
        return self._answer(filled.heading, conversation, self.audience.asker(visitor), lambda step: None, filled)

    def _answer(
        self,
        question: str,
        conversation: str | None,
        asker: Asker,
        on_step: Callable[[ProgressEvent], None],
        filled: FilledForm | None = None,
    ) -> Answer:
        started, now, conversation = time.monotonic(), self.clock(), conversation or uuid4().hex
        question, scope = question.strip().encode(errors="replace").decode(), self.audience.new_scope()
        earlier = [] if filled else self._earlier(asker, conversation)
        stated = stated_figures([*(each.question for each in earlier), question], now.date(), self.currency())
        with self.tracer.span("question") as trace:
            inquiry = Inquiry(scope, question, earlier, stated, self.today())
            state = run_agent_loop(inquiry, AgentContext(filled or self.reasoner, self.toolbox, self.tracer, on_step))
        results = [each.result for each in state["seen"] if each.result]
        if not filled:
            warn_of_guesses(stated, results)
        checked, assessment, spend = (
            state["checked"],
            assess(state, inquiry.today if self.is_a_backtest else now.date()),
            total(self.private.calls.attempts(scope)),
        )
        answer_id = trace.trace_id or uuid4().hex
        answer = Answer(
            trace_id=answer_id,
            conversation=conversation,
            question=question,
            status=assessment.status,
            text="\n".join(passage.text for passage in checked.passages),
            paragraphs=[
                Paragraph(
                    text=p.text,
                    spans=[CitedSpan(start=c.start, end=c.end, fact_ids=list(c.fact_ids)) for c in p.citations],
                )
                for p in checked.passages
            ],
            citations=list(_citations(checked, stated.currency)),
            reading=state.get("reading", ""),
            suggestions=state.get("suggestions", []),
            confidence=assessment.confidence,
            warnings=list(map(self.audience.fit_to_show, assessment.warnings)),
            claims_blocked=checked.claims_blocked,
            tools=[
                ToolUse(name=each.tool, ok=not each.error, seconds=round(each.seconds, 3)) for each in state["seen"]
            ],
            worksheets=[result.worksheet for result in results if result.worksheet],
            proposal=self._proposal(state, answer_id),
            model=checked.author,
            input_tokens=spend.input_tokens,
            output_tokens=spend.output_tokens,
            cost=from_micros(spend.cost_micros),
            seconds=round(time.monotonic() - started, 3),
        )
        self._keep(question, answer, asker, filled.form.tool if filled else "", traced=trace.trace_id is not None)
        return answer

    def confirm(self, proposal_id: str, *, confirmed: bool) -> str:
        """The user's own step. No tool leads here."""
        proposals, target = self.private.proposals, self.audience.target
        found = proposals.find(proposal_id, target)
        if (
            not found
            or found.action not in self.writers
            or not proposals.take(proposal_id, target, confirmed=confirmed)
        ):
            raise BadInput(_WITHDRAWN if found and found.status == "withdrawn" else _NOT_WAITING)
        try:
            outcome = self.writers[found.action](found.entry) if confirmed else "Nothing was changed."
        except Exception as error:
            proposals.settle(proposal_id, str(error) if isinstance(error, FundError) else "", failed=True)
            raise
        proposals.settle(proposal_id, outcome)
        return outcome

    def rate(self, trace_id: str, helpful: bool, comment: str = "") -> None:
        """The comment stays in the private database, since it may name a holding."""
        if not (exchange := self.private.conversations.rate(trace_id, helpful, comment, self.audience.counted)):
            raise BadInput("There is no answer with that trace_id.")
        if exchange.traced:
            self.tracer.score_trace(trace_id, "helpful", int(helpful))

    def _earlier(self, asker: Asker, conversation: str) -> list[Exchange]:
        """A form's heading is no question, so the router is shown neither it nor what it has superseded."""
        earlier = self.private.conversations.recent(asker, conversation, REMEMBERED)
        return list(takewhile(lambda each: not each.form, earlier[::-1]))[::-1] if self.model == RULES else earlier

    def _proposal(self, state: AgentState, answer_id: str) -> Proposal | None:
        """One at a time, so that a yes can mean only one thing."""
        for change in [each.result.change for each in state["seen"] if each.result and each.result.change][-1:]:
            record = change.record if isinstance(change, RecordWrite) else ""
            added = self.private.proposals.add(change.action, self.audience.target, change.entry, answer_id, record)
            return Proposal(id=added, description=change.description, record=record)
        return None

    def _keep(self, question: str, answer: Answer, asker: Asker, form: str, traced: bool) -> None:
        self.private.conversations.add(
            Exchange(
                answer.trace_id,
                answer.conversation,
                self.clock(),
                question,
                answer.text,
                answer.status,
                answer.confidence,
                answer.seconds,
                len(answer.tools),
                sum(not use.ok for use in answer.tools),
                answer.claims_blocked,
                traced,
                target=asker.target,
                visitor=asker.visitor,
                form=form,
                document=answer.model_dump_json(),
            )
        )


def _citations(checked: CheckedAnswer, currency: str) -> Iterator[SourceFact]:
    for fact_id in sorted({fact_id for passage in checked.passages for fact_id in passage.fact_ids}):
        fact = checked.gate.facts[fact_id]
        metric = checked.gate.metrics[fact.metric]
        shown = show_value(fact.value, metric, currency)
        yield SourceFact(**fact._asdict(), label=metric.label, shown=shown, formula=metric.formula)
