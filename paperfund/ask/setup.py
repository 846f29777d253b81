"""Wires an agent from a fund's folder, a person's portfolio, or both."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from paperfund.ask.agent import Agent
from paperfund.ask.audience import Audience
from paperfund.ask.reasoner import ASK, ModelReasoner, Reasoner
from paperfund.ask.router.router import Router
from paperfund.ask.tools.base import tool
from paperfund.ask.tools.evidence import Evidence
from paperfund.ask.tools.planning import calculator_tools
from paperfund.ask.tools.properties import CHANGE_PROPERTY, PropertyTools
from paperfund.ask.topics import PortfolioOptions, Topic, fund_topic, planning_topic, portfolio_topic, today_of
from paperfund.fund.decisions.meeting import AUDIT, RULES
from paperfund.fund.errors import BadInput, FundError
from paperfund.gateway.gateway import Gateway, open_tracer
from paperfund.gateway.tool_loop import ToolLoop
from paperfund.gateway.tools import Toolbox
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import CURRENCY, DOLLARS_ONLY
from paperfund.household.planning.tables import Tables, load_tables
from paperfund.household.portfolio.periods import local_today
from paperfund.settings.loader import load_secrets, load_settings
from paperfund.settings.sections import ModelEntry, ModelsSection
from paperfund.stores.fund.record import Clock, utc_now
from paperfund.stores.private.database import PrivateStore, open_private, private_path

TOOL_SECONDS = 60
OWN_TABLES = "tables.toml"


@dataclass(frozen=True)
class Options:
    fund: Path | None = None
    portfolio: PortfolioOptions = field(
        default_factory=PortfolioOptions
    )  # with one, the fund only lends its model and its prices
    model: str | None = None
    allow_writes: bool = False
    allow_traces: bool = False
    is_served: bool = False  # over HTTP or MCP, where it may not be the owner who asks
    with_property: bool = False  # a served fund offers the owner's records all the same


@contextmanager
def open_agent(options: Options, clock: Clock = utc_now) -> Iterator[Agent]:
    secrets = load_secrets(options.fund or Path())
    models = load_settings(options.fund).file.models if options.fund else ModelsSection(default=ModelEntry(name=RULES))
    models = models.for_role(ASK, options.model) if options.model else models
    topic = _topic(options, secrets, clock)
    where = "|".join(str(Path(each).resolve()) for each in options.portfolio.where or [str(options.fund or "")])
    target = sha256(f"{where}|{secrets.get('GHOSTFOLIO_TOKEN')}".encode()).hexdigest()[:16]
    is_of_a_fund = bool(options.fund and not options.portfolio.where)
    is_shared = is_of_a_fund and options.is_served
    audience = Audience.of_served_fund(target, with_property=options.with_property) if is_shared else Audience(target)
    with (
        open_private(private_path(), clock) as private,
        assemble(
            topic,
            models,
            secrets,
            private,
            clock,
            audience,
            is_traced=options.allow_traces or is_of_a_fund,
            tables=tables_of(),
            with_property=options.with_property or not is_shared,
        ) as agent,
    ):
        yield agent


@contextmanager
def assemble(
    topic: Topic,
    models: ModelsSection,
    secrets: Mapping[str, str],
    private: PrivateStore,
    clock: Clock,
    audience: Audience | str = "",  # the owner needs only a target
    *,
    is_traced: bool = False,
    tables: Tables | None = None,
    with_property: bool = True,
) -> Iterator[Agent]:
    topic = _with_planning(topic, private, tables or load_tables(), clock, with_property)
    toolbox, route = Toolbox(topic.tools, FundError, TOOL_SECONDS), models.route(ASK)
    routes = {ASK: route, AUDIT: models.route_for_auditing_answers()}
    with (
        closing(open_tracer(secrets if is_traced else {})) as tracer,
        closing(
            Gateway(routes, replace(models.policy(), patience=1), models.budget(), private.calls, secrets, tracer)
        ) as gateway,
    ):
        reasoner: Reasoner = Router(toolbox.tools, topic.names, topic.accounts)
        if route:
            gateway.check()
            reasoner = ModelReasoner(ToolLoop(gateway, toolbox, Evidence.for_a_model), topic.name)
        model = route[0].name if route else RULES
        yield Agent(
            topic.name,
            model,
            toolbox,
            reasoner,
            private,
            tracer,
            topic.currency,
            topic.today,
            clock,
            topic.writers,
            topic.is_a_backtest,
            Audience(audience) if isinstance(audience, str) else audience,
        )


def _topic(options: Options, secrets: Mapping[str, str], clock: Clock) -> Topic:
    fixed = None if clock is utc_now else clock().date()  # a server's today moves on
    if portfolio := options.portfolio.open(options.fund, secrets, fixed):
        return portfolio_topic(portfolio, lambda: today_of(clock), allow_writes=options.allow_writes)
    topic = fund_topic(options.fund) if options.fund else planning_topic(lambda: today_of(clock))
    return replace(topic, allow_writes=options.allow_writes)


def _with_planning(topic: Topic, private: PrivateStore, tables: Tables, clock: Clock, with_property: bool) -> Topic:
    def household() -> Household:
        if topic.currency() != CURRENCY:  # an answer has one currency
            raise BadInput(DOLLARS_ONLY)
        return Household(today_of(clock), tables, topic.portfolio, private.properties.all() if with_property else ())

    records = PropertyTools(household, private.properties)
    tools, writers = [*topic.tools, *calculator_tools(household)], dict(topic.writers)
    if with_property:
        tools.append(tool(records.properties))
    if with_property and topic.allow_writes:
        tools.append(tool(records.change_property, read_only=False))
        writers[CHANGE_PROPERTY] = records.carry_out
    return replace(topic, tools=tools, writers=writers)


def tables_of(named: Path | None = None) -> Tables:
    beside = private_path().with_name(OWN_TABLES)
    return load_tables(named or (beside if beside.is_file() else None))


def open_household(options: PortfolioOptions, tables: Path | None) -> Household:
    """For a command. It makes no private database where there is none."""
    portfolio = replace(options, currency=CURRENCY if options.where else None).open(None, load_secrets(Path()))
    path = private_path()
    with open_private(path if path.exists() else None) as private:
        return Household(local_today(), tables_of(tables), portfolio, private.properties.all())
