"""What an index returned, from the prices of a fund that tracks it."""

import re
from datetime import date
from decimal import Decimal
from itertools import pairwise

from paperfund.fund.errors import FundError
from paperfund.household.portfolio.base import IndexReturn
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.periods import STALE_AFTER
from paperfund.household.portfolio.prices import Prices, asked_symbol

# An index's own level leaves out dividends, so a fund comes first.
_TRACKERS = {
    r"(s ?& ?p|sp|s and p)( ?500)?|": ("SPY", "VOO", "IVV", "SP500", "^GSPC"),
    r"nasdaq([ -]?100)?": ("QQQ",),
    r"dow( jones)?": ("DIA",),
}


def tickers_for(index: str) -> tuple[str, ...]:
    """The S&P 500's, if it has no name."""
    name = index.strip().lower().removeprefix("the ")
    return next((each for known, each in _TRACKERS.items() if re.fullmatch(known, name)), ()) or (asked_symbol(index),)


def index_return(prices: Prices, rates: Rates, base: str, index: str, start: date, end: date) -> IndexReturn:
    ticker = tickers_for(index)[0]
    listed = prices.look_up({ticker: start - STALE_AFTER}, end)[ticker]
    if isinstance(listed, str):
        raise FundError(f"There is no price for {ticker} from {start} on. {listed}")
    bars = [*[bar for bar in listed.bars if bar.day <= start][-1:], *(bar for bar in listed.bars if bar.day > start)]
    if len(bars) < 2 or not start - STALE_AFTER <= bars[0].day <= start:
        raise FundError(f"The prices of {ticker} do not cover {start} to {end}. Ask for another period.")
    growth = Decimal(1)
    for before, bar in pairwise(bars):
        growth *= (bar.close + bar.dividend) * bar.split / before.close
    currency = listed.currencies[0] if listed.currencies else "USD"
    growth *= rates.factor(currency, base, end) / rates.factor(currency, base, start)
    if growth.is_nan():
        raise FundError(f"There is no rate from {currency} to {base} for that period. Ask for another benchmark.")
    return IndexReturn(ticker, float(growth - 1), bars[-1].day, prices.name)
