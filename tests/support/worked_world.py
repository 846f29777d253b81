"""The right figures of the questions suite, from its world's raw files. Nothing of paperfund is imported."""

import csv
import json
import tomllib
from functools import cache
from itertools import accumulate
from pathlib import Path

from tests.support import worked_plans

WORLD = Path(__file__).parents[2] / "paperfund" / "evals" / "questions" / "made_up"
TODAY = "2024-06-28"
# The day whose close a period starts from, and its last day.
PERIODS = {
    "max": ("2023-01-01", TODAY),
    "2023": ("2022-12-31", "2023-12-31"),
    "1y": ("2023-06-28", TODAY),
    "ytd": ("2023-12-31", TODAY),
    "mtd": ("2024-05-31", TODAY),
    "1d": ("2024-06-27", TODAY),
}
EXPORT = json.loads((WORLD / "portfolio.json").read_text())
FUND = tomllib.loads((WORLD / "fund.toml").read_text())
ROWS = [row | {"date": row["date"][:10]} for row in EXPORT["activities"]]
TRADES = [row for row in ROWS if row["type"] in ("BUY", "SELL")]
SYMBOLS = sorted({row["symbol"] for row in TRADES})
PRICED = [symbol for symbol in SYMBOLS if (WORLD / f"data/prices/{symbol}.csv").exists()]


def worked(name):
    """A figure's name is a function below and its arguments, such as `dividends ytd AMBG`."""
    function, *arguments = name.split()
    return globals()[function](*arguments)


def plan(*words):
    return worked_plans.worked(*words)


@cache
def _table(name):
    return list(csv.DictReader((WORLD / name).read_text().splitlines()))


def _latest(name, column, day):
    return max((row for row in _table(name) if row[column] <= day), key=lambda row: row[column])


def _bar(symbol, day):
    return _latest(f"data/prices/{symbol}.csv", "date", day)


def rate(sell, buy="USD", day=TODAY):
    row = _latest("rates.csv", "Date", day)
    per_euro = {"EUR": 1, "USD": float(row["USD"]), "GBP": float(row["GBP"]), "GBp": 100 * float(row["GBP"])}
    return per_euro[buy] / per_euro[sell]


def _dollars(row, amount=None):
    amount = row["quantity"] * row["unitPrice"] if amount is None else amount
    return amount if row["currency"] == "USD" else amount * rate(row["currency"], day=row["date"])


def _sign(row):
    return 1 if row["type"] == "BUY" else -1


def _within(period, symbol=None):
    eve, last = PERIODS[period]
    return [row for row in ROWS if eve < row["date"] <= last and symbol in (None, row["symbol"])]


def close(symbol):
    bar = _bar(symbol, TODAY)
    return float(bar["close"]) / (100 if bar.get("currency") == "GBp" else 1)


def shares(symbol, day=TODAY):
    return sum(_sign(row) * row["quantity"] for row in TRADES if row["symbol"] == symbol and row["date"] <= day)


def cost(symbol, day=TODAY):
    held = paid = 0
    for row in (row for row in TRADES if row["symbol"] == symbol and row["date"] <= day):
        paid += _dollars(row) if row["type"] == "BUY" else -paid * row["quantity"] / held
        held += _sign(row) * row["quantity"]
    return paid


def value(symbol, day=TODAY):
    if symbol not in PRICED or not shares(symbol, day):
        return cost(symbol, day)
    bar = _bar(symbol, day)
    return shares(symbol, day) * float(bar["close"]) * rate(bar["currency"], day=day)


def open_gain(symbol):
    return value(symbol) - cost(symbol)


def cash(account=None):
    return sum(each["balance"] * rate(each["currency"]) for each in EXPORT["accounts"] if account in (None, each["id"]))


def account(name):
    return cash(name) + sum(map(value, {row["symbol"] for row in TRADES if row["accountId"] == name}))


def worth():
    return cash() + sum(map(value, SYMBOLS))


def holdings():
    return sum(shares(symbol) > 0 for symbol in SYMBOLS)


def weight(symbol):
    return value(symbol) / worth()


def sector(name):
    return sum(weight(row["ticker"]) for row in _table("data/sectors.csv") if row["sector"] == name)


def currency(code):
    return sum(map(weight, {row["symbol"] for row in TRADES if row["currency"].upper() == code}))


def total(kind, period="max", symbol=None):
    return sum(_dollars(row) for row in _within(period, symbol) if row["type"] == kind.upper())


def dividends(period="max", symbol=None):
    return total("dividend", period, symbol)


def fees(period="max", symbol=None):
    return sum(_dollars(row, row["fee"]) for row in _within(period, symbol))


def gain(period):
    eve, last = PERIODS[period]
    flows = (total("sell", period, s) - total("buy", period, s) - fees(period, s) for s in PRICED)
    return sum(value(symbol, last) - value(symbol, eve) for symbol in PRICED) + sum(flows)


def gain_with_dividends(period):
    return gain(period) + dividends(period)


def plain_return():
    flows = (
        (row["date"], _dollars(row) * (1 if row["type"] == "BUY" else -1)) for row in TRADES if row["symbol"] in PRICED
    )
    return gain_with_dividends("max") / max(accumulate(amount for _, amount in sorted(flows)))


def result(symbol):
    return (
        value(symbol)
        + total("sell", symbol=symbol)
        - total("buy", symbol=symbol)
        - fees(symbol=symbol)
        + dividends(symbol=symbol)
    )


# The fund's story. On the first day the rules ask for 95% of the position limit in three calm, rising stocks. One then
# falls through its stop, and one through its 200-day average. Each order fills at the next open.
DECIDED, BOUGHT = "2024-06-21", "2024-06-24"
SOLD = {"HALV": None, "KSTR": "2024-06-26", "SLWM": "2024-06-27"}


def fund_target():
    return 0.95 * FUND["limits"]["max_position"]


def fund_shares(symbol):
    return int(fund_target() * FUND["fund"]["capital"] / float(_bar(symbol, DECIDED)["close"]))


def fund_bought_at(symbol):
    return float(_bar(symbol, BOUGHT)["open"])


def fund_sold_at(symbol):
    return float(_bar(symbol, SOLD[symbol])["open"])


def fund_dividends():
    return fund_shares("HALV") * sum(float(bar["dividend"]) for bar in _table("data/prices/HALV.csv"))


def fund_fees():
    return FUND["costs"]["commission_per_share"] * sum(fund_shares(s) * (2 if SOLD[s] else 1) for s in SOLD)


def fund_cash():
    traded = sum(fund_shares(s) * ((fund_sold_at(s) if SOLD[s] else 0) - fund_bought_at(s)) for s in SOLD)
    return FUND["fund"]["capital"] + traded + fund_dividends() - fund_fees()


def fund_value(symbol):
    return fund_shares(symbol) * close(symbol)


def fund_worth():
    return fund_cash() + fund_value("HALV")


def fund_return():
    return fund_worth() / FUND["fund"]["capital"] - 1


def benchmark_return():
    """From the first open at which the fund itself could buy."""
    return close("MKT") / fund_bought_at("MKT") - 1
