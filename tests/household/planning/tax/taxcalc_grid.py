"""Prints a seeded grid of households with their tax by the taxcalc package. It needs nothing of paperfund's."""

import random
import sys

import pandas as pd
import taxcalc

STATUSES = {"single": 1, "joint": 2, "separate": 3, "head": 4}
EACH = 50


def household(draw, status):
    def amount(chance, signed=False):
        size = draw.randint(1, draw.choice([8_000, 60_000, 150_000, 400_000, 1_200_000]))
        return 0 if draw.random() > chance else -size if signed and draw.random() < 0.3 else size

    return {
        "status": status,
        "wages": amount(0.95),
        "spouse_wages": amount(0.7 if status == "joint" else 0),
        "short_gains": amount(0.4, signed=True),
        "long_gains": amount(0.6, signed=True),
        "investment_income": amount(0.3),
    }


def taxed(year):
    draw = random.Random(year)
    grid = pd.DataFrame([{"year": year} | household(draw, status) for status in STATUSES for _ in range(EACH)])
    returns = {
        "RECID": grid.index + 1,
        "MARS": grid.status.map(STATUSES),
        "age_head": 40,
        "age_spouse": 40 * (grid.status == "joint"),
        "e00200": grid.wages + grid.spouse_wages,
        "e00200p": grid.wages,
        "e00200s": grid.spouse_wages,
        "p22250": grid.short_gains,
        "p23250": grid.long_gains,
        "e00300": grid.investment_income,
    }
    records = taxcalc.Records(data=pd.DataFrame(returns), start_year=year, gfactors=None, weights=None)
    calculator = taxcalc.Calculator(policy=taxcalc.Policy(), records=records)
    calculator.calc_all()
    of = calculator.array
    return grid.assign(
        federal_income_tax=of("taxbc"),
        # Its figure holds the employer's equal half, and not the extra Medicare tax.
        payroll_tax=of("ptax_was") / 2 + of("ptax_amc"),
        investment_surtax=of("niit"),
        minimum_tax=of("c09600"),
        earned_income_credit=of("eitc"),
    )


if __name__ == "__main__":
    pd.concat([taxed(2025), taxed(2026)]).to_csv(sys.stdout, index=False, float_format="%.2f", lineterminator="\n")
