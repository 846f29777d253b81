"""An experiment's report as plain values. It holds no full path or clock time, so it is the same on every machine."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from statistics import fmean

import numpy as np
import tomlkit

from paperfund.experiments import differences
from paperfund.experiments.budget import spent_micros
from paperfund.experiments.differences import Flips, ForecastKey, TrialResult
from paperfund.experiments.experiment import Experiment
from paperfund.experiments.manifest import changed_keys
from paperfund.experiments.plan import Variant
from paperfund.experiments.trial import Status, Trial, TrialStatus, progress_of
from paperfund.fund.money import from_micros
from paperfund.fund.runs import DECIDE, LIMIT, RESOLVE
from paperfund.scoring.calibration import ForecastScore, forecast_scores
from paperfund.scoring.differences import Difference
from paperfund.scoring.luck import Verdict
from paperfund.scoring.rounding import figure
from paperfund.scoring.scorecard import scorecard
from paperfund.settings.variants import dotted
from paperfund.stores.fund.history import results
from paperfund.stores.fund.record import read_record

_NOT_SHOWN = (".base_url", ".url")  # the page may be published


def read_result(folder: Path) -> TrialResult:
    with read_record(folder) as record:
        card = scorecard(record)
        outcomes = (outcome for _, resolution in results(record, RESOLVE) for outcome in resolution.outcomes)
        trades: dict[date, dict[str, bool]] = {day: {} for day, _ in results(record, DECIDE)}
        for day, sizing in results(record, LIMIT):
            trades[day] = {trade.ticker: trade.shares > 0 for trade in sizing.trades}
        return TrialResult(card, {(o.forecast_day, o.ticker, card.benchmark_ticker): o for o in outcomes}, trades)


@dataclass(frozen=True)
class Repeat:
    """One backtest of a variant. If it did not finish, its cost is the only figure."""

    folder: str  # relative to the experiment's folder
    status: Status
    error: str
    cost: Decimal
    total_return: float | None = None
    verdict: Verdict | None = None
    p_value: float | None = None
    blocked_claims: int | None = None


@dataclass(frozen=True)
class VariantReport:
    """The cost covers all repeats. The other figures cover those that finished."""

    name: str
    changes: tuple[str, ...]
    status: Status
    repeats: tuple[Repeat, ...]
    cost: Decimal
    blind: bool
    decided_by: tuple[str, ...] = ()  # models, or "rules"
    hindsight: str | None = None
    total_return: float | None = None  # the geometric mean
    max_drawdown: float | None = None  # the mean
    return_after_cost: float | None = None  # of an average repeat; only for a fund in dollars
    blocked_claims: int | None = None
    forecasts: ForecastScore | None = None  # on the forecasts that all backtests share
    flips: Flips | None = None


@dataclass(frozen=True)
class Contrast:
    variant: str
    against: str
    total_return: Difference
    brier_score: Difference | None


@dataclass(frozen=True)
class ExperimentReport:
    name: str
    first: date
    last: date
    days: int
    repeats: int
    budget: Decimal
    spent: Decimal
    baseline: str
    variants: tuple[VariantReport, ...]
    common_forecasts: int
    comparisons: int  # how many the intervals are corrected for
    differences: tuple[Contrast, ...]  # from the baseline
    blind_against_open: tuple[Contrast, ...]


def build_report(experiment: Experiment, endings: Mapping[str, TrialStatus]) -> ExperimentReport:
    plan, days = experiment.plan, experiment.manifest.days
    trials = {variant.name: experiment.trials(variant) for variant in plan.variants}
    completed = [trial for each in trials.values() for trial in each if endings[trial.name].status == "completed"]
    results = {trial.name: read_result(trial.folder) for trial in completed}
    finished = {name: [results[t.name] for t in each if t.name in results] for name, each in trials.items()}
    common = set.intersection(*(set(result.outcomes) for result in results.values())) if results else set()

    from_baseline = [(name, plan.baseline) for name in trials if name != plan.baseline]
    blind_pairs = list(_blind_pairs(experiment))
    comparisons = len({frozenset(pair) for pair in (*from_baseline, *blind_pairs)})

    def contrasts(pairs: Sequence[tuple[str, str]]) -> Iterator[Contrast]:
        for one, other in pairs:
            if finished[one] and finished[other]:
                returns = differences.return_difference(finished[one], finished[other], comparisons)
                brier = differences.brier_difference(finished[one], finished[other], common, comparisons)
                yield Contrast(one, other, returns, brier)

    repeats = {name: [_repeat(t, endings[t.name], results.get(t.name)) for t in each] for name, each in trials.items()}
    return ExperimentReport(
        plan.name,
        days[0],
        days[-1],
        len(days),
        plan.repeats,
        plan.budget,
        from_micros(spent_micros(experiment)),
        plan.baseline,
        tuple(_variant(variant, repeats[variant.name], finished[variant.name], common) for variant in plan.variants),
        len(common),
        comparisons,
        tuple(contrasts(from_baseline)),
        tuple(contrasts(blind_pairs)),
    )


def _blind_pairs(experiment: Experiment) -> Iterator[tuple[str, str]]:
    """Pairs each blind variant with an unblinded twin, preferably one without memory, which a blind desk lacks."""
    variants, fingerprints = experiment.plan.variants, experiment.manifest.fingerprints
    open_ = sorted((v for v in variants if not v.settings.file.desk.blind), key=lambda v: v.settings.file.desk.memory)
    for blind in (variant for variant in variants if variant.settings.file.desk.blind):
        for twin in open_:
            if {*changed_keys(fingerprints[blind.name], fingerprints[twin.name])} <= {"desk.blind", "desk.memory"}:
                yield blind.name, twin.name
                break


def _repeat(trial: Trial, ending: TrialStatus, result: TrialResult | None) -> Repeat:
    cost = from_micros(progress_of(trial.folder).spent_micros)
    repeat = Repeat(trial.folder.relative_to(trial.experiment).as_posix(), ending.status, ending.error, cost)
    if not result:
        return repeat
    luck, blocked = result.card.luck, sum(claims.blocked for claims in result.card.blocked_claims)
    total_return = result.card.fund.total_return
    return replace(
        repeat, total_return=total_return, verdict=luck.verdict, p_value=luck.p_value, blocked_claims=blocked
    )


def _variant(
    variant: Variant, repeats: Sequence[Repeat], finished: Sequence[TrialResult], common: Collection[ForecastKey]
) -> VariantReport:
    statuses = {repeat.status for repeat in repeats}
    report = VariantReport(
        variant.name,
        tuple(_change(key, value) for key, value in dotted(variant.overrides)),
        "failed" if "failed" in statuses else "stopped" if "stopped" in statuses else "completed",
        tuple(repeats),
        sum((repeat.cost for repeat in repeats), Decimal(0)),
        variant.settings.file.desk.blind,
    )
    if not finished:
        return report
    outcomes = [replace(r.outcomes[question], author=variant.name) for r in finished for question in sorted(common)]
    cards = [result.card for result in finished]
    labels, cost = {card.hindsight for card in cards}, fmean(card.model_bill / card.capital for card in cards)
    total_return = figure(np.expm1(differences.log_growth(finished)[-1]))
    return replace(
        report,
        decided_by=tuple(dict.fromkeys(author for result in finished for author in result.card.decided_by)),
        hindsight=next((label for label in ("before", "unknown", "after") if label in labels), None),
        total_return=total_return,
        max_drawdown=figure(fmean(card.fund.max_drawdown for card in cards)),
        return_after_cost=figure(total_return - cost) if cards[0].currency == "USD" else None,
        blocked_claims=sum(repeat.blocked_claims or 0 for repeat in repeats),
        forecasts=next(iter(forecast_scores(Counter({variant.name: len(outcomes)}), outcomes)), None),
        flips=differences.flips(finished),
    )


def _change(key: str, value: object) -> str:
    has_tables = isinstance(value, list) and any(isinstance(item, Mapping) for item in value)
    if has_tables or key.endswith(_NOT_SHOWN) or ".params." in key:
        return f"another {key}"
    return f"no {key}" if value == {} else f"{key} = {tomlkit.item(value).as_string()}"
