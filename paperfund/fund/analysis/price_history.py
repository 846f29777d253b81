"""The last year of bars, cached as arrays so that a backtest does not read them again each day."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

import numpy as np

from paperfund.fund.analysis.indicators import WINDOW, Floats, adjusted
from paperfund.fund.analysis.replay_inputs import ReplayInputs, bars_of
from paperfund.fund.market_data import Bar

LEAD_IN = 10  # so that a stock with no bar on the window's first day has an earlier close to carry forward
DAYS_KEPT = WINDOW + LEAD_IN

_MARGIN = timedelta(days=30)  # a calendar's update may move the start of the window back
_NO_BAR = (np.nan, 0.0, 1.0)


class PriceHistory:
    def __init__(self) -> None:
        self._bars: dict[date, dict[str, Bar]] = {}
        self._rows: dict[date, Floats] = {}
        self._columns: dict[str, int] = {}  # every stock that is known, so that the rows serve any choice of them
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

    def returns(self, window: Sequence[date], tickers: Sequence[str], days: int) -> dict[str, float]:
        """Total returns over the window's last `days`; NaN without a price at the start."""
        closes = self.adjusted_closes(window[-days - LEAD_IN :], tickers)
        return dict(zip(tickers, (closes[-1] / closes[-min(days + 1, len(closes))] - 1).tolist(), strict=True))

    def adjusted_closes(self, days: Sequence[date], tickers: Sequence[str]) -> Floats:
        if not all(ticker in self._columns for ticker in tickers):
            known = {*tickers, *self.last_bars, *self._columns}
            self._columns, self._rows = {ticker: number for number, ticker in enumerate(known)}, {}
        for day in days:
            if day not in self._rows:
                self._rows[day] = self._row(day)
        panel = np.array([self._rows[day] for day in days]).take([self._columns[ticker] for ticker in tickers], axis=2)
        return adjusted(panel[:, 0], panel[:, 1], panel[:, 2])

    def _row(self, day: date) -> Floats:
        """The closes, the dividends and the splits."""
        bars = map(self.on(day).get, self._columns)
        return np.array([(float(b.close), float(b.dividend), float(b.split)) if b else _NO_BAR for b in bars]).T.copy()


@dataclass
class KnownMarket:
    """The market data that a replay has gathered from the runs so far."""

    prices: PriceHistory = field(default_factory=PriceHistory)
    sectors: dict[str, str] = field(default_factory=dict)
    window: list[date] = field(default_factory=list)

    def usual_window(self, day: date) -> list[date]:
        return [*self.window, day][-DAYS_KEPT:]

    def add(self, day: date, inputs: ReplayInputs) -> None:
        self.window = list(inputs.window) or self.usual_window(day)
        self.sectors |= inputs.sectors
        self.prices.add([*bars_of(inputs.closes), *inputs.bars])
        self.prices.forget_before(self.window[0] - _MARGIN)
