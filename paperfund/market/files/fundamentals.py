"""Reads fundamentals.csv."""

from pathlib import Path

from paperfund.fund.inputs import Filing
from paperfund.market.files import values
from paperfund.market.files.records import BadLine, Column, read_table, without_repeats


def _timeframe(cell: str) -> str:
    if cell.lower() not in ("quarterly", "annual"):
        raise ValueError("is not a kind of report. Write quarterly or annual.")
    return cell.lower()


_COLUMNS = {
    "ticker": Column(values.ticker, required=True),
    "filed": Column(values.day, required=True),
    "period_start": Column(values.day, required=True),
    "period_end": Column(values.day, required=True),
    "timeframe": Column(_timeframe, required=True),
    "revenue": Column(values.number),
    "operating_income": Column(values.number),
    "net_income": Column(values.number),
    "eps_diluted": Column(values.number),
    "shares_diluted": Column(values.not_negative),
    "assets": Column(values.number),
    "liabilities": Column(values.number),
    "equity": Column(values.number),
    "operating_cash_flow": Column(values.number),
}


def read_fundamentals(path: Path) -> dict[str, list[Filing]]:
    """Each ticker's reports, in the order filed."""
    records = without_repeats(path, read_table(path, _COLUMNS), "ticker", "filed", "period_end", "timeframe")
    by_ticker: dict[str, list[Filing]] = {}
    periods_seen = set()
    for line, row in records:
        filing = Filing(**row)
        if not filing.period_start < filing.period_end <= filing.filed:
            raise BadLine(
                path,
                line,
                f"a report on {filing.period_start} to {filing.period_end} is filed on {filing.filed}. "
                "Correct the dates: period_start comes first, then period_end, then filed.",
            )
        # A restatement is left out, or its period would count twice in a sum over the year.
        period = (filing.ticker, filing.period_end, filing.timeframe)
        if period not in periods_seen:
            periods_seen.add(period)
            by_ticker.setdefault(filing.ticker, []).append(filing)
    return by_ticker
