"""The demo: the rules desk through 2022, on bundled prices."""

from datetime import date
from pathlib import Path

from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.errors import BadInput
from paperfund.graph.backtest import Backtest
from paperfund.ops import demo_data
from paperfund.ops.init import Choices, create_fund
from paperfund.settings.loader import SETTINGS_FILE, load_settings

FIRST_DAY, LAST_DAY = date(2022, 1, 3), date(2022, 12, 28)
_NAME = "paperfund demo"


def prepare_demo(folder: Path) -> Backtest:
    """A demo that is already in the folder is picked up where it stopped."""
    if (folder / SETTINGS_FILE).is_file() and load_settings(folder).terms.mandate.name == _NAME:
        return Backtest(load_settings(folder), FIRST_DAY, LAST_DAY, folder)
    if folder.is_file() or any(folder.glob("*")):
        raise BadInput(f"{folder} is not empty. Choose another folder with --out.")
    tickers = demo_data.write_market(folder / "data")
    choices: Choices = {
        "fund": {"name": _NAME, "universe": tickers, "benchmark": demo_data.BENCHMARK},
        "data": {"source": "files"},
        "models": {"default": RULES},
    }
    return Backtest(create_fund(folder, choices), FIRST_DAY, LAST_DAY, folder)
