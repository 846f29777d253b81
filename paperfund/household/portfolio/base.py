"""What any portfolio can be asked, wherever it is kept.

None is unknown, and never zero. An amount is in the portfolio's own currency unless its field says otherwise, and
pence and other hundredths are always in their main unit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, Protocol

from paperfund.fund.market_data import UNCLASSIFIED, Headline

ActivityKind = Literal["buy", "sell", "dividend", "fee", "interest", "liability"]


@dataclass(frozen=True, slots=True)
class Activity:
    day: date
    kind: ActivityKind
    symbol: str
    name: str
    quantity: Decimal | None
    unit_price: Decimal | None  # in `currency`
    fee: Decimal | None  # in `currency`
    currency: str
    account: str = ""
    comment: str = ""
    amount_in_base: Decimal | None = None  # quantity times price, at that day's rate
    fee_in_base: Decimal | None = None


@dataclass(frozen=True, slots=True)
class Deal:
    """A purchase or a sale, as tax sees it."""

    day: date
    symbol: str
    account: str
    shares: Decimal | None  # today's, as far as splits are known; negative for a sale
    amount: Decimal | None  # paid with the fee, or received after it, at that day's rate
    is_own: bool = False  # an asset of the owner's own, such as a flat


@dataclass(frozen=True, slots=True)
class Holding:
    symbol: str
    name: str
    quantity: Decimal | None
    currency: str
    cost: Decimal | None  # in `currency`: moving average, without fees
    cost_in_base: Decimal | None
    price: Decimal | None  # in `currency`
    priced_on: date | None
    value: Decimal | None  # at cost if there is no price
    weight: float | None  # of the holdings and cash together
    sector: str = UNCLASSIFIED
    is_own: bool = False  # an asset that its owner values, such as a flat


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    currency: str
    cash: Decimal | None
    value: Decimal | None  # its holdings and cash
    weight: float | None


@dataclass(frozen=True, slots=True)
class Snapshot:
    as_of: date  # of its latest price, or today if it has none
    value: Decimal | None  # holdings and cash, as far as they are known
    cash: Decimal | None
    liabilities: Decimal | None
    holdings: tuple[Holding, ...]  # largest first, without cash and closed positions
    accounts: tuple[Account, ...]
    warnings: tuple[str, ...] = ()  # sentences that name what is unknown or shown at cost


@dataclass(frozen=True, slots=True)
class Performance:
    first: date
    last: date
    method: str  # such as "return on average investment"
    gain: Decimal | None  # after fees, without dividends
    rate: float | None
    gain_with_dividends: Decimal | None
    rate_with_dividends: float | None
    warnings: tuple[str, ...] = ()
    fees: Decimal | None = None  # those taken off the gain
    dividends: Decimal | None = None
    rate_by_days_elapsed: float | None = None  # with the last day left out of the average investment
    gain_at_last_rates: Decimal | None = None  # as if exchange rates had always been those of the last day
    rate_at_last_rates: float | None = None


@dataclass(frozen=True, slots=True)
class Quote:
    symbol: str
    name: str
    price: Decimal  # in `currency`
    currency: str
    day: date
    source: str


@dataclass(frozen=True, slots=True)
class ExchangeRate:
    value: Decimal  # of the second currency, for one of the first
    day: date
    source: str
    warnings: tuple[str, ...] = ()


class Portfolio(Protocol):
    """Safe to share between threads. What cannot be answered raises FundError, with the cause and the cure."""

    @property
    def source(self) -> str:
        """What its facts cite, such as "your Ghostfolio export". Never a path or an address."""

    @property
    def currency(self) -> str: ...

    def snapshot(self) -> Snapshot: ...

    def activities(self) -> Sequence[Activity]:
        """Oldest first, without drafts, excluded ones and those of the future."""

    def deals(self) -> Sequence[Deal]:
        """Oldest first."""

    def performance(self, period: str) -> Performance:
        """`period` is 1d, wtd, mtd, ytd, 1y, 5y, max, or a year."""

    def quote(self, symbol: str) -> Quote: ...

    def rate(self, first: str, second: str, day: date | None = None) -> ExchangeRate: ...

    def news(self, symbol: str) -> Sequence[Headline]:
        """The last week's, newest first."""
