from collections import Counter
from datetime import date, timedelta
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import pytest

from paperfund.experiments.differences import brier_difference
from paperfund.scoring.differences import mean_interval
from paperfund.scoring.luck import excess_interval
from paperfund.scoring.overlap import overlapping_interval
from tests.experiments.lab import Lab, variants_of, with_manager
from tests.support.desk_server import day_of, shortlist_of, target
from tests.support.funds import flat, trading_days


def test_the_figures_agree_with_plain_arithmetic(tmp_path, desk):
    lab = Lab(tmp_path, desk={"decide_every": 10})
    for ticker, close in (("AAA", 110), ("BBB", 90), ("CCC", 100), ("SPY", 100)):
        lab.fund.write_prices(ticker, flat(_2024_06_10={"close": close}))
    asked = Counter()

    def manage(request):
        """Says 80% of every stock. The first repeat buys AAA, and the second BBB as well."""
        asked[day_of(request)] += 1
        bought = ["AAA", "BBB"][: asked[day_of(request)]] if day_of(request) == "2024-06-03" else []
        forecasts = [{"ticker": ticker, "probability": 0.8} for ticker in shortlist_of(request)]
        return {"summary": "I am hopeful.", "forecasts": forecasts, "targets": [target(t, 0.05) for t in bought]}

    desk.script["manager"] = manage
    model = with_manager(desk, training_cutoffs={"anthropic/claude-sonnet-5-5": date(2025, 1, 31)})
    narrow = {"fund": {"universe": ["AAA", "BBB"]}}
    lab.write({"model": model, "narrow": narrow}, to=trading_day(20), repeats=2, baseline="narrow")
    result = lab.run()
    report, found = result.json, variants_of(result)

    def growth(name):
        ends = [float(lab.read(f"{name}.{n}", "export")["nav"][-1]["nav"]) / 1e6 for n in (1, 2)]
        return (ends[0] * ends[1]) ** 0.5

    assert found["model"]["total_return"] == pytest.approx(growth("model") - 1, abs=1e-6)
    (contrast,) = report["differences"]
    gap = contrast["total_return"]
    assert gap["estimate"] == pytest.approx(growth("model") / growth("narrow") - 1, abs=1e-6)
    assert gap["low"] < gap["estimate"] < gap["high"]

    assert report["common_forecasts"] == 2  # AAA rose and BBB fell; only the model was asked about CCC
    assert found["model"]["forecasts"]["brier_score"] == pytest.approx(fmean([0.2**2, 0.8**2]))
    briers = [found[name]["forecasts"]["brier_score"] for name in ("model", "narrow")]
    assert contrast["brier_score"] == {"estimate": pytest.approx(briers[0] - briers[1]), "low": None, "high": None}

    assert found["model"]["flips"] == {"days": 3, "days_flipped": 1, "trades": 2, "trades_flipped": 1}
    assert found["narrow"]["flips"]["days_flipped"] == 0
    assert [variant["hindsight"] for variant in found.values()] == ["before", None]
    calls = [call for n in (1, 2) for call in lab.read(f"model.{n}", "export")["calls"]]
    assert float(found["model"]["cost"]) == pytest.approx(sum(float(call["cost"]) for call in calls))


def trading_day(after):
    return date.fromisoformat(trading_days("2024-06-03")[after])


def test_blind_is_set_beside_open_and_text_stays_text(tmp_path, desk):
    lab = Lab(tmp_path)
    open_ = with_manager(desk)
    rules = {"fund": {"strategy": "<script>alert(1)</script>"}}
    lab.write({"rules": rules, "open": open_, "blind": open_ | {"desk": {"blind": True}}}, name="[bold]<i>")
    desk.script["manager"] = {"summary": "I would wait.", "forecasts": [], "targets": []}
    result = lab.run("--workers", 1)
    page = (lab.out / "report.html").read_text(encoding="utf-8")
    assert result.out.startswith("[bold]<i>\n"), result.err
    for shown in (" ".join(result.out.split()), page):
        for words in ("blind against open", "and does not remove it", "rules, no model", "cut-off unknown, blind"):
            assert words in shown
    assert "&lt;script&gt;" in page
    assert not any(mark in page for mark in ("<script", "http", "url(", str(tmp_path)))


def test_one_comparison_has_the_scorecards_interval():
    daily = np.random.default_rng(1).normal(0.001, 0.01, 150)
    expected = excess_interval(np.exp(np.cumsum([0, *daily])), np.ones(151))
    yearly = [np.expm1(end * 252) for end in mean_interval(daily, 1)]
    assert yearly == pytest.approx([expected.estimate, expected.low, expected.high], abs=1e-4)


@pytest.mark.parametrize("days", [20, 250])
def test_among_variants_that_do_not_differ_one_seldom_seems_to(days):
    dice = np.random.default_rng(2)

    def false_alarms(comparisons):
        families = ([mean_interval(gap, comparisons) for gap in dice.normal(0, 0.01, (8, days))] for _ in range(400))
        return fmean(any(low > 0 or high < 0 for _, low, high in family) for family in families)

    assert false_alarms(1) > 0.25
    assert false_alarms(8) < 0.07


@pytest.mark.parametrize(("days", "comparisons"), [(60, 1), (60, 4), (250, 4)])
def test_forecasts_that_share_their_outcome_seldom_seem_to_differ(days, comparisons):
    shocks = np.random.default_rng(3).normal(size=(600, days + 19))
    intervals = [overlapping_interval(np.convolve(each, np.ones(20), "valid"), comparisons) for each in shocks]
    assert 0.02 < comparisons * fmean(low > 0 or high < 0 for _, low, high in intervals) < 0.08


def test_a_steadily_better_forecaster_is_told_from_luck_after_sixty_days():
    questions = [(date(2024, 1, 1) + timedelta(day), "AAA", "SPY") for day in range(60)]

    def scoring(errors):
        outcomes = {q: SimpleNamespace(squared_error=e) for q, e in zip(questions, errors, strict=True)}
        return [SimpleNamespace(outcomes=outcomes)]

    sharp, coin = scoring(np.random.default_rng(4).uniform(0.1, 0.2, 60)), scoring([0.25] * 60)
    found = brier_difference(sharp, coin, questions, 2)
    assert -0.2 < found.low < found.estimate < found.high < 0
    assert found.estimate == pytest.approx(-0.1, abs=0.01)
    assert brier_difference(sharp, coin, questions[1:], 2).low is None
