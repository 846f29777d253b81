"""A year's US tax on wages and investments, unrounded."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from paperfund.household.planning.table_schema import Schedule, TaxYear
from paperfund.household.portfolio.amounts import ZERO


@dataclass(frozen=True)
class Income:
    wages: Decimal = ZERO
    spouse_wages: Decimal = ZERO
    short_gains: Decimal = ZERO
    long_gains: Decimal = ZERO
    investment_income: Decimal = ZERO  # taxed as ordinary income

    @property
    def total(self) -> Decimal:
        return self.wages + self.spouse_wages + self.short_gains + self.long_gains + self.investment_income


@dataclass(frozen=True)
class Bill:
    income: Income
    gross_income: Decimal  # with a net loss capped
    taxable_income: Decimal
    loss_beyond_limit: Decimal
    income_tax: Decimal
    social_security: Decimal
    medicare: Decimal
    surtax: Decimal
    state: Decimal

    @property
    def payroll(self) -> Decimal:
        return self.social_security + self.medicare

    @property
    def total(self) -> Decimal:
        return self.income_tax + self.payroll + self.surtax + self.state

    @property
    def take_home(self) -> Decimal:
        return self.income.total - self.total


@dataclass(frozen=True)
class Rules:
    """The tax rules for one year, filing status and state."""

    table: TaxYear
    schedule: Schedule
    state_rate: Decimal = ZERO

    def bill(self, income: Income) -> Bill:
        table, schedule = self.table, self.schedule
        wages, net_gain = income.wages + income.spouse_wages, income.short_gains + income.long_gains
        counted_gain = max(net_gain, -schedule.loss_limit)
        invested = counted_gain + income.investment_income
        gross = wages + invested
        taxable = max(gross - schedule.standard_deduction, ZERO)
        capped = min(income.wages, table.social_security_cap) + min(income.spouse_wages, table.social_security_cap)
        return Bill(
            income,
            gross,
            taxable,
            counted_gain - net_gain,
            self._income_tax(taxable, max(min(income.long_gains, net_gain, taxable), ZERO)),
            capped * table.social_security_rate,
            wages * table.medicare_rate + max(wages - schedule.surtax_threshold, ZERO) * table.extra_medicare_rate,
            max(min(invested, gross - schedule.surtax_threshold), ZERO) * table.surtax_rate,
            max(gross, ZERO) * self.state_rate,
        )

    def _income_tax(self, taxable: Decimal, long_gain: Decimal) -> Decimal:
        ordinary, brackets = taxable - long_gain, (self.schedule.bands, self.table.rates)
        on_gain = _between(ordinary, taxable, self.schedule.gains_bands, self.table.gains_rates)
        # The 15% band of gains begins just below the top of the 12% bracket, and the law charges the lesser tax.
        return min(_between(ZERO, ordinary, *brackets) + on_gain, _between(ZERO, taxable, *brackets))


def _between(low: Decimal, high: Decimal, bands: Sequence[Decimal], rates: Sequence[Decimal]) -> Decimal:
    """The tax on the slice of income from `low` to `high`."""
    slices = zip((ZERO, *bands), (*bands, high), rates, strict=True)
    return sum((max(min(high, top) - max(low, bottom), ZERO) * rate for bottom, top, rate in slices), ZERO)
