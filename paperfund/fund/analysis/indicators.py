"""Price metrics for a whole universe at once. Rows are trading days, oldest first; columns are tickers."""

import numpy as np
from numpy.typing import NDArray

from paperfund.fund.analysis.metrics import AVERAGE_DAYS, EXCESS_RETURN_DAYS, RETURN_DAYS

Floats = NDArray[np.float64]

YEAR = 252
WINDOW = YEAR + 1  # a year's return needs the close before it
_FLAT = 1e-12  # a smaller variance is only rounding
_RSI_DAYS = 14
_VOLATILITY_DAYS = 20
_RISK_DAYS = 60

# By metric, the number of closes that it is worked out from.
CLOSES_NEEDED = {
    **dict.fromkeys(("close", "volume"), 1),
    **{f"return_{days}d": days + 1 for days in RETURN_DAYS},
    **{f"excess_return_{days}d": days + 1 for days in EXCESS_RETURN_DAYS},
    **{f"{prefix}sma_{days}": days for days in AVERAGE_DAYS for prefix in ("", "vs_")},
    "volatility_20d": _VOLATILITY_DAYS + 1,
    **dict.fromkeys(("high_52w", "low_52w", "drawdown"), YEAR),
    "rsi_14": WINDOW,
    "beta": WINDOW,
    **dict.fromkeys(("book_volatility", "book_correlation"), _RISK_DAYS + 1),
    "breadth": max(AVERAGE_DAYS),
}


def adjusted(close: Floats, dividend: Floats, split: Floats) -> Floats:
    """Closes in the last row's terms, so that the ratio of two is a total return.

    NaN in `close` is a day with no bar. It repeats the close before it, or stays NaN if there is none.
    """
    traded = ~np.isnan(close)
    step = np.where(traded, split * (1 + dividend / close), 1.0)
    factor = np.cumprod(step, axis=0)
    latest_bar = np.maximum.accumulate(np.where(traded, np.arange(len(close))[:, None], 0), axis=0)
    return np.take_along_axis(close * (factor / factor[-1]), latest_bar, axis=0)


def price_metrics(series: Floats) -> dict[str, Floats]:
    """Each metric's value on the last row, NaN where the history is too short."""
    missing = np.full((max(WINDOW - len(series), 0), series.shape[1]), np.nan)
    series = np.vstack([missing, series[-WINDOW:]])
    last = series[-1]
    daily = series[1:] / series[:-1] - 1
    metrics = {f"return_{days}d": last / series[-1 - days] - 1 for days in RETURN_DAYS}
    metrics["volatility_20d"] = daily[-_VOLATILITY_DAYS:].std(axis=0, ddof=1) * np.sqrt(YEAR)
    metrics["rsi_14"] = _rsi(np.diff(series, axis=0))
    for days in AVERAGE_DAYS:
        metrics[f"sma_{days}"] = series[-days:].mean(axis=0)
        metrics[f"vs_sma_{days}"] = last / metrics[f"sma_{days}"] - 1
    metrics["high_52w"] = series[-YEAR:].max(axis=0)
    metrics["low_52w"] = series[-YEAR:].min(axis=0)
    metrics["drawdown"] = last / metrics["high_52w"] - 1
    return metrics


def excess_returns(metrics: dict[str, Floats], benchmark: dict[str, float]) -> dict[str, Floats]:
    return {
        f"excess_return_{days}d": metrics[f"return_{days}d"] - benchmark[f"return_{days}d"]
        for days in EXCESS_RETURN_DAYS
    }


def betas(series: Floats, benchmark: Floats) -> Floats:
    """The slope of each column's daily returns on the benchmark's, over a year."""
    own, market = _deviations(series, YEAR), _deviations(benchmark[:, None], YEAR)[:, 0]
    variance = float(market @ market)
    return market @ own / variance if variance > _FLAT else np.full(series.shape[1], np.nan)


def book_risk(series: Floats, weights: Floats) -> tuple[float, Floats]:
    """The annual volatility that these weights would have had, and each column's correlation with them."""
    own = _deviations(series, _RISK_DAYS)
    book = own[:, weights > 0] @ weights[weights > 0]
    if not (variance := float(book @ book)) > _FLAT:
        return np.nan, np.full(series.shape[1], np.nan)
    sizes = np.sqrt((own**2).sum(axis=0) * variance)
    return (variance / (_RISK_DAYS - 1) * YEAR) ** 0.5, book @ own / np.where(sizes > _FLAT, sizes, np.nan)


def _deviations(series: Floats, days: int) -> Floats:
    """The last daily returns less their mean. NaN where the history is too short."""
    if len(series) <= days:
        return np.full((days, series.shape[1]), np.nan)
    daily = series[-days:] / series[-days - 1 : -1] - 1
    return np.asarray(daily - daily.mean(axis=0))


def _rsi(changes: Floats) -> Floats:
    # Wilder's smoothing, unrolled into weights: the first 14 changes seed it, and the rest decay.
    known = ~np.isnan(changes)
    count = known.sum(axis=0)
    keep = 1 - 1 / _RSI_DAYS
    age = np.minimum(np.arange(len(changes))[::-1, None], np.maximum(count - _RSI_DAYS, 0))
    weighted = np.where(known, changes, 0) * (keep ** np.arange(len(changes)))[age]
    movement = np.abs(weighted).sum(axis=0)
    usable = (count >= _RSI_DAYS) & (movement > 1e-12)
    return np.where(usable, 100 * weighted.clip(min=0).sum(axis=0) / np.where(usable, movement, 1), np.nan)
