"""The mandate: the fund's universe, limits and costs. A run keeps the mandate that it began with."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from operator import not_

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


@dataclass(frozen=True, order=True)
class Membership:
    """A stock's time in the universe."""

    ticker: str
    start: date = date.min
    end: date = date.max  # its first day out


@dataclass(frozen=True)
class Mandate:
    universe: tuple[str, ...]  # with `members`, every stock that is ever among them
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
    # Weights by ticker. Stored only if there are any, so that other funds' digests stay as they were.
    start_with: tuple[tuple[str, Decimal], ...] = field(default=(), metadata={"exclude_if": not_})
    # A day's mandate has none and stores none, so that nothing in a run can tell who joins or leaves later.
    members: tuple[Membership, ...] = field(default=(), metadata={"exclude": True})

    def on(self, day: date) -> "Mandate":
        """The mandate on that day: the events up to then, and that day's members after them."""
        events = tuple(event for event in self.events if event.day <= day)
        universe: Iterable[str] = self.universe_during(day, day)
        for event in (event for event in events if event.ends_ticker):
            universe = [t for t in (event.to if t == event.ticker else t for t in universe) if t]
        if not (self.events or self.members):
            return self
        return replace(self, universe=tuple(dict.fromkeys(universe)), events=events, members=())

    def universe_during(self, first: date, last: date) -> tuple[str, ...]:
        """The stocks that are members on any of those days, whatever the events."""
        if not self.members:
            return self.universe
        return tuple(sorted({each.ticker for each in self.members if each.start <= last and first < each.end}))

    def names_of(self, ticker: str) -> set[str]:
        """The ticker, and those that the stock had before it was renamed."""
        names = {ticker}
        for event in reversed(self.events):
            names |= {event.ticker} if event.to in names else set()
        return names


# The record would lose its meaning if these changed after the first run.
FIXED_BY_FIRST_RUN = ("capital", "currency", "calendar", "benchmark")
