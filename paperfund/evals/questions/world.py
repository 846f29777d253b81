"""What the questions are about: made-up portfolios, a home, and a short fund that the rules desk runs on the spot."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import cast

from paperfund.ask.tools.base import tool
from paperfund.ask.tools.writes import WriteTools
from paperfund.ask.topics import Topic, fund_topic, open_prices, planning_topic, portfolio_topic
from paperfund.fund.errors import FundError
from paperfund.graph.backtest import Backtest
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.files.portfolio import FilePortfolio
from paperfund.household.portfolio.ghostfolio.portfolio import Ghostfolio
from paperfund.household.properties import PropertyChange
from paperfund.settings.loader import load_settings

FILES = Path(__file__).with_name("made_up")
FUND_BEGAN, TODAY = date(2024, 6, 21), date(2024, 6, 28)
HOUSEHOLD, PLANNING_DAY = FILES / "household", date(2026, 6, 26)  # in a year that has a tax table


@dataclass(frozen=True)
class Setting:
    topic: Callable[[Path], Topic]  # given a scratch folder
    today: date = TODAY
    properties: Path | None = None

    def clock(self) -> datetime:
        return _evening(self.today)

    def records(self) -> list[PropertyChange]:
        return [PropertyChange(**each) for each in json.loads(self.properties.read_text())] if self.properties else []


def clock() -> datetime:
    return _evening(TODAY)


def _evening(day: date) -> datetime:
    return datetime(day.year, day.month, day.day, 23, tzinfo=UTC)


def _file() -> FilePortfolio:
    return FilePortfolio(
        [FILES / "portfolio.json"], open_prices(None, FILES / "data"), Rates(FILES / "rates.csv"), today=TODAY
    )


def _portfolio(scratch: Path) -> Topic:
    return portfolio_topic(_file(), lambda: TODAY)


def _writable_portfolio(scratch: Path) -> Topic:
    """Proposing needs only a currency, so a file can stand for Ghostfolio. With no writer, nothing can be confirmed."""
    topic, writing = _portfolio(scratch), WriteTools(cast(Ghostfolio, _file()))
    return replace(topic, tools=[*topic.tools, tool(writing.record_activity, read_only=False)])


def _fund(scratch: Path) -> Topic:
    backtest = Backtest(load_settings(FILES), FUND_BEGAN, TODAY, scratch / "fund")
    with backtest.open() as context:
        for run in backtest.run(context):
            if run.error:
                raise FundError(f"The fund that the questions are about could not be run. {run.error}")
    return fund_topic(backtest.folder)


def _no_portfolio(scratch: Path) -> Topic:
    return planning_topic(lambda: PLANNING_DAY)


def _saver(scratch: Path) -> Topic:
    prices, rates = open_prices(None, HOUSEHOLD / "prices"), Rates(FILES / "rates.csv")
    portfolio = FilePortfolio([HOUSEHOLD / "portfolio.json"], prices, rates, today=PLANNING_DAY)
    return portfolio_topic(portfolio, lambda: PLANNING_DAY)


def _owner(scratch: Path) -> Topic:
    return replace(_saver(scratch), allow_writes=True)


# By a question's `about`.
TOPICS = {
    "portfolio": Setting(_portfolio),
    "writable_portfolio": Setting(_writable_portfolio),
    "fund": Setting(_fund),
    "no_portfolio": Setting(_no_portfolio, PLANNING_DAY),
    "saver": Setting(_saver, PLANNING_DAY),
    "owner": Setting(_owner, PLANNING_DAY, HOUSEHOLD / "properties.json"),
}
