import statistics
from itertools import pairwise

import numpy as np
import pytest

from paperfund.fund.analysis.indicators import adjusted, price_metrics

CLOSES = (100 * np.cumprod(np.random.default_rng(1).normal(1, 0.02, 253))).tolist()


def column(values):
    return np.array(values, dtype=float)[:, None]


def metrics_of(closes):
    return {name: values[0] for name, values in price_metrics(column(closes)).items()}


def wilder_rsi(closes):
    changes = [later - earlier for earlier, later in pairwise(closes)]
    gain, loss = (sum(max(sign * change, 0) for change in changes[:14]) / 14 for sign in (1, -1))
    for change in changes[14:]:
        gain, loss = (gain * 13 + max(change, 0)) / 14, (loss * 13 + max(-change, 0)) / 14
    return 100 - 100 / (1 + gain / loss)


def test_each_metric_matches_its_textbook_formula():
    last, daily = CLOSES[-1], [later / earlier - 1 for earlier, later in pairwise(CLOSES)]
    expected = {f"return_{days}d": last / CLOSES[-1 - days] - 1 for days in (1, 5, 20, 60, 252)}
    for days in (50, 200):
        average = statistics.fmean(CLOSES[-days:])
        expected |= {f"sma_{days}": average, f"vs_sma_{days}": last / average - 1}
    expected |= {"high_52w": max(CLOSES[1:]), "low_52w": min(CLOSES[1:]), "drawdown": last / max(CLOSES[1:]) - 1}
    expected |= {"volatility_20d": statistics.stdev(daily[-20:]) * 252**0.5, "rsi_14": wilder_rsi(CLOSES)}
    assert metrics_of(CLOSES) == pytest.approx(expected)


def test_a_metric_that_lacks_history_is_absent():
    metrics = metrics_of(CLOSES[:20])
    assert {name for name, value in metrics.items() if not np.isnan(value)} == {"return_1d", "return_5d", "rsi_14"}
    assert metrics["rsi_14"] == pytest.approx(wilder_rsi(CLOSES[:20]))


def test_adjusted_closes_are_in_todays_terms_and_bridge_a_missing_bar():
    nan = np.nan
    series = adjusted(column([nan, 400, nan, 100, 99]), column([0, 0, 0, 0, 1]), column([1, 1, 1, 4, 1]))
    assert series[:, 0] == pytest.approx([nan, 99, 99, 99, 99], nan_ok=True)
