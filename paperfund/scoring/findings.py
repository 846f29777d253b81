"""Whether a role or a signal was right on average, or whether luck can explain it."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from paperfund.fund.analysis.indicators import Floats
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.scoring.luck import DAYS_FOR_A_VERDICT
from paperfund.scoring.overlap import overlapping_interval, separate_spans
from paperfund.scoring.rounding import figure

Verdict = Literal["too_little", "no_evidence", "positive", "negative"]

SPANS_FOR_AN_INTERVAL = DAYS_FOR_A_VERDICT // FORECAST_DAYS
_UNCLEAR: dict[Verdict, str] = {"too_little": "Too little to tell", "no_evidence": "Could be luck"}
STANCE_WORDS: dict[Verdict, str] = {**_UNCLEAR, "positive": "Right on average", "negative": "Wrong on average"}
SIGNAL_WORDS: dict[Verdict, str] = {**_UNCLEAR, "positive": "Higher did better", "negative": "Lower did better"}
ONE_SIDED = "When most stocks beat the benchmark, a bull looks right and a bear wrong without any skill."
UNRANKED = "No stocks to rank"


class Outcomes(NamedTuple):
    """One value for each day of the fund's life."""

    sums: Floats
    counts: Floats


class Finding(NamedTuple):
    mean: float | None
    low: float | None = None
    high: float | None = None
    verdict: Verdict = "too_little"


def findings(table: Sequence[Outcomes]) -> list[Finding]:
    """The intervals hold together at 95%. Otherwise one of twenty worthless signals would be expected to pass."""
    enough = [separate_spans(row.counts) >= SPANS_FOR_AN_INTERVAL for row in table]
    return [_tested(row, sum(enough)) if test else _untested(row) for row, test in zip(table, enough, strict=True)]


def interval_notes(verdicts: Iterable[Verdict]) -> str:
    """What a reader needs to know of one table's intervals, or of their absence."""
    tested = {verdict != "too_little" for verdict in verdicts}
    together = "The intervals allow for overlapping days, and hold together at 95%."
    wait = f"A finding takes outcomes that are spread over at least {DAYS_FOR_A_VERDICT} trading days."
    return " ".join(note for note, applies in ((together, True in tested), (wait, False in tested)) if applies)


def _tested(row: Outcomes, comparisons: int) -> Finding:
    mean, low, high = map(figure, overlapping_interval(row.sums, comparisons, row.counts))
    return Finding(mean, low, high, "positive" if low > 0 else "negative" if high < 0 else "no_evidence")


def _untested(row: Outcomes) -> Finding:
    return Finding(figure(row.sums.sum() / row.counts.sum()) if row.counts.any() else None)
