"""The demo's real prices: 20 stocks in 2021 and 2022, adjusted for splits and dividends. NOTICE gives their origin."""

import csv
from importlib import resources
from itertools import pairwise
from pathlib import Path
from statistics import fmean

# An index would differ from these stocks by its lack of dividends, and by holding companies that later failed.
BENCHMARK = "BASKET"


def write_market(folder: Path) -> list[str]:
    """Write a `files` source into `folder`, and return its stocks' tickers: all but the benchmark."""
    bundled = resources.files(__name__)
    rows = list(csv.DictReader((bundled / "closes.csv").read_text(encoding="utf-8").splitlines()))
    tickers = [column for column in rows[0] if column != "date"]
    level = 1000.0
    for before, row in pairwise([rows[0], *rows]):  # the stocks in equal parts, rebalanced at every close
        level *= fmean(float(row[ticker]) / float(before[ticker]) for ticker in tickers)
        row[BENCHMARK] = f"{level:.2f}"
    prices = folder / "prices"
    prices.mkdir(parents=True, exist_ok=True)
    for ticker in [*tickers, BENCHMARK]:
        lines = "".join(f"{row['date']},{row[ticker]}\n" for row in rows)
        (prices / f"{ticker}.csv").write_text(f"date,close\n{lines}", encoding="utf-8")
    for name in ("sectors.csv", "NOTICE"):
        (folder / name).write_bytes((bundled / name).read_bytes())
    return tickers
