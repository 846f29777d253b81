import csv
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from paperfund.fund.errors import BadInput
from paperfund.household.planning.tax.income_tax import TaxInputs, tax
from tests.support.taxpayers import ask, figures

GRID = Path(__file__).with_name("taxcalc_grid.csv")


def test_a_case_worked_step_by_step():
    plan = ask(tax, wages="190k", long_gains="30k", short_gains=5000, investment_income=1000, state_rate="5%")
    ordinary = 190_000 + 5_000 + 1_000 - 16_100
    federal = 12_400 * 0.10 + 38_000 * 0.12 + 55_300 * 0.22 + (ordinary - 105_700) * 0.24 + 30_000 * 0.15
    payroll = 184_500 * 0.062 + 190_000 * 0.0145
    surtax, state = (226_000 - 200_000) * 0.038, 226_000 * 0.05
    assert figures(plan, "federal_income_tax", "payroll_tax", "investment_surtax", "take_home_pay") == pytest.approx(
        [federal, payroll, surtax, 226_000 - federal - payroll - surtax - state]
    )
    # One more dollar is above the Social Security cap, and brings a dollar of gains under the surtax.
    assert figures(plan, "marginal_rate", "combined_marginal_rate", "effective_rate") == pytest.approx(
        [0.24, 0.24 + 0.0145 + 0.038 + 0.05, round(federal / 226_000, 4)]
    )


def test_gains_stack_on_wages_across_the_zero_band():
    plan = ask(tax, year=2025, wages=55_750, long_gains=20_000)
    assert float(plan["federal_income_tax"]) == 1_192.5 + (40_000 - 11_925) * 0.12 + (60_000 - 48_350) * 0.15


def test_gains_never_cost_more_than_wages_would():
    assert ask(tax, wages=65_600, long_gains=500)["federal_income_tax"] == 1_240 + 37_600 * Decimal("0.12")


@pytest.mark.parametrize(("status", "limit"), [("single", 3000), ("separate", 1500)])
def test_a_net_loss_is_capped(status, limit):
    plan = ask(tax, status=status, wages=60_000, long_gains=2000, short_gains=-12_000)
    assert figures(plan, "taxable_income", "unused_loss") == [60_000 - limit - 16_100, 10_000 - limit]


def test_what_cannot_be_answered_is_refused_by_name():
    with pytest.raises(BadInput, match="Give year as 2025 or 2026"):
        ask(tax, year=2024, wages=1)
    with pytest.raises(ValidationError, match="spouse_wages count only on a joint return"):
        ask(tax, wages=1, spouse_wages=1)
    with pytest.raises(ValidationError, match="state_rate"):
        ask(tax, wages=1, state_rate="0.5")


@settings(max_examples=80)
@given(
    st.sampled_from(["single", "joint", "separate", "head"]),
    st.integers(0, 900_000),
    st.integers(1, 50_000),
    st.integers(-50_000, 600_000),
    st.integers(-50_000, 50_000),
)
def test_more_wages_never_lower_take_home_pay_or_tax(status, wages, more, long, short):
    same = {"status": status, "long_gains": long, "short_gains": short, "state_rate": "25%"}
    before, after = ask(tax, wages=wages, **same), ask(tax, wages=wages + more, **same)
    assert after["take_home_pay"] > before["take_home_pay"]
    assert after["total_tax"] >= before["total_tax"]
    assert after["take_home_pay"] + after["total_tax"] == pytest.approx(after["total_income"], abs=Decimal("0.01"))


def assert_agrees(text):
    rows = list(csv.DictReader(text.splitlines()))
    assert len(rows) == 400
    for row in rows:
        plan = ask(tax, **{name: row[name] for name in TaxInputs.model_fields if name in row})
        for name in ("federal_income_tax", "payroll_tax", "investment_surtax"):
            assert abs(plan[name] - Decimal(row[name])) < 1, (name, row)
        assert not Decimal(row["minimum_tax"]) or "alternative minimum tax" in plan.warnings[0]


def test_tax_agrees_with_what_taxcalc_gave():
    assert_agrees(GRID.read_text())


@pytest.mark.skipif(os.environ.get("PAPERFUND_TEST_TAXCALC") != "1", reason="PAPERFUND_TEST_TAXCALC is not 1")
def test_tax_agrees_with_taxcalc_itself():
    python = os.environ.get("PAPERFUND_TEST_TAXCALC_PYTHON", sys.executable)
    printed = subprocess.run([python, GRID.with_suffix(".py")], stdout=subprocess.PIPE, text=True, check=True).stdout
    assert_agrees(printed)
    assert printed == GRID.read_text()
