import json
from dataclasses import asdict, replace
from decimal import Decimal

import numpy as np
import pytest

from paperfund.fund.accounting.corporate_actions import Correction
from paperfund.fund.accounting.orders_and_fills import Cut
from paperfund.fund.decisions.forecasts import ForecastOutcome, Resolution
from paperfund.fund.decisions.meeting import Decision, Forecast, Passage, Rejection
from paperfund.fund.events import Event
from paperfund.fund.mandate import Costs
from paperfund.fund.market_data import Bar
from paperfund.fund.runs import DECIDE, LIMIT, RESOLVE, Sizing
from tests.scoring.records import LOOSE, day, diary

FLAT = {"AAA": 100, "BBB": 100}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def fund():
    with diary() as made:
        made.close(FLAT)
        yield made


def gains(card):
    assert sum(stock.gain for stock in card.contributions) == card.nav - card.capital
    return {stock.ticker: stock.gain for stock in card.contributions}


def test_a_fund_that_never_trades_has_made_no_pick(fund):
    assert fund.card().luck.verdict == "too_early"
    assert fund.card().series.random_median == (100_000,)
    for number in range(59):
        fund.close({"AAA": 100 + number, "BBB": 100}, status="missed" if number < 2 else "completed")
    card = fund.card()
    assert card.days == 60
    assert card.missed_days == 2
    assert card.luck.verdict == "no_evidence"
    assert card.luck.p_value == 1
    assert "no pick" in card.luck.sentence
    assert card.trading.annual_turnover == 0
    assert card.contributions == ()
    assert card.fund.sharpe is None


def test_costs_and_contributions_are_exact():
    with diary(costs=Costs(Decimal(10), Decimal("0.01"))) as fund:
        fund.close(FLAT)
        fund.close(FLAT, {"AAA": 100, "BBB": 101})
        fund.close({"AAA": {"close": 110, "dividend": 1}, "BBB": {"close": 60, "split": 1.5}})
        fund.close({"AAA": 110, "BBB": 60}, {"AAA": -100})
        card = fund.card()
    assert gains(card) == {"AAA": Decimal("1077.00"), "BBB": Decimal("-1021.11")}
    assert [(stock.dividends, stock.held) for stock in card.contributions] == [(100, False), (0, True)]
    assert card.trading.trades == 3
    assert card.trading.commission == Decimal("3.01")
    assert card.trading.slippage == Decimal("31.10")


def test_equal_weights_start_at_the_first_open_and_follow_the_universe(fund):
    fund.close({"AAA": {"open": 200, "close": 220}, "BBB": 100})
    fund.change(universe=("BBB", "CCC"))
    fund.close({"AAA": 220, "BBB": 100, "CCC": 50})
    fund.close({"AAA": 110, "BBB": 100, "CCC": 60})
    assert fund.card().series.equal_weights == (100_000, 105_000, 105_000, 115_500)


def test_a_missing_bar_delays_a_return_without_losing_it(fund):
    for prices in (FLAT, {"BBB": 100}, {"AAA": 120, "BBB": 100}):
        fund.close(prices)
    assert fund.card().series.equal_weights == (100_000, 100_000, 100_000, 110_000)


def test_a_split_that_was_reported_late_is_no_loss_to_the_other_funds(fund):
    fund.close(FLAT, {"AAA": 100})
    fund.close({"AAA": 50, "BBB": 100})
    split = Bar("AAA", day(2), Decimal(50), split=Decimal(2))
    fund.close({"AAA": 50, "BBB": 100}, corrected=[split], corrections=[Correction(split, 100)])
    card = fund.card()
    assert set(card.series.equal_weights) == {100_000}
    assert gains(card) == {"AAA": 0}


@pytest.mark.parametrize("universe", [("AAA", "BBB"), ("BBB",)], ids=["in the universe", "only held"])
def test_a_renamed_stock_is_one_stock(fund, universe):
    fund.close(FLAT, {"AAA": 100})
    fund.change(universe=universe, events=(Event("rename", "AAA", day(3), to="NEW"),))
    fund.close({"AAA": 110, "NEW": 7, "BBB": 100})
    fund.close({"NEW": 121, "BBB": 100})
    card = fund.card()
    assert gains(card) == {"NEW": 2100}
    assert card.series.equal_weights[-1] == (110_250 if "AAA" in universe else 105_000)


@pytest.mark.parametrize(("kind", "price", "equal"), [("takeover", 130, 126_500), ("delisting", 0, 55_000)])
def test_a_stock_that_ends_counts_at_its_declared_price(fund, kind, price, equal):
    fund.close(FLAT, {"AAA": 100})
    fund.close({"BBB": 100})
    fund.change(events=(Event(kind, "AAA", day(2), Decimal(price)),))
    fund.close({"BBB": 100})
    fund.close({"BBB": 110})
    card = fund.card()
    assert gains(card) == {"AAA": 100 * (price - 100)}
    assert card.series.equal_weights[-1] == equal
    assert card.trading.trades == 1


def test_a_fund_that_loses_everything_still_scores(fund):
    fund.close(FLAT, {"AAA": 1000})
    fund.change(events=(Event("delisting", "AAA", day(2), Decimal(0)),))
    for _ in range(58):
        fund.close({"BBB": 100})
    written = json.loads(json.dumps(asdict(fund.card()), default=str, allow_nan=False))
    assert written["fund"]["total_return"] == -1
    assert written["luck"]["interval"]["estimate"] == -1


def test_a_manager_who_sees_only_the_day_of_the_fill_is_found_out():
    tickers, dice = [f"S{number}" for number in range(12)], np.random.default_rng(0)
    closes, held = np.full(12, 100.0), {}
    with diary(tickers) as fund:
        for number in range(60):
            opens, closes = closes, (closes * dice.normal(1, 0.01, 12)).round(2)
            best = tickers[np.argmax(closes / opens)]
            trades = {t: -n for t, n in held.items()} | {best: 300} if number and best not in held else {}
            fund.close({t: {"open": o, "close": c} for t, o, c in zip(tickers, opens, closes, strict=True)}, trades)
            held = {best: 300} if trades else held
        card = fund.card()
        assert card == fund.card()
    series = card.series
    assert card.luck.verdict == "better_than_random"
    assert card.luck.beaten == 1
    assert series.random_low[-1] < series.random_median[-1] < series.random_high[-1] < series.nav[-1]
    assert {len(line) for line in vars(series).values()} == {60}


def test_forecasts_are_scored_by_model_from_the_stored_outcomes(fund):
    fund.save(DECIDE, Decision("a/model", Passage(), (Forecast("AAA", 0.5),) * 5, (), ()))
    fund.close(FLAT)
    fund.save(DECIDE, Decision("rules", Passage(), (Forecast("AAA", 0.5),), (), ()))
    came = ((0.7, 0.1), (0.7, -0.1), (0.5, 0.1), (1, 0.1))
    fund.save(RESOLVE, Resolution(tuple(ForecastOutcome(day(0), "AAA", "a/model", p, gain, 0) for p, gain in came)))
    model, rules = fund.card().forecasts
    assert model.made == 5
    assert model.resolved == 4
    assert model.hit_rate == 0.666667
    assert model.brier_score == 0.2075
    assert model.base_rate == 0.75
    assert model.base_rate_brier_score == 0.1875
    assert [(b.low, b.count, b.observed) for b in model.calibration] == [(0.5, 1, 1), (0.7, 2, 0.5), (0.9, 1, 1)]
    assert rules.model == "rules"
    assert rules.made == 1
    assert rules.resolved == 0
    assert rules.brier_score is None


def test_each_rule_is_counted_and_followed_for_twenty_days(fund):
    fund.change(limits=replace(LOOSE, max_position=Decimal("0.1")))
    fund.close(FLAT, {"AAA": 100, "BBB": 150})
    fund.save(LIMIT, Sizing((), (Cut("BBB", "sell", "max_turnover", 9, 1),)))
    rejected = (
        Rejection("BBB", "withheld", Decimal("0.2")),
        Rejection("AAA", "withheld", Decimal(0)),
        Rejection("?", ""),
    )
    fund.save(DECIDE, Decision("a/model", Passage(), (), (), rejected))
    fund.close(FLAT, {"AAA": -50}, reason="stop_loss")
    for _ in range(18):
        fund.close({"AAA": 90, "BBB": 105})
    fund.close({"AAA": 80, "BBB": 110, "SPY": 102}, {"AAA": -50}, reason="stop_loss")
    found = {(g.rule, g.action): (g.times, g.followed, g.excess_return, g.helped) for g in fund.card().guardrails}
    assert found == {
        ("stop_loss", "forced_sale"): (2, 1, -0.22, 1),
        ("max_position", "cut_purchase"): (1, 1, 0.05, 0),
        ("max_turnover", "cut_sale"): (1, 1, 0.08, 1),
        ("withheld_reasoning", "cut_purchase"): (1, 1, 0.08, 0),
        ("withheld_reasoning", "cut_sale"): (1, 1, -0.22, 0),
        ("invalid_target", "dropped"): (1, 0, None, None),
    }
