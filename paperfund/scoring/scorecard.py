"""The whole score of a fund, as plain values: ratios are floats (0.05 is 5%), money is exact, and nothing is NaN."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Any

import numpy as np

from paperfund.fund.decisions.meeting import Letter
from paperfund.fund.money import from_cents, from_micros, to_cents
from paperfund.fund.runs import Run
from paperfund.scoring.calibration import ForecastScore, forecast_scores
from paperfund.scoring.contribution import Contribution, contributions
from paperfund.scoring.days import ScoredDay, scored_days
from paperfund.scoring.interventions import (
    AuditorScore,
    BlockedClaims,
    RuleScore,
    auditor_scores,
    blocked_claims,
    rule_scores,
)
from paperfund.scoring.luck import Luck, judge, too_early
from paperfund.scoring.performance import BenchmarkComparison, ReturnAndRisk, compare, drawdowns, performance
from paperfund.scoring.random_funds import random_funds, weights_from
from paperfund.scoring.returns import DayQuotes, Timeline, equal_weights, excess_ahead, read_quotes, returns_from
from paperfund.scoring.rounding import figure, figures
from paperfund.scoring.sectors import SectorContribution, sector_contributions
from paperfund.scoring.signals import SignalScore, signal_scores
from paperfund.scoring.stances import StanceScore, stance_scores
from paperfund.scoring.trading import Trading, trading
from paperfund.scoring.training_cutoff import Hindsight, hindsight
from paperfund.stores.fund.record import Record


@dataclass(frozen=True)
class Series:
    """One value for each date. All but the drawdown are what the fund's capital became, so they share an axis."""

    dates: tuple[date, ...] = ()
    drawdown: tuple[float, ...] = ()
    nav: tuple[float, ...] = ()
    benchmark: tuple[float, ...] = ()
    equal_weights: tuple[float, ...] = ()
    random_low: tuple[float, ...] = ()  # 5% of the random funds were lower that day
    random_median: tuple[float, ...] = ()
    random_high: tuple[float, ...] = ()  # 5% were higher


@dataclass(frozen=True)
class Scorecard:
    """The defaults are those of a fund that has not settled a day."""

    luck: Luck
    model_bill: Decimal  # in dollars, whatever the fund's currency, and outside NAV
    name: str = ""
    currency: str = ""
    benchmark_ticker: str = ""
    backtest: bool = False
    blind: bool = False
    hindsight: Hindsight | None = None  # a backtest's period against its models' training cut-offs
    days: int = 0
    simulated_days: int = 0
    missed_days: int = 0
    failed_days: int = 0
    decided_by: tuple[str, ...] = ()  # models, or "rules"; the one that decided most often is first
    capital: Decimal = Decimal("0.00")
    nav: Decimal = Decimal("0.00")
    fund: ReturnAndRisk = field(default_factory=ReturnAndRisk)
    return_after_model_bill: float | None = None  # only for a fund in dollars
    benchmark: BenchmarkComparison = field(default_factory=BenchmarkComparison)
    equal_weights: BenchmarkComparison = field(default_factory=BenchmarkComparison)
    trading: Trading = field(default_factory=Trading)
    contributions: tuple[Contribution, ...] = ()
    sectors: tuple[SectorContribution, ...] = ()
    forecasts: tuple[ForecastScore, ...] = ()
    stances: tuple[StanceScore, ...] = ()
    signals: tuple[SignalScore, ...] = ()
    guardrails: tuple[RuleScore, ...] = ()
    blocked_claims: tuple[BlockedClaims, ...] = ()
    auditors: tuple[AuditorScore, ...] = ()
    series: Series = Series()

    def as_json(self) -> dict[str, Any]:
        return {"verdict": self.luck.verdict, "p_value": self.luck.p_value} | asdict(self)


@dataclass(frozen=True)
class History:
    """What takes long to read of a record, for a caller that has it already."""

    runs: Sequence[Run]
    days: Sequence[ScoredDay]
    quotes: Sequence[DayQuotes]
    letters: Sequence[Letter]


def outline(record: Record, runs: Iterable[Run], authors: Iterable[str]) -> Scorecard:
    """What kind of fund it is, with no results. `authors` has one name for each decision."""
    bill = from_micros(record.calls.spend("", this_month=False).period_micros)
    empty = Scorecard(too_early(0), bill, backtest=bool(record.flag("backtest")))
    days = record.books.navs_between(date.min, date.max)
    if not (settled := [run for run in runs if run.day in days]):
        return empty
    mandate = settled[-1].terms.mandate
    return replace(
        empty,
        name=mandate.name,
        currency=mandate.currency,
        benchmark_ticker=mandate.benchmark,
        blind=all(run.terms.mandate.blind for run in settled),
        hindsight=hindsight(record),
        days=len(settled),
        simulated_days=sum(run.mode == "simulated" for run in settled),
        missed_days=sum(run.status == "missed" for run in settled),
        failed_days=sum(run.status == "failed" for run in settled),
        decided_by=tuple(author for author, _ in Counter(authors).most_common()),
    )


def scorecard(record: Record, history: History | None = None) -> Scorecard:
    history = history or _read_history(record)
    days, valuations, fills = history.days, record.books.valuations(), record.books.fills()
    card = outline(record, history.runs, (each.author for each in days if each.author is not None))
    if not valuations:
        return card
    settled = {valuation.day for valuation in valuations}
    timeline = Timeline([run for run in history.runs if run.day in settled])
    mandate, bill = timeline.mandates[-1], card.model_bill
    capital, nav = from_cents(to_cents(mandate.capital)), from_cents(valuations[-1].nav)

    navs = np.array([valuation.nav for valuation in valuations], dtype=float)
    returns, weights = returns_from(history.quotes, timeline), weights_from(days, timeline, navs, fills)
    fund, equal = navs / to_cents(capital), equal_weights(returns)
    benchmark = np.array([valuation.benchmark for valuation in valuations], dtype=float)
    peers = random_funds(fund, weights, returns)
    forecasts = Counter[str]()
    for each in days:
        forecasts[each.author or ""] += len(each.forecasts)
    by_stock, followed = contributions(record, timeline), excess_ahead(returns, timeline.benchmark)

    return replace(
        card,
        luck=judge(fund, benchmark, peers),
        capital=capital,
        nav=nav,
        fund=performance(fund),
        return_after_model_bill=figure(float((nav - bill) / capital - 1)) if mandate.currency == "USD" else None,
        benchmark=compare(fund, benchmark),
        equal_weights=compare(fund, equal),
        trading=trading(timeline, weights, fills),
        contributions=by_stock,
        sectors=sector_contributions(by_stock, record.inputs.companies(), mandate),
        forecasts=forecast_scores(forecasts, (outcome for each in days for outcome in each.outcomes)),
        stances=stance_scores(days, timeline, followed),
        signals=signal_scores(days, timeline, followed),
        guardrails=rule_scores(days, timeline, returns, weights, fills),
        blocked_claims=blocked_claims(record),
        auditors=auditor_scores(days, history.letters),
        series=Series(
            tuple(timeline.days),
            figures(drawdowns(fund)),
            *(figures(line * float(capital), 2) for line in (fund, benchmark, equal, *peers.band())),
        ),
    )


def _read_history(record: Record) -> History:
    runs = list(record.runs.all())
    quotes = read_quotes(record, runs[0].day, runs[-1].day) if runs else []
    return History(runs, list(scored_days(record)), quotes, record.letters.all())
