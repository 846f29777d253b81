"""A tiny fund with an experiment beside it."""

import json
from datetime import date

import tomlkit

from tests.support.funds import Fund, paperfund, trading_days, wandering


class Lab:
    def __init__(self, folder, **sections):
        days = trading_days("2024-02-01", "2024-07-31")
        prices = {ticker: wandering(seed, days) for seed, ticker in enumerate(("AAA", "BBB", "CCC", "SPY"))}
        self.fund = Fund(folder / "fund", prices, **sections)
        self.file, self.out = folder / "trial.toml", folder / "experiments" / "trial"

    def write(self, variants, **top):
        period = {"fund": "fund", "from": date(2024, 6, 3), "to": date(2024, 6, 4)}
        self.file.write_text(tomlkit.dumps(period | top | {"variants": variants}), encoding="utf-8")

    def run(self, *options):
        return paperfund("experiment", self.file, *(options or ("--workers", 1, "--json")))

    def read(self, backtest, command):
        return paperfund(command, "--json", "--fund", self.out / "backtests" / backtest).json


def variants_of(result):
    return {variant["name"]: variant for variant in json.loads(result.out)["variants"]}


def with_manager(desk, **more):
    """Overrides under which a model manages, and rules fill the other roles: two calls a day, with the audit."""
    return {
        "models": {"manager": {"name": "anthropic/claude-sonnet-5-5", "base_url": desk.url + "/v1"}, "retries": 0}
        | more
    }
