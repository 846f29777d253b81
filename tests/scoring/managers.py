"""Simulated managers with no skill, or with tomorrow's prices, judged as a fund would be.

`python -m tests.scoring.managers PRICES` prints the table in docs/scoring.md.
"""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from paperfund.scoring.luck import judge
from paperfund.scoring.random_funds import Weights, random_funds
from paperfund.scoring.returns import Returns, styles

TASTES = ("random", "volatile", "high_beta")
LOOKBACK = 250
HOLDINGS = 8
FAVOURITES = 16
COST = 0.0005


@dataclass(frozen=True)
class Market:
    """Rows are days. Column 0 is the benchmark."""

    daily: np.ndarray
    since_open: np.ndarray


def read_market(folder):
    files = sorted(Path(folder).glob("*.csv"), key=lambda path: (path.stem != "SPY", path.stem))
    bars = [np.loadtxt(path, delimiter=",", skiprows=1, usecols=(1, 4, 6, 7)) for path in files]
    open_, close, dividend, split = np.stack(bars, axis=-1).transpose(1, 0, 2)
    return Market(((close + dividend) * split)[1:] / close[:-1] - 1, (close / open_ - 1)[1:])


def rising_market(days, stocks=48):
    """A made-up boom, in which risky stocks do best although none is mispriced."""
    dice, beta = np.random.default_rng(1), np.r_[1, np.linspace(0.3, 2.2, stocks)]
    own = dice.normal(0, 0.003, (2, days, stocks + 1)) * beta
    own[:, :, 0] = 0
    overnight, since_open = dice.normal(0.001, 0.005, (2, days, 1)) * beta + own
    return Market((1 + overnight) * (1 + since_open) - 1, since_open)


def candidates(market, day, taste):
    if taste == "random":
        return np.arange(1, market.daily.shape[1])
    if taste in ("seer", "jinx"):
        ranked = 1 + np.argsort(market.since_open[day, 1:])
        return ranked[-FAVOURITES:] if taste == "seer" else ranked[:FAVOURITES]
    past = market.daily[day - LOOKBACK : day] - market.daily[day - LOOKBACK : day].mean(axis=0)
    measure = (past**2).sum(axis=0) if taste == "volatile" else past[:, 0] @ past
    return 1 + np.argsort(measure[1:])[-FAVOURITES:]


def manage(market, first, days, taste, seed, every=20):
    """Picks afresh at every `every`th open, in equal parts. Gives the arguments of `luck_of`."""
    dice = np.random.default_rng(seed)
    daily, since_open = market.daily[first : first + days], market.since_open[first : first + days]
    values, traded, nav, cash = np.zeros(daily.shape), np.zeros(daily.shape), np.ones(days), 1.0
    for day in range(1, days):
        at_open = values[day - 1] * (1 + daily[day]) / (1 + since_open[day])
        if (day - 1) % every == 0:
            wanted = np.zeros(len(at_open))
            picks = dice.choice(candidates(market, first + day, taste), HOLDINGS, replace=False)
            wanted[picks] = 0.98 * (cash + at_open.sum()) / HOLDINGS
            cash -= (wanted - at_open).sum() + COST * abs(wanted - at_open).sum()
            traded[day], at_open = (wanted - at_open) / nav[day - 1], wanted
        values[day] = at_open * (1 + since_open[day])
        nav[day] = cash + values[day].sum()
    listed = np.ones(daily.shape, dtype=bool)
    listed[0] = listed[:, 0] = False
    benchmark = np.cumprod(np.r_[1, 1 + daily[1:, 0]])
    measures = styles(market.daily[first - LOOKBACK : first + days], 0)
    return nav, benchmark, Weights(values / nav[:, None], traded), Returns(daily, since_open, listed, listed, measures)


def luck_of(fund, benchmark, weights, returns):
    return judge(fund, benchmark, random_funds(fund, weights, returns))


def verdicts(market, first, days, taste, managers=200, every=20):
    return Counter(luck_of(*manage(market, first, days, taste, seed, every)).verdict for seed in range(managers))


if __name__ == "__main__":
    real = read_market(sys.argv[1])
    for first, days, every in (
        *((first, 60, 20) for first in (300, 1000)),
        *((first, 252, 20) for first in range(LOOKBACK, len(real.daily) - 252, 252)),
        (len(real.daily) - 252, 252, 20),
        (len(real.daily) - 1260, 1260, 20),
        (len(real.daily) - 1260, 1260, 1260),
    ):
        found = [verdicts(real, first, days, taste, every=every) for taste in TASTES]
        counts = [f"{count['better_than_random']} / {count['worse_than_random']}" for count in found]
        print(f"from day {first}", f"{days} days", f"picks every {every}", *counts, sep=" | ", flush=True)
