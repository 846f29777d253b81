"""Reads a file of prices, for one ticker or many."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

from paperfund.fund.currencies import meaning
from paperfund.fund.errors import BadInput
from paperfund.fund.market_data import Bar
from paperfund.market.files.adjustments import ADJUSTED_CLOSE, undo_adjustments, without_unpriced
from paperfund.market.files.price_units import in_main_unit
from paperfund.tabular import values
from paperfund.tabular.sheet import Column
from paperfund.tabular.table import parse, read_sheet
from paperfund.tabular.text import BadLine

# In the order of Bar's fields.
_FIGURES = {
    "date": Column(values.day, "date", "datetime timestamp tradedate day time unnamed0", required=True),
    "close": Column(
        values.price, "number", f"closelast closeprice closingprice last price {ADJUSTED_CLOSE}", required=True
    ),
    "open": Column(values.price, "number", "openprice openingprice"),
    "high": Column(values.price, "number", "highprice", minor=True),
    "low": Column(values.price, "number", "lowprice", minor=True),
    "volume": Column(values.count, "count", "vol"),
    "dividend": Column(values.dividend, "number", "dividends dividendamount divcash exdividend div", blank=Decimal(0)),
    "split": Column(
        values.split_ratio, "number", "stocksplits splits splitcoefficient splitfactor splitratio", blank=Decimal(1)
    ),
}
_COLUMNS = _FIGURES | {
    "ticker": Column(values.ticker, aliases="symbol", minor=True),
    "currency": Column(values.text, aliases="ccy", blank="", minor=True),
}


@dataclass(frozen=True, slots=True)
class History:
    bars: list[Bar]  # oldest first
    notes: list[str]  # what was assumed


def symbol(written: str) -> str:
    """The spelling under which price files' tickers are matched. Stooq writes AAPL.US."""
    return values.ticker(written).removesuffix(".US")


class PriceFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._sheet = read_sheet(path, _COLUMNS)
        self._rows: dict[str, list[int]] = {}
        cells = self._sheet.cells.get("ticker", ())
        symbols = {cell: symbol(cell) for cell in set(cells)}
        for row, cell in enumerate(cells):
            self._rows.setdefault(symbols[cell], []).append(row)
        self.tickers = sorted(filter(None, self._rows))  # those that the file names, if any

    def history(self, ticker: str, currency: str | None = None) -> History:
        """With a `currency`, prices that the file says are in another are refused."""
        rows, parsed = self._rows_of(ticker), self._parsed
        notes = list(self._sheet.notes)
        columns = {name: [cells[row] for row in rows] for name, cells in parsed.items()}
        notes += in_main_unit(self._sheet, rows, columns, ticker, currency)
        bars, unpriced = self._bars(ticker, rows, columns)
        bars, adjustment_notes = undo_adjustments(self._sheet, bars)
        if unpriced:
            bars = without_unpriced(bars, unpriced)
            notes.append(f"Rows with no close were skipped: {len(unpriced)}, the first on {min(unpriced)}.")
        return History(bars, notes + adjustment_notes)

    def currencies(self, ticker: str) -> tuple[str, ...]:
        """The possible currencies, likeliest first: several for a bare $, and none if the file names none."""
        rows, stated = self._rows_of(ticker), self._parsed["currency"]
        marks = (cells[row] for cells in (stated, *self._sheet.units.values()) for row in rows)
        mark = next(filter(None, marks), self._sheet.currency)
        return meaning(mark).codes if mark else ()

    @cached_property
    def _parsed(self) -> dict[str, list[Any]]:
        return parse(self._sheet, _COLUMNS)

    def _rows_of(self, ticker: str) -> Sequence[int]:
        # Vendors spell classes and exchanges in their own ways, as BRK.B and BRK-B, or TSCO.LON and TSCO.L.
        if not self.tickers or (len(self.tickers) == 1 and _root(self.tickers[0]) == _root(ticker)):
            return range(len(self._sheet.lines))
        if "" in self._rows:
            line = self._sheet.lines[self._rows[""][0]]
            raise BadLine(self.path, line, "ticker is missing. Fill it in, or delete the line.")
        if symbol(ticker) not in self._rows:
            raise BadInput(
                f"{self.path} has prices for {', '.join(self.tickers[:10])}, and none for {ticker}. "
                "Correct the ticker, or the file's name."
            )
        return self._rows[symbol(ticker)]

    def _bars(self, ticker: str, rows: Sequence[int], columns: dict[str, list[Any]]) -> tuple[list[Bar], set[date]]:
        """The bars, and the days with no close, whose bars hold only a split or dividend."""
        seen: dict[date, tuple[int, Bar]] = {}
        unpriced: dict[date, Bar] = {}
        for row, day, close, *rest in zip(rows, *(columns[name] for name in _FIGURES), strict=True):
            line = self._sheet.lines[row]
            if close is None:
                actions = Bar(ticker, day, Decimal(0), dividend=rest[-2], split=rest[-1])
                unpriced[day] = _with_actions_of(actions, unpriced.get(day, actions))
                continue
            bar = Bar(ticker, day, close, *rest)
            if bar.high is not None and bar.low is not None and 0 < bar.high < bar.low:
                problem = f"high {bar.high} is below low {bar.low}. Correct them, or the columns' names."
                raise BadLine(self.path, line, problem)
            first_line, first = seen.setdefault(day, (line, bar))
            if first is not bar and first != bar:
                problem = f"line {first_line} has other values for date {day}. Keep one row for each day."
                raise BadLine(self.path, line, problem)
        bars = unpriced | {day: bar for day, (_, bar) in seen.items()}
        for day in unpriced.keys() & seen.keys():
            bars[day] = _with_actions_of(unpriced[day], bars[day])
        return [bars[day] for day in sorted(bars)], unpriced.keys() - seen.keys()


def _with_actions_of(unpriced: Bar, bar: Bar) -> Bar:
    """Some files give a day's split or dividend a row of its own."""
    split = unpriced.split if bar.split == 1 else bar.split
    return replace(bar, dividend=bar.dividend or unpriced.dividend, split=split)


def _root(ticker: str) -> str:
    return re.split(r"[-./ ]", symbol(ticker).rpartition(":")[2].lstrip("^"))[0]
