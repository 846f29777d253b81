"""Reads signals.csv: a ticker, the date on which a row became known, and columns that the user names."""

import re
import reprlib
from bisect import bisect_right
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from operator import attrgetter
from pathlib import Path
from typing import Literal

from paperfund.fund import currencies
from paperfund.fund.analysis.facts import FUND
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.analysis.signals import MAX_SIGNALS, Signals, SignalValue, name_problem
from paperfund.fund.errors import BadInput
from paperfund.fund.mandate import TICKER_PATTERN
from paperfund.market.files.folder import FolderListing
from paperfund.tabular import headings, values
from paperfund.tabular.numbers import MISSING
from paperfund.tabular.sheet import Column, Sheet
from paperfund.tabular.table import Record, read_sheet, records, without_repeats

SIGNALS_FILE = "signals.csv"

_MARKET_SUBJECTS = {"MACRO", "MARKET", "ECONOMY"}
_MAX_MARKET_WIDE = 10
_LARGEST_PRICE = 1_000_000
_TIME_OF_DAY = re.compile(r"[T ](?!00:?00(?::?00(?:\.0+)?)?(?:Z|[-+]|$))")  # exports give a bare date as midnight


def _known_on(cell: str) -> date:
    day = values.day(cell)
    if _TIME_OF_DAY.search(cell):
        raise ValueError("has a time, which may be after the close. Write just the day by whose close it was known.")
    return day


def _number(cell: str) -> Decimal:
    if not any(map(str.isdigit, cell)):
        raise ValueError("is not a number. Leave an unknown one blank, and remove a column of words.")
    return values.number(cell)


_KEYS = {
    "ticker": Column(values.ticker, aliases="symbol", required=True),
    "date": Column(_known_on, "date", aliases="known dateknown knownon asof", required=True),
}


class SignalFile:
    """A value stands from its date until a later row gives another."""

    def __init__(self, data_folder: Path, currency: str) -> None:
        self.metrics: tuple[Metric, ...] = ()
        self._readings: dict[tuple[str, str], list[SignalValue]] = {}
        if data_folder.is_dir() and (path := FolderListing(data_folder).find(SIGNALS_FILE)):
            self._read(path, currency)

    def known_on(self, day: date, tickers: Iterable[str]) -> Signals:
        latest = []
        for ticker in tickers:
            for metric in self.metrics:
                readings = self._readings.get((values.ticker(ticker), metric.name), [])
                if count := bisect_right(readings, day, key=attrgetter("known")):
                    latest.append(readings[count - 1]._replace(ticker=ticker))
        return Signals(self.metrics, tuple(latest))

    def unwatched(self, tickers: Iterable[str]) -> tuple[tuple[str, ...], list[str]]:
        """The file's subjects that are not in `tickers`, as (market-wide series, other stocks)."""
        watched = {FUND, *map(values.ticker, tickers)}
        of_stocks = {name for subject, name in self._readings if subject in watched}
        others = {subject for subject, _ in self._readings} - watched
        stocks = {subject for subject, name in self._readings if name in of_stocks}
        wide = others - stocks if len(others - stocks) <= _MAX_MARKET_WIDE else set()
        wide = {subject for subject in wide | (others & _MARKET_SUBJECTS) if re.fullmatch(TICKER_PATTERN, subject)}
        return tuple(sorted(wide)), sorted(others - wide)

    def _read(self, path: Path, currency: str) -> None:
        named = _signal_names(path, read_sheet(path, _KEYS).unused)
        columns = _KEYS | {name: Column(_number, "number", headings.key(named[name])) for name in named}
        sheet = read_sheet(path, columns)
        percents = {name for name, heading in named.items() if _strip_percent_signs(sheet, name, heading)}
        rows = without_repeats(path, records(sheet, columns), *_KEYS)
        self.metrics = tuple(
            Metric(
                name,
                name.replace("_", " "),
                "percent" if name in percents else _shown_as(sheet, rows, name, currency),
                "as the owner gave it",
            )
            for name in named
        )
        for _, row in rows:
            for name in (name for name in named if row[name] is not None):
                value = float(row[name] / 100 if name in percents else row[name])
                reading = SignalValue(row["ticker"], name, value, row["date"], SIGNALS_FILE)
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


def _shown_as(sheet: Sheet, rows: list[Record], name: str, currency: str) -> Literal["figure", "price", "amount"]:
    """A column that is marked as the fund's money is shown as such, and so a blind run masks it."""
    marks = [currencies.meaning(mark) for mark in set(sheet.units.get(name, ())) if mark]
    if not marks or any(currency not in mark.codes or mark.per_unit > 1 for mark in marks):
        return "figure"
    return "price" if all(abs(row[name] or 0) < _LARGEST_PRICE for _, row in rows) else "amount"


def _strip_percent_signs(sheet: Sheet, name: str, heading: str) -> bool:
    """Strips % signs from the column, and returns whether it is in percent."""
    cells = [cell for cell in sheet.cells[name] if cell.strip().lower() not in MISSING]
    bare = [cell for cell in cells if "%" not in cell]
    if bare and len(bare) < len(cells) and "%" not in heading:
        raise sheet.refusal(name, bare[0], "has no % sign, and others in its column do. Write them all alike.")
    sheet.cells[name] = [cell.strip().removesuffix("%") for cell in sheet.cells[name]]
    return "%" in heading or len(bare) < len(cells)
