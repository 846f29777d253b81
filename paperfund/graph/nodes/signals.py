"""Reads the user's signals for one day, from signals.csv and from their Python functions."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from math import isfinite
from pathlib import Path

from paperfund.fund.analysis.observation import MarketDay
from paperfund.fund.analysis.signals import MAX_SIGNALS, Signals, SignalValue
from paperfund.fund.errors import BadInput, FundError
from paperfund.graph.extensions import Signal
from paperfund.market.files.signals import SIGNALS_FILE, SignalFile


class SignalReader:
    def __init__(self, data_folder: Path, currency: str, computed: Sequence[Signal]) -> None:
        self._file, self._computed = SignalFile(data_folder, currency), computed
        self.metrics = (*self._file.metrics, *(signal.metric for signal in computed))
        if both := sorted({metric.name for metric in self._file.metrics} & {signal.name for signal in computed}):
            raise BadInput(f"The signal {both[0]} is both in {SIGNALS_FILE} and in Python. Rename one.")
        if len(self.metrics) > MAX_SIGNALS:
            raise BadInput(f"There are {len(self.metrics)} signals, and the limit is {MAX_SIGNALS}. Remove some.")

    def __call__(self, market: MarketDay, days: Sequence[date], tickers: Sequence[str]) -> Signals:
        """`days` are the dates of the market's closes. Values are returned for `tickers` and for the whole market."""
        computed = (reading for signal in self._computed for reading in _compute(signal, market, days, tickers))
        market_wide = self.unwatched(market.companies)[0]
        from_file = self._file.known_on(market.day, [*tickers, *market_wide]).readings
        return Signals(self.metrics, (*from_file, *computed), market_wide)

    def unwatched(self, tickers: Iterable[str]) -> tuple[tuple[str, ...], list[str]]:
        return self._file.unwatched(tickers)


def _compute(signal: Signal, market: MarketDay, days: Sequence[date], tickers: Sequence[str]) -> Iterator[SignalValue]:
    import pandas as pd

    closes = pd.DataFrame(market.adjusted_closes, pd.DatetimeIndex(list(days)), list(market.companies), copy=True)
    given = signal.compute(closes.dropna(how="all"))
    try:
        values = {ticker: float(value) for ticker, value in given.items() if not pd.isna(value)}
    except (AttributeError, TypeError, ValueError) as error:
        raise FundError(f"The signal {signal.name} must return a Series or a dict of numbers, by ticker.") from error
    if not all(isinstance(key, str) for key in values):
        raise FundError(f"The signal {signal.name} gave values by date or position. Give one for each ticker.")
    for ticker in tickers:
        # A stock with no bar today has no current figures.
        if ticker in market.bars and ticker in values and isfinite(values[ticker]):
            yield SignalValue(ticker, signal.name, float(f"{values[ticker]:.9g}") + 0.0, market.day, "the owner's code")
