"""A true sentence passes, and fails once one thing in it is changed."""

from dataclasses import replace
from datetime import date
from functools import cache
from tempfile import TemporaryDirectory

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from paperfund.fund.runs import OBSERVE
from paperfund.guardrails.grounding.prose.checker import ProseChecker
from paperfund.guardrails.grounding.vocabulary import vocabulary
from paperfund.stores.fund.record import read_record
from tests.support.funds import Fund, trading_days, wandering
from tests.support.shared import shared_data

PERIODS = {
    1: "today",
    5: "over the past week",
    20: "over 20 trading days",
    60: "in three months",
    252: "over the past year",
}
MOVES = [
    "{name} {verb} {size}% {period}.",
    "{Period}, {name} {verb} {size} percent.",
    "**{name}** returned {signed}% {period}.",
]
LEVELS = {
    "close": ("{name} closed at ${:,.2f}.", 1),
    "sma_50": ("{name}'s 50-day average is ${:,.2f}.", 1),
    "sma_200": ("{name}'s 200-day average is ${:,.2f}.", 1),
    "high_52w": ("The 52-week high for {name} is ${:,.2f}.", 1),
    "rsi_14": ("{name} has an RSI of {:.2f}.", 1),
    "pe_ratio": ("{name} trades at {:.2f} times earnings.", 1),
    "volatility_20d": ("Volatility in {name} stands at {:.2f}%.", 100),
    "revenue": ("{name} reported revenue of ${:,.2f} billion.", 1e-9),
}


@cache
def briefings(market):
    with TemporaryDirectory() as folder:
        history = trading_days("2023-01-03", "2024-06-28")
        fund = Fund(folder, {t: wandering(seed, history) for seed, t in enumerate(["AAA", "BBB", "CCC", "SPY"])})
        if market == "real":
            tickers = [path.stem for path in sorted(shared_data("market/prices").glob("*.csv")) if path.stem != "SPY"]
            fund.configure(
                fund={"universe": tickers}, data={"path": str(shared_data("market"))}, desk={"shortlist": 48}
            )
        days = ["2024-06-07", "2024-06-10"]
        fund.run(*days)
        with read_record(fund.folder) as record:
            found = [record.steps.require(day, OBSERVE) for day in days]
    return [(briefing, ProseChecker(briefing.facts)) for briefing in found]


def draw_stocks(data, market):
    briefing, gate = data.draw(st.sampled_from(briefings(market)))
    one, other = data.draw(st.lists(st.sampled_from(briefing.shortlist), min_size=2, max_size=2, unique=True))
    if data.draw(st.booleans()):
        one, other = replace(one, name=one.ticker), replace(other, name=other.ticker)
    return briefing, gate, one, other


def differ(one, other):
    return other is None or abs(one - other) > 0.011


@pytest.mark.parametrize("market", ["real", "made up"])
@settings(max_examples=150)
@given(data=st.data())
def test_returns(market, data):
    briefing, gate, stock, other = draw_stocks(data, market)
    days, other_days = data.draw(st.permutations(list(PERIODS)))[:2]
    form = data.draw(st.sampled_from(MOVES))

    def percent(company, days):
        return 100 * briefing.number(company.ticker, f"return_{days}d")

    def passes(name=stock.name, period=PERIODS[days], value=None):
        value = percent(stock, days) if value is None else value
        words = {"verb": "rose" if value > 0 else "fell", "size": f"{abs(value):.2f}", "signed": f"{value:+.2f}"}
        return gate.check(form.format(name=name, period=period, Period=period.capitalize(), **words)).supported

    true = percent(stock, days)
    assume(abs(true) > 0.05 and differ(true, percent(other, days)) and differ(true, percent(stock, other_days)))
    assert passes()
    assert not passes(name=other.name)
    assert not passes(period=PERIODS[other_days])
    for changed in (-true, true * 10, true / 10, true + data.draw(st.sampled_from([0.02, 0.1, 1, 10]))):
        assert not passes(value=changed)


@pytest.mark.parametrize("market", ["real", "made up"])
@settings(max_examples=150)
@given(data=st.data())
def test_levels(market, data):
    briefing, gate, stock, other = draw_stocks(data, market)
    metric, other_metric = data.draw(st.permutations([m for m in LEVELS if briefing.number(stock.ticker, m)]))[:2]

    def written(company, metric):
        value = briefing.number(company.ticker, metric)
        return value and value * LEVELS[metric][1]

    def verdict(name=stock.name, metric=metric, value=None):
        return gate.check(LEVELS[metric][0].format(true if value is None else value, name=name))

    true = written(stock, metric)
    assume(differ(true, written(other, metric)) and differ(true, written(stock, other_metric)))
    assert [citation.fact_ids for citation in verdict().citations] == [(f"{stock.ticker}.{metric}",)]
    assert verdict().supported
    assert not verdict(name=other.name).supported
    assert not verdict(metric=other_metric).supported
    for changed in (-true, true * 10, true / 1000, true + data.draw(st.sampled_from([0.02, 0.1, 1, 10]))):
        assert not verdict(value=changed).supported


PIECES = sorted({" ".join(words) for words in vocabulary().phrases._tags})[::3]
PIECES += 25 * [
    "Alder",
    "BBB",
    "SPY",
    "we",
    "it",
    "5%",
    "$100",
    "-0",
    "2x",
    "1e9",
    "9" * 30,
    "half",
    ",",
    ".",
    "and",
    "than",
]
PIECES += 5 * [
    "{AAA.close}",
    "{",
    "|",
    "\n",
    "|-|\n",
    "20-day",
    "May 1",
    "3-4",
    "٣",
    "²",
    "İ",
    "two three",
    "doubled",
    "respectively",
]


@settings(max_examples=1500)
@given(st.one_of(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join), st.text()))
def test_no_text_makes_it_crash_and_every_span_is_in_the_text(text):
    verdict = briefings("made up")[0][1].check(text)
    assert all(0 <= span.start <= span.end <= len(verdict.text) for span in (*verdict.problems, *verdict.citations))
    assert all(one.end <= other.start for one, other in zip(verdict.citations, verdict.citations[1:], strict=False))


@pytest.mark.parametrize("piece", ["9", "1,", "{", "|", "Alder rose 5% and ", "one ", "a. ", "[", " ", "\n|-|", '"x'])
def test_the_longest_texts_get_a_verdict(piece):
    verdict = briefings("made up")[0][1].check(
        f"Alder rose 900% on {date(2024, 6, 7)}. {piece * (99_900 // len(piece))}"
    )
    assert verdict.problems[0].start == 11
