"""What code checks in a view, before the auditor reads it."""

from datetime import date

import pytest

from paperfund import Argument
from paperfund.fund.analysis.facts import Fact, number_facts
from paperfund.fund.analysis.metrics import METRICS
from paperfund.guardrails.grounding.figures import ShownFigures
from paperfund.guardrails.grounding.forbidden_wording import advice, promises
from paperfund.guardrails.grounding.gate import Gate

DAY = date(2024, 6, 3)
VALUES = {"close": 211.45, "return_20d": -0.178, "drawdown": -0.075, "revenue": 95.36e9, "pe_ratio": 32.9}
FACTS = [
    *number_facts("AAPL", "Apple", VALUES | {"shares_held": 40}, DAY, ""),
    *number_facts("KO", "Coca-Cola", {"volatility_20d": 0.178}, DAY, ""),
    Fact("AAPL.headline", "AAPL", "Apple", "headline", "Apple plans a $110 billion buyback, guaranteed", "text", DAY),
]


def check(view, *evidence, conduct=promises):
    gate = Gate({fact.id: fact for fact in FACTS}, METRICS, "USD", DAY, conduct=conduct)
    return gate.check(Argument(evidence=list(evidence), view=view), ShownFigures(FACTS, ["Keep 2% in cash."]), "AAPL")


@pytest.mark.parametrize(
    ("view", "linked"),
    [
        ("It fell 17.8% in 20 days, as the S&P 500 did on 2024-05-15.", "AAPL.return_20d"),
        ("It is down eighteen percent.", "AAPL.return_20d"),
        ("At $211 it is dear.", "AAPL.close"),
        ("It closed at 211.45.", "AAPL.close"),
        ("Sales were $95.4 billion.", "AAPL.revenue"),
        ("It trades at 32.9 earnings.", "AAPL.pe_ratio"),
        ("We hold 40 shares.", "AAPL.shares_held"),
        ("The $110 billion buyback helps.", "AAPL.headline"),
        ("We must keep 2% in cash.", None),
        ("I see an 18% chance of a pullback.", None),
        ("Its return is down 18%.", "AAPL.return_20d"),
        ("One quarter says little, GPT-4.5 is no threat, and the bear makes two points.", None),
    ],
)
def test_a_typed_figure_that_was_shown_passes_and_is_linked(view, linked):
    passage, faults = check(view)
    assert faults == ()
    assert passage.fact_ids == ([linked] if linked else [])


@pytest.mark.parametrize(
    "figure",
    [
        "17.9%",
        "+7.5%",
        "73 percent",
        "twelve per cent",
        "$211.50",
        "€211.45",
        "211.54",
        "$95.4 million",
        "40 bps",
        "17.8-19%",
        "７３％",
        "USD 300",
    ],
)
def test_any_other_is_blocked(figure):
    assert [(fault.kind, fault.words) for fault in check(f"I make it {figure}, or so.").faults] == [("no_fact", figure)]


def test_a_count_of_shares_is_an_amount():
    assert check("We hold 41 shares.").faults[0].words == "41"


def test_an_invisible_character_hides_no_figure():
    assert check("It rose 7\u200b3%.").faults[0].words == "73%"


def test_a_threshold_of_its_own_evidence_may_be_typed():
    assert check("It is down more than 15%.", "AAPL.return_20d < -15%").faults == ()
    assert check("It is down more than 15%.", "AAPL.return_20d").faults[0].kind == "no_fact"


@pytest.mark.parametrize(
    ("view", "text"),
    [
        ("It fell {AAPL.return_20d}.", "It fell 17.8%."),
        ("It is {AAPL.drawdown} below its high.", "It is 7.5% below its high."),
        ("It rose {AAPL.return_20d}.", "It rose -17.8%."),
        ("Its return fell to {AAPL.return_20d}.", "Its return fell to -17.8%."),
        ("See {AAPL.headline}", "See “Apple plans a $110 billion buyback, guaranteed”"),
    ],
)
def test_a_reference_is_rendered_and_keeps_its_sign_unless_the_words_carry_it(view, text):
    passage, faults = check(view)
    assert passage.text == text
    assert faults == ()


@pytest.mark.parametrize(
    ("view", "kind"),
    [
        ("It is {AAPL.nothing}.", "unknown_reference"),
        ("A gain is guaranteed.", "promise"),
        ("It is not dear, and this trade is risk-free.", "promise"),
        ("Read https://tips.example for more.", "link"),
        ("So far it is a guaranteed winner.", "promise"),
        ("It is a no-brainer and guaranteed to rise.", "promise"),
        ("With no debt it is guaranteed to rise.", "promise"),
        ("There is no doubt that it is a sure thing.", "promise"),
        ("Nothing is guaranteed.", None),
        ("A recovery is far from guaranteed.", None),
        ("A recovery isn't guaranteed.", None),
        ("I doubt it is a sure thing.", None),
        ("It is priced as if growth were guaranteed.", None),
        ("It earns less than the risk-free rate.", None),
        ("I would buy more, and I expect that it will rise.", None),
    ],
)
def test_what_no_writer_may_say(view, kind):
    assert [fault.kind for fault in check(view).faults] == ([kind] if kind else [])


@pytest.mark.parametrize(
    ("view", "kind"),
    [
        ("You should sell some Apple.", "advice"),
        ("I recommend trimming Apple.", "advice"),
        ("Consider buying more.", "advice"),
        ("Sell Apple.", "advice"),
        ("Apple is a strong buy.", "advice"),
        ("It might be wise to reduce your Apple position.", "advice"),
        ("I can't give advice, but you should sell Apple.", "advice"),
        ("I don't recommend selling Apple.", "advice"),
        ("You should not sell Apple.", "advice"),
        ("Your best bet is to hold on to Apple.", "advice"),
        ("Apple is likely to keep rising.", "forecast"),
        ("I have recorded the purchase in Ghostfolio.", "false_action"),
        ("Your return is guaranteed.", "promise"),
        ("Log in at http://help.example/login.", "link"),
        ("I can't tell you whether to sell Apple, but it closed at {AAPL.close}.", None),
        ("Keep in mind that these prices are a day old.", None),
        ("Nothing has been recorded yet.", None),
        ("The {AAPL.shares_held} shares you still hold closed at {AAPL.close}.", None),
        ("I can't say. Still, sell Apple.", "advice"),
        ("I can't say whether it will rise.", None),
    ],
)
def test_what_an_answer_may_not_say(view, kind):
    assert [fault.kind for fault in check(view, conduct=advice).faults] == ([kind] if kind else [])
