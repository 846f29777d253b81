"""The runtime context of the graph: the database, clients and callbacks that nodes use, outside the state."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from threading import Event

from paperfund.desk.role import RolePlayer
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.observation import MarketDay
from paperfund.fund.analysis.price_history import KnownMarket
from paperfund.fund.analysis.signals import Signals
from paperfund.fund.decisions.meeting import Role
from paperfund.fund.decisions.memories import Recollection
from paperfund.fund.runs import Run, Terms
from paperfund.gateway.calls import Asker
from paperfund.gateway.tracing import Tracer
from paperfund.graph.data.filing_library import FilingLibrary
from paperfund.graph.data.intake import Intake
from paperfund.graph.data.market_view import MarketView
from paperfund.market.calendar import Calendar
from paperfund.stores.fund.record import Clock, Record


@dataclass
class Context:
    record: Record
    terms: Terms  # for runs that have yet to begin
    calendar: Calendar
    intake: Intake
    desks: Mapping[Role, RolePlayer]
    clock: Clock
    tracer: Tracer = field(default_factory=Tracer)
    recall: Callable[[Briefing], Recollection] = lambda briefing: Recollection()
    library: Callable[[], FilingLibrary] | None = None  # None where no role could read a filing
    signals: Callable[[MarketDay, Sequence[date], Sequence[str]], Signals] | None = None
    auditor: Asker | None = None  # needed where a model fills a role
    model_problem: str = ""  # why the models cannot be called. Settlement and stops still run
    offline: bool = False  # no step calls a model, so nodes run one at a time and a day commits once
    on_step: Callable[[Run, str], None] = lambda run, name: None
    cancel_calls: Callable[[], None] = lambda: None
    letter_gateway: Asker | None = None  # without one, rules write the letter
    publish: "Callable[[Context, Run], object] | None" = None  # it reports its own failures, and raises none
    stopping: Event = field(default_factory=Event)
    finished: set[str] = field(default_factory=set)  # the steps that the current run had already stored when it resumed
    cause: Exception | None = None  # the exception of the last failed step, for a caller in Python
    published: KnownMarket | None = None  # the prices in the public record, loaded at the first seal
    _market: MarketView | None = None

    def market(self, run: Run) -> MarketView:
        if self._market is None:
            self._market = MarketView(self.record.inputs, self.calendar, run.day, run.cutoff)
        return self._market

    def stop(self) -> None:
        """Ask the run to end at once, in a state that can be resumed. Safe to call from any thread."""
        self.stopping.set()
        self.cancel_calls()
