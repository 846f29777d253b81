"""Wires a run's context from a fund's folder and a clock, for every caller."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from decimal import Decimal
from typing import get_args

from paperfund.desk.models import ModelDesk
from paperfund.desk.rules import RulesDesk
from paperfund.desk.seat import Desk
from paperfund.fund.decisions import Role
from paperfund.fund.errors import BadInput
from paperfund.gateway.calls import CallLog
from paperfund.gateway.door import Gateway
from paperfund.gateway.models import Model
from paperfund.gateway.tracing import Tracer, open_tracer
from paperfund.graph.context import Context
from paperfund.graph.intake import WARM_UP, Intake
from paperfund.graph.sources import open_source
from paperfund.market.calendar import Calendar
from paperfund.settings import Settings, load_secrets
from paperfund.stores.record import Clock, Record, read_record, utc_now, write_record

ROLES: tuple[Role, ...] = get_args(Role)


class Wiring:
    """Checks all that can be checked before anything is written, so that bad input leaves the fund as it was."""

    def __init__(
        self, settings: Settings, first: date | None = None, clock: Clock = utc_now, *, backtest: bool = False
    ) -> None:
        self.settings, self.clock = settings, clock
        self.secrets = load_secrets(settings.folder)
        today = clock().date()
        with read_record(settings.folder) as record:
            last = record.runs.last()
            earliest = min(today, first or today, last.day if last else today)
            self.calendar = Calendar(settings.terms.mandate.calendar, earliest, today)
            self.source = open_source(settings, self.secrets, self.calendar, clock, record, first if backtest else None)
        self.intake = Intake(self.source)
        self._known = {*last.terms.mandate.universe, last.terms.mandate.benchmark} if last else set()
        self.routes: dict[str, list[Model]] = {
            role: route for role in ROLES if (route := settings.file.models.route(role))
        }

    def latest_day(self) -> date:
        return self.calendar.latest_closed(self.clock() - self.source.delay)

    def check(self, day: date) -> None:
        mandate = self.settings.terms.mandate.on(day)
        if day > self.latest_day():
            raise BadInput(f"{mandate.calendar} has not closed on {day}. The latest closed day is {self.latest_day()}.")
        self.calendar.require_trading_day(day)
        for event in mandate.events:
            if not event.ends_ticker and event.day > day - WARM_UP and not self.calendar.is_trading_day(event.day):
                raise BadInput(
                    f"The {event.kind} of {event.ticker} is on {event.day}, no trading day. Date it on its first bar."
                )
        with read_record(self.settings.folder) as record:
            if not record.flag("halted"):  # a halted fund calls no model, and its stops must not wait for a key
                self.gateway(record.calls).check()
        self.source.check([*mandate.universe, mandate.benchmark], day, self._known)

    def gateway(self, log: CallLog, whole_budget: Decimal | None = None, tracer: Tracer | None = None) -> Gateway:
        models = self.settings.file.models
        return Gateway(self.routes, models.policy(), models.budget(whole_budget), log, self.secrets, tracer)

    @contextmanager
    def open(self) -> Iterator[Context]:
        with write_record(self.settings.folder, self.clock) as record, self.context(record) as context:
            yield context

    @contextmanager
    def context(self, record: Record, log: CallLog | None = None) -> Iterator[Context]:
        whole = record.flag("backtest")  # holds the backtest's budget
        # A backtest by rules alone would send thousands of traces with no call in them.
        with closing(open_tracer({} if whole and not self.routes else self.secrets)) as tracer:
            gateway = self.gateway(log or record.calls, Decimal(whole) if whole else None, tracer)
            desks: dict[Role, Desk] = {
                role: ModelDesk(gateway) if role in self.routes else RulesDesk() for role in ROLES
            }
            terms = self.settings.terms
            yield Context(record, terms, self.calendar, self.intake, desks, self.clock, tracer, hang_up=gateway.close)
