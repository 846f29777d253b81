"""The right figures of the planning questions, by plain arithmetic. Nothing of paperfund is imported.

The public figures are typed here again, so that a slip in the product's tables shows too.
"""

import json
from datetime import date
from pathlib import Path

HOUSEHOLD = Path(__file__).parents[2] / "paperfund" / "evals" / "questions" / "made_up" / "household"
EXPORT = json.loads((HOUSEHOLD / "portfolio.json").read_text())
(HOME,) = json.loads((HOUSEHOLD / "properties.json").read_text())
CASH = EXPORT["accounts"][0]["balance"]
TODAY = date(2026, 6, 26)
# The deduction, and the upper ends of the bands at 10%, 12%, 22% and 24%. No question earns more.
SCHEDULES = {
    ("single", 2026): (16_100, [12_400, 50_400, 105_700, 201_775]),
    ("joint", 2025): (31_500, [23_850, 96_950, 206_700, 394_600]),
}
PRICE_LEVELS = {"Austin": 97.6, "Seattle": 113.0, "Boston": 111.6, "Chicago": 102.6}
INFANT_CARE = {"Denver": 16_809}
MEDIANS = {range(35, 45): 135_600, range(45, 55): 247_200}


def worked(function, *arguments):
    return globals()[function](*(each if each.isalpha() else float(each) for each in arguments))


def income_tax(wages, short=0, long=0, status="single", year=2026):
    deduction, ends = SCHEDULES[status, year]
    ordinary = wages + short + max(min(long, 0), -3000) - deduction
    assert ordinary <= ends[-1]
    assert long <= 0 or 49_450 <= ordinary <= 545_500 - long  # so all of a long gain is taxed at 15%
    bands = zip([0, *ends], ends, [0.10, 0.12, 0.22, 0.24], strict=False)
    return sum(rate * max(min(ordinary, end) - start, 0) for start, end, rate in bands) + 0.15 * max(long, 0)


def take_home(wages):
    assert wages <= 184_500  # under the Social Security cap and the extra Medicare
    return wages - income_tax(wages) - (0.062 + 0.0145) * wages


def real_raise(offered, there, current, here):
    return take_home(offered) * PRICE_LEVELS[here] / PRICE_LEVELS[there] - take_home(current)


def _gain(term, symbol, quantity, proceeds, day):
    """Each stock was bought once."""
    (lot,) = (row for row in EXPORT["activities"] if (row["symbol"], row["type"]) == (symbol, "BUY"))
    is_long = (day - date.fromisoformat(lot["date"][:10])).days > 366
    return (proceeds - quantity * (lot["unitPrice"] + lot["fee"] / lot["quantity"])) * (is_long == (term == "long"))


def realised(term, year):
    sales = [(row, date.fromisoformat(row["date"][:10])) for row in EXPORT["activities"] if row["type"] == "SELL"]
    return sum(
        _gain(term, row["symbol"], row["quantity"], row["quantity"] * row["unitPrice"] - row["fee"], day)
        for row, day in sales
        if day.year == year
    )


def _tax_on(wages, short, long):
    surtax = 0.038 * min(short + long, max(wages + short + long - 200_000, 0))
    return income_tax(wages, short, long) - income_tax(wages) + surtax


def tax_on_sales(wages, year):
    return _tax_on(wages, realised("short", year), realised("long", year))


def _held():
    for file in (HOUSEHOLD / "prices").iterdir():
        rows = [row for row in EXPORT["activities"] if row["symbol"] == file.stem]
        quantity = sum(row["quantity"] * (1 if row["type"] == "BUY" else -1) for row in rows)
        yield file.stem, quantity, quantity * float(file.read_text().splitlines()[-1].split(",")[1])


def portfolio():
    return CASH + sum(value for _, _, value in _held())


def cash_available(wages):
    short, long = (sum(_gain(term, *each, TODAY) for each in _held()) for term in ("short", "long"))
    return portfolio() - _tax_on(wages, short, long) - 15_000


def highest_price(wages):
    return cash_available(wages) / (0.20 + 0.03)


def spare(wages, price):
    """Or the shortfall, which is also given without a sign."""
    return abs(cash_available(wages) - price * (0.20 + 0.03))


def _payment(loan, rate):
    return loan * rate / 12 / (1 - (1 + rate / 12) ** -360)


def monthly_cost(price, down=0.20, rate=0.065):
    loan = price * (1 - down)
    return _payment(loan, rate) + (price * (0.011 + 0.005 + 0.01) + loan * 0.006 * (down < 0.20)) / 12


def home_equity():
    return HOME["value"] - HOME["mortgage"]


def cash_released():
    return HOME["value"] * 0.80 * (1 - 0.03) - HOME["mortgage"]


def net_worth(cash=0, debts=0):
    return portfolio() + home_equity() + cash - debts


def rental_cash_flow(price, rent):
    return rent * (1 - 0.05) * (1 - 0.08) - price * (0.01 + 0.011 + 0.005) / 12 - _payment(price * 0.75, 0.07)


def childcare(place):
    return INFANT_CARE[place] * 1.114 / 12


def surplus_with_child(wages, spending, place):
    return take_home(wages) / 12 - spending - childcare(place)


def above_median(worth, age):
    return worth - next(median for ages, median in MEDIANS.items() if age in ages)


def owner_above_median(age):
    return above_median(net_worth(), age)


def grown(savings, yearly, rate, years):
    return savings * (1 + rate) ** years + yearly * ((1 + rate) ** years - 1) / rate


def portfolio_grown(yearly, rate, years):
    return grown(portfolio(), yearly, rate, years)
