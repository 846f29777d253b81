"""Sales matched with purchases, first in, first out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from paperfund.fund.errors import BadInput
from paperfund.household.portfolio.amounts import UNKNOWN, ZERO, or_unknown
from paperfund.household.portfolio.base import Deal, Portfolio, is_sheltered
from paperfund.household.portfolio.periods import DAY
from paperfund.household.portfolio.warnings import listed

# Exports hold binary fractions, and a split ratio may have no exact decimal.
_TOLERANCE = Decimal("1e-8")


@dataclass
class OpenLot:
    bought: date
    account: str
    shares: Decimal
    basis_each: Decimal  # with its part of the fee. May be unknown
    is_dated: bool = True  # if not, it was bought at some time before `bought`

    def sale(self, day: date, shares: Decimal, price: Decimal, account: str) -> "Sale":
        """Shares of unknown age are taken as held long."""
        long = is_long(self.bought, day)
        amounts = shares * price, shares * self.basis_each
        return Sale(day, long or not self.is_dated, *amounts, is_sheltered(account), not (long or self.is_dated))


@dataclass(frozen=True)
class Sale:
    """The part of a sale that came from one lot."""

    day: date
    is_long: bool
    proceeds: Decimal  # may be unknown, as may the basis
    basis: Decimal
    is_sheltered: bool = False  # made in an account whose gains are not taxed
    is_term_assumed: bool = False

    @property
    def gain(self) -> Decimal:
        return self.proceeds - self.basis


@dataclass
class Lots:
    """The open lots and the sales of one security."""

    held: list[OpenLot] = field(default_factory=list)
    sales: list[Sale] = field(default_factory=list)
    is_own: bool = False
    _oversold: Decimal = ZERO  # shares sold beyond those held

    def adds_up_to(self, quantity: Decimal | None) -> bool:
        """Whether the lots add up to `quantity`. They do not after a split that the trades leave out."""
        shares = sum((lot.shares for lot in self.held), -self._oversold)
        return quantity is not None and abs(shares - quantity) <= (abs(quantity) + 1) * _TOLERANCE

    def sold_at(self, value: Decimal, day: date) -> list[Sale]:
        """As if all that is held were sold for `value`."""
        shares = sum(lot.shares for lot in self.held)
        return [lot.sale(day, lot.shares, value / shares, lot.account) for lot in self.held]

    def add(self, deal: Deal) -> None:
        self.is_own |= deal.is_own
        if deal.shares is None:
            self.sales.append(Sale(deal.day, False, UNKNOWN, UNKNOWN))
        elif deal.shares < 0:
            sales = list(self._sell(deal, -deal.shares))
            self.sales += [] if deal.is_transfer else sales
        elif deal.shares:
            if covered := min(self._oversold, deal.shares):
                self._oversold -= covered
                self.sales.append(Sale(deal.day, False, UNKNOWN, UNKNOWN))
            if deal.shares > covered:
                each = or_unknown(deal.amount) / deal.shares
                self.held.append(OpenLot(deal.day, deal.account, deal.shares - covered, each, not deal.is_transfer))

    def _sell(self, deal: Deal, shares: Decimal) -> Iterator[Sale]:
        left, tolerance, price = shares, shares * _TOLERANCE, or_unknown(deal.amount) / shares
        # The account's own lots go first. Beyond them, shares must have been moved from another.
        for lot in sorted(self.held, key=lambda lot: lot.account != deal.account):
            if left > tolerance:
                taken = min(left, lot.shares)
                lot.shares, left = lot.shares - taken, left - taken
                yield lot.sale(deal.day, taken, price, deal.account)
        self.held = [lot for lot in self.held if lot.shares > tolerance]
        if left > tolerance:
            self._oversold += left
            yield Sale(deal.day, False, left * price, UNKNOWN, is_sheltered(deal.account))


def lots_of(portfolio: Portfolio) -> dict[str, Lots]:
    if portfolio.currency != "USD":
        raise BadInput("Tax is worked out in US dollars, and the portfolio is not. Open it with --currency USD.")
    if unsure := sorted({deal.account for deal in portfolio.deals() if deal.may_be_sheltered}):
        raise BadInput(
            f"The files do not say whether account {listed(unsure)} is taxed. "
            'Download each account on its own, and put "taxable" or "IRA" in the name of its file.'
        )
    lots: dict[str, Lots] = defaultdict(Lots)
    # Within a day, an export may list a sale before its purchase.
    for deal in sorted(portfolio.deals(), key=lambda deal: (deal.day, (deal.shares or ZERO) < 0)):
        lots[deal.symbol].add(deal)
    return dict(lots)


def is_long(bought: date, sold: date) -> bool:
    """Held more than a year, counted from the day after the purchase."""
    first = bought + DAY
    return (sold.year, sold.month, sold.day) >= (first.year + 1, first.month, first.day)


TERM_ASSUMED = "the files do not show when some shares were bought, so they are taken as held over a year."


def short_and_long(sales: Sequence[Sale]) -> tuple[Decimal, Decimal]:
    return gain_of(sale for sale in sales if not sale.is_long), gain_of(sale for sale in sales if sale.is_long)


def gain_of(sales: Iterable[Sale]) -> Decimal:
    return sum((sale.gain for sale in sales), ZERO)
