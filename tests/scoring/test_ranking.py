from datetime import date, timedelta

import numpy as np
import pytest

from paperfund.scoring.ranking import BENCHMARK, Track, rank


def league(seed, days, edges=(0, 0, 0, 0, 0)):
    """Members that each hold ten of thirty stocks, picked at random and slowly changed. Tails are fat."""
    dice, dates = np.random.default_rng(seed), [date(2024, 1, 1) + timedelta(day) for day in range(days)]
    market = 0.007 * dice.standard_t(4, days)
    stocks = market[:, None] * dice.uniform(0.6, 1.4, 30) + dice.uniform(0.005, 0.018, 30) * dice.standard_t(
        4, (days, 30)
    )

    def levels(daily):
        return dict(zip(dates, np.cumprod(1 + daily), strict=True))

    def member(edge):
        held = np.repeat([dice.permutation(30)[:10] for _ in range(days // 20 + 1)], 20, axis=0)[:days]
        return Track(levels(dice.uniform(0.5, 1) * np.take_along_axis(stocks, held, 1).mean(1) + edge), levels(market))

    return {f"m{number}": member(edge) for number, edge in enumerate(edges)}


@pytest.mark.parametrize("days", [60, 250])
def test_leagues_with_no_skill_seldom_have_a_winner_or_any_clear_gap(days):
    rankings = [rank(league(seed, days)) for seed in range(200)]
    assert sum(ranking.winner is not None for ranking in rankings) <= 16
    assert sum(any(gap.difference.is_clear for gap in ranking.gaps) for ranking in rankings) <= 16


def test_a_member_with_a_large_edge_is_named():
    rankings = [rank(league(seed, 250, (0, 0, 0.003, 0, 0))) for seed in range(20)]
    assert [ranking.winner for ranking in rankings].count("m2") >= 18
    assert (rankings[0].place("m2"), rankings[0].place("m0")) == ("winner", "behind")


def test_there_is_no_verdict_before_sixty_shared_days_and_older_pairs_keep_theirs():
    tracks = league(0, 250, (0.003, 0, 0))
    tracks["m2"] = Track(*(dict(list(each.items())[-59:]) for each in (tracks["m2"].navs, tracks["m2"].benchmark)))
    ranking = rank(tracks)
    assert (len(ranking.days), ranking.winner) == (59, None)
    assert [ranking.place(name) for name in tracks] == ["ahead", "behind", "too_early"]
    assert {(gap.ahead, gap.behind, gap.days) for gap in ranking.gaps if gap.difference.is_clear} == {
        ("m0", "m1", 250),
        ("m0", BENCHMARK, 250),
    }


def test_members_that_have_left_widen_the_ranges():
    few, many = (rank(league(0, 100), left).gaps[0].difference for left in (0, 15))
    assert many.low < few.low < few.high < many.high


@pytest.mark.parametrize(("stalled_on", "joined_on", "days"), [(7, 1, 7), (5, 1, 10), (8, 9, 2)])
def test_a_member_that_has_stalled_holds_the_table_back_for_under_five_days(stalled_on, joined_on, days):
    def track(first, last):
        levels = {date(2024, 1, day): 1.0 for day in range(first, last + 1)}
        return Track(levels, levels)

    ranking = rank({"stalled": track(1, stalled_on), "well": track(joined_on, 10), "new": Track({}, {})})
    assert (len(ranking.days), "stalled" in ranking.results, ranking.place("new")) == (days, days == 7, "too_early")
