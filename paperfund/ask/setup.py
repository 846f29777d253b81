"""Wires an agent from a fund's folder, a person's portfolio, or both."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from paperfund.ask.agent import Agent
from paperfund.ask.reasoner import ASK, ModelReasoner, Reasoner
from paperfund.ask.router.router import Router
from paperfund.ask.tools.activity import ActivityTools, WriteTools
from paperfund.ask.tools.base import tool
from paperfund.ask.tools.evidence import Evidence
from paperfund.ask.tools.fund import FundTools
from paperfund.ask.tools.holdings import HoldingTools
from paperfund.ask.tools.market import MarketTools
from paperfund.ask.tools.planning import PropertyTools, calculator_tools
from paperfund.fund.decisions.meeting import AUDIT, RULES
from paperfund.fund.errors import BadInput, FundError
from paperfund.gateway.gateway import Gateway, open_tracer
from paperfund.gateway.tool_loop import ToolLoop
from paperfund.gateway.tools import Tool, Toolbox
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import CURRENCY, DOLLARS_ONLY
from paperfund.household.planning.tables import Tables, load_tables
from paperfund.household.portfolio.base import Portfolio
from paperfund.household.portfolio.fund_book import FundBook
from paperfund.household.portfolio.ghostfolio.portfolio import Ghostfolio
from paperfund.household.portfolio.loader import open_portfolio, open_rates
from paperfund.household.portfolio.periods import local_today
from paperfund.household.portfolio.prices import Prices
from paperfund.market.files.source import PortfolioFileSource
from paperfund.settings.loader import load_secrets, load_settings
from paperfund.settings.sections import ModelEntry, ModelsSection
from paperfund.stores.fund.record import Clock, read_record, utc_now
from paperfund.stores.private.database import PrivateStore, open_private, private_path

TOOL_SECONDS = 60
OWN_TABLES = "tables.toml"


@dataclass(frozen=True)
class Options:
    fund: Path | None = None
    portfolio: str | None = None  # a file or an address. With one, the fund only lends its model and its prices
    prices: Path | None = None
    no_prices: bool = False
    currency: str | None = None
    model: str | None = None
    allow_writes: bool = False
    allow_traces: bool = False


@dataclass(frozen=True)
class Topic:
    """What is asked about."""

    name: str
    tools: list[Tool[Evidence]]
    names: Callable[[], Mapping[str, str]]
    currency: Callable[[], str]
    today: Callable[[], date]
    writers: Mapping[str, Callable[[str], str]]
    is_a_backtest: bool = False
    portfolio: Portfolio | None = None  # the user's own, which the calculators may count
    allow_writes: bool = False


@contextmanager
def open_agent(options: Options, clock: Clock = utc_now) -> Iterator[Agent]:
    secrets = load_secrets(options.fund or Path())
    models = load_settings(options.fund).file.models if options.fund else ModelsSection(default=ModelEntry(name=RULES))
    models = models.for_role(ASK, options.model) if options.model else models
    topic = _topic(options, secrets, clock)
    where = Path(options.portfolio or options.fund or "").resolve()
    target = sha256(f"{where}|{secrets.get('GHOSTFOLIO_TOKEN')}".encode()).hexdigest()[:16]
    is_traced = options.allow_traces or bool(options.fund and not options.portfolio)
    with (
        open_private(private_path(), clock) as private,
        assemble(topic, models, secrets, private, clock, target, is_traced=is_traced, tables=tables_of()) as agent,
    ):
        yield agent


@contextmanager
def assemble(
    topic: Topic,
    models: ModelsSection,
    secrets: Mapping[str, str],
    private: PrivateStore,
    clock: Clock,
    target: str = "",
    *,
    is_traced: bool = False,
    tables: Tables | None = None,
) -> Iterator[Agent]:
    topic = _with_planning(topic, private, tables or load_tables(), clock)
    toolbox, route = Toolbox(topic.tools, FundError, TOOL_SECONDS), models.route(ASK)
    routes = {ASK: route, AUDIT: models.route_for_auditing_answers()}
    with (
        closing(open_tracer(secrets if is_traced else {})) as tracer,
        closing(
            Gateway(routes, replace(models.policy(), patience=1), models.budget(), private.calls, secrets, tracer)
        ) as gateway,
    ):
        reasoner: Reasoner = Router(toolbox.tools, topic.names)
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
            target,
        )


def fund_topic(folder: Path) -> Topic:
    book, record = FundBook(folder, open_rates(load_secrets(folder))), FundTools(folder)
    currency = load_settings(folder).terms.mandate.currency
    own = [tool(run) for run in (record.decision, record.history, record.scorecard, record.memory)]
    tools = [*_portfolio_tools(book, record.today, record.names), *own]
    with read_record(folder) as stored:
        is_a_backtest = bool(stored.flag("backtest"))
    name = "the paper fund's backtest" if is_a_backtest else "the paper fund"
    return Topic(name, tools, record.names, lambda: currency, record.today, {}, is_a_backtest)


def portfolio_topic(portfolio: Portfolio, today: Callable[[], date], *, allow_writes: bool = False) -> Topic:
    def names() -> dict[str, str]:
        traded = {each.symbol: each.name for each in portfolio.activities() if each.kind in ("buy", "sell", "dividend")}
        return traded | {held.symbol: held.name for held in portfolio.snapshot().holdings}

    tools, writers = _portfolio_tools(portfolio, today, names), {}
    if allow_writes and isinstance(portfolio, Ghostfolio):
        writing = WriteTools(portfolio)
        tools.append(tool(writing.record_activity, read_only=False))
        writers["record_activity"] = writing.carry_out
    return Topic(
        "your portfolio", tools, names, lambda: portfolio.currency, today, writers, False, portfolio, allow_writes
    )


def planning_topic(today: Callable[[], date]) -> Topic:
    return Topic("your money", [], dict, lambda: CURRENCY, today, {})


def _topic(options: Options, secrets: Mapping[str, str], clock: Clock) -> Topic:
    if options.portfolio:
        prices = open_prices(options.fund, options.prices, no_prices=options.no_prices)
        fixed = None if clock is utc_now else clock().date()  # a server's today moves on
        portfolio = open_portfolio(options.portfolio, prices, secrets, currency=options.currency, today=fixed)
        return portfolio_topic(portfolio, lambda: _today(clock), allow_writes=options.allow_writes)
    if options.prices or options.no_prices or options.currency:
        raise BadInput("--prices, --no-prices and --currency are for a portfolio of your own. Add --portfolio FILE.")
    topic = fund_topic(options.fund) if options.fund else planning_topic(lambda: _today(clock))
    return replace(topic, allow_writes=options.allow_writes)


def _with_planning(topic: Topic, private: PrivateStore, tables: Tables, clock: Clock) -> Topic:
    def household() -> Household:
        if topic.currency() != CURRENCY:  # an answer has one currency
            raise BadInput(DOLLARS_ONLY)
        return Household(_today(clock), tables, topic.portfolio, private.properties.all())

    records = PropertyTools(household, private.properties)
    tools, writers = [*topic.tools, *calculator_tools(household), tool(records.properties)], dict(topic.writers)
    if topic.allow_writes:
        tools.append(tool(records.change_property, read_only=False))
        writers["change_property"] = records.carry_out
    return replace(topic, tools=tools, writers=writers)


def _today(clock: Clock) -> date:
    return local_today() if clock is utc_now else clock().date()


def _portfolio_tools(
    portfolio: Portfolio, today: Callable[[], date], names: Callable[[], Mapping[str, str]]
) -> list[Tool[Evidence]]:
    given = portfolio, today, names
    standing, flows, markets = HoldingTools(*given), ActivityTools(*given), MarketTools(*given)
    runs: list[Callable[[Any], Evidence]] = [standing.summary, standing.holdings, standing.accounts, standing.risk]
    runs += [flows.performance, flows.activities, flows.dividends, markets.quote, markets.exchange_rate, markets.news]
    return list(map(tool, runs))


def tables_of(named: Path | None = None) -> Tables:
    beside = private_path().with_name(OWN_TABLES)
    return load_tables(named or (beside if beside.is_file() else None))


def open_household(where: str | None, prices: Path | None, no_prices: bool, tables: Path | None) -> Household:
    """For a command. It makes no private database where there is none."""
    if (prices or no_prices) and not where:
        raise BadInput("--prices and --no-prices are for a portfolio. Add --portfolio FILE, or leave them out.")
    secrets, portfolio = load_secrets(Path()), None
    if where:
        source = open_prices(None, prices, no_prices=no_prices)
        portfolio = open_portfolio(where, source, secrets, currency=CURRENCY)
    path = private_path()
    with open_private(path if path.exists() else None) as private:
        return Household(local_today(), tables_of(tables), portfolio, private.properties.all())


def open_prices(fund: Path | None, prices_dir: Path | None, *, no_prices: bool = False) -> Prices:
    """The folder of prices if there is one, else the fund's market source, else Yahoo."""
    if no_prices and prices_dir:
        raise BadInput("--prices and --no-prices contradict each other. Leave one out.")
    if no_prices or prices_dir:
        return Prices(partial(PortfolioFileSource, prices_dir) if prices_dir else None)
    settings = load_settings(fund) if fund else None
    if not settings or settings.file.data.source not in ("files", "python"):
        from paperfund.market.yahoo.source import YahooSource

        return Prices(partial(YahooSource, None, None, utc_now, companies={}, edgar=None))
    if settings.file.data.source == "files":
        return Prices(partial(PortfolioFileSource, settings.data_folder), settings.terms.mandate.currency)

    from paperfund.graph.data.sources import open_custom_source
    from paperfund.graph.extensions import load_extensions

    custom = load_extensions(settings, None).source
    return Prices(partial(open_custom_source, settings, custom), settings.terms.mandate.currency)
