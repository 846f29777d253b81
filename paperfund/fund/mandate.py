"""The mandate: the fund's universe, limits and costs. A run keeps the mandate that it began with."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from paperfund.fund.events import Event

TICKER_PATTERN = r"[A-Z0-9^][A-Z0-9.=&_^-]{0,19}"
FORECAST_DAYS = 20


@dataclass(frozen=True)
class Limits:
    """Fractions of NAV, except the volume share, the stops (fractions of cost) and the days."""

    max_position: Decimal = Decimal("0.10")
    max_sector: Decimal = Decimal("0.40")
    max_turnover: Decimal = Decimal("0.20")
    min_cash: Decimal = Decimal("0.02")
    max_volume_share: Decimal = Decimal("0.05")
    stop_loss: Decimal | None = Decimal("0.15")
    take_profit: Decimal | None = Decimal("0.40")
    drift_band: Decimal = Decimal("0.02")
    cooldown_days: int = 5


@dataclass(frozen=True)
class Costs:
    slippage_bps: Decimal = Decimal(5)
    commission_per_share: Decimal = Decimal("0.005")


@dataclass(frozen=True)
class Mandate:
    universe: tuple[str, ...]
    name: str = "My fund"
    capital: Decimal = Decimal(1_000_000)
    benchmark: str = "SPY"
    calendar: str = "XNYS"
    currency: str = "USD"
    strategy: str = ""
    shortlist: int = 20
    debate_rounds: int = 1
    decide_every: int = 1
    memory: bool = True
    blind: bool = False
    own_analysts: tuple[str, ...] = ()
    limits: Limits = Limits()
    costs: Costs = Costs()
    events: tuple[Event, ...] = ()  # oldest first

    def on(self, day: date) -> "Mandate":
        """The mandate on that day: the events up to then, and the universe after them."""
        events = tuple(event for event in self.events if event.day <= day)
        universe: Iterable[str] = self.universe
        for event in (event for event in events if event.ends_ticker):
            universe = [t for t in (event.to if t == event.ticker else t for t in universe) if t]
        return replace(self, universe=tuple(dict.fromkeys(universe)), events=events) if self.events else self

    def names_of(self, ticker: str) -> set[str]:
        """The ticker, and those that the stock had before it was renamed."""
        names = {ticker}
        for event in reversed(self.events):
            names |= {event.ticker} if event.to in names else set()
        return names


# The record would lose its meaning if these changed after the first run.
FIXED_BY_FIRST_RUN = ("capital", "currency", "calendar", "benchmark")
