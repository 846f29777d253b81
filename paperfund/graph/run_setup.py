"""Builds a run's context from a fund's settings: the market source, the desks, the gateway and memory."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from paperfund.desk.custom import CustomDesk
from paperfund.desk.model_desk import ModelDesk
from paperfund.desk.recorded import RecordedDesk
from paperfund.desk.role import RolePlayer
from paperfund.desk.rules_desk import RulesDesk
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.decisions.meeting import AUDIT, ROLES, Role, is_analyst
from paperfund.fund.decisions.memories import Recollection
from paperfund.fund.errors import BadInput
from paperfund.fund.letters import LETTER
from paperfund.gateway.calls import CallLog
from paperfund.gateway.errors import ModelSetupError
from paperfund.gateway.gateway import Gateway, open_tracer
from paperfund.gateway.models import Model
from paperfund.gateway.tracing import Tracer
from paperfund.graph.context import Context
from paperfund.graph.data.intake import WARM_UP, Intake
from paperfund.graph.data.sources import open_fallback, open_source
from paperfund.graph.extensions import Extensions, load_extensions
from paperfund.graph.nodes.recall import open_recaller
from paperfund.graph.nodes.signals import SignalReader
from paperfund.graph.runner import check_fixed_settings
from paperfund.market.calendar import Calendar
from paperfund.market.fallback import FallbackSource
from paperfund.settings import Settings, load_secrets
from paperfund.stores.fund.journal import read_status
from paperfund.stores.fund.record import Clock, Record, read_record, utc_now, write_record


class RunSetup:
    """Checks all that can be checked before anything is written, so that bad input leaves the fund as it was."""

    def __init__(
        self,
        settings: Settings,
        first: date | None = None,
        clock: Clock = utc_now,
        *,
        backtest: bool = False,
        extensions: Extensions | None = None,
    ) -> None:
        self.extensions = own = load_extensions(settings, extensions)
        self.settings = settings = replace(settings, terms=own.terms(settings))
        self.clock = clock
        self.secrets = load_secrets(settings.folder)
        today = clock().date()
        with read_record(settings.folder) as record:
            last = record.runs.last()
            earliest = min(today, first or today, last.day if last else today)
            self.calendar = Calendar(settings.terms.mandate.calendar, earliest, today, settings.file.fund.holidays)
            self.source = open_source(
                settings, self.secrets, self.calendar, clock, record, first if backtest else None, own.source
            )
            standing = read_status(record)
        self.second = open_fallback(settings, self.secrets)
        if self.second:
            self.source = FallbackSource(self.source, self.second)
        self.intake = Intake(self.source, self.second)
        is_at_stake = bool(standing and (standing.run.mode == "live" or standing.book.positions or standing.waiting))
        self.refusal, self._has_a_book = settings.model_problem, is_at_stake and not backtest
        if self.refusal and not self._has_a_book:
            raise BadInput(self.refusal)
        self._known = {*last.terms.mandate.universe, last.terms.mandate.benchmark} if last else set()
        self._known |= {event.ticker for event in last.terms.mandate.events} if last else set()
        self._known |= set(standing.book.positions if standing else ())
        self._own_desks = _own_desks(own)
        self.roles = (*ROLES, *settings.terms.mandate.own_analysts)
        self.routes: dict[str, list[Model]] = {
            role: route
            for role in self.roles
            if role not in self._own_desks
            and (route := settings.file.models.route(role if role in ROLES else "analyst"))
        }
        if self.routes:
            self.routes[AUDIT] = settings.file.models.route(AUDIT)

    @cached_property
    def signaller(self) -> SignalReader | None:
        signaller = SignalReader(
            self.settings.data_folder, self.settings.terms.mandate.currency, self.extensions.signals
        )
        return signaller if signaller.metrics else None

    def latest_day(self) -> date:
        return self.calendar.latest_closed(self.clock() - self.source.delay)

    def check(self, day: date, *, keeping_the_book: bool = False) -> None:
        """With `keeping_the_book`, a model setup error fails only the decision, so that stop orders still run."""
        mandate = self.settings.terms.mandate.on(day)
        if day > self.latest_day():
            raise BadInput(f"{mandate.calendar} has not closed on {day}. The latest closed day is {self.latest_day()}.")
        self.calendar.require_trading_day(day)
        self._check_events(day)
        _ = self.signaller  # reads signals.csv
        with read_record(self.settings.folder) as record:
            if not record.flag("halted"):  # a halted fund calls no model, and its stops must not wait for a key
                try:
                    self.gateway(record.calls).check()
                except ModelSetupError as error:
                    if not (keeping_the_book and self._has_a_book):
                        raise
                    self.refusal = str(error)
            if keeping_the_book and (last := record.runs.last()):
                check_fixed_settings(last, self.settings.terms)
        self.source.check([*mandate.universe, mandate.benchmark], day, self._known)

    def _check_events(self, day: date) -> None:
        mandate = self.settings.terms.mandate
        names = {*mandate.universe, mandate.benchmark, *self._known, *(event.to for event in mandate.events)}
        for event in mandate.events:
            what = f"The {event.kind} of {event.ticker} under [[events]]"
            if event.ticker not in names:
                raise BadInput(f"{what} names a stock that the fund has never watched. Correct the ticker.")
            if (
                not event.ends_ticker
                and day - WARM_UP < event.day <= day
                and not self.calendar.is_trading_day(event.day)
            ):
                raise BadInput(f"{what} is on {event.day}, which is no trading day. Date it on its first bar.")

    def gateway(
        self,
        log: CallLog,
        whole_budget: Decimal | None = None,
        tracer: Tracer | None = None,
        *,
        with_letter: bool = False,
    ) -> Gateway:
        """The letter's model is included only on request, so that its missing key cannot fail a run's checks."""
        models = self.settings.file.models
        routes = self.routes | ({role: models.route(role) for role in (LETTER, AUDIT)} if with_letter else {})
        return Gateway(routes, models.policy(), models.budget(whole_budget), log, self.secrets, tracer)

    @contextmanager
    def open(self) -> Iterator[Context]:
        with write_record(self.settings.folder, self.clock) as record, self.context(record) as context:
            yield context

    @contextmanager
    def context(self, record: Record, log: CallLog | None = None, folder: Path | None = None) -> Iterator[Context]:
        """`folder` holds the memory index, and defaults to the fund's folder."""
        whole = record.flag("backtest")  # holds the backtest's budget
        is_read = not all(map(is_analyst, (*self.routes, *self._own_desks)))  # neither rules nor analysts read memories
        # A backtest by rules alone would send thousands of traces with no call in them.
        with (
            closing(open_tracer({} if whole and not self.routes else self.secrets)) as tracer,
            open_recaller(
                self.settings, self.secrets, record, folder or self.settings.folder, is_read=is_read
            ) as recaller,
        ):
            gateway = self.gateway(log or record.calls, Decimal(whole) if whole else None, tracer, with_letter=True)
            desks: dict[Role, RolePlayer] = {
                role: ModelDesk(gateway) if role in self.routes else RulesDesk() for role in self.roles
            }
            desks |= {role: RecordedDesk(desk, record.steps) for role, desk in self._own_desks.items()}

            def recall(briefing: Briefing) -> Recollection:
                # Import the model clients first: importing Qdrant before them would delay the analysts' calls.
                gateway.load_clients(self.routes)
                return recaller(briefing)

            terms = self.settings.terms
            yield Context(
                record,
                terms,
                self.calendar,
                self.intake,
                desks,
                self.clock,
                tracer,
                recall,
                signals=self.signaller,
                auditor=gateway if self.routes else None,
                refusal=self.refusal,
                hang_up=gateway.close,
                # A letter names real stocks and days, so in a blind fund rules write it.
                letter_gateway=gateway if self.settings.file.models.route(LETTER) and not terms.mandate.blind else None,
            )


def _own_desks(own: Extensions) -> dict[Role, CustomDesk]:
    desks = {a.name: CustomDesk(a.name, a.write) for a in own.analysts if a.write}
    if own.desk and own.desk.note:
        desks |= dict.fromkeys(ROLES, CustomDesk(own.desk.name, own.desk.note))
    return desks | ({"manager": CustomDesk(own.desk.name, own.desk.decide)} if own.desk else {})
