"""The agent that every face talks to."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from uuid import uuid4

from paperfund.ask.answers import Answer, CitedSpan, Paragraph, ProgressEvent, Proposal, SourceFact, ToolUse
from paperfund.ask.confidence import assess
from paperfund.ask.graph import AgentContext, AgentState, CheckedAnswer, run_agent_loop
from paperfund.ask.reasoner import Inquiry, Reasoner
from paperfund.ask.tools.evidence import Evidence
from paperfund.ask.tools.planning import warn_of_guesses
from paperfund.ask.user_figures import stated_figures
from paperfund.fund.analysis.facts import show_value
from paperfund.fund.errors import BadInput
from paperfund.fund.money import from_micros
from paperfund.gateway.tools import Toolbox
from paperfund.gateway.tracing import Tracer
from paperfund.stores.fund.calls import total
from paperfund.stores.fund.record import Clock
from paperfund.stores.private.conversations import Exchange
from paperfund.stores.private.database import PrivateStore

MAX_QUESTION = 2000
REMEMBERED = 6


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
    target: str  # identifies where writes go, so that an entry is confirmed only where it was proposed

    def ask(
        self,
        question: str,
        conversation: str | None = None,
        on_step: Callable[[ProgressEvent], None] = lambda step: None,
    ) -> Answer:
        if not question.strip() or len(question) > MAX_QUESTION:
            raise BadInput(f"A question needs from 1 to {MAX_QUESTION:,} characters, and this has {len(question):,}.")
        started, now, conversation = time.monotonic(), self.clock(), conversation or uuid4().hex
        question, scope = question.strip().encode(errors="replace").decode(), f"question {uuid4().hex}"
        earlier = self.private.conversations.recent(f"{self.target} {conversation}", REMEMBERED)
        stated = stated_figures([*(each.question for each in earlier), question], now.date(), self.currency())
        with self.tracer.span("question") as trace:
            inquiry = Inquiry(scope, question, earlier, stated, self.today())
            state = run_agent_loop(inquiry, AgentContext(self.reasoner, self.toolbox, self.tracer, on_step))
        results = [each.result for each in state["seen"] if each.result]
        warn_of_guesses(stated, results)
        checked, assessment, spend = (
            state["checked"],
            assess(state, inquiry.today if self.is_a_backtest else now.date()),
            total(self.private.calls.attempts(scope)),
        )
        answer = Answer(
            trace_id=trace.trace_id or uuid4().hex,
            conversation=conversation,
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
            warnings=assessment.warnings,
            claims_blocked=checked.claims_blocked,
            tools=[
                ToolUse(name=each.tool, ok=not each.error, seconds=round(each.seconds, 3)) for each in state["seen"]
            ],
            worksheets=[result.worksheet for result in results if result.worksheet],
            proposal=self._proposal(state),
            model=checked.author,
            input_tokens=spend.input_tokens,
            output_tokens=spend.output_tokens,
            cost=from_micros(spend.cost_micros),
            seconds=round(time.monotonic() - started, 3),
        )
        self._keep(question, answer, traced=trace.trace_id is not None)
        return answer

    def confirm(self, proposal_id: str, *, confirmed: bool) -> str:
        """The user's own step. No tool leads here."""
        taken = self.private.proposals.take(proposal_id, self.target, confirmed=confirmed)
        if not taken or taken[0] not in self.writers:
            raise BadInput("That change is not waiting: it is done, declined, or too old. Ask for it again.")
        return self.writers[taken[0]](taken[1]) if confirmed else "Nothing was changed."

    def rate(self, trace_id: str, helpful: bool, comment: str = "") -> None:
        """The comment stays in the private database, since it may name a holding."""
        if not (exchange := self.private.conversations.rate(trace_id, helpful, comment)):
            raise BadInput("There is no answer with that trace_id.")
        if exchange.traced:
            self.tracer.score_trace(trace_id, "helpful", int(helpful))

    def _proposal(self, state: AgentState) -> Proposal | None:
        """One at a time, so that a yes can mean only one thing."""
        for change in [each.result.change for each in state["seen"] if each.result and each.result.change][-1:]:
            proposal_id = self.private.proposals.add(change.action, self.target, change.entry)
            return Proposal(id=proposal_id, description=change.description)
        return None

    def _keep(self, question: str, answer: Answer, traced: bool) -> None:
        self.private.conversations.add(
            Exchange(
                answer.trace_id,
                f"{self.target} {answer.conversation}",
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
            )
        )


def _citations(checked: CheckedAnswer, currency: str) -> Iterator[SourceFact]:
    for fact_id in sorted({fact_id for passage in checked.passages for fact_id in passage.fact_ids}):
        fact = checked.gate.facts[fact_id]
        metric = checked.gate.metrics[fact.metric]
        shown = show_value(fact.value, metric, currency)
        yield SourceFact(**fact._asdict(), label=metric.label, shown=shown, formula=metric.formula)
