"""Indexes the facts by subject and topic, and derives the few other figures that prose may state."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import isfinite

from paperfund.fund.analysis.facts import FUND, Fact
from paperfund.fund.analysis.metrics import Metric, metric_for
from paperfund.guardrails.grounding.vocabulary import vocabulary, words_of

CASH = "FUND cash"  # prose treats cash as one more holding

_UNITS = {"ratio": ("percent",), "money": ("money",), "shares": ("plain",), "number": ("plain", "multiple"), "text": ()}
_PERIODS = ("1", "5", "20", "60", "252", "50", "200", "14")
_INDEX_NAME = re.compile(r"S&P 500|\bETF\b|\bindex\b|^SPY$", re.I)

# Each is a metric's formula over others: the subject's own, or the fund's or the benchmark's if so prefixed.
_DERIVED: dict[str, list[tuple[str, Callable[..., float]]]] = {
    "market_value": [("shares_held close", lambda n, close: n * close), ("weight fund:nav", lambda w, nav: w * nav)],
    "weight": [("market_value fund:nav", lambda value, nav: value / nav)],
    "cost_basis": [
        ("shares_held avg_cost", lambda n, cost: n * cost),
        ("market_value unrealized_pnl", lambda v, p: v - p),
    ],
    "unrealized_pnl": [("shares_held close avg_cost", lambda n, close, cost: n * (close - cost))],
    "vs_cost": [
        ("close avg_cost", lambda close, cost: close / cost - 1),
        ("unrealized_pnl cost_basis", lambda p, c: p / c),
    ],
    "gain_per_share": [("close avg_cost", lambda close, cost: close - cost)],
    "shares_before_buying": [("shares_held bought_shares", lambda held, bought: held - bought)],
    "shares_before_selling": [("shares_held sold_shares", lambda held, sold: held + sold)],
    "vs_sma_{}": [("close sma_{}", lambda close, average: close / average - 1)],
    "drawdown": [("close high_52w", lambda close, high: close / high - 1)],
    "averages_apart": [("sma_50 sma_200", lambda short, long: short - long)],
    "vs_low": [("close low_52w", lambda close, low: close / low - 1)],
    "change_{}d": [("close return_{}d", lambda close, gain: close - close / (1 + gain))],
    "excess_return_{}d": [("return_{}d benchmark:return_{}d", lambda own, benchmark: own - benchmark)],
    "dollar_volume": [("volume close", lambda volume, close: volume * close)],
    "pe_ratio": [("close eps_ttm", lambda close, eps: close / eps)],
    "net_margin": [("net_income revenue", lambda income, revenue: income / revenue)],
    "buy_price": [("bought_shares fill_price", lambda n, price: price * n / n)],
    "sell_price": [("sold_shares fill_price", lambda n, price: price * n / n)],
    "buy_value": [("bought_shares fill_price", lambda n, price: n * price)],
    "sell_value": [("sold_shares fill_price", lambda n, price: n * price)],
    "trade_value": [("buy_value", lambda value: value), ("sell_value", lambda value: value)],
    "bought_part": [("bought_shares shares_before_buying", lambda bought, before: bought / before)],
    "sold_part": [("sold_shares shares_before_selling", lambda sold, before: sold / before)],
    "cash_weight": [("cash nav", lambda cash, nav: cash / nav)],
    "invested_weight": [("cash_weight", lambda weight: 1 - weight)],
    "invested_value": [("nav cash", lambda nav, cash: nav - cash)],
}
_STANDS_FOR = {(CASH, "weight"): "cash_weight", (CASH, "market_value"): "cash", (FUND, "market_value"): "nav"}


@dataclass(frozen=True, slots=True)
class Value:
    number: float
    metric: str
    facts: tuple[Fact, ...]


def total(parts: Sequence[Value], metric: str = "") -> Value:
    return Value(sum(part.number for part in parts), metric, tuple(fact for part in parts for fact in part.facts))


class FactIndex:
    def __init__(self, facts: Iterable[Fact], metrics: Mapping[str, Metric], benchmark: str | None) -> None:
        self.by_id = {fact.id: fact for fact in facts}
        self.names: dict[str, str] = {}
        self.numbers: dict[str, dict[str, Fact]] = {}
        self.headlines: dict[str, list[Fact]] = {}
        units = {}
        for fact in self.by_id.values():
            self.names.setdefault(fact.subject, fact.name)
            if isinstance(fact.value, str):
                self.headlines.setdefault(fact.subject, []).append(fact)
            else:
                self.numbers.setdefault(fact.subject, {}).setdefault(fact.metric, fact)
                units[fact.metric] = fact.unit
        self.dates = {fact.as_of for fact in self.by_id.values()}
        self.benchmark = benchmark or next((s for s, name in self.names.items() if _INDEX_NAME.search(name)), "")
        self.sectors = [subject for subject in self.names if not subject.isupper() and not subject[:1].isdigit()]
        self.stocks = [subject for subject in self.names if subject not in (FUND, self.benchmark, *self.sectors)]

        self.measures = dict(vocabulary().measures)
        self.custom_topics: dict[str, str] = {}  # the phrase for each topic that the vocabulary lacks
        self._custom_metrics: set[str] = set()
        for metric, unit in units.items():
            if not _has_a_topic(metric):
                self._add_topics(metrics.get(metric) or metric_for(metric, unit))

    def _add_topics(self, metric: Metric) -> None:
        """Adds a custom metric. Metrics that share a word share its topic, and a known word keeps its meanings."""
        for phrase in dict.fromkeys((metric.name, metric.label, *metric.words)):
            known = vocabulary().phrases.get(*words_of(phrase))
            topic = known.get("topic") or ("move" if "move" in known else "")
            if topic in ("", "unknown") or phrase not in metric.words:
                topic = "own " + " ".join(words_of(phrase))
                self.custom_topics[topic] = phrase
            measured = self.measures.get(topic, {})
            self.measures[topic] = {**measured} | {u: (*measured.get(u, ()), metric.name) for u in _UNITS[metric.unit]}
        self._custom_metrics.add(metric.name)

    def value(self, subject: str, metric: str, depth: int = 3) -> Value | None:
        if (subject, metric) in _STANDS_FOR:
            subject, metric = FUND, _STANDS_FOR[subject, metric]
        if fact := self.numbers.get(subject, {}).get(metric):
            return Value(float(fact.value), metric, (fact,))
        period = "".join(filter(str.isdigit, metric))
        for names, formula in _DERIVED.get(metric.replace(period, "{}") if period else metric, ()) if depth else ():
            inputs = [self._input(subject, name.format(period), depth - 1) for name in names.split()]
            if found := [value for value in inputs if value] if all(inputs) else []:
                try:
                    number = formula(*(value.number for value in found))
                except ZeroDivisionError:
                    continue
                if isfinite(number):
                    return Value(number, metric, tuple(fact for value in found for fact in value.facts))
        return None

    def metrics(self, topic: str, unit: str, period: str) -> Iterator[str]:
        """The metrics that a figure on this topic may be. With no period named, those of every period."""
        for pattern in self.measures[topic].get(unit, ()):
            if pattern == "return_{}d" and period in ("", "inception"):
                yield "return_since_inception"
            if "{}" in pattern:
                yield from (pattern.format(days) for days in period.split() or _PERIODS)
            elif pattern in self._custom_metrics or (
                not (topic == "move" and period) and not (topic in ("high", "low") and period not in ("", "252"))
            ):
                yield pattern

    def values(self, subject: str, topic: str, unit: str, period: str) -> list[Value]:
        return [value for metric in self.metrics(topic, unit, period) if (value := self.value(subject, metric))]

    def held(self, subject: str) -> Value | None:
        """The size of the holding, which is zero if it is not held, or None if the facts do not say."""
        return next(filter(None, (self.value(subject, m) for m in ("shares_held", "weight", "market_value"))), None)

    def holdings(self) -> list[str]:
        return [stock for stock in self.stocks if (held := self.held(stock)) and held.number]

    def _input(self, subject: str, name: str, depth: int) -> Value | None:
        owner, _, metric = name.rpartition(":")
        return self.value({"": subject, "fund": FUND, "benchmark": self.benchmark}[owner], metric, depth)


@lru_cache(maxsize=1024)
def _has_a_topic(metric: str) -> bool:
    listed = (pattern for units in vocabulary().measures.values() for each in units.values() for pattern in each)
    known = {re.sub(r"\d+", "{}", name) for name in (*listed, *_STANDS_FOR.values(), "return_since_inception")}
    return re.sub(r"\d+", "{}", metric) in known
