"""Made-up markets, and a stopwatch for whole commands."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from tests.support.funds import Fund, trading_days, wandering

REPEATS = 3
# A child's peak memory starts at its parent's, so the parent has to be small.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", module, *map(str, arguments)]
    seconds, kilobytes = subprocess.run(command, capture_output=True, check=True).stdout.split()
    return Measure(float(seconds), int(kilobytes) / 1024)


def against(met: bool, target: str) -> str:
    return f"({'meets' if met else 'MISSES'} {target})"


def middle(measures: Sequence[Measure]) -> Measure:
    return Measure(median(m.seconds for m in measures), median(m.megabytes for m in measures))
