"""Stances, signals and sectors, on records that are small enough to score by hand."""

from decimal import Decimal

import pytest

from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.analysis.signals import Signals, SignalValue
from paperfund.fund.decisions.meeting import Note, Passage, Point
from paperfund.fund.events import Event
from paperfund.fund.market_data import Company
from paperfund.fund.runs import SIGNALS, note_step
from paperfund.stores.fund.market_data import Batch
from tests.scoring.records import day, diary

FLAT = {"AAA": 100, "BBB": 100, "CCC": 100, "DDD": 100}
LATER = {"AAA": 110, "BBB": 104, "CCC": 101, "DDD": 90, "SPY": 102}  # +8, +2, -1 and -12 beside the benchmark

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def fund():
    with diary(FLAT) as made:
        made.change(own_analysts=("quant",), debate_rounds=2)
        made.close(FLAT)
        yield made


def say(fund, role, *points, author="a/model", round_=1, withheld=()):
    made = tuple(Point(ticker, stance, Passage(withheld=withheld)) for ticker, stance in points)
    fund.save(note_step(role, round_), Note(role, round_, author, points=made))


def read(fund, **signals):
    metrics = tuple(Metric(name, name, "figure", "") for name in signals)
    values = (SignalValue(t, name, value, day(0), "") for name in signals for t, value in signals[name].items())
    fund.save(SIGNALS, Signals(metrics, tuple(values)))


def card_after(fund, last=LATER, days=20, meanwhile=FLAT):
    for _ in range(days - 1):
        fund.close(meanwhile)
    fund.close(last)
    return fund.card()


def test_a_stance_is_scored_by_its_side_against_the_benchmark(fund):
    say(fund, "market", ("AAA", "positive"), ("BBB", "negative"), ("CCC", "negative"), ("DDD", "neutral"))
    (score,) = card_after(fund).stances
    assert score.resolved == 3
    assert score.hit_rate == 0.666667
    assert score.edge == 0.023333  # (8 - 2 + 1) / 3
    assert score.verdict == "too_little"


def test_a_stance_waits_for_its_twentieth_day(fund):
    say(fund, "bull", ("AAA", "positive"))
    (score,) = card_after(fund, days=19).stances
    assert (score.made, score.resolved, score.hit_rate, score.edge) == (1, 0, None, None)


def test_a_stance_with_no_price_on_its_twentieth_day_stays_unresolved(fund):
    say(fund, "bull", ("AAA", "positive"))
    assert card_after(fund, {"BBB": 100}).stances[0].resolved == 0


@pytest.mark.parametrize("kind", ["number", "unaudited"])
def test_a_withheld_stance_does_not_count(fund, kind):
    say(fund, "bull", ("AAA", "positive"), withheld=(kind,))
    assert fund.card().stances == ()


def test_a_repeated_stance_counts_once_and_both_sides_count_as_neither(fund):
    say(fund, "bull", ("AAA", "positive"), ("BBB", "positive"), ("DDD", "positive"), ("SPY", "positive"))
    say(fund, "bull", ("AAA", "positive"), ("BBB", "negative"), round_=2)
    (score,) = card_after(fund).stances
    assert score.made == 2
    assert score.edge == -0.02  # (8 - 12) / 2


def test_roles_are_in_speaking_order_and_the_rules_apart_from_a_model(fund):
    for role in ("bear", "bull", "quant", "news"):
        say(fund, role, ("AAA", "positive"))
    fund.close(FLAT)
    say(fund, "bull", ("AAA", "positive"), author="rules")
    assert [(score.role, score.model) for score in fund.card().stances] == [
        ("news", "a/model"),
        ("quant", "a/model"),
        ("bull", "a/model"),
        ("bull", "rules"),
        ("bear", "a/model"),
    ]


@pytest.mark.parametrize(
    ("event", "last", "edge"),
    [
        (Event("rename", "AAA", day(20), to="NEW"), {"NEW": 107}, 0.07),
        (Event("delisting", "AAA", day(20), Decimal(0)), {}, -1),
        (None, {"AAA": {"close": 50, "split": 2, "dividend": 1}}, 0.02),
    ],
)
def test_a_stance_follows_its_stock_through_what_befalls_it(fund, event, last, edge):
    say(fund, "bull", ("AAA", "positive"))
    fund.change(events=(event,) if event else ())
    assert card_after(fund, last).stances[0].edge == edge


@pytest.mark.parametrize(
    ("values", "correlation"),
    [
        ({"AAA": 900, "BBB": 3, "CCC": 2, "DDD": -1, "SPY": 1000}, 1),
        ({"AAA": 1, "BBB": 2, "CCC": 4, "DDD": 3}, -0.8),  # 1 - 6 * (9 + 1 + 4 + 4) / 60
        ({"AAA": 1, "BBB": 1, "CCC": 0, "DDD": 0}, 0.894427),  # 4 / sqrt(4 * 5)
        ({"AAA": 1, "BBB": 1, "CCC": 1}, None),
        ({"AAA": 2, "BBB": 1}, None),
    ],
    ids=["the same order", "nearly reversed", "ties", "all ties", "too few"],
)
def test_a_signal_is_scored_by_its_rank_correlation(fund, values, correlation):
    read(fund, mine=values)
    assert card_after(fund).signals[0].correlation == correlation


def test_each_day_of_a_signal_is_ranked_apart_and_weighs_the_same(fund):
    read(fund, mine={"AAA": 4, "BBB": 3, "CCC": 2, "DDD": 1})
    fund.close(FLAT)
    read(fund, mine={"AAA": 20, "BBB": 10, "CCC": 30})
    card_after(fund, days=19)
    (score,) = card_after(fund, days=1).signals
    assert score.days == 2
    assert score.correlation == 0.25  # 1 and -0.5


def test_a_signal_for_the_whole_market_has_no_stocks_to_rank(fund):
    read(fund, rate={"MACRO": 5})
    (score,) = card_after(fund).signals
    assert (score.readings, score.correlation, score.verdict) == (0, None, "too_little")


def test_sectors_regroup_the_gains_and_a_renamed_stock_keeps_its_own(fund):
    companies = [Company("AAA", "", "Energy"), Company("BBB", "", "Energy"), Company("CCC", "", "Banks")]
    fund.record.inputs.add(str(day(0)), Batch([], [], [], [*companies, Company("NEW", "")]))
    fund.close(FLAT, {"AAA": 10, "BBB": 20, "CCC": 30, "DDD": 1})
    fund.change(events=(Event("rename", "CCC", day(2), to="NEW"),))
    fund.close({"AAA": {"close": 110.01, "dividend": 1}, "BBB": 99, "NEW": 98, "DDD": 100.07})
    assert [(each.sector, each.gain, each.of_capital, each.tickers) for each in fund.card().sectors] == [
        ("Energy", Decimal("90.10"), 0.000901, ("AAA", "BBB")),
        ("Unclassified", Decimal("0.07"), 0.000001, ("DDD",)),
        ("Banks", Decimal("-60.00"), -0.0006, ("NEW",)),
    ]
