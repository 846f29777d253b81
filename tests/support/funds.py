"""Small funds on made-up prices, driven through the command line."""

import json
import random
import sqlite3
from contextlib import closing, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import date
from functools import cache
from io import StringIO
from pathlib import Path

import tomlkit

from paperfund.cli.main import main
from paperfund.graph.run_setup import RunSetup
from paperfund.graph.runner import run_day
from paperfund.market.calendar import Calendar
from paperfund.settings.loader import load_settings

SECTORS = {"AAA": "Energy", "BBB": "Energy", "CCC": "Utilities"}
NAMES = {"AAA": "Alder", "BBB": "Birchwood", "CCC": "Cedarline"}
FREE = {"slippage_bps": 0, "commission_per_share": 0}
COLUMNS = ("open", "close", "volume", "dividend", "split")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def paperfund(*arguments):
    out, err, code = StringIO(), StringIO(), 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as exit_:
            code = exit_.code or 0
    return Result(code, out.getvalue(), err.getvalue())


@cache
def trading_days(first="2024-05-01", last="2024-07-31"):
    start, end = date.fromisoformat(first), date.fromisoformat(last)
    return tuple(str(day) for day in Calendar("XNYS", start, end).days(start, end))


def flat(price=100, days=None, **on):
    """Bars at one price. `_2024_06_05={"close": 80}` changes that day, and the price stays at its close."""
    bars = {}
    for day in days or trading_days():
        change = on.get("_" + day.replace("-", "_"), {})
        if change is not None:
            bars[day] = {"open": price, "close": price, "volume": 10**7, "dividend": 0, "split": 1} | change
            price = bars[day]["close"]
    return bars


def wandering(seed, days, drift=1.002, splits=0.02):
    """A seeded random walk with dividends and splits."""
    dice, price, bars = random.Random(seed), 100.0, {}
    for day in days:
        split = dice.choice([2, 0.5, 1.281]) if dice.random() < splits else 1
        open_ = round(price / split * dice.gauss(1, 0.01), 2)
        price = round(open_ * dice.gauss(drift, 0.02), 2)
        dividend = round(price * 0.005, 3) if dice.random() < 0.05 else 0
        bars[day] = {"open": open_, "close": price, "volume": 10**6, "dividend": dividend, "split": split}
    return bars


class Fund:
    def __init__(self, folder, prices=None, sectors=SECTORS, **sections):
        self.folder = Path(folder)
        prices = {"SPY": flat(500)} | (prices or {ticker: flat() for ticker in SECTORS})
        for ticker, bars in prices.items():
            self.write_prices(ticker, bars)
        rows = [f"{ticker},{NAMES.get(ticker, ticker)},{sector}\n" for ticker, sector in sectors.items()]
        self.write("data/sectors.csv", "ticker,name,sector\n" + "".join(rows))
        universe = [ticker for ticker in prices if ticker != "SPY"]
        self.settings = {
            "fund": {"universe": universe},
            "data": {"source": "files"},
            "desk": {"memory": False},
            "models": {"default": "rules"},
            "publish": {"site": False, "letter": False},
        }
        self.configure(**sections)

    def configure(self, **sections):
        for name, values in sections.items():
            self.settings[name] = self.settings.get(name, {}) | values
        self.write("fund.toml", tomlkit.dumps(self.settings))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def write_prices(self, ticker, bars):
        columns = [column for column in COLUMNS if column in next(iter(bars.values()))]
        rows = [["date", *columns], *([day, *(str(bar[column]) for column in columns)] for day, bar in bars.items())]
        self.write(f"data/prices/{ticker}.csv", "".join(",".join(row) + "\n" for row in rows))

    def write_news(self, *items):
        lines = (json.dumps({"ticker": t, "published": at, "headline": text}) + "\n" for t, at, text in items)
        self.write("data/news.jsonl", "".join(lines))

    def write_filings(self, *rows):
        header = "ticker,filed,period_start,period_end,timeframe,revenue,net_income,eps_diluted\n"
        self.write("data/fundamentals.csv", header + "".join(row + "\n" for row in rows))

    def __call__(self, *arguments):
        return paperfund(*arguments, "--fund", self.folder)

    def run(self, *days):
        """The last day's `show --json`."""
        for day in days:
            shown = self("run", "--date", day, "--json").json
        return shown

    def run_at(self, now, day=None):
        """A run under a clock of the test's choosing: a moment, or a function that gives one."""
        setup = RunSetup(load_settings(self.folder), clock=now if callable(now) else lambda: now)
        with setup.open() as context:
            return run_day(context, date.fromisoformat(day) if day else setup.latest_day())

    def export(self):
        return self("export").json

    def fills(self):
        return [(f["date"], f["side"], f["shares"], f["ticker"], f["reason"]) for f in self.export()["fills"]]

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.folder / "fund.db")) as connection, connection:
            return connection.execute(statement, values).fetchall()
