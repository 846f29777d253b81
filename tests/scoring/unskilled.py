"""Roles and signals with no skill. `python -m tests.scoring.unskilled` prints how often their intervals hold zero."""

import numpy as np

from paperfund.scoring.findings import Outcomes, findings
from paperfund.scoring.returns import Returns, excess_ahead
from paperfund.scoring.signals import rank_correlations

STOCKS = 12


def followed(dice, days):
    """Fat-tailed stocks that move together, and half of them as a sector. Column 0 is a benchmark that stays flat."""
    shape = days + 20, STOCKS + 1
    shocks = dice.standard_t(4, shape) + dice.standard_t(4, (shape[0], 1))
    shocks[:, 1::2] += dice.standard_t(4, (shape[0], 1))
    daily, known = 0.007 * shocks * (np.arange(STOCKS + 1) > 0), np.ones(shape, dtype=bool)
    return excess_ahead(Returns(daily, daily, known, known, {}), 0)


def role(speaks):
    """It is for the same four stocks whenever it speaks, which is the worst case for overlap."""

    def outcomes(dice, days):
        counts = 4.0 * speaks(dice, np.arange(days))
        return Outcomes(counts * followed(dice, days)[:days, 1:5].mean(axis=1), counts)

    return outcomes


def signal(dice, days):
    """It never changes, and favours the sector."""
    rows, columns = np.divmod(np.arange(days * STOCKS), STOCKS)
    values = (dice.normal(size=STOCKS) + np.arange(STOCKS) % 2)[columns]
    return rank_correlations(np.column_stack([rows, columns + 1, values]), followed(dice, days))


CASES = {
    "daily": role(lambda dice, days: days >= 0),
    "weekly": role(lambda dice, days: days % 5 == 0),
    "seldom": role(lambda dice, days: dice.random(len(days)) < 0.05),
    "bursts": role(lambda dice, days: (days % 60 < 10) | (dice.random(len(days)) < 0.05)),
    "signal": signal,
}


def coverage(case, days, trials, rows=1):
    """Of the tables that got intervals, the share in which all held zero. None if few got any."""
    dice = np.random.default_rng(days)
    tables = [findings([CASES[case](dice, days) for _ in range(rows)]) for _ in range(trials)]
    held = [all(f.low <= 0 <= f.high for f in table) for table in tables if all(f.low is not None for f in table)]
    return np.mean(held) if len(held) > trials / 2 else None


if __name__ == "__main__":
    for length in (65, 252, 1260):
        shares = {case: coverage(case, length, 2000) for case in CASES}
        print(length, *(f"{case} {'-' if share is None else f'{share:.1%}'}" for case, share in shares.items()))
