"""The briefing: everything that the roles are told about the market and the fund."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property

from paperfund.fund.accounting.orders_and_fills import Order, Rule
from paperfund.fund.analysis.facts import FUND, Fact
from paperfund.fund.analysis.metrics import METRICS, Metric
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Company


@dataclass(frozen=True, slots=True)
class Thesis:
    """The argument for a holding, and the comparisons that would show it to be wrong."""

    ticker: str
    made_on: date
    text: str
    wrong_if: tuple[str, ...] = ()
    broken_on: date | None = None
    broken_by: str = ""  # the first of `wrong_if` that came true


@dataclass(frozen=True, slots=True)
class LastDecision:
    day: date
    view: str
    weights: dict[str, Decimal]  # that it asked for


@dataclass(frozen=True)
class Briefing:
    day: date
    mandate: Mandate
    shortlist: tuple[Company, ...]
    facts: tuple[Fact, ...]
    waiting: tuple[Order, ...]  # orders that stand whatever the manager decides
    barred: dict[str, Rule]  # shortlisted stocks that cannot be bought today, and why
    signals: tuple[Metric, ...] = ()  # custom metrics
    theses: tuple[Thesis, ...] = ()
    last_decision: LastDecision | None = None
    new_headlines: tuple[str, ...] = ()  # the ids of the stories that broke since then, best first
    notice: str = ""  # why earnings dates or passages of filings are missing

    @property
    def tickers(self) -> tuple[str, ...]:
        return tuple(company.ticker for company in self.shortlist)

    @property
    def held(self) -> list[str]:
        return [ticker for ticker in self.tickers if self.number(ticker, "shares_held")]

    @property
    def asks_for_a_lesson(self) -> bool:
        return f"{FUND}.week_forecasts_resolved" in self.facts_by_id

    def with_facts(self, more: Sequence[Fact]) -> "Briefing":
        return replace(self, facts=(*self.facts, *more)) if more else self

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return METRICS | {metric.name: metric for metric in self.signals}

    @cached_property
    def facts_by_id(self) -> dict[str, Fact]:
        return {fact.id: fact for fact in self.facts}

    def number(self, subject: str, metric: str) -> float | None:
        fact = self.facts_by_id.get(f"{subject}.{metric}")
        return None if fact is None or isinstance(fact.value, str) else fact.value
