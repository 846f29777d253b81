"""What the limits, the gate and the auditor stopped, and how that turned out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from paperfund.fund.accounting.orders_and_fills import Fill
from paperfund.fund.decisions.meeting import AuditTest, Letter
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.scoring.days import ScoredDay
from paperfund.scoring.random_funds import Weights
from paperfund.scoring.returns import Returns, Timeline
from paperfund.scoring.rounding import figure
from paperfund.stores.fund.record import Record

Action = Literal["forced_sale", "cut_purchase", "cut_sale", "dropped"]


@dataclass(frozen=True)
class RuleScore:
    """The figures are means over the 20 trading days from the open at which the trade was, or would have been, made."""

    rule: str  # a cut's rule, a forced sale's reason, "withheld_reasoning" or "invalid_target"
    action: Action
    times: int
    followed: int = 0  # the rest are too recent, or lack prices
    stock_return: float | None = None
    excess_return: float | None = None  # over the benchmark
    helped: float | None = None  # the share in which the rule kept the fund out of a laggard, or in a leader


@dataclass(frozen=True)
class BlockedClaims:
    kind: str
    blocked: int
    withheld: int  # of those, the ones that were not repaired


class _Intervention(NamedTuple):
    rule: str
    action: Action
    row: int  # the day whose opening trade was affected
    ticker: str


def rule_scores(
    days: Sequence[ScoredDay], timeline: Timeline, returns: Returns, weights: Weights, fills: Iterable[Fill]
) -> tuple[RuleScore, ...]:
    """A score for each rule and action, the most frequent first."""
    forced = (
        _Intervention(fill.reason, "forced_sale", timeline.rows[fill.day], fill.ticker)
        for fill in fills
        if fill.reason not in ("decision", "event", "start")
    )
    groups = defaultdict[tuple[str, Action], list[_Intervention]](list)
    for case in (*forced, *_cuts(days, timeline), *_rejected(days, timeline, weights)):
        groups[case.rule, case.action].append(case)
    scores = (_score(cases, timeline, returns) for cases in groups.values())
    return tuple(sorted(scores, key=lambda score: (-score.times, score.rule, score.action)))


def blocked_claims(record: Record) -> tuple[BlockedClaims, ...]:
    blocked, withheld = Counter[str](), Counter[str]()
    for count in record.steps.block_counts():
        blocked[count.kind] += count.blocked
        withheld[count.kind] += count.withheld
    return tuple(BlockedClaims(kind, times, withheld[kind]) for kind, times in blocked.most_common())


def _cuts(days: Sequence[ScoredDay], timeline: Timeline) -> Iterator[_Intervention]:
    # A cut made in settlement affects that day's open. One made in a later step affects the next day's.
    for stage, later in enumerate((0, 1, 1)):
        for each in days:
            for cut in (cut for cut in each.cuts[stage] if cut.before):
                action: Action = "cut_purchase" if cut.side == "buy" else "cut_sale"
                yield _Intervention(cut.rule, action, timeline.rows[each.day] + later, cut.ticker)


def _rejected(days: Iterable[ScoredDay], timeline: Timeline, weights: Weights) -> Iterator[_Intervention]:
    for day, rejection in ((each.day, rejection) for each in days for rejection in each.rejected):
        row, ticker = timeline.rows[day] + 1, rejection.ticker
        if rejection.weight is None:
            yield _Intervention("invalid_target", "dropped", row, ticker)
        else:
            buying = rejection.weight > weights.closing[row - 1, timeline.columns[ticker]]
            yield _Intervention("withheld_reasoning", "cut_purchase" if buying else "cut_sale", row, ticker)


def _score(cases: Sequence[_Intervention], timeline: Timeline, returns: Returns) -> RuleScore:
    rule, action = cases[0].rule, cases[0].action
    due = [case for case in cases if action != "dropped" and case.row + FORECAST_DAYS <= len(timeline.days)]
    rows = np.array([case.row for case in due], dtype=int)
    columns = np.array([timeline.columns[case.ticker] for case in due], dtype=int)
    priced = returns.known[rows, columns] & returns.known[rows + FORECAST_DAYS - 1, columns]
    if not priced.any():
        return RuleScore(rule, action, len(cases))
    rows, columns = rows[priced], columns[priced]
    stock, benchmark = (
        (1 + returns.since_open[rows, of])
        * (1 + returns.daily[rows + np.arange(1, FORECAST_DAYS)[:, None], of]).prod(0)
        for of in (columns, timeline.benchmark)
    )
    excess = (stock - benchmark).round(9)
    helped = excess > 0 if action == "cut_sale" else excess < 0
    return RuleScore(
        rule, action, len(cases), len(rows), figure(stock.mean() - 1), figure(excess.mean()), figure(helped.mean())
    )


@dataclass(frozen=True)
class AuditorScore:
    model: str
    audits: int
    passed: int  # those in which it caught every planted text
    planted: int
    caught: int


def auditor_scores(days: Iterable[ScoredDay], letters: Iterable[Letter]) -> tuple[AuditorScore, ...]:
    """Covers the audits of both daily runs and weekly letters."""
    by_model = defaultdict[str, list[AuditTest]](list)
    audits = [*(each.audit for each in days), *(letter.audit for letter in letters)]
    for test in (test for audit in audits for test in audit):
        by_model[test.model].append(test)
    return tuple(
        AuditorScore(
            model,
            len(tests),
            sum(test.passed for test in tests),
            sum(test.planted for test in tests),
            sum(test.caught for test in tests),
        )
        for model, tests in sorted(by_model.items())
    )
