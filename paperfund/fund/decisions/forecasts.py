"""The outcomes of the manager's forecasts, and their running score."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True, slots=True)
class ForecastOutcome:
    """Returns are total returns, from the close of the forecast's day to the close 20 trading days on."""

    forecast_day: date
    ticker: str
    author: str
    probability: float
    stock_return: float
    benchmark_return: float

    @property
    def excess_return(self) -> float:
        return round(self.stock_return - self.benchmark_return, 6)

    @property
    def beat(self) -> bool:
        return self.excess_return > 0

    @property
    def squared_error(self) -> float:
        return (self.probability - self.beat) ** 2


@dataclass(frozen=True, slots=True)
class Tally:
    resolved: int = 0
    called: int = 0  # a forecast of exactly one half calls neither way
    hits: int = 0
    beats: int = 0
    squared_error: float = 0

    def plus(self, outcomes: Iterable[ForecastOutcome]) -> "Tally":
        added = list(outcomes)
        calls = [outcome for outcome in added if outcome.probability != 0.5]
        return Tally(
            self.resolved + len(added),
            self.called + len(calls),
            self.hits + sum((outcome.probability > 0.5) == outcome.beat for outcome in calls),
            self.beats + sum(outcome.beat for outcome in added),
            round(self.squared_error + sum(outcome.squared_error for outcome in added), 9),
        )

    @property
    def hit_rate(self) -> float | None:
        return self.hits / self.called if self.called else None

    @property
    def brier_score(self) -> float | None:
        return self.squared_error / self.resolved if self.resolved else None


@dataclass(frozen=True)
class Resolution:
    outcomes: tuple[ForecastOutcome, ...] = ()  # that became known at this close
    tally: Tally = Tally()  # of all so far
