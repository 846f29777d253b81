"""The demo's real prices: 20 stocks and the S&P 500 index in 2021 and 2022. NOTICE gives their origin.

The stocks' closes are adjusted for splits and dividends. The index lacks dividends.
"""

import csv
from importlib import resources
from pathlib import Path

BENCHMARK = "SP500"


def write_market(folder: Path) -> list[str]:
    """Write a `files` source into `folder`, and return its stocks' tickers: all but the benchmark."""
    bundled = resources.files(__name__)
    rows = list(csv.DictReader((bundled / "closes.csv").read_text(encoding="utf-8").splitlines()))
    tickers = [column for column in rows[0] if column not in ("date", BENCHMARK)]
    prices = folder / "prices"
    prices.mkdir(parents=True, exist_ok=True)
    for ticker in [*tickers, BENCHMARK]:
        lines = "".join(f"{row['date']},{row[ticker]}\n" for row in rows)
        (prices / f"{ticker}.csv").write_text(f"date,close\n{lines}", encoding="utf-8")
    for name in ("sectors.csv", "NOTICE"):
        (folder / name).write_bytes((bundled / name).read_bytes())
    return tickers
