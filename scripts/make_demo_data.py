"""Remakes the demo's data from the prices that the skfolio package ships.

skfolio is not a dependency, and is never imported: only its files are read.

    python -m pip install --no-deps --target build/skfolio skfolio==1.12.2
    python scripts/make_demo_data.py build/skfolio
"""

import argparse
import csv
import gzip
import re
import textwrap
from collections.abc import Iterable, Sequence
from datetime import date
from importlib.metadata import Distribution
from pathlib import Path

from paperfund.market.calendar import Calendar
from paperfund.ops.demo_data import BENCHMARK

OUT = Path(__file__).resolve().parents[1] / "paperfund" / "ops" / "demo_data"
FIRST, LAST = date(2021, 1, 1), date(2022, 12, 28)

# Names and GICS sectors as they were in 2022.
COMPANIES = {
    "AAPL": ("Apple", "Information Technology"),
    "AMD": ("Advanced Micro Devices", "Information Technology"),
    "BAC": ("Bank of America", "Financials"),
    "BBY": ("Best Buy", "Consumer Discretionary"),
    "CVX": ("Chevron", "Energy"),
    "GE": ("General Electric", "Industrials"),
    "HD": ("Home Depot", "Consumer Discretionary"),
    "JNJ": ("Johnson & Johnson", "Health Care"),
    "JPM": ("JPMorgan Chase", "Financials"),
    "KO": ("Coca-Cola", "Consumer Staples"),
    "LLY": ("Eli Lilly", "Health Care"),
    "MRK": ("Merck", "Health Care"),
    "MSFT": ("Microsoft", "Information Technology"),
    "PEP": ("PepsiCo", "Consumer Staples"),
    "PFE": ("Pfizer", "Health Care"),
    "PG": ("Procter & Gamble", "Consumer Staples"),
    "RRC": ("Range Resources", "Energy"),
    "UNH": ("UnitedHealth Group", "Health Care"),
    "WMT": ("Walmart", "Consumer Staples"),
    "XOM": ("ExxonMobil", "Energy"),
}

NOTICE = """\
The demo's prices are an extract, {first} to {last}, of a data set that ships with
skfolio {version} (https://github.com/skfolio/skfolio): the adjusted closes of 20 stocks
(load_sp500_dataset). The values are unchanged. paperfund added the names and sectors in
sectors.csv, and BASKET, which is the same stocks in equal parts.

skfolio cautions:

{caution}

skfolio's licence:

{licence}
"""


def read_closes(path: Path) -> dict[str, dict[str, str]]:
    """Each day's closes by ticker, as text, so that no digit changes."""
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        by_day = {row.pop("Date"): row for row in csv.DictReader(file)}
    closes = {day: row for day, row in by_day.items() if FIRST <= date.fromisoformat(day) <= LAST}
    if list(closes) != [str(day) for day in Calendar("XNYS", FIRST, LAST).days(FIRST, LAST)]:
        raise SystemExit(f"The dates of {path} are not the XNYS trading days from {FIRST} to {LAST}.")
    return closes


def read_caution(loaders: Path) -> str:
    pattern = r"def load_sp500_dataset\(.*?\.\. caution::\n(.*?)\n\n"
    match = re.search(pattern, loaders.read_text(encoding="utf-8"), re.DOTALL)
    if match is None:
        raise SystemExit(f"{loaders} no longer has the caution. Read the data's terms again.")
    return textwrap.indent(textwrap.dedent(match[1]), "    ")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("packages", type=Path, help="the folder into which skfolio was installed")
    packages: Path = parser.parse_args().packages
    metadata = next(packages.glob("skfolio-*.dist-info"), None)
    if metadata is None:
        parser.error(f"skfolio is not installed in {packages}")

    datasets = packages / "skfolio" / "datasets"
    stocks = read_closes(datasets / "data" / "sp500_dataset.csv.gz")
    notice = NOTICE.format(
        first=min(stocks),
        last=max(stocks),
        version=Distribution.at(metadata).version,
        caution=read_caution(datasets / "_base.py"),
        licence=(metadata / "licenses" / "LICENSE").read_text(encoding="utf-8").rstrip(),
    )
    closes = [[day, *(stocks[day][ticker] for ticker in COMPANIES)] for day in stocks]
    write_csv(OUT / "closes.csv", ["date", *COMPANIES], closes)
    names = COMPANIES | {BENCHMARK: ("Equal-weight basket", "")}
    write_csv(OUT / "sectors.csv", ["ticker", "name", "sector"], [(t, *row) for t, row in names.items()])
    (OUT / "NOTICE").write_text(notice, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
