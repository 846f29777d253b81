"""Made-up markets, and a stopwatch for whole commands."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from tests.support.funds import Fund, trading_days, wandering

REPEATS = 3


class Measure(NamedTuple):
    seconds: float
    megabytes: float


def made_up_fund(folder: Path, stocks: int, first: str, last: str, **sections: Any) -> Fund:
    """Seeded random walks in eleven sectors, with dividends and splits. Sixteen have weekly news, and filings."""
    days, tickers = trading_days(first, last), [f"S{number:03}" for number in range(stocks)]
    prices = {
        ticker: wandering(seed, days, drift=1.0003, splits=0.0005) for seed, ticker in enumerate([*tickers, "SPY"])
    }
    fund = Fund(folder, prices, {ticker: f"Sector {chr(65 + n % 11)}" for n, ticker in enumerate(tickers)}, **sections)
    covered = tickers if len(days) < 500 else tickers[:16]
    headline = "{} draws a mixed response from investors ahead of the meeting of {}, as rivals step up their spending"
    news_days = days[-3:] if len(days) < 500 else days[::5]
    fund.write_news(*((t, f"{day}T12:00:00Z", headline.format(t, day)) for t in covered for day in news_days))
    years = range(int(first[:4]) - 2, int(last[:4]))
    fund.write_filings(
        *(f"{t},{y + 1}-02-01,{y}-01-01,{y}-12-31,annual,9{y}000000,500000000,5" for t in covered for y in years)
    )
    return fund


def timed(*arguments: object, module: str = "paperfund") -> Measure:
    """A new process, from its start to its exit."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", module, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {process.args}")
    return Measure(time.perf_counter() - started, usage.ru_maxrss / 1024)


def middle(measures: Sequence[Measure]) -> Measure:
    return Measure(median(m.seconds for m in measures), median(m.megabytes for m in measures))
