"""Market data types: bars, headlines, filings, companies and data-quality flags."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

UNCLASSIFIED = "Unclassified"


@dataclass(frozen=True, slots=True)
class Bar:
    """One stock's trading day, as traded: adjusted for neither splits nor dividends."""

    ticker: str
    day: date
    close: Decimal
    open: Decimal | None = None
    high: Decimal | None = None
    low: Decimal | None = None
    volume: int | None = None
    dividend: Decimal = Decimal(0)  # cash per share, on its ex-date, after that day's split
    split: Decimal = Decimal(1)  # new shares per old share, on the first day at the new price
    source: str = ""  # filled in when it is stored

    def from_source(self, name: str) -> "Bar":
        """Every bar passes through here, and `replace` takes four times as long."""
        prices = self.close, self.open, self.high, self.low
        return Bar(self.ticker, self.day, *prices, self.volume, self.dividend, self.split, name)

    @property
    def first_price(self) -> Decimal:
        """Where orders fill: the open, or the close if the data has nothing earlier."""
        return self.close if self.open is None else self.open


@dataclass(frozen=True, slots=True)
class Headline:
    ticker: str
    published: datetime  # in UTC
    text: str
    summary: str = ""
    publisher: str = ""


@dataclass(frozen=True, slots=True)
class Filing:
    """A quarterly or annual report as first filed. It is known from the day after `filed`."""

    ticker: str
    filed: date
    period_start: date
    period_end: date
    timeframe: Literal["quarterly", "annual"]
    revenue: Decimal | None = None
    operating_income: Decimal | None = None
    net_income: Decimal | None = None
    eps_diluted: Decimal | None = None  # per share as of `filed`, not restated for later splits
    shares_diluted: Decimal | None = None
    assets: Decimal | None = None
    liabilities: Decimal | None = None
    equity: Decimal | None = None
    operating_cash_flow: Decimal | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """The text of an annual or quarterly report, or of an earnings release. It is known from the day after `filed`."""

    ticker: str
    filed: date
    form: Literal["10-K", "10-Q", "8-K"]
    address: str  # where its source finds it


@dataclass(frozen=True, slots=True)
class Company:
    ticker: str
    name: str
    sector: str = UNCLASSIFIED


@dataclass(frozen=True, slots=True)
class Flag:
    """A problem in a stock's data, and how the user can fix it."""

    ticker: str
    day: date
    problem: str
    cure: str
    doubt: Decimal | None = None  # the amount in doubt per share, if the problem is unresolved
