"""Growth and mortgages, a year at a time and in whole cents."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from paperfund.fund.money import from_cents, to_cents
from paperfund.household.portfolio.amounts import ZERO


def cents(amount: Decimal) -> Decimal:
    return from_cents(to_cents(amount))


def grown(amount: Decimal, growth: Decimal, years: int) -> Decimal:
    return cents(amount * (1 + growth) ** years)


def compound(start: Decimal, rate: Decimal, deposits: Iterable[Decimal]) -> tuple[list[Decimal], Decimal]:
    """The balance now and after each year-end deposit, and the total return earned."""
    balances, earned = [start], ZERO
    for deposit in deposits:
        growth = cents(balances[-1] * rate)
        balances.append(balances[-1] + growth + deposit)
        earned += growth
    return balances, earned


def span(years: int) -> str:
    return "1 year" if years == 1 else f"{years} years"


@dataclass(frozen=True)
class Mortgage:
    """At a fixed rate, paid monthly. Its first year is year 1."""

    principal: Decimal
    rate: Decimal
    years: int

    @property
    def monthly_payment(self) -> Decimal:
        return cents(self.exact_payment())

    def owed_after(self, year: int) -> Decimal:
        return cents(self._exactly_owed(year))

    def interest_in(self, year: int) -> Decimal:
        if year > self.years or not self.rate:
            return cents(ZERO)
        return cents(12 * self.exact_payment() - self._exactly_owed(year - 1) + self._exactly_owed(year))

    def paid_in(self, year: int) -> Decimal:
        return self.interest_in(year) + self.owed_after(year - 1) - self.owed_after(year)

    def exact_payment(self) -> Decimal:
        return self.principal / self._annuity(self.years)

    def _exactly_owed(self, year: int) -> Decimal:
        # From the payments still to come: worked forwards, a payment's rounding would compound.
        if year >= self.years:
            return ZERO
        return self.principal * self._annuity(self.years - year) / self._annuity(self.years)

    def _annuity(self, years: int) -> Decimal:
        """The present value of a dollar a month for `years`."""
        from pyxirr import pv

        # The rate is rounded, since float arithmetic is inaccurate for one very near zero.
        return Decimal(str(pv(round(float(self.rate), 8) / 12, 12 * years, pmt=-1, fv=0)))
