"""Lays out charts. Lines are drawn in a stretched SVG and labels in HTML, so that text stays legible at any width."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from math import ceil, floor, log10

import numpy as np

from paperfund.site.formats import long_date

_MAX_POINTS = 520  # about as many as a chart has pixels to tell apart
_DATE_TICKS = 6
_LABEL_HEIGHT, _WRAPPED_LABEL_HEIGHT = 14, 20  # two lines of text and three, as percentages of the lowest plot
_LONGEST_UNWRAPPED = 9  # characters, on a phone
_WHOLE = re.compile(r"\.0+(?!\d)")


@dataclass(frozen=True)
class Line:
    name: str
    style: str
    values: Sequence[float]


@dataclass(frozen=True)
class Marker:
    position: int
    value: float
    style: str
    label: str


@dataclass(frozen=True)
class Label:
    """Stands at the end of its line, or as near as the other labels allow."""

    name: str
    style: str
    value: str
    end: float  # the height at which the line ends
    y: float


@dataclass(frozen=True)
class Chart:
    """Coordinates are percentages, from the left and from the top."""

    description: str
    lines: list[tuple[Line, str, str]]  # with its points, and its last value as shown
    area: str
    area_name: str
    labels: list[Label]
    markers: list[tuple[float, float, Marker]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    readings: str  # JSON, for the tooltip


def time_chart(
    description: str,
    days: Sequence[date],
    lines: Sequence[Line],
    show: Callable[[float], str],
    *,
    area: tuple[Line, Line] | None = None,
    markers: Sequence[Marker] = (),
) -> Chart:
    """The first line is drawn on top. `area` is its lower and its upper edge."""
    everything = [value for line in (*lines, *(area or ())) for value in line.values] + [m.value for m in markers]
    ticks = _round_ticks(min(everything), max(everything))
    kept = _thinned(lines[0].values)

    across, top, height = _across(len(days)), ticks[-1], ticks[-1] - ticks[0]

    def y(value: float) -> float:
        return round(100 * (top - value) / height, 1)

    def points(line: Line, positions: Sequence[int]) -> str:
        return " ".join([f"{across[position]:g},{y(line.values[position]):g}" for position in positions])

    named = [(line.name, line.style, show(line.values[-1]), y(line.values[-1])) for line in lines]
    if area and area[0].name:
        named.append((area[0].name, "band", "", y((area[0].values[-1] + area[1].values[-1]) / 2)))
    wraps = any(len(line.name) > _LONGEST_UNWRAPPED for line in lines)
    places = spread([end for *_, end in named], _WRAPPED_LABEL_HEIGHT if wraps else _LABEL_HEIGHT)
    shown = ([show(line.values[p]) for p in kept] for line in lines)
    readings = list(zip([across[p] for p in kept], [long_date(days[p]) for p in kept], *shown, strict=True))
    return Chart(
        description,
        [(line, points(line, kept), show(line.values[-1])) for line in lines],
        f"{points(area[0], kept)} {points(area[1], kept[::-1])}" if area else "",
        area[0].name if area else "",
        [Label(*label, place) for label, place in zip(named, places, strict=True)],
        [(across[marker.position], y(marker.value), marker) for marker in markers],
        [(across[position], label) for position, label in _date_ticks(days)],
        [(y(tick), _WHOLE.sub("", show(tick))) for tick in ticks],
        json.dumps({"names": [line.name for line in lines], "rows": readings}, separators=(",", ":")),
    )


def spread(wanted: Sequence[float], gap: float) -> list[float]:
    """Heights from 0 to 100 in the order of those wanted, and `gap` apart if there is room for that."""
    gap, order = min(gap, 100 / len(wanted)), sorted(range(len(wanted)), key=wanted.__getitem__)
    places, top, bottom = list(wanted), 0.0, 100.0
    for number in order:
        places[number] = max(places[number], top)
        top = places[number] + gap
    for number in reversed(order):
        places[number] = min(places[number], bottom)
        bottom = places[number] - gap
    return [round(place, 1) for place in places]


def _thinned(values: Sequence[float]) -> list[int]:
    """Positions to draw. Each stretch keeps its highest and its lowest, so that no peak or trough is lost."""
    if len(values) <= _MAX_POINTS:
        return list(range(len(values)))
    width = ceil(2 * len(values) / _MAX_POINTS)
    stretches = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
    starts = np.arange(0, len(values), width)
    return sorted({0, len(values) - 1, *np.add(starts, [stretches.argmin(1), stretches.argmax(1)]).ravel().tolist()})


@lru_cache(maxsize=4)  # most stocks have the same days
def _across(count: int) -> list[float]:
    return [round(100 * position / max(count - 1, 1), 2) for position in range(count)]


def _round_ticks(low: float, high: float) -> list[float]:
    span = max(high - low, abs(high) * 0.01, 0.01)
    size = 10 ** floor(log10(span / 5))
    step = next(size * multiple for multiple in (1, 2, 5, 10) if size * multiple >= span / 5)
    first = floor(low / step + 1e-9)
    return [number * step for number in range(first, max(ceil(high / step - 1e-9), first + 1) + 1)]


def _date_ticks(days: Sequence[date]) -> list[tuple[int, str]]:
    span = (days[-1] - days[0]).days
    if span > 730:
        starts = [(p, str(day.year)) for p, day in enumerate(days) if p and day.year != days[p - 1].year]
    elif span > 75:
        starts = [(p, f"{day:%b %Y}") for p, day in enumerate(days) if p and day.month != days[p - 1].month]
    else:
        starts = [(p, f"{day.day} {day:%b}") for p, day in enumerate(days)]
    return starts[:: ceil(len(starts) / _DATE_TICKS) or 1]
