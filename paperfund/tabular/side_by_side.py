"""yfinance's `download` puts tickers side by side, and names them in a header row of their own."""

from paperfund.tabular.headings import key
from paperfund.tabular.sheet import Row


def is_header(cells: list[str]) -> bool:
    """It writes "Price" above the dates."""
    return key(cells[0]) == "price" and "date" not in map(key, cells)


def take_tickers(above: list[str], header: list[str], body: list[Row]) -> list[str] | None:
    """The ticker of each column, from the row above the header or the one below, which leaves `body`."""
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
