"""Builds a run's context from a fund's settings: the market source, the desks, the gateway and memory."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cached_property, partial
from pathlib import Path

from paperfund.desk.custom import CustomDesk, RecordedDesk
from paperfund.desk.model_desk import ModelDesk
from paperfund.desk.role import RolePlayer
from paperfund.desk.rules_desk import RulesDesk
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.decisions.meeting import AUDIT, LETTER, RECORDING, ROLES, Role, is_analyst
from paperfund.fund.decisions.memories import Recollection
from paperfund.fund.errors import BadInput
from paperfund.fund.mandate import Mandate
from paperfund.gateway.budget import Budget
from paperfund.gateway.calls import CallLog
from paperfund.gateway.errors import ModelSetupError
from paperfund.gateway.gateway import Gateway, open_tracer
from paperfund.gateway.models import Model
from paperfund.gateway.tracing import Tracer
from paperfund.graph.context import Context
from paperfund.graph.data.filing_library import FilingLibrary
from paperfund.graph.data.intake import WARM_UP, Intake
from paperfund.graph.data.sources import open_fallback, open_source
from paperfund.graph.extensions import Extensions, load_extensions
from paperfund.graph.league_budget import monthly_budget
from paperfund.graph.league_history import histories, is_before_joining
from paperfund.graph.nodes.recall import open_index, open_recaller
from paperfund.graph.nodes.signals import SignalReader
from paperfund.graph.runner import check_fixed_settings
from paperfund.market.calendar import Calendar
from paperfund.market.layered import FallbackSource
from paperfund.market.source import Source
from paperfund.settings.loader import Settings, load_secrets
from paperfund.stores.fund.journal import read_status
from paperfund.stores.fund.record import Clock, Record, read_record, utc_now, write_record


class RunSetup:
    """Checks all that can be checked before anything is written, so that bad input leaves the fund as it was."""

    gateway_type = Gateway

    def __init__(
        self,
        settings: Settings,
        first: date | None = None,
        clock: Clock = utc_now,
        *,
        backtest: bool = False,
        extensions: Extensions | None = None,
    ) -> None:
        self.extensions = custom = load_extensions(settings, extensions)
        self.settings = settings = replace(settings, terms=custom.terms(settings))
        self.clock = clock
        self.secrets = load_secrets(settings.folder)
        today = clock().date()
        with read_record(settings.folder) as record:
            last = record.runs.last()
            earliest = min(today, first or today, last.day if last else today)
            self.calendar = Calendar(settings.terms.mandate.calendar, earliest, today, settings.file.fund.holidays)
            source = open_source(
                settings, self.secrets, self.calendar, clock, record, first if backtest else None, custom.source
            )
            status = read_status(record)
        fallback = open_fallback(settings, self.secrets)
        self.read_from(FallbackSource(source, fallback) if fallback else source, fallback)
        is_active = bool(status and (status.run.mode == "live" or status.book.positions or status.waiting))
        self.model_problem, self._needs_settling = settings.model_problem, is_active and not backtest
        if self.model_problem and not self._needs_settling:
            raise BadInput(self.model_problem)
        self._is_newcomer = bool(settings.member) and not last and not backtest
        self._known_tickers = set(status.book.positions if status else ())
        if last:
            mandate = last.terms.mandate
            self._known_tickers |= {*mandate.universe, mandate.benchmark, *(event.ticker for event in mandate.events)}
        self._custom_desks = _custom_desks(custom)
        self.roles = (*ROLES, *settings.terms.mandate.own_analysts)
        self.routes: dict[str, list[Model]] = {
            role: route
            for role in self.roles
            if role not in self._custom_desks
            and (route := settings.file.models.route(role if role in ROLES else "analyst"))
        }
        if self.routes:
            self.routes[AUDIT] = settings.file.models.route(AUDIT)

    def read_from(self, source: Source, fallback: Source | None) -> None:
        self.source, self.fallback, self.intake = source, fallback, Intake(source, fallback)

    @property
    def is_rules_only(self) -> bool:
        """Neither a model nor the owner's code takes part, so a day costs nothing to make again."""
        return not self.routes and not self.settings.terms.extensions

    @cached_property
    def budget(self) -> Budget:
        return monthly_budget(self.settings, self.clock)

    @cached_property
    def signal_reader(self) -> SignalReader | None:
        reader = SignalReader(self.settings.data_folder, self.settings.terms.mandate.currency, self.extensions.signals)
        return reader if reader.metrics else None

    def latest_day(self) -> date:
        return self.calendar.latest_closed(self.clock() - self.source.delay)

    def check(self, day: date, *, allow_model_errors: bool = False) -> None:
        """With `allow_model_errors`, a model setup error fails only the decision, so that stop orders still run."""
        mandate = self.settings.terms.mandate.on(day)
        if day > self.latest_day():
            raise BadInput(f"{mandate.calendar} has not closed on {day}. The latest closed day is {self.latest_day()}.")
        self.calendar.require_trading_day(day)
        if not self._needs_settling:
            require_members(self.settings.terms.mandate, day)
        if self._is_newcomer and is_before_joining(
            histories(self.settings.home), self.settings.member, day, self.latest_day()
        ):
            raise BadInput(f"{day} is in the league's past, where a newcomer would have hindsight. Run its latest day.")
        self._check_events(day)
        _ = self.signal_reader  # reads signals.csv
        if self.gateway_type is Gateway and any(route[0].name == RECORDING for route in self.routes.values()):
            raise BadInput(f"{RECORDING} is a recording, and cannot be called. Name a model under [models].")
        with read_record(self.settings.folder) as record:
            if not record.flag("halted"):  # a halted fund calls no model, and its stops must not wait for a key
                try:
                    self.gateway(record.calls).check()
                except ModelSetupError as error:
                    if not (allow_model_errors and self._needs_settling):
                        raise
                    self.model_problem = str(error)
            if allow_model_errors and (last := record.runs.last()):
                check_fixed_settings(last, self.settings.terms)
        # A member joins with nobody there, so one that the source lacks goes unpriced, and does not hold up stops.
        is_unattended = self._needs_settling and self.settings.terms.mandate.members
        self.source.check([*(() if is_unattended else mandate.universe), mandate.benchmark], day, self._known_tickers)

    def check_members(self, mandate: Mandate, days: Sequence[date]) -> None:
        """A past member that the source lacks would drop out unnoticed, and leave only the survivors."""
        if mandate.members:
            for day in days:
                require_members(mandate, day)
            ended = {event.ticker for event in mandate.events if event.ends_ticker and event.day <= days[0]}
            members = (ticker for ticker in mandate.universe_during(days[0], days[-1]) if ticker not in ended)
            self.source.check([*members, mandate.benchmark], days[-1])

    def _check_events(self, day: date) -> None:
        mandate = self.settings.terms.mandate
        names = {*mandate.universe, mandate.benchmark, *self._known_tickers, *(event.to for event in mandate.events)}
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
        total_budget: Decimal | None = None,
        tracer: Tracer | None = None,
        *,
        with_letter: bool = False,
    ) -> Gateway:
        """The letter's model is included only on request, so that its missing key cannot fail a run's checks."""
        models = self.settings.file.models
        routes = self.routes | ({role: models.route(role) for role in (LETTER, AUDIT)} if with_letter else {})
        budget = (
            self.budget
            if total_budget is None
            else replace(models.budget(total_budget), is_share=bool(self.settings.member))
        )
        return self.gateway_type(routes, models.policy(), budget, log, self.secrets, tracer)

    def library(self, record: Record, folder: Path) -> FilingLibrary:
        return FilingLibrary(
            self.source, record.memories.passages, partial(open_index, self.settings, self.secrets, folder)
        )

    @contextmanager
    def open(self) -> Iterator[Context]:
        with write_record(self.settings.folder, self.clock) as record, self.context(record) as context:
            yield context

    @contextmanager
    def context(self, record: Record, log: CallLog | None = None, folder: Path | None = None) -> Iterator[Context]:
        """`folder` holds the memory index, and defaults to the fund's folder."""
        total_budget = Decimal(flag) if (flag := record.flag("backtest")) else None
        searchable = not all(
            map(is_analyst, (*self.routes, *self._custom_desks))
        )  # rules and analysts read no memories
        # A backtest by rules alone would send thousands of traces with no call in them.
        with (
            closing(open_tracer({} if total_budget is not None and not self.routes else self.secrets)) as tracer,
            open_recaller(
                self.settings, self.secrets, record, folder or self.settings.folder, searchable=searchable
            ) as recaller,
        ):
            gateway = self.gateway(log or record.calls, total_budget, tracer, with_letter=True)
            desks: dict[Role, RolePlayer] = {
                role: ModelDesk(gateway) if role in self.routes else RulesDesk() for role in self.roles
            }
            desks |= {role: RecordedDesk(desk, record.steps) for role, desk in self._custom_desks.items()}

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
                library=partial(self.library, record, folder or self.settings.folder)
                if self.routes or self._custom_desks
                else None,
                signals=self.signal_reader,
                auditor=gateway if self.routes else None,
                model_problem=self.model_problem,
                cancel_calls=gateway.close,
                # A letter names real stocks and days, so in a blind fund rules write it.
                letter_gateway=gateway if self.settings.file.models.route(LETTER) and not terms.mandate.blind else None,
            )


def require_members(mandate: Mandate, day: date) -> None:
    if not mandate.universe_during(day, day):
        raise BadInput(f"The universe has no members on {day}. Correct the dates in its file, or choose another day.")


def _custom_desks(custom: Extensions) -> dict[Role, CustomDesk]:
    desks = {a.name: CustomDesk(a.name, a.write) for a in custom.analysts if a.write}
    if custom.desk and custom.desk.note:
        desks |= dict.fromkeys(ROLES, CustomDesk(custom.desk.name, custom.desk.note))
    return desks | ({"manager": CustomDesk(custom.desk.name, custom.desk.decide)} if custom.desk else {})
