"""The report in words and tables, which the terminal and the page both show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from paperfund.experiments.differences import DAYS_FOR_A_BRIER_INTERVAL, DAYS_FOR_A_RETURN_INTERVAL
from paperfund.experiments.report import Contrast, ExperimentReport, VariantReport
from paperfund.fund.decisions.meeting import byline
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.scoring.differences import Difference
from paperfund.scoring.training_cutoff import HINDSIGHT_WORDS

RESULT_HEADINGS = (">Return", ">Worst fall", ">Forecast error", ">Blocked claims", ">Cost", ">Return after cost")
_NO_TWIN = "No blind variant has a finished twin that differs only in being open."
MASKING_CAVEAT = (
    "Masking lessens hindsight and does not remove it: a model may still know a period by its returns. "
    "A blind desk also lacks news and memory, so a gap need not be hindsight."
)


@dataclass(frozen=True)
class Section:
    title: str
    headings: Sequence[str]  # one that starts with ">" is a column of numbers
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


def summary(report: ExperimentReport) -> str:
    return (
        f"{report.first} to {report.last}, simulated. Trading days: {report.days:,}. Repeats: {report.repeats}. "
        f"Spent ${report.spent:,.2f} of ${report.budget:,.2f}."
    )


def sections(report: ExperimentReport) -> Iterator[Section]:
    variants = report.variants
    setups = [(v.name, _authors(v), ", ".join(v.changes) or "none") for v in variants]
    yield Section("Variants", ("Variant", "Decided by", "Changes to the base fund"), setups)
    notes = [HINDSIGHT_WORDS[label] for label in HINDSIGHT_WORDS if any(v.hindsight == label for v in variants)]
    notes += ["Returns and the worst fall are means of the finished repeats; claims and cost are their sum."] * (
        report.repeats > 1
    )
    notes += ["Each verdict stands alone: among many variants, a lucky one is likelier."]
    notes += ["Forecast error is the Brier score, as under Calibration."]
    headings = ("Variant", *RESULT_HEADINGS, "Verdict", "Hindsight")
    yield Section("Results", headings, [_result(variant) for variant in variants], notes)
    if report.differences:
        yield _contrasts(f"Differences from {report.baseline}", report.differences, _interval_notes(report))
    if any(variant.blind for variant in variants):
        lone = [] if report.blind_against_open else [_NO_TWIN]
        yield _contrasts("Blind beside open", report.blind_against_open, [*lone, MASKING_CAVEAT])
    yield _forecasts(report)
    yield _flips(report)


def result_cells(
    total_return: float | None,
    drawdown: float | None,
    brier_score: float | None,
    blocked: int | None,
    cost: Decimal | None,
    after_cost: float | None,
) -> tuple[str, ...]:
    """Under RESULT_HEADINGS."""
    figures = (total_return, "+z.2%"), (drawdown, "z.2%"), (brier_score, ".4f"), (blocked, ","), (after_cost, "+z.2%")
    *before, last = ("-" if value is None else format(value, form) for value, form in figures)
    return *before, "-" if cost is None else show_cost(cost), last


def show_cost(dollars: Decimal) -> str:
    return f"${dollars:,.2f}" if dollars >= 1 or not dollars else f"${dollars:.4f}"


def _authors(variant: VariantReport) -> str:
    return " and ".join(byline(author) for author in variant.decided_by) or "-"


def _result(variant: VariantReport) -> tuple[str, ...]:
    ends = Counter((repeat.verdict or repeat.status).replace("_", " ") for repeat in variant.repeats)
    verdict = ", ".join(end if len(ends) == 1 else f"{count} {end}" for end, count in ends.items())
    cells = result_cells(
        variant.total_return,
        variant.max_drawdown,
        variant.forecasts.brier_score if variant.forecasts else None,
        variant.blocked_claims,
        variant.cost,
        variant.return_after_cost,
    )
    if variant.total_return is None:
        return variant.name, *cells, verdict, "-"
    labels = {"before": "before cut-off", "after": "after cut-off", "unknown": "cut-off unknown", None: "no model"}
    hindsight = labels[variant.hindsight] + ", blind" * variant.blind
    return variant.name, *cells, verdict, hindsight


def _contrasts(title: str, contrasts: Sequence[Contrast], notes: Sequence[str]) -> Section:
    rows = [
        (
            f"{c.variant} against {c.against}",
            *difference_cells(c.total_return, "+.2%"),
            *difference_cells(c.brier_score, "+.4f"),
        )
        for c in contrasts
    ]
    return Section(title, ("Comparison", ">Return", ">Its interval", ">Brier score", ">Its interval"), rows, notes)


def difference_cells(difference: Difference | None, form: str) -> tuple[str, str]:
    if not difference:
        return "-", "-"
    if difference.low is None:
        return format(difference.estimate, form), "too early"
    return format(difference.estimate, form), f"{difference.low:{form}} to {difference.high:{form}}"


def _interval_notes(report: ExperimentReport) -> list[str]:
    clear = [
        f"{contrast.variant} has a {'higher' if difference.estimate > 0 else 'lower'} {measure}"
        for contrast in report.differences
        for measure, difference in (("return", contrast.total_return), ("Brier score", contrast.brier_score))
        if difference and difference.is_clear
    ]
    return [
        f"More than luck explains: {'; '.join(clear)}." if clear else "No difference is shown to be more than luck.",
        f"Intervals are widened for the number of comparisons ({report.comparisons}), so that all in a column hold "
        f"together 95% of the time. One takes {DAYS_FOR_A_RETURN_INTERVAL} trading days for a return, and "
        f"{DAYS_FOR_A_BRIER_INTERVAL} days of resolved forecasts for a Brier score.",
    ]


def _forecasts(report: ExperimentReport) -> Section:
    rows = [
        (
            variant.name,
            f"{score.brier_score:.4f}",
            "-" if score.hit_rate is None else f"{score.hit_rate:.1%}",
            ", ".join(f"{b.forecast:.0%}→{b.observed:.0%} ({b.count:,})" for b in score.calibration),
        )
        for variant in report.variants
        if (score := variant.forecasts)
    ]
    note = (
        f"On the {report.common_forecasts:,} forecasts that every finished backtest made and saw resolved. "
        "A lower Brier score is better, and a coin scores 0.25."
        if rows
        else f"No resolved forecast is common to all finished backtests. Each takes {FORECAST_DAYS} trading days."
    )
    return Section("Calibration", ("Variant", ">Brier score", ">Hit rate", "Forecast→came true (count)"), rows, [note])


def _flips(report: ExperimentReport) -> Section:
    rows = [
        (variant.name, _share(flips.days_flipped, flips.days), _share(flips.trades_flipped, flips.trades))
        for variant in report.variants
        if (flips := variant.flips)
    ]
    note = (
        "Over each pair of repeats: the days on which they differed on what to buy or sell, and the trades that only "
        "one made. Sizes are ignored."
        if rows
        else "This takes two finished repeats of a variant. Set repeats to 2 or more."
    )
    return Section("How often a repeat flips a decision", ("Variant", ">Days", ">Trades"), rows, [note])


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.0%})" if whole else "none made"
