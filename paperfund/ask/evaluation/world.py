"""What the questions are about: a made-up portfolio, and a short fund that the rules desk runs on the spot."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import cast

from paperfund.ask.opening import Topic, fund_topic, portfolio_topic
from paperfund.ask.tools.base import tool
from paperfund.ask.tools.writing import WritingTools
from paperfund.fund.errors import FundError
from paperfund.graph.backtest import Backtest
from paperfund.household.files.portfolio import FilePortfolio
from paperfund.household.folder_prices import FolderPrices
from paperfund.household.ghostfolio.portfolio import Ghostfolio
from paperfund.household.rates import Rates
from paperfund.settings import load_settings

FILES = Path(__file__).with_name("made_up")
FUND_BEGAN, TODAY = date(2024, 6, 21), date(2024, 6, 28)


def clock() -> datetime:
    return datetime(TODAY.year, TODAY.month, TODAY.day, 23, tzinfo=UTC)


def _file() -> FilePortfolio:
    return FilePortfolio(
        FILES / "portfolio.json", FolderPrices(FILES / "data"), Rates(FILES / "rates.csv"), today=TODAY
    )


def _portfolio(scratch: Path) -> Topic:
    return portfolio_topic(_file(), lambda: TODAY)


def _writable_portfolio(scratch: Path) -> Topic:
    """Proposing needs only a currency, so a file can stand for Ghostfolio. With no writer, nothing can be confirmed."""
    topic, writing = _portfolio(scratch), WritingTools(cast(Ghostfolio, _file()))
    return replace(topic, tools=[*topic.tools, tool(writing.record_activity, read_only=False)])


def _fund(scratch: Path) -> Topic:
    backtest = Backtest(load_settings(FILES), FUND_BEGAN, TODAY, scratch / "fund")
    with backtest.open() as context:
        for run in backtest.run(context):
            if run.error:
                raise FundError(f"The fund that the questions are about could not be run. {run.error}")
    return fund_topic(backtest.folder)


# By a question's `about`. Each is given a scratch folder.
TOPICS: dict[str, Callable[[Path], Topic]] = {
    "portfolio": _portfolio,
    "writable_portfolio": _writable_portfolio,
    "fund": _fund,
}
