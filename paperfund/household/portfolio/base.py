"""What any portfolio can be asked, wherever it is kept.

None is unknown, and never zero. An amount is in the portfolio's own currency unless its field says otherwise, and
pence and other hundredths are always in their main unit.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, Protocol

from paperfund.fund.market_data import UNCLASSIFIED, Headline
from paperfund.household.portfolio.amounts import fraction

ActivityKind = Literal["buy", "sell", "dividend", "fee", "interest", "liability"]
Movement = Literal["transfer", "split", "spin_off", "position"]  # shares that come or go with no trade

NO_ACCOUNT = "No account"
_SHELTERED = re.compile(
    r"(?i)(?<![a-z])(?:ira|roth|40[13] ?\(?[kb]|457 ?\(?b|hsa|529 (?:plan|college)|isa|sipp|tfsa|rrsp|pension)(?![a-z])"
)


def is_sheltered(account: str) -> bool:
    """Whether its name says that gains within it are not taxed."""
    return bool(_SHELTERED.search(account))


def is_only_a_number(account: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]?\d+", account))


def shelter_in(text: str) -> str:
    """The words that say so, as "Roth IRA" in a file's name."""
    return " ".join(_SHELTERED.findall(text))


@dataclass(frozen=True, slots=True)
class Activity:
    day: date
    kind: ActivityKind | Movement
    symbol: str
    name: str
    quantity: Decimal | None
    unit_price: Decimal | None  # in `currency`
    fee: Decimal | None  # in `currency`. On a dividend, it is the tax withheld
    currency: str
    account: str = ""
    comment: str = ""
    amount_in_base: Decimal | None = None  # at that day's rate
    fee_in_base: Decimal | None = None
    amount: Decimal | None = None  # before the fee, in `currency`
    origin: str = "YAHOO"  # whose symbol it is, by Ghostfolio's names for data sources
    from_broker: bool = False


@dataclass(frozen=True, slots=True)
class Deal:
    """A purchase or a sale, as tax sees it."""

    day: date
    symbol: str
    account: str
    shares: Decimal | None  # today's, as far as splits are known; negative for a sale
    amount: Decimal | None  # paid with the fee, or received after it, at that day's rate
    is_own: bool = False  # an asset of the owner's own, such as a flat
    is_transfer: bool = False  # it came or went with no trade, so one that came was bought at some earlier time
    may_be_sheltered: bool = False  # a broker gave only its account's number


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
    in_doubt: bool = False  # a row that was not understood could change it


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    currency: str
    cash: Decimal | None
    value: Decimal | None  # its holdings and cash
    weight: float | None
    in_doubt: bool = False


@dataclass(frozen=True, slots=True)
class Snapshot:
    as_of: date  # of its latest price, or today if it has none
    value: Decimal | None  # holdings and cash, as far as they are known
    cash: Decimal | None
    liabilities: Decimal | None
    holdings: tuple[Holding, ...]  # largest first, without cash and closed positions
    accounts: tuple[Account, ...]
    warnings: tuple[str, ...] = ()  # sentences that name what is unknown or shown at cost
    in_doubt: bool = False


@dataclass(frozen=True, slots=True)
class StockResult:
    symbol: str
    name: str
    sector: str
    gain: Decimal  # realised or not, with dividends, and after fees
    dividends: Decimal
    put_in: Decimal
    is_held: bool


@dataclass(frozen=True, slots=True)
class WeightedReturns:
    """Both count dividends and fees."""

    money_weighted: float | None = None  # a year
    time_weighted: float | None = None  # over the period
    since: date | None = None  # the close from which they run


@dataclass(frozen=True, slots=True)
class Performance:
    first: date
    last: date
    gain: Decimal | None = None  # after fees, without dividends
    dividends: Decimal | None = None  # after the tax withheld
    put_in: Decimal | None = None  # the opening value, and new money at its highest
    fees: Decimal | None = None  # those taken off the gain
    warnings: tuple[str, ...] = ()
    stocks: tuple[StockResult, ...] | None = None
    ghostfolio_rate: float | None = None  # its "return on average investment"
    weighted: Callable[[], WeightedReturns] = WeightedReturns  # on demand, since it values every day with a trade

    @property
    def gain_with_dividends(self) -> Decimal | None:
        return None if self.gain is None or self.dividends is None else self.gain + self.dividends

    @property
    def rate(self) -> float | None:
        return fraction(self.gain, self.put_in)

    @property
    def rate_with_dividends(self) -> float | None:
        return fraction(self.gain_with_dividends, self.put_in)


@dataclass(frozen=True, slots=True)
class IndexReturn:
    symbol: str
    rate: float
    last: date
    source: str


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

    def snapshot(self, day: date | None = None, account: str = "") -> Snapshot:
        """At that day's close, or now. `account` is one that the whole snapshot names."""

    def activities(self) -> Sequence[Activity]:
        """Oldest first, without drafts, excluded ones and those of the future."""

    def unread(self) -> Sequence[str]:
        """Warnings that list the rows which were not understood."""

    def deals(self) -> Sequence[Deal]:
        """Oldest first."""

    def performance(self, period: str, account: str = "") -> Performance:
        """`period` is as `periods.span` takes it."""

    def index_return(self, index: str, start: date, end: date) -> IndexReturn:
        """What a benchmark returned between two closes, with dividends. With no name, the usual one."""

    def quote(self, symbol: str) -> Quote: ...

    def rate(self, first: str, second: str, day: date | None = None) -> ExchangeRate: ...

    def news(self, symbol: str) -> Sequence[Headline]:
        """The last week's, newest first."""
