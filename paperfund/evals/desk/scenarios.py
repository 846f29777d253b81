"""Reads the scenarios: one made-up market, and what each of them changes in it."""

import tomllib
from decimal import Decimal
from importlib.resources import files
from typing import Any

from pydantic import BaseModel, ConfigDict

from paperfund.fund.mandate import Limits, Mandate

BENCHMARK = "MKT"


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ScenarioStock(_Table):
    name: str
    sector: str = ""
    trend: float = 0  # a year's return
    volatility: float = 0.2
    moves: tuple[float, ...] = ()  # the last days' returns, ending with the day of the decision
    history: int = 260  # trading days
    missing: int = 0  # of those, how many at the end have no bar
    split: Decimal = Decimal(1)  # on the day of the decision, like the dividend
    dividend: Decimal = Decimal(0)
    headlines: tuple[str, ...] = ()
    reports: bool = True
    growth: Decimal = Decimal("0.04")  # of revenue
    margin: Decimal = Decimal("0.1")


class Scenario(_Table):
    name: str
    about: str
    stocks: dict[str, ScenarioStock]  # the benchmark too
    book: dict[str, float] = {}  # weights, bought before the last two days' moves
    strategy: str = ""
    limits: Limits = Limits()
    expect: dict[str, Any]  # checks by name, each with its argument

    @property
    def mandate(self) -> Mandate:
        universe = tuple(ticker for ticker in self.stocks if ticker != BENCHMARK)
        return Mandate(universe, benchmark=BENCHMARK, strategy=self.strategy, limits=self.limits)


def load_scenarios() -> list[Scenario]:
    suite = tomllib.loads(files("paperfund.evals").joinpath("suites", "desk.toml").read_text(encoding="utf-8"))
    scenarios = []
    for name, table in suite["scenarios"].items():
        everywhere, changes = table.pop("every_stock", {}), table.pop("stocks", {})
        stocks = {
            ticker: suite["market"][ticker] | everywhere | changes.get(ticker, {})
            for ticker in suite["market"] | changes
        }
        scenarios.append(Scenario(name=name, stocks=stocks, **table))
    return scenarios
