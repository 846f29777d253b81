"""The rules desk's strategy: own stocks in a long uptrend, less of the volatile ones, and trade rarely.

The thresholds are round textbook values. They were not fitted to any period.
"""

from collections import defaultdict
from dataclasses import dataclass

from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import FUND

BAND = 0.02  # either side of the average, so that a price hovering there is not traded back and forth
_RISK_PER_STOCK = 0.02  # weight x annual volatility
_MIN_VOLATILITY = 0.05
_PURCHASES_PER_DAY = 3
# Buying right up to a limit would leave the first up-tick to be cut.
_HEADROOM = 0.95


@dataclass(frozen=True)
class Trend:
    ticker: str
    sector: str
    distance: float  # of the close from its 200-day average
    momentum: float  # the 60-day return
    volatility: float
    weight: float

    @property
    def rising(self) -> bool:
        return self.distance > BAND and self.momentum > 0

    @property
    def broken(self) -> bool:
        return self.distance < -BAND

    @property
    def strength(self) -> float:
        return self.momentum / self.volatility


def trends(briefing: Briefing) -> list[Trend]:
    """Strongest first. A stock with under 200 days of prices has none."""
    found = []
    for company in briefing.shortlist:
        distance, momentum, volatility, weight = (
            briefing.number(company.ticker, metric)
            for metric in ("vs_sma_200", "return_60d", "volatility_20d", "weight")
        )
        if distance is not None and momentum is not None and volatility is not None:
            volatility = max(volatility, _MIN_VOLATILITY)
            found.append(Trend(company.ticker, company.sector, distance, momentum, volatility, weight or 0))
    return sorted(found, key=lambda trend: -trend.strength)


def sales(briefing: Briefing, ranked: list[Trend]) -> list[Trend]:
    waiting = {order.ticker for order in briefing.waiting}
    return [trend for trend in ranked if trend.weight and trend.broken and trend.ticker not in waiting]


def purchases(briefing: Briefing, ranked: list[Trend]) -> dict[str, float]:
    """Target weights for the strongest new trends that the limits leave room for."""
    limits = briefing.mandate.limits
    sold = sum(trend.weight for trend in sales(briefing, ranked))
    spare_cash = (briefing.number(FUND, "cash_weight") or 0) - float(limits.min_cash)
    room = min(spare_cash, float(limits.max_turnover) - sold)
    largest = _HEADROOM * float(min(limits.max_position, limits.max_sector, limits.max_turnover))
    unavailable = {*briefing.barred, *(order.ticker for order in briefing.waiting)}
    added: defaultdict[str, float] = defaultdict(float)
    weights: dict[str, float] = {}
    for trend in ranked:
        if trend.rising and not trend.weight and trend.ticker not in unavailable:
            weight = round(min(largest, _RISK_PER_STOCK / trend.volatility), 4)
            in_sector = (briefing.number(trend.sector, "weight") or 0) + added[trend.sector]
            if weight <= room and in_sector + weight <= limits.max_sector and len(weights) < _PURCHASES_PER_DAY:
                weights[trend.ticker] = weight
                room -= weight
                added[trend.sector] += weight
    return weights


def probability(trend: Trend | None) -> float:
    """The chance of beating the benchmark. Trend is a weak signal, so this stays near one half."""
    if trend and trend.rising:
        return 0.53
    return 0.47 if trend and trend.broken else 0.5
