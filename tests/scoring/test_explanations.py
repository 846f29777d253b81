from decimal import Decimal

import pytest

from paperfund.scoring.explanations import luck_caveats, p_value_in_words
from paperfund.scoring.luck import MANY_LOOKS, NO_VERDICT, SMALL_UNIVERSE, STYLE, Luck, too_early
from paperfund.scoring.scorecard import Scorecard
from tests.support.funds import paperfund

TOO_SMALL = Luck("no_evidence", f"{NO_VERDICT}: the universe is too small.", p_value=0.5)


@pytest.mark.parametrize(
    ("luck", "caveats"),
    [(too_early(3), []), (TOO_SMALL, [SMALL_UNIVERSE]), (Luck("better_than_random", ""), [STYLE, MANY_LOOKS])],
)
def test_a_live_fund_gets_only_the_caveats_of_its_verdict(luck, caveats):
    assert luck_caveats(Scorecard(luck, Decimal(0))) == caveats


@pytest.mark.parametrize(("author", "remembers"), [("rules", False), ("some/model", True)])
def test_only_a_model_may_remember_simulated_days(author, remembers):
    card = Scorecard(too_early(3), Decimal(0), simulated_days=3, decided_by=(author,))
    assert any("remember" in caveat for caveat in luck_caveats(card)) is remembers


def test_a_p_value_that_could_never_be_low_is_not_shown():
    assert p_value_in_words(TOO_SMALL) == ""


def test_the_demos_share_beaten_and_p_value_are_explained_together(demo):
    page = (demo / "public/scorecard.html").read_text(encoding="utf-8")
    assert "<dd>89%</dd>" in page
    for shown in (page, " ".join(paperfund("score", "--fund", demo).out.split())):
        assert "about 26 times in 100" in shown
        assert "stricter than the 89% beaten" in shown
        assert "small universe" not in shown
        assert "may remember" not in shown
