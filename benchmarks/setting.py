"""Made-up markets, and a stopwatch for whole commands."""

import random
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from tests.support.funds import Fund, trading_days, wandering

REPEATS = 3
_WORDS = """
shares investors quarter earnings outlook rivals spending demand margin supply prices analysts upgrade probe plant
contract growth slows beats misses raises cuts expands chief customers launch market record after ahead amid despite
dividend buyback forecast factory software energy retail chips cloud consumer costs talks report new plans weighs
"""
_QUARTERS = (
    ("01-01", "03-31", "05-01"),
    ("04-01", "06-30", "08-01"),
    ("07-01", "09-30", "11-01"),
    ("10-01", "12-31", "02-15"),
)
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
    """Seeded random walks in eleven sectors, shaped like real data: quarterly dividends and filings, and rare splits.

    A third of the stocks have filings. An eighth have two headlines a day, and the rest one a month.
    """
    days, tickers = trading_days(first, last), [f"S{number:03}" for number in range(stocks)]
    prices = {ticker: _bars(seed, days) for seed, ticker in enumerate([*tickers, "SPY"])}
    fund = Fund(folder, prices, {ticker: f"Sector {chr(65 + n % 11)}" for n, ticker in enumerate(tickers)}, **sections)
    dice, words = random.Random(0), _WORDS.split()
    fund.write_news(
        *(
            (ticker, f"{day}T{dice.randrange(11, 20)}:00:00Z", " ".join([ticker, *dice.sample(words, 11)]))
            for number, ticker in enumerate(tickers)
            for day in (days * 2 if number % 8 == 0 else days[number % 21 :: 21])
        )
    )
    quarters = [(year, *quarter) for year in range(int(first[:4]) - 2, int(last[:4]) + 1) for quarter in _QUARTERS]
    fund.write_filings(
        *(
            f"{t},{y + (filed < end)}-{filed},{y}-{start},{y}-{end},quarterly,{dice.randrange(2000, 2400)}e6,150e6,1.25"
            for t in tickers[::3]
            for y, start, end, filed in quarters
        )
    )
    return fund


def _bars(seed: int, days: Sequence[str]) -> dict[str, dict[str, float]]:
    bars = wandering(seed, days, drift=1.0003, splits=0.0002)
    for number, bar in enumerate(bars.values()):
        bar["dividend"] = round(bar["close"] * 0.005, 3) if number % 63 == seed % 63 else 0
    return bars


def timed(*arguments: object, module: str = "paperfund") -> Measure:
    """A new process, from its start to its exit."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", module, *map(str, arguments)]
    seconds, kilobytes = subprocess.run(command, capture_output=True, check=True).stdout.split()
    return Measure(float(seconds), int(kilobytes) / 1024)


def in_turn(*commands: Sequence[Sequence[object]]) -> list[float]:
    """The median seconds of each list of commands. They take turns, so that a change in load falls on all alike."""
    rounds = [[timed(*command).seconds for command in turn] for turn in zip(*commands, strict=True)]
    return [median(seconds) for seconds in zip(*rounds, strict=True)]


def against(met: bool, target: str) -> str:
    return f"({'meets' if met else 'MISSES'} {target})"


def middle(measures: Sequence[Measure]) -> Measure:
    return Measure(median(m.seconds for m in measures), median(m.megabytes for m in measures))
