from decimal import Decimal
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from paperfund.graph.league_budget import daily_needs, shares
from tests.support.funds import trading_days
from tests.support.leagues import League
from tests.support.model_server import Reply

NAMES = st.sampled_from("abcde")


@given(st.integers(0, 10**6), st.dictionaries(NAMES, st.integers(0, 9)), st.dictionaries(NAMES, st.integers(0, 10**6)))
def test_the_caps_never_allow_more_than_the_whole_and_do_not_depend_on_the_order(whole, needs, spent):
    needs = {name: Fraction(need) for name, need in needs.items()}
    caps = shares(whole, needs, spent)
    assert sum(caps.values()) <= max(whole, sum(spent.values()))
    assert all(caps[name] >= micros for name, micros in spent.items())
    assert caps == shares(whole, dict(reversed(needs.items())), spent)


def test_what_one_has_overspent_or_spent_before_leaving_comes_off_the_others_evenly():
    needs = dict.fromkeys("abc", Fraction(1))
    assert shares(90, needs, {"a": 10}) == {"a": 30, "b": 30, "c": 30}
    assert shares(90, needs, {"a": 50, "gone": 10}) == {"a": 50, "b": 15, "c": 15, "gone": 10}


def test_needs_follow_price_and_how_often_a_member_decides(tmp_path):
    def priced(dollars, **desk):
        return {
            "models": {"default": "a/b", "prices": {"a/b": {"input": dollars, "output": 5 * dollars}}},
            "desk": desk,
        }

    League(
        tmp_path,
        {"cheap": priced(1), "dear": priced(4), "weekly": priced(5, decide_every=5), "typo": priced(9) | {"dsk": {}}},
    )
    needs = daily_needs(tmp_path)
    assert (needs["dear"], needs["weekly"], needs["rules"]) == (4 * needs["cheap"], needs["cheap"], 0)
    assert needs["typo"] == 2 * needs["cheap"]  # the mean is kept for it


def test_the_month_caps_all_together_and_the_last_gets_as_many_days_as_the_first(tmp_path, desk):
    desk.script = dict.fromkeys(("bull", "bear"), lambda request: Reply(desk.usual(request), input_tokens=5000))
    models = desk.models(max_output_tokens=200, budget_per_month=0.3)
    league = League(tmp_path, {"first": {}, "middle": {}, "last": {}}, models=models)
    for day in trading_days("2024-06-03", "2024-06-28"):
        if (result := league("run", "--date", day)).code:
            break
    table = league.table()
    assert "its $0.10 share of this month's budget is spent" in result.err
    assert sum(Decimal(row["cost"]) for row in table.values()) <= Decimal("0.3")
    assert table["first"]["decisions"] == table["last"]["decisions"] > 0
    assert set(league.statuses("rules")) == {"completed"}
