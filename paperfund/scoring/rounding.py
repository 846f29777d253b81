"""Rounds floats for publication, so that they are the same on every machine and never NaN."""

from math import isfinite

from paperfund.fund.analysis.indicators import Floats


def figure(value: float) -> float:
    return round(float(value), 6) + 0.0


def figure_if_any(value: float | None) -> float | None:
    return figure(value) if value is not None and isfinite(value) else None


def figures(values: Floats, places: int = 6) -> tuple[float, ...]:
    return tuple((values.round(places) + 0.0).tolist())
