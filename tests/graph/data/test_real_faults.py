"""A source's faults, on real prices. The fund holds JPM from before 2024-04-04, when that paid $1.15 a share."""

import csv
from datetime import date
from decimal import Decimal

import pytest

from paperfund.market.checks.bars import flags_in
from paperfund.market.files.prices import PriceFile
from tests.support.funds import Fund, paperfund, trading_days
from tests.support.shared import shared_data

EX_DATE, NEXT, LATER = "2024-04-04", "2024-04-05", "2024-04-08"
PRICES = ("open", "high", "low", "close")
DESK = """import paperfund as pf

def decide(seat):
    targets = [dict(ticker="{}", weight=0.095, thesis="I like it.", answer="I doubt that.")]
    return dict(summary="Fine.", forecasts=[], targets=targets if str(seat.briefing.day) == "{}" else [])

desk = pf.Desk("buyer", decide)
"""


class Holder(Fund):
    """Buys a stock after the first day. `serve` changes what the source says of it."""

    def __init__(self, folder, data, ticker, first, other):
        super().__init__(folder, fund={"universe": [ticker, other]}, python={"file": "desk.py"})
        self.write("desk.py", DESK.format(ticker, first))
        self.path = folder / f"data/prices/{ticker}.csv"
        for name in (ticker, other, "SPY"):
            heading, *rows = shared_data(f"{data}/prices/{name}.csv").read_text().splitlines(keepends=True)
            kept = (row for row in rows if data != "market" or "2023-10" < row < "2024-04-15")
            self.path.with_stem(name).write_text(heading + "".join(kept))
        self.true = list(csv.DictReader(self.path.read_text().splitlines()))

    def serve(self, change=lambda row: {}, **on):
        rows = [row | change(row) | on.get("_" + row["date"].replace("-", "_"), {}) for row in self.true]
        self.write_rows(rows)

    def write_rows(self, rows):
        with self.path.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)

    def paid(self):
        return self.sql("SELECT sum(cents) FROM postings WHERE account = 'cash' AND kind LIKE '%dividend'")[0][0]

    def shares(self):
        return [position["shares"] for position in self.export()["positions"]]

    def doubt(self):
        return Decimal(self("status", "--json").json["nav_in_doubt_by"])

    def declare(self, kind, **more):
        self.settings["events"] = [{"kind": kind, "ticker": "JPM", "date": date.fromisoformat(EX_DATE)} | more]
        self.configure()


def assert_verifies(fund):
    assert fund("verify").code == 0
    fund("site")
    assert paperfund("verify", fund.folder / "public").code == 0


@pytest.fixture
def jpm(tmp_path):
    fund = Holder(tmp_path, "market", "JPM", "2024-04-01", "KO")
    fund.serve()
    fund.run("2024-04-01", "2024-04-03")
    assert fund.shares() == [477]
    yield fund
    assert_verifies(fund)


def scaled(factor, volume=1):
    def change(row):
        prices = {name: f"{float(row[name]) * factor:.2f}" for name in (*PRICES, "dividend")}
        return prices | {"volume": int(int(row["volume"]) * volume)} if row["date"] >= NEXT else {}

    return change


@pytest.mark.parametrize("wrong", [115, 11.5, 1150])
def test_a_dividend_that_the_price_denies_waits_until_it_is_mended(jpm, wrong):
    jpm.serve(_2024_04_04={"dividend": wrong})
    assert jpm.run(EX_DATE)["missing_prices"] == []
    assert jpm.paid() is None
    assert jpm.doubt() == 477 * Decimal(str(wrong))
    jpm.serve()
    jpm.run(NEXT, LATER)
    assert jpm.paid() == 477 * 115
    assert jpm.doubt() == 0


@pytest.mark.parametrize(
    ("then", "paid"),
    [
        ({"_2024_04_04": {"dividend": 0}, "_2024_04_05": {"dividend": 1.15}}, 477 * 115),
        ({"_2024_04_04": {"dividend": 1.12}, "_2024_04_05": {"dividend": 1.12}}, 477 * 112),
        ({}, 477 * 115),
        ({"_2024_04_04": {"dividend": 0}}, 0),
    ],
    ids=["moved", "repeated", "changed", "removed"],
)
def test_a_dividend_that_the_source_changes_is_corrected_once(jpm, then, paid):
    jpm.serve(_2024_04_04={"dividend": 1.12})
    jpm.run(EX_DATE)
    jpm.serve(**then)
    jpm.run(NEXT, LATER)
    assert jpm.paid() == paid


def test_two_dividends_that_are_nearly_alike_put_nav_in_doubt(jpm):
    jpm.serve(_2024_04_05={"dividend": 1.12})
    jpm.run(NEXT, LATER)
    assert jpm.doubt() == 477 * Decimal("1.12")


def test_a_declared_dividend_overrules_the_source(jpm):
    jpm.run(EX_DATE)
    jpm.declare("dividend", amount=1)
    jpm.run(NEXT, LATER)
    assert jpm.paid() == 477 * 100


def test_a_split_that_the_price_denies_is_not_booked(jpm):
    jpm.serve(_2024_04_04={"split": 1.5})
    shown = jpm.run(EX_DATE)
    assert jpm.shares() == [477]
    assert shown["orders"] == []
    assert jpm.doubt() == 0
    assert "not booked" in shown["flags"][0]["problem"]


def test_a_wrong_split_is_undone_even_after_its_shares_were_sold(jpm):
    jpm.declare("split", ratio=1.5)
    jpm.configure(limits={"max_position": 0.5})
    jpm.run(EX_DATE, NEXT)
    bought, sold = jpm.export()["fills"]
    assert sold["shares"] == 715
    assert sold["reason"] == "take_profit"
    jpm.declare("split", ratio=1)
    nav = Decimal(jpm.run(LATER, "2024-04-09")["nav"])
    gain = 477 * (Decimal(sold["price"]) - Decimal(bought["price"]) + Decimal("1.15") - 2 * Decimal("0.005"))
    assert nav == pytest.approx(1_000_000 + gain, abs=Decimal("0.02"))


@pytest.mark.parametrize("lists_dividends", [True, False], ids=["yfinance", "prices alone"])
def test_an_adjusted_file_that_is_refreshed_daily_pays_its_dividends(tmp_path, lists_dividends):
    fund = Holder(tmp_path, "market", "JPM", "2024-04-01", "KO")
    for today in trading_days("2024-04-01", "2024-04-09"):
        rows, factor, owed = [], 1, 0
        for row in (row for row in reversed(fund.true) if row["date"] <= today):
            factor, owed = factor * (1 - owed / float(row["close"])), float(row["dividend"])
            actions = {"Dividends": row["dividend"], "Stock Splits": 0} if lists_dividends else {}
            rows.append({"Date": row["date"]} | {name: float(row[name]) * factor for name in PRICES} | actions)
        fund.write_rows(rows[::-1])
        fund.run(today)
    assert fund.paid() == 477 * 115
    assert_verifies(fund)


@pytest.mark.parametrize(("ratio", "volume"), [(2, 1), (2, 2), (1.5, 1.5)])
def test_a_fall_that_looks_like_a_split_fires_no_stop_and_puts_nav_in_doubt(jpm, ratio, volume):
    jpm.serve(scaled(1 / ratio, volume))
    jpm.run(NEXT, LATER)
    assert len(jpm.fills()) == 1
    assert jpm.doubt() == pytest.approx(Decimal(477 * 195.65 * (1 - 1 / ratio)), rel=Decimal("0.05"))
    jpm("site")
    pages = [(jpm.folder / f"public/{name}.html").read_text() for name in ("index", f"days/{NEXT}")]
    assert ["NAV is in doubt by up to $" in each for each in (jpm("status").out, jpm("letter").out, *pages)] == [
        True
    ] * 4
    jpm.declare("split", ratio=ratio, date=date.fromisoformat(NEXT))
    jpm.run("2024-04-09")
    assert jpm.shares() == [int(477 * ratio)]
    assert jpm.doubt() == 0
    assert len(jpm.fills()) == 1


def test_a_fall_of_no_splits_size_is_believed_on_its_second_day(jpm):
    jpm.serve(scaled(0.445))
    assert jpm.run(NEXT)["orders"] == []
    assert jpm.run(LATER)["orders"][0]["reason"] == "stop_loss"


def test_a_large_fall_on_quiet_volume_is_used_and_flagged_until_it_is_confirmed(jpm):
    jpm.serve(scaled(0.78))
    assert jpm.run(NEXT)["orders"][0]["reason"] == "stop_loss"
    assert jpm.doubt() > 0
    jpm.declare("confirm", date=date.fromisoformat(NEXT))
    jpm.run(LATER)
    assert jpm.doubt() == 0


@pytest.mark.parametrize("factor", [1.02, 1.1, 0.9])
def test_closes_that_are_mended_imply_no_dividend_or_split(jpm, factor):
    wrong = trading_days(NEXT, "2024-04-09")
    jpm.serve(lambda row: scaled(factor)(row) if row["date"] in wrong else {})
    jpm.run(wrong[-1])
    jpm.serve()
    jpm.run("2024-04-10", "2024-04-11")
    assert jpm.shares() == [477]
    assert jpm.paid() == 477 * 115


def test_a_splits_size_on_heavy_volume_is_used_but_in_doubt(jpm):
    jpm.serve(scaled(0.5, 10))
    assert jpm.run(NEXT)["missing_prices"] == []
    assert jpm.doubt() > 45_000


def test_one_wrong_trade_at_the_close_fires_no_stop(jpm):
    jpm.serve(_2024_04_05={"close": 98, "low": 98})
    assert jpm.run(NEXT)["missing_prices"] == ["JPM"]
    assert jpm.run(LATER)["missing_prices"] == []
    assert len(jpm.fills()) == 1


def test_a_quarterly_dividend_that_is_repeated_a_week_later_is_paid_once(jpm):
    jpm.serve(_2024_04_11={"dividend": 1.15})
    jpm.run("2024-04-11", "2024-04-12")
    assert jpm.paid() == 477 * 115
    assert jpm.doubt() == Decimal("548.55")


def test_a_real_crash_is_marked_and_stopped_out(tmp_path):
    fund = Holder(tmp_path, "real-crash", "STT", "2009-01-15", "KMB")
    fund.run("2009-01-15", "2009-01-20")
    assert fund("status", "--json").json["positions"][0]["price"] == "14.89"
    assert fund.doubt() == 0
    fund.run("2009-01-21")
    assert [(fill[0], fill[4]) for fill in fund.fills()[1:]] == [("2009-01-21", "stop_loss")]


def test_a_large_distribution_fires_no_stop(tmp_path):
    fund = Holder(tmp_path, "spin-off", "MS", "2007-06-28", "KMB")
    fund.run("2007-06-28", "2007-07-05")
    assert len(fund.fills()) == 1
    assert fund.paid() == fund.shares()[0] * 1425
    assert fund.doubt() == 0
    assert_verifies(fund)


@pytest.mark.parametrize(("data", "ticker"), [("real-crash", "STT"), ("spin-off", "MS")])
def test_neither_is_flagged_in_its_file(data, ticker):
    assert flags_in(PriceFile(shared_data(f"{data}/prices/{ticker}.csv")).history(ticker).bars) == []


def test_negative_liabilities_are_absent_and_flagged(tmp_path):
    data = {"path": str(shared_data("market"))}
    fund = Fund(tmp_path, fund={"universe": ["AMGN", "SHW"]}, data=data)
    flags = fund.run("2025-09-02")["flags"]
    assert {flag["ticker"] for flag in flags if "negative liabilities" in flag["problem"]} == {"AMGN", "SHW"}
    assert fund.sql("SELECT count(*) FROM filings WHERE liabilities LIKE '-%'") == [(0,)]
