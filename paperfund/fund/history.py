"""The last year of bars, kept as rows of numbers so that a backtest does not read them again each day."""

from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np

from paperfund.fund.indicators import Floats, adjusted
from paperfund.fund.inputs import Bar

_NO_BAR = (np.nan, 0.0, 1.0)


class PriceHistory:
    def __init__(self) -> None:
        self._bars: dict[date, dict[str, Bar]] = {}
        self._rows: dict[date, Floats] = {}
        self._columns: Sequence[str] = ()
        self.last_bars: dict[str, Bar] = {}

    def add(self, bars: Iterable[Bar]) -> None:
        for bar in bars:
            self._bars.setdefault(bar.day, {})[bar.ticker] = bar
            self._rows.pop(bar.day, None)
            if bar.day >= self.last_bars.get(bar.ticker, bar).day:
                self.last_bars[bar.ticker] = bar

    def forget_before(self, first: date) -> None:
        for day in [day for day in self._bars if day < first]:
            del self._bars[day]
            self._rows.pop(day, None)

    def on(self, day: date) -> dict[str, Bar]:
        return self._bars.get(day, {})

    def of(self, ticker: str) -> list[Bar]:
        return [bar for day in sorted(self._bars) if (bar := self._bars[day].get(ticker))]

    def adjusted_closes(self, days: Sequence[date], tickers: Sequence[str]) -> Floats:
        if tickers != self._columns:
            self._columns, self._rows = tickers, {}
        for day in days:
            if day not in self._rows:
                bars = map(self.on(day).get, tickers)
                self._rows[day] = np.array([_numbers(bar) if bar else _NO_BAR for bar in bars])
        panel = np.array([self._rows[day] for day in days])
        return adjusted(panel[:, :, 0], panel[:, :, 1], panel[:, :, 2])


def _numbers(bar: Bar) -> tuple[float, float, float]:
    return float(bar.close), float(bar.dividend), float(bar.split)
