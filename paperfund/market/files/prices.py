"""Reads prices/<TICKER>.csv."""

from decimal import Decimal
from pathlib import Path

from paperfund.fund.inputs import Bar
from paperfund.market.files import values
from paperfund.market.files.records import BadLine, Column, read_table, without_repeats

_COLUMNS = {
    "date": Column(values.day, required=True),
    "open": Column(values.price),
    "high": Column(values.price),
    "low": Column(values.price),
    "close": Column(values.price, required=True),
    "volume": Column(values.count),
    "dividend": Column(values.not_negative, blank=Decimal(0)),
    "split": Column(values.split_ratio, blank=Decimal(1)),
}


def read_prices(path: Path, ticker: str) -> list[Bar]:
    """Oldest first."""
    bars = []
    for line, row in without_repeats(path, read_table(path, _COLUMNS), "date"):
        bar = Bar(ticker, row.pop("date"), **row)
        if bar.high is not None and bar.low is not None and bar.high < bar.low:
            raise BadLine(path, line, f"high {bar.high} is below low {bar.low}. Correct them, or the columns' names.")
        bars.append(bar)
    return bars
