"""The days and the stocks of a fund's life: the rows and the columns of every array here."""

from collections.abc import Sequence
from datetime import date

from paperfund.fund.mandate import Mandate
from paperfund.fund.runs import Run


class Timeline:
    """A renamed stock is one column, under its present ticker. The benchmark has a column too."""

    def __init__(self, settled: Sequence[Run]) -> None:
        self.days = [run.day for run in settled]
        self.rows = {day: row for row, day in enumerate(self.days)}
        self.mandates: list[Mandate] = [run.terms.mandate for run in settled]
        declared = dict.fromkeys(event for mandate in self.mandates for event in mandate.events)
        self._renames = sorted((e.day, e.ticker, e.to) for e in declared if e.to)

        benchmark = self.mandates[0].benchmark
        ever = {benchmark}.union(*(mandate.universe for mandate in self.mandates))
        self.tickers = sorted({self.present(ticker) for ticker in ever})
        self._present_columns = {ticker: column for column, ticker in enumerate(self.tickers)}
        # A holding that has left the universe can still be renamed.
        ever |= {new for _, _, new in self._renames if self.present(new) in self._present_columns}
        self.columns = {ticker: self._present_columns[self.present(ticker)] for ticker in ever}
        self.benchmark = self.columns[benchmark]
        self.shape = len(self.days), len(self.tickers)

    def present(self, ticker: str) -> str:
        for _, old, new in self._renames:
            ticker = new if ticker == old else ticker
        return ticker

    def columns_on(self, day: date) -> dict[str, int]:
        """Columns by the ticker that each stock had on `day`. A source may list its history under both tickers."""
        columns = dict(self._present_columns)
        for since, old, new in reversed(self._renames):
            if day < since and new in columns:
                columns[old] = columns.pop(new)
        return columns
