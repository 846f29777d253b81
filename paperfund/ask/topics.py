"""What an agent is asked about, with the tools for it: the fund, a person's portfolio, or only their plans."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from paperfund.ask.tools.activity import ActivityTools
from paperfund.ask.tools.base import account_names, tool
from paperfund.ask.tools.evidence import Evidence
from paperfund.ask.tools.fund import FundTools
from paperfund.ask.tools.holdings import HoldingTools
from paperfund.ask.tools.market import MarketTools
from paperfund.ask.tools.returns import ReturnTools
from paperfund.ask.tools.risk import RiskTools
from paperfund.ask.tools.writes import WriteTools
from paperfund.fund.errors import BadInput
from paperfund.gateway.tools import Tool
from paperfund.household.planning.plans import CURRENCY
from paperfund.household.portfolio.base import Portfolio
from paperfund.household.portfolio.fund_book import FundBook
from paperfund.household.portfolio.ghostfolio.portfolio import Ghostfolio
from paperfund.household.portfolio.loader import open_portfolio, open_rates
from paperfund.household.portfolio.periods import local_today
from paperfund.household.portfolio.prices import Prices
from paperfund.market.files.source import PortfolioFileSource
from paperfund.settings.loader import load_secrets, load_settings
from paperfund.stores.fund.record import Clock, read_record, utc_now


@dataclass(frozen=True)
class PortfolioOptions:
    where: Sequence[str] = ()  # files, or a Ghostfolio's address
    prices: Path | None = None
    no_prices: bool = False
    currency: str | None = None
    date_order: str | None = None

    def open(self, fund: Path | None, secrets: Mapping[str, str], today: date | None = None) -> Portfolio | None:
        if not self.where:
            if self.prices or self.no_prices or self.currency or self.date_order:
                raise BadInput(
                    "--prices, --no-prices, --currency and --date-order are for a portfolio of your own. "
                    "Add --portfolio FILE, or leave them out."
                )
            return None
        prices = open_prices(fund, self.prices, no_prices=self.no_prices)
        return open_portfolio(
            self.where, prices, secrets, currency=self.currency, today=today, date_order=self.date_order
        )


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

    def accounts(self) -> list[str]:
        return account_names(self.portfolio) if self.portfolio else []


def fund_topic(folder: Path) -> Topic:
    book, record = FundBook(folder, open_rates(load_secrets(folder), _live_prices(folder))), FundTools(folder)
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


def _live_prices(fund: Path) -> Prices:
    """For exchange rates. The fund's other sources have none."""
    return open_prices(fund, None, no_prices=load_settings(fund).file.data.source != "yahoo")


def planning_topic(today: Callable[[], date]) -> Topic:
    return Topic("your money", [], dict, lambda: CURRENCY, today, {})


def today_of(clock: Clock) -> date:
    return local_today() if clock is utc_now else clock().date()


def _portfolio_tools(
    portfolio: Portfolio, today: Callable[[], date], names: Callable[[], Mapping[str, str]]
) -> list[Tool[Evidence]]:
    given = portfolio, today, names
    held, returns, activity, market = (
        HoldingTools(*given),
        ReturnTools(*given),
        ActivityTools(*given),
        MarketTools(*given),
    )
    runs: list[Callable[[Any], Evidence]] = [held.summary, held.holdings, held.accounts, RiskTools(*given).risk]
    runs += [returns.performance, returns.contributions, returns.benchmark, activity.activities, activity.dividends]
    runs += [market.quote, market.exchange_rate, market.news]
    return list(map(tool, runs))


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
