"""Reads signals.csv: a ticker, the date on which a row became known, and columns of the owner's naming."""

import re
import reprlib
from bisect import bisect_right
from collections.abc import Iterable
from datetime import date
from operator import attrgetter
from pathlib import Path

from paperfund.fund.errors import BadInput
from paperfund.fund.metrics import Metric
from paperfund.fund.signals import MAX_SIGNALS, Reading, Signals, name_problem
from paperfund.market.files import headings, values
from paperfund.market.files.listing import Listing
from paperfund.market.files.numbers import MISSING
from paperfund.market.files.sheet import Column, Sheet
from paperfund.market.files.table import read_sheet, records, without_repeats

SIGNALS_FILE = "signals.csv"

_KEYS = {
    "ticker": Column(values.ticker, aliases="symbol", required=True),
    "date": Column(values.day, "date", aliases="known dateknown knownon asof", required=True),
}


class SignalFile:
    """A value stands from its date until a later row gives another."""

    def __init__(self, data_folder: Path) -> None:
        self.metrics: tuple[Metric, ...] = ()
        self._readings: dict[tuple[str, str], list[Reading]] = {}
        if data_folder.is_dir() and (path := Listing(data_folder).find(SIGNALS_FILE)):
            self._read(path)

    def known_on(self, day: date, tickers: Iterable[str]) -> Signals:
        latest = []
        for ticker in tickers:
            for metric in self.metrics:
                readings = self._readings.get((values.ticker(ticker), metric.name), [])
                if count := bisect_right(readings, day, key=attrgetter("known")):
                    latest.append(readings[count - 1]._replace(ticker=ticker))
        return Signals(self.metrics, tuple(latest))

    def _read(self, path: Path) -> None:
        named = _signal_names(path, read_sheet(path, _KEYS).unused_as_written)
        columns = _KEYS | {name: Column(values.number, "number", headings.key(named[name])) for name in named}
        sheet = read_sheet(path, columns)
        percents = {name for name, heading in named.items() if _take_percent_signs(sheet, name, heading)}
        self.metrics = tuple(
            Metric(name, name.replace("_", " "), "percent" if name in percents else "figure", "as the owner gave it")
            for name in named
        )
        for _, row in without_repeats(path, records(sheet, columns), *_KEYS):
            for name in (name for name in named if row[name] is not None):
                value = float(row[name] / 100 if name in percents else row[name])
                reading = Reading(row["ticker"], name, value, row["date"], SIGNALS_FILE)
                self._readings.setdefault((row["ticker"], name), []).append(reading)


def _signal_names(path: Path, written: list[str]) -> dict[str, str]:
    """Each signal's heading, by its name."""
    named: dict[str, str] = {}
    for heading in (heading for heading in written if not headings.key(heading).startswith("unnamed")):
        name = "_".join(re.findall(r"[^\W_]+", values.text(heading).lower()))
        repeated = headings.key(heading) in map(headings.key, named.values())
        if problem := "is there twice. Remove one." if repeated else name_problem(name):
            raise BadInput(f"{path}: the column {reprlib.repr(heading)} {problem}")
        named[name] = heading
    if not 0 < len(named) <= MAX_SIGNALS:
        raise BadInput(f"{path} has {len(named)} columns besides ticker and date. Give it from 1 to {MAX_SIGNALS}.")
    return named


def _take_percent_signs(sheet: Sheet, name: str, heading: str) -> bool:
    """Whether the column is in percent."""
    cells = [cell for cell in sheet.cells[name] if cell.strip().lower() not in MISSING]
    bare = [cell for cell in cells if "%" not in cell]
    if bare and len(bare) < len(cells) and "%" not in heading:
        raise sheet.refusal(name, bare[0], "has no % sign, and others in its column do. Write them all alike.")
    sheet.cells[name] = [cell.strip().removesuffix("%") for cell in sheet.cells[name]]
    return "%" in heading or len(bare) < len(cells)
