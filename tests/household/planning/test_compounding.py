from decimal import Decimal

import pytest

from paperfund.household.planning.compounding import Mortgage


@pytest.mark.parametrize("rate", ["0", "0.0000000000001", "0.0325", "0.3"])
def test_a_mortgage_agrees_with_a_ledger_kept_month_by_month(rate):
    mortgage, monthly = Mortgage(Decimal(250_000), Decimal(rate), 7), Decimal(rate) / 12
    owed = Decimal(250_000)
    payment = owed / sum((1 + monthly) ** -month for month in range(1, 85))
    assert mortgage.monthly_payment == round(payment, 2)
    for year in range(1, 8):
        interest = 0
        for _ in range(12):
            interest += owed * monthly
            owed += owed * monthly - payment
        assert mortgage.owed_after(year) == round(owed, 2)
        assert mortgage.interest_in(year) == round(interest, 2)
        assert abs(mortgage.paid_in(year) - 12 * payment) < Decimal("0.02")
    assert mortgage.owed_after(8) == 0
    assert mortgage.interest_in(8) == 0
    assert mortgage.paid_in(8) == 0
