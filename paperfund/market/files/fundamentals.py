"""Reads fundamentals.csv."""

import unicodedata
from decimal import Decimal
from pathlib import Path

from paperfund.fund import currencies
from paperfund.fund.market_data import Filing
from paperfund.market.source import without_restatements
from paperfund.tabular import values
from paperfund.tabular.sheet import Column, Sheet
from paperfund.tabular.table import Record, read_sheet, records, without_repeats
from paperfund.tabular.text import BadLine


def _timeframe(cell: str) -> str:
    word = unicodedata.normalize("NFKC", values.text(cell)).lower().rstrip(".")
    if word not in ("quarterly", "annual"):
        raise ValueError("is not a kind of report. Write quarterly or annual.")
    return word


_COLUMNS = {
    "ticker": Column(values.ticker, aliases="symbol", required=True),
    "filed": Column(values.day, "date", required=True),
    "period_start": Column(values.day, "date", required=True),
    "period_end": Column(values.day, "date", required=True),
    "timeframe": Column(_timeframe, required=True),
    "revenue": Column(values.number, "number"),
    "operating_income": Column(values.number, "number"),
    "net_income": Column(values.number, "number"),
    "eps_diluted": Column(values.number, "number"),
    "shares_diluted": Column(values.not_negative, "count"),
    "assets": Column(values.number, "number"),
    "liabilities": Column(values.number, "number"),
    "equity": Column(values.number, "number"),
    "operating_cash_flow": Column(values.number, "number"),
}


def read_fundamentals(path: Path, currency: str = "USD") -> dict[str, list[Filing]]:
    """Each ticker's reports, in the order filed."""
    sheet = read_sheet(path, _COLUMNS)
    rows = records(sheet, _COLUMNS)
    _convert_marked_figures(sheet, rows, currency)
    by_ticker: dict[str, list[Filing]] = {}
    for line, row in without_repeats(path, rows, "ticker", "filed", "period_end", "timeframe"):
        filing = Filing(**row)
        if not filing.period_start < filing.period_end <= filing.filed:
            raise BadLine(
                path,
                line,
                f"a report on {filing.period_start} to {filing.period_end} is filed on {filing.filed}. "
                "Correct the dates: period_start comes first, then period_end, then filed.",
            )
        by_ticker.setdefault(filing.ticker, []).append(filing)
    return {ticker: without_restatements(filings) for ticker, filings in by_ticker.items()}


def _convert_marked_figures(sheet: Sheet, rows: list[Record], currency: str) -> None:
    for name, marks in sheet.units.items():
        for (line, row), mark in zip(rows, marks, strict=True):
            if not mark or not isinstance(row[name], Decimal):
                continue
            stated = currencies.meaning(mark)
            if currency not in stated.codes:
                problem = f"{row['ticker']}'s {name} is in {mark}, but the fund is in {currency}."
                raise BadLine(sheet.path, line, f"{problem} Convert the figure, or delete the row.")
            if stated.per_unit > 1:
                row[name] /= 100
