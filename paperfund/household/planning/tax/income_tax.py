"""A year's tax, and what is left after it."""

from dataclasses import replace

from pydantic import Field

from paperfund.household.inputs import Money, SignedMoney
from paperfund.household.planning.figures import dollars, money, percent
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import AssumedValue, Figure, Plan
from paperfund.household.planning.tax.federal import Bill, Income, Rules
from paperfund.household.planning.tax.taxpayer import (
    StateRate,
    Taxpayer,
    rules_for,
    tax_assumptions,
    tax_notes,
    tax_warnings,
)
from paperfund.household.portfolio.amounts import ZERO


class TaxInputs(Taxpayer):
    wages: Money = Field(description="Yearly wages before tax")
    long_gains: SignedMoney = Field(ZERO, description="Net gains on what was held over a year; negative for a loss")
    short_gains: SignedMoney = Field(ZERO, description="Net gains on what was held a year or less; negative for a loss")
    investment_income: Money = Field(ZERO, description="Interest and other investment income taxed as ordinary income")
    state_rate: StateRate = Field(ZERO, description="State and local income tax, as a flat share of income")


def tax(asked: TaxInputs, household: Household) -> Plan:
    """US federal income tax, payroll taxes and take-home pay for a year's wages and stated gains."""
    rules = rules_for(asked, household, asked.state_rate)
    bill = rules.bill(
        Income(asked.wages, asked.spouse_wages, asked.short_gains, asked.long_gains, asked.investment_income)
    )
    year = asked.year or household.today.year
    verdict = (
        f"Federal income tax for {year} is {dollars(bill.income_tax)}. "
        f"Total tax is {dollars(bill.total)}, which leaves take-home pay of {dollars(bill.take_home)}."
    )
    given = [
        *tax_assumptions(asked, rules),
        AssumedValue("surtax threshold", rules.schedule.surtax_threshold, "money", rules.table.cited),
        *loss_limit(bill, rules),
    ]
    without = rules.bill(replace(bill.income, short_gains=ZERO, long_gains=ZERO))
    on_gains = [money("tax_on_gains", bill.total - without.total, "total tax with the gains, less without")]
    notes = tax_notes(asked.state_rate)
    if asked.investment_income:
        notes.append("Investment income is taxed as ordinary income. Qualified dividends are taxed like long gains.")
    if asked.status == "joint" and not asked.spouse_wages and asked.wages > rules.table.social_security_cap:
        notes.append("The wages are taken as one person's. Each earner has a Social Security cap of their own.")
    return Plan(
        verdict,
        [
            *_amounts(bill),
            *on_gains * bool(asked.short_gains or asked.long_gains),
            *_rates(bill, rules),
            *unused_loss(bill),
        ],
        given,
        notes,
        tax_warnings(bill),
    )


def loss_limit(bill: Bill, rules: Rules) -> list[AssumedValue]:
    is_a_loss = bill.income.short_gains + bill.income.long_gains < 0
    return (
        [AssumedValue("yearly loss limit", rules.schedule.loss_limit, "money", rules.table.cited)] if is_a_loss else []
    )


def unused_loss(bill: Bill) -> list[Figure]:
    figure = money("unused_loss", bill.loss_beyond_limit, "net loss beyond the yearly limit")
    return [figure] if bill.loss_beyond_limit else []


def _amounts(bill: Bill) -> list[Figure]:
    by_bracket = "by bracket, with long gains stacked on top at their own rates"
    return [
        money("total_income", bill.income.total, "wages, net gains and investment income"),
        money("taxable_income", bill.taxable_income, "income, with a net loss capped, less the standard deduction"),
        money("federal_income_tax", bill.income_tax, by_bracket, main=True),
        money("social_security_tax", bill.social_security, "on each earner's wages up to the cap"),
        money("medicare_tax", bill.medicare, "on all wages, with the extra rate above the threshold"),
        money("payroll_tax", bill.payroll, "Social Security and Medicare", main=True),
        money("investment_surtax", bill.surtax, "on investment income above the threshold"),
        money("state_tax", bill.state, "income times the state rate"),
        money("total_tax", bill.total, "federal, payroll, surtax and state", main=True),
        money("take_home_pay", bill.take_home, "income less total tax", main=True),
        money("monthly_take_home_pay", bill.take_home / 12, "a twelfth of take-home pay"),
    ]


def _rates(bill: Bill, rules: Rules) -> list[Figure]:
    more = rules.bill(replace(bill.income, wages=bill.income.wages + 1))
    federal, whole = more.income_tax - bill.income_tax, more.total - bill.total
    effective, combined = (
        amount / bill.gross_income if bill.gross_income > 0 else ZERO for amount in (bill.income_tax, bill.total)
    )
    return [
        percent("marginal_rate", federal, "federal income tax on one more dollar of wages", main=True),
        percent("combined_marginal_rate", whole, "total tax on one more dollar of wages"),
        percent("effective_rate", effective, "federal income tax over income, with a net loss capped", main=True),
        percent("combined_effective_rate", combined, "total tax over income, with a net loss capped"),
    ]
