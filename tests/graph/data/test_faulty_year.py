"""A year of real prices, from a source that makes a mistake every few days and mends it a few days later."""

import random
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache

import pytest

import paperfund as pf
from paperfund.audit.database import verify_fund
from paperfund.fund.runs import FETCH, PROTECT, SETTLE
from paperfund.graph.data.intake import Intake
from paperfund.graph.extensions import Extensions
from paperfund.graph.run_setup import RunSetup
from paperfund.graph.runner import run_day
from paperfund.market.files.prices import PriceFile
from paperfund.settings.loader import load_settings
from tests.support.funds import Fund, trading_days
from tests.support.shared import shared_data

STOCKS = ("AVGO", "GE", "JPM", "KO", "NVDA", "WMT")  # four of them split in 2024
DAYS = [date.fromisoformat(day) for day in trading_days("2024-01-02", "2024-12-31")]
FRACTION = 2  # dollars: after a split on a day with no bar, the part of a share is sold at a later open


@cache
def true_bars(ticker):
    bars = PriceFile(shared_data(f"market/prices/{ticker}.csv")).history(ticker).bars
    return {bar.day: bar for bar in bars if date(2023, 9, 1) < bar.day <= DAYS[-1]}


def times(bar, factor, names=("open", "high", "low", "close")):
    return replace(bar, **{name: round(getattr(bar, name) * Decimal(str(factor)), 4) for name in names})


def fault_at(dice, bar, following):
    """What is served in place of the true bars, by day. None is a gap."""
    plain = replace(bar, split=Decimal(1), dividend=Decimal(0))
    if plain != bar:
        action = "split" if bar.split != 1 else "dividend"
        moved = replace(following, **{action: getattr(bar, action)})
        wrong = times(bar, dice.choice([10, 100, 0.01] if action == "dividend" else [10, 0.5]), [action])
        return dice.choice(
            [{bar.day: plain}, {bar.day: plain, following.day: moved}, {bar.day: wrong}, {bar.day: None}]
        )
    faults = [
        times(bar, dice.choice([0, 0.01, 0.3, 0.5, 0.667, 0.75, 1.5, 100])),
        times(bar, dice.choice([0.01, 0.6, 1.5]), [dice.choice(["open", "close"])]),
        replace(bar, split=Decimal(dice.choice(["1.5", "2", "0.1", "1.25"]))),
        replace(bar, dividend=round(bar.close * Decimal(dice.choice(["0.005", "0.1", "0.6"])), 2)),
        None,
    ]
    return {bar.day: dice.choice(faults)}


class Faulty(pf.MarketSource):
    def __init__(self, seed):
        dice, self.today, self.faults = random.Random(seed), DAYS[0], []
        for ticker in STOCKS:
            bars, clear = true_bars(ticker), 3
            acting = [n for n, day in enumerate(DAYS) if bars[day].dividend or bars[day].split != 1]
            for n, day in enumerate(DAYS[:-8]):
                if n >= clear and (n in acting or dice.random() < 0.04):
                    clear = n + dice.randint(2, 6)
                    self.faults.append((ticker, DAYS[clear], fault_at(dice, bars[day], bars[DAYS[n + 1]])))

    def unmended(self, ticker):
        faults = (wrong for name, mended, wrong in self.faults if name == ticker and self.today < mended)
        return {day: bar for wrong in faults for day, bar in wrong.items() if day <= self.today}

    def bars(self, ticker, first, last):
        return [bar for day, bar in (true_bars(ticker) | self.unmended(ticker)).items() if bar and first <= day <= last]

    def unseeable(self, ticker):
        """For each share, what is wrong in a dividend too small for any price to show."""
        pairs = ((true_bars(ticker)[day], bar) for day, bar in self.unmended(ticker).items())
        errors = ((abs((bar.dividend if bar else 0) - true.dividend), true.close) for true, bar in pairs)
        return sum(error for error, close in errors if error < close * Decimal("0.04"))


def buy_once(seat):
    targets = [{"ticker": t, "weight": 0.03, "thesis": "I like it.", "answer": "I doubt that."} for t in STOCKS]
    return {"summary": "Fine.", "forecasts": [], "targets": targets}


class TrueBook:
    """The fund's own fills, with the true splits, dividends and closes."""

    def __init__(self):
        self.cash, self.shares = Decimal(1_000_000), dict.fromkeys(STOCKS, 0)

    def nav_after(self, day, fills):
        bars = {ticker: true_bars(ticker)[day] for ticker in STOCKS}
        for ticker, bar in bars.items():
            self.shares[ticker], fraction = divmod(self.shares[ticker] * bar.split, 1)
            self.cash += round(fraction * bar.open, 2) + round(self.shares[ticker] * bar.dividend, 2)
        for fill in fills:
            shares = fill.shares if fill.side == "buy" else -fill.shares
            self.shares[fill.ticker] += shares
            self.cash -= round(shares * fill.price, 2) + Decimal(fill.fee) / 100
        return self.cash + sum(self.shares[ticker] * bar.close for ticker, bar in bars.items())


def live_the_year(folder, seed):
    limits, desk = {"take_profit": False, "max_position": 0.5}, {"decide_every": 999}
    Fund(folder, fund={"universe": list(STOCKS)}, data={"source": "python"}, limits=limits, desk=desk)
    source, truth, doubted = Faulty(seed), TrueBook(), 0
    setup = RunSetup(
        load_settings(folder), DAYS[0], extensions=Extensions(desk=pf.Desk("buyer", buy_once), source=source)
    )
    with setup.open() as context:
        context.offline = True
        for source.today in DAYS:
            context.intake = Intake(setup.source)  # as in a new process each day
            steps = context.record.steps.of(run_day(context, source.today).run_id)
            settled, doubts = steps.get(SETTLE), {doubt.ticker for doubt in steps.get(FETCH).doubts}
            error = abs(Decimal(settled.book.nav) / 100 - truth.nav_after(source.today, settled.fills))
            unseeable = sum(source.unseeable(ticker) * truth.shares[ticker] for ticker in STOCKS)
            assert doubts or error <= unseeable + FRACTION, source.today
            # No true close of that year is 15% below what the fund paid.
            assert {order.ticker for order in steps.get(PROTECT).orders} <= doubts, source.today
            doubted += bool(doubts)
        assert doubts == set()
        assert error <= FRACTION
        assert verify_fund(context.record).problem == ""
    return len(source.faults), doubted


@pytest.mark.long
@pytest.mark.parametrize("seed", [1])
def test_nav_is_right_or_in_doubt_and_no_false_stop_is_unflagged(tmp_path, seed):
    faults, doubted = live_the_year(tmp_path, seed)
    assert faults > 60
    assert doubted < len(DAYS) / 2
