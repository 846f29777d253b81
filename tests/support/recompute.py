"""An auditor's arithmetic: cash and NAV from the exported fills and the price files, sharing no code with the fund."""

import csv
from collections import Counter
from fractions import Fraction
from math import floor


def cents(amount):
    return floor(amount * 100 + Fraction(1, 2))


def recompute(export, prices_folder, capital=1_000_000, slippage=Fraction(5, 10_000), commission=Fraction(5, 1000)):
    bars = {}
    for ticker in {fill["ticker"] for fill in export["fills"]}:
        with (prices_folder / f"{ticker}.csv").open() as file:
            for row in csv.DictReader(file):
                day = row.pop("date")
                bars[ticker, day] = {name: Fraction(value) for name, value in row.items()}

    cash, shares, marks, rows = capital * 100, Counter(), {}, []
    for day in (row["date"] for row in export["nav"]):
        for ticker in list(shares):
            if bar := bars.get((ticker, day)):
                exact = shares[ticker] * bar.get("split", 1)
                shares[ticker] = floor(exact)
                cash += cents((exact - floor(exact)) * bar.get("open", bar["close"]))
                cash += cents(shares[ticker] * bar.get("dividend", 0))
        for fill in (fill for fill in export["fills"] if fill["date"] == day):
            sign, bar = 1 if fill["side"] == "buy" else -1, bars[fill["ticker"], day]
            price = Fraction(cents(bar.get("open", bar["close"]) * (1 + sign * slippage) * 100), 10_000)
            fee = cents(fill["shares"] * commission)
            assert Fraction(fill["price"]) == price
            assert Fraction(fill["fee"]) * 100 == fee
            assert fill["date"] > fill["run_id"]
            cash -= sign * cents(fill["shares"] * price) + fee
            shares[fill["ticker"]] += sign * fill["shares"]
        marks |= {ticker: bars[ticker, day]["close"] for ticker in shares if (ticker, day) in bars}
        nav = cash + sum(cents(count * marks[ticker]) for ticker, count in shares.items())
        rows.append({"date": day, "cash": f"{cash // 100}.{cash % 100:02}", "nav": f"{nav // 100}.{nav % 100:02}"})
    return rows
