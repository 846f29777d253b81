"""Whether the models that took part could have been trained on the days that they decided."""

import json
from datetime import date
from typing import Literal

from paperfund.fund.decisions.meeting import RECORDING
from paperfund.stores.fund.record import Record

Hindsight = Literal["before", "after", "unknown"]

HINDSIGHT_WORDS: dict[Hindsight, str] = {
    "before": "Some or all of this period is before a model's training cut-off, so the model may remember it.",
    "after": "This period is after the training cut-off that the settings give for each model.",
    "unknown": "A model's training cut-off is not set, so whether it may remember this period is unknown.",
}
BLIND_WORDS = "Names, dates and price levels were masked. Masking lessens hindsight, and does not remove it."


def hindsight(record: Record) -> Hindsight | None:
    """None unless this is a backtest in which a model or a fallback answered. A cut-off is never guessed."""
    first = record.runs.first_day()
    if not (first and record.flag("backtest")):
        return None
    models = record.calls.models_that_answered()
    cutoffs = json.loads(record.flag("training_cutoffs") or "{}")
    if RECORDING in models or any(first <= date.fromisoformat(cutoffs[model]) for model in models & cutoffs.keys()):
        return "before"
    return None if not models else "after" if models <= cutoffs.keys() else "unknown"


def caveats(label: Hindsight | None, blind: bool) -> list[str]:
    return ([HINDSIGHT_WORDS[label]] if label else []) + ([BLIND_WORDS] if blind else [])
