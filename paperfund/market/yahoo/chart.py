"""One ticker's daily chart, as traded and in its currency's main unit."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import ROUND_UP, Context, Decimal
from math import isfinite, nan
from typing import Any

from paperfund.fund.currencies import main_unit
from paperfund.fund.market_data import Bar, Flag
from paperfund.fund.money import from_float
from paperfund.market.as_traded import as_traded
from paperfund.market.checks.corporate_actions import unpaid_dividend_flag
from paperfund.market.yahoo.yfinance_setup import load_yfinance

_COLUMNS = ["Open", "High", "Low", "Close", "Volume", "Dividends", "Stock Splits"]
_NO_CLOSE = Decimal("NaN")
# Rounded up, so that one for three makes 300 shares 100, and not 99 and a fraction.
_RATIO = Context(prec=12, rounding=ROUND_UP)


@dataclass(frozen=True)
class YahooChart:
    currency: str | None = None  # None if Yahoo does not say, which it does only when there are no bars
    is_stock: bool = False
    bars: list[Bar] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)


def fetch_chart(ticker: str, since: date) -> YahooChart | None:
    """From `since` up to now, today's unfinished bar included. None if there is no such ticker."""
    yfinance = load_yfinance()
    listing = _yahoo_ticker(ticker)
    try:
        # No `end`: it would cut off the later splits, and have yfinance remember a failed reply.
        frame = listing.history(start=since.isoformat(), auto_adjust=False, keepna=True)
    except yfinance.exceptions.YFPricesMissingError as error:
        reason, metadata = error.yahoo_reason or "", listing.get_history_metadata()
        if reason.startswith("No data found") or (metadata.get("symbol") and not metadata.get("currency")):
            return None
        if reason.startswith("Data doesn't exist"):
            return YahooChart()
        if not metadata.get("currency"):
            raise
        frame = None
    metadata = listing.get_history_metadata()
    quoted_in = metadata["currency"]
    if not re.fullmatch("[A-Za-z]{3}", quoted_in):
        raise ValueError("not a currency")
    currency, per_unit = main_unit(quoted_in)
    rows = [] if frame is None else list(_rows(ticker, frame))
    restated, flags = _with_dividends_in(quoted_in, rows, _dividend_units(listing))
    if restated and restated[-1].close.is_nan():
        restated[-1] = _completed(restated[-1], metadata)
    traded = (bar for bar in as_traded(_with_actions_carried(restated)) if not bar.close.is_nan())
    return YahooChart(
        currency, metadata.get("instrumentType") == "EQUITY", [_divided(bar, per_unit) for bar in traded], flags
    )


def _yahoo_ticker(ticker: str) -> Any:
    listing = load_yfinance().Ticker(ticker)
    # Spares a request for the time zone, which only affects `start`, and whose failure looks like an unknown ticker.
    listing._tz = "UTC"
    return listing


def _dividend_units(listing: Any) -> dict[date, tuple[str, int]]:
    # The public way to a dividend's currency is a second request.
    dividends = getattr(getattr(listing, "_price_history", None), "_dividends", None)
    if dividends is None or "currency" not in getattr(dividends, "columns", ()):
        return {}
    return {at.date(): main_unit(code) for at, code in dividends["currency"].items() if isinstance(code, str) and code}


def _with_dividends_in(
    quoted_in: str, rows: list[Bar], units: dict[date, tuple[str, int]]
) -> tuple[list[Bar], list[Flag]]:
    """Converts dividends to the prices' unit. One in another currency is flagged, since there is no exchange rate."""
    (currency, per_unit), bars, flags = main_unit(quoted_in), [], []
    for bar in rows:
        paid_in, per = units.get(bar.day, (currency, per_unit))
        if bar.dividend and paid_in != currency:
            amount = bar.dividend / per
            flags.append(
                unpaid_dividend_flag(bar, f"{amount:f} {paid_in}", f"the stock is quoted in {currency}", amount)
            )
        bars.append(replace(bar, dividend=bar.dividend * (Decimal(per_unit if paid_in == currency else 0) / per)))
    return bars, flags


def _completed(bar: Bar, metadata: Any) -> Bar:
    """Fills in the newest bar, which can lack a close until the next open, from the chart's metadata."""
    traded_at, close = metadata.get("regularMarketTime"), metadata.get("regularMarketPrice")
    if not close or not hasattr(traded_at, "date") or traded_at.date() != bar.day:
        return bar
    high, low = (_number(metadata.get(f"regularMarketDay{side}") or nan) for side in ("High", "Low"))
    volume = bar.volume or metadata.get("regularMarketVolume") or None
    return replace(bar, close=from_float(close), open=bar.open or _first_trade(bar), high=high, low=low, volume=volume)


def _first_trade(bar: Bar) -> Decimal | None:
    listing = _yahoo_ticker(bar.ticker)
    with suppress(Exception):  # without it, orders fill at the close
        frame = listing.history(start=str(bar.day - timedelta(days=1)), interval="30m", auto_adjust=False)
        return next((_number(price) for at, price in frame["Open"].dropna().items() if at.date() == bar.day), None)
    return None


def _rows(ticker: str, frame: Any) -> Iterator[Bar]:
    for stamp, open_, high, low, close, volume, dividend, split in frame[_COLUMNS].itertuples(name=None):
        day = stamp.date()
        yield Bar(
            ticker,
            day,
            close=from_float(close) if isfinite(close) else _NO_CLOSE,
            open=_number(open_),
            high=_number(high),
            low=_number(low),
            # yfinance writes 0 for a volume that is absent, and 0 would let nothing fill.
            volume=int(volume) if volume > 0 else None,
            dividend=_number(dividend) or Decimal(0),
            split=_RATIO.plus(Decimal(str(split))) if split > 0 and isfinite(split) else Decimal(1),
        )


def _number(value: float) -> Decimal | None:
    return from_float(value) if isfinite(value) else None


def _with_actions_carried(restated: list[Bar]) -> list[Bar]:
    """Moves the actions of a row with no close to the next. The last row stays, as its split restated the others."""
    bars: list[Bar] = []
    for bar in restated:
        if bars and bars[-1].close.is_nan():
            empty = bars.pop()
            bar = replace(bar, dividend=empty.dividend + bar.dividend, split=empty.split * bar.split)
        bars.append(bar)
    return bars


def _divided(bar: Bar, per_unit: int) -> Bar:
    if per_unit == 1:
        return bar
    open_, high, low = (None if price is None else price / per_unit for price in (bar.open, bar.high, bar.low))
    return replace(bar, open=open_, high=high, low=low, close=bar.close / per_unit, dividend=bar.dividend / per_unit)
