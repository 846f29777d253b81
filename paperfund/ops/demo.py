"""The demos, on bundled prices: the rules desk through 2022, and a recording of a model's fortnight."""

from datetime import date
from pathlib import Path

from paperfund.fund.decisions.meeting import RECORDING, RULES
from paperfund.fund.errors import BadInput
from paperfund.graph.backtest import Backtest
from paperfund.graph.run_setup import RunSetup
from paperfund.ops import demo_data
from paperfund.ops.init import Choices, create_fund
from paperfund.ops.playback import Playback
from paperfund.settings.league import SETTINGS_FILE
from paperfund.settings.loader import Settings, load_settings

FIRST_DAY, LAST_DAY = date(2022, 1, 3), date(2022, 12, 28)
_RECORDED_DAYS = date(2022, 6, 6), date(2022, 6, 17)


def prepare_demo(folder: Path) -> Backtest:
    return Backtest(_demo_fund(folder, "paperfund demo", {}), FIRST_DAY, LAST_DAY, folder)


def prepare_recorded_demo(folder: Path) -> Backtest:
    def play_back(setup: RunSetup) -> None:
        setup.gateway_type = Playback

    # The default stays with the rules, so that `ask` works on the result.
    models = dict.fromkeys(("analyst", "debate", "manager", "letter"), RECORDING)
    return Backtest(_demo_fund(folder, "paperfund recorded demo", models), *_RECORDED_DAYS, folder, prepare=play_back)


def _demo_fund(folder: Path, name: str, models: dict[str, str]) -> Settings:
    """A demo that is already in the folder is picked up where it stopped."""
    if (folder / SETTINGS_FILE).is_file() and load_settings(folder).terms.mandate.name == name:
        return load_settings(folder)
    if folder.is_file() or any(folder.glob("*")):
        raise BadInput(f"{folder} is not empty. Choose another folder with --out.")
    tickers = demo_data.write_market(folder / "data")
    choices: Choices = {
        "fund": {"name": name, "universe": tickers, "benchmark": demo_data.BENCHMARK},
        "data": {"source": "files"},
        "models": {"default": RULES, **models},
    }
    return create_fund(folder, choices)
