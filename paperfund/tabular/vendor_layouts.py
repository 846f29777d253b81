"""Vendors' own layouts of prices: yfinance's tickers side by side, and saved replies of Yahoo and Alpha Vantage."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from paperfund.fund.errors import BadInput
from paperfund.tabular.headings import key
from paperfund.tabular.sheet import Row


def is_header(cells: list[str]) -> bool:
    """Whether this is yfinance's header, which has "Price" above the dates."""
    return key(cells[0]) == "price" and "date" not in map(key, cells)


def take_tickers(above: list[str], header: list[str], body: list[Row]) -> list[str] | None:
    """The ticker of each column, from the row above the header or the one below (which is removed from `body`)."""
    if is_header(header) and len(above) == len(header) and key(above[0]) == "ticker":
        return [cell.strip('" ') for cell in above]
    below = body[0][1] if body else []
    if below and key(below[0]) in ("ticker", "") and all(any(map(str.isalpha, cell)) for cell in below[1:] if cell):
        return body.pop(0)[1]
    return None


def stacked(tickers: list[str], header: list[str], body: list[Row]) -> tuple[list[str], list[Row]]:
    """The same table with a ticker column, and a row for each ticker and day."""
    where = {pair: at for at, pair in enumerate(zip(tickers, header, strict=False))}
    fields = list(dict.fromkeys(header[1:]))
    priced = dict.fromkeys(ticker for ticker, name in where if key(name).endswith("close"))
    return ["date", "ticker", *fields], [
        (line, [cells[0], ticker, *(cells[where[ticker, name]] if (ticker, name) in where else "" for name in fields)])
        for ticker in priced
        for line, cells in body
    ]


def days(path: Path, reply: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The daily rows of a saved Yahoo or Alpha Vantage reply, or None if it is neither."""
    try:
        if "chart" in reply:
            return _yahoo(reply["chart"]["result"][0])
        if reply.keys() & {"Meta Data", "Error Message", "Information", "Note"}:
            return _alpha_vantage(reply)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, OSError):
        raise BadInput(f"{path} is a vendor's reply without daily prices. Download it again, by day.") from None
    return None


def _alpha_vantage(reply: dict[str, Any]) -> list[dict[str, Any]]:
    ticker = reply["Meta Data"]["2. Symbol"]
    return [{"date": day, "ticker": ticker, **fields} for day, fields in reply["Time Series (Daily)"].items()]


def _yahoo(chart: dict[str, Any]) -> list[dict[str, Any]]:
    """Rows with the headings of yfinance's CSV, since the figures are adjusted in the same way."""
    meta, events = chart["meta"], chart.get("events", {})
    if meta.get("dataGranularity", "1d") != "1d":
        raise ValueError("not daily")
    zone, quotes = ZoneInfo(meta["exchangeTimezoneName"]), chart["indicators"]["quote"][0]
    common = {"ticker": meta["symbol"], "currency": meta.get("currency"), "Adj Close": None, "Stock Splits": None}
    rows: dict[date, dict[str, Any]] = {}

    def row(stamp: str) -> dict[str, Any]:
        day = datetime.fromtimestamp(float(stamp), zone).date()
        return rows.setdefault(day, {"date": day.isoformat(), **common})

    for at, stamp in enumerate(chart["timestamp"]):
        row(stamp).update({name: cells[at] for name, cells in quotes.items() if cells[at] is not None})
    for dividend in events.get("dividends", {}).values():
        row(dividend["date"])["Dividends"] = dividend["amount"]
    for split in events.get("splits", {}).values():
        row(split["date"])["Stock Splits"] = f"{Decimal(split['numerator']):f}:{Decimal(split['denominator']):f}"
    # Saved while the market was open, the last close is only the latest trade.
    if (session := meta.get("currentTradingPeriod", {}).get("regular")) and (
        float(session["start"]) <= float(meta.get("regularMarketTime", 0)) < float(session["end"])
    ):
        row(session["start"])["close"] = None
    return list(rows.values())
