"""One ticker's daily chart, as traded and in whole units of its currency."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import ROUND_UP, Context, Decimal
from math import isfinite
from typing import Any

from paperfund.fund.inputs import Bar
from paperfund.market.restating import as_traded, tidy
from paperfund.market.yahoo.library import load_yfinance

# Letter case matters: GBp is pence, and GBP pounds.
_SUBUNITS = {"GBp": ("GBP", 100), "ZAc": ("ZAR", 100), "ILA": ("ILS", 100), "KWF": ("KWD", 1000)}
_COLUMNS = ["Open", "High", "Low", "Close", "Volume", "Dividends", "Stock Splits"]
_NO_CLOSE = Decimal("NaN")
# Rounded up, so that one for three makes 300 shares 100, and not 99 and a fraction.
_RATIO = Context(prec=12, rounding=ROUND_UP)


@dataclass(frozen=True)
class Chart:
    currency: str | None = None  # None if Yahoo does not say, which it does only when there are no bars
    is_stock: bool = False
    bars: list[Bar] = field(default_factory=list)


def fetch_chart(ticker: str, since: date) -> Chart | None:
    """From `since` up to now, today's unfinished bar included. None if there is no such ticker."""
    yfinance = load_yfinance()
    listing = yfinance.Ticker(ticker)
    # Spares a request for the time zone, which only places `start`, and whose failure looks like an unknown ticker.
    listing._tz = "UTC"
    try:
        # No `end`: it would cut off the later splits, and have yfinance remember a failed reply.
        frame = listing.history(start=since.isoformat(), auto_adjust=False, keepna=True)
    except yfinance.exceptions.YFPricesMissingError as error:
        reason, about = error.yahoo_reason or "", listing.get_history_metadata()
        if reason.startswith("No data found") or (about.get("symbol") and not about.get("currency")):
            return None
        if reason.startswith("Data doesn't exist"):
            return Chart()
        if not about.get("currency"):
            raise
        frame = None
    about = listing.get_history_metadata()
    quoted_in = about["currency"]
    if not re.fullmatch("[A-Za-z]{3}", quoted_in):
        raise ValueError("not a currency")
    currency, per_unit = _unit(quoted_in)
    restated = [] if frame is None else list(_rows(ticker, frame, _dividend_scales(listing, quoted_in)))
    traded = (bar for bar in as_traded(_with_actions_carried(restated)) if not bar.close.is_nan())
    return Chart(currency, about.get("instrumentType") == "EQUITY", [_divided(bar, per_unit) for bar in traded])


def _unit(quoted_in: str) -> tuple[str, int]:
    return _SUBUNITS.get(quoted_in, (quoted_in, 1))


def _dividend_scales(listing: Any, quoted_in: str) -> dict[date, Decimal]:
    """What brings a dividend to the unit of the prices; 0 for another currency, for want of a rate."""
    # The public way to a dividend's currency is a second request.
    dividends = getattr(getattr(listing, "_price_history", None), "_dividends", None)
    if dividends is None or "currency" not in getattr(dividends, "columns", ()):
        return {}
    currency, per_unit = _unit(quoted_in)
    units = {at.date(): _unit(code) for at, code in dividends["currency"].items() if isinstance(code, str) and code}
    return {day: Decimal(per_unit if paid_in == currency else 0) / per for day, (paid_in, per) in units.items()}


def _rows(ticker: str, frame: Any, dividend_scales: dict[date, Decimal]) -> Iterator[Bar]:
    for stamp, open_, high, low, close, volume, dividend, split in frame[_COLUMNS].itertuples(name=None):
        day = stamp.date()
        yield Bar(
            ticker,
            day,
            close=tidy(close) if isfinite(close) else _NO_CLOSE,
            open=_number(open_),
            high=_number(high),
            low=_number(low),
            # yfinance writes 0 for a volume that is absent, and 0 would let nothing fill.
            volume=int(volume) if volume > 0 else None,
            dividend=(_number(dividend) or Decimal(0)) * dividend_scales.get(day, 1),
            split=_RATIO.plus(Decimal(str(split))) if split > 0 and isfinite(split) else Decimal(1),
        )


def _number(value: float) -> Decimal | None:
    return tidy(value) if isfinite(value) else None


def _with_actions_carried(restated: list[Bar]) -> list[Bar]:
    """A row with no close hands its actions to the next. The last row stays, as its split restated the others."""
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
