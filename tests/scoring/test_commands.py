import csv
import shutil
from decimal import Decimal

import pytest

from tests.support.desk_server import DeskServer, argument, target
from tests.support.funds import SECTORS, Fund, flat, paperfund, trading_days, wandering

BLOCKED = "AAA rose 77.7% yesterday."


@pytest.fixture(scope="module")
def by_rules(tmp_path_factory):
    """A backtest whose prices and settings are gone."""
    folder, days = tmp_path_factory.mktemp("rules"), trading_days("2023-01-03", "2024-07-31")
    fund = Fund(folder / "fund", {ticker: wandering(seed, days) for seed, ticker in enumerate(["SPY", *SECTORS])})
    assert fund("backtest", "--from", days[-25], "--to", days[-1], "--out", folder / "out").code == 0
    shutil.rmtree(fund.folder)
    (folder / "out/fund.toml").unlink(missing_ok=True)
    return lambda *arguments: paperfund(*arguments, "--fund", folder / "out")


@pytest.fixture(scope="module")
def by_model(tmp_path_factory):
    with DeskServer() as desk:
        prices = {"AAA": flat(_2024_06_04={"close": 110}), "BBB": flat()}
        fund = Fund(tmp_path_factory.mktemp("model"), prices, models=desk.models())
        thesis = argument("I like it.", "BBB.close > 99")
        desk.targets["2024-06-03"] = [target("AAA", 0.05, thesis=BLOCKED), target("BBB", 0.3, thesis=thesis)]
        fund.run("2024-06-03", "2024-06-04")
    return fund


def test_a_fund_with_no_runs_is_told_how_to_start(tmp_path):
    fund = Fund(tmp_path)
    assert "paperfund run" in fund("score").out
    assert fund("score", "--json").json.items() >= {"verdict": "too_early", "p_value": None}.items()


def test_a_backtest_by_rules_says_so_and_adds_up(by_rules):
    shown, card = by_rules("score").out, by_rules("score", "--json").json
    assert "backtest, simulated · decided by rules, no model" in shown
    assert all(words in shown for words in ("Too early", "survivors", "Brier"))
    assert "small universe" not in shown  # there is no verdict yet for it to qualify
    assert card["verdict"] == "too_early"
    assert card["p_value"] is None
    change = Decimal(by_rules("status", "--json").json["nav"]) - 1_000_000
    assert sum(Decimal(stock["gain"]) for stock in card["contributions"]) == change != 0


def test_its_sectors_add_up_to_the_cent(by_rules):
    change = Decimal(by_rules("status", "--json").json["nav"]) - 1_000_000
    assert sum(Decimal(sector["gain"]) for sector in by_rules("score", "--json").json["sectors"]) == change


def test_its_stances_are_named_as_rules_and_are_too_few_to_tell(by_rules):
    stances = by_rules("score").out.partition("Who was right")[2]
    assert stances.count("rules, no model") == stances.count("Too little to tell") == 3


def test_exported_forecasts_gain_their_outcomes_after_twenty_days(by_rules):
    export, (scored,) = by_rules("export").json, by_rules("score", "--json").json["forecasts"]
    days = [run["run_id"] for run in export["runs"]]
    due = dict(zip(days, days[20:], strict=False))
    assert [row["resolved_on"] for row in export["forecasts"]] == [
        due.get(row["run_id"]) for row in export["forecasts"]
    ]
    errors = [(row["probability"] - row["beat"]) ** 2 for row in export["forecasts"] if row["resolved_on"]]
    assert (len(errors), sum(errors) / len(errors)) == pytest.approx((15, scored["brier_score"]), abs=1e-6)


def test_the_models_bill_and_blocked_claims_are_scored(by_model):
    card, shown = by_model("score", "--json").json, by_model("score").out
    assert card["model_bill"] == by_model("costs", "--json").json["total"] != "0.000000"
    net = (Decimal(card["nav"]) - Decimal(card["model_bill"])) / 1_000_000 - 1
    assert card["return_after_model_bill"] == pytest.approx(float(net), abs=1e-6)
    assert all(words in shown for words in ("Too early", "model's bill", "withheld reasoning", "The gate blocked"))


def test_the_export_has_targets_cuts_and_cited_facts(by_model):
    export = by_model.export()
    assert [(t["ticker"], t["weight"], t["thesis"], bool(t["rejected"])) for t in export["targets"]] == [
        ("BBB", "0.3", "I like it. Birchwood closed at $100.00, which is more than $99.", False),
        ("AAA", "0.05", None, True),
    ]
    assert [t["evidence"] for t in export["targets"]] == [["BBB.close > 99"], []]
    first_cut = {"run_id": "2024-06-03", "stage": "limit", "ticker": "BBB", "side": "buy", "rule": "max_position"}
    assert export["cuts"][0] == first_cut | {"before": 3000, "after": 1000}
    facts = {fact["id"]: fact["value"] for fact in export["facts"] if fact["run_id"] == "2024-06-03"}
    assert facts == {"AAA.close": 100, "BBB.close": 100}


def test_the_csv_files_have_every_fact_and_nothing_has_blocked_words(by_model, tmp_path):
    assert by_model("export", "--csv", tmp_path).code == 0
    with (tmp_path / "facts.csv").open(encoding="utf-8") as file:
        facts = list(csv.DictReader(file))
    assert [f["id"] for f in facts if f["cited"] == "True"] == [f["id"] for f in by_model.export()["facts"]]
    assert "BBB.return_1d" in {fact["id"] for fact in facts}
    assert by_model.sql("SELECT 1 FROM blocks WHERE words LIKE '%77.7%'")
    written = [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()]
    printed = [by_model(*arguments).out for arguments in (["export"], ["score"], ["score", "--json"])]
    assert not any("77.7" in words for words in written + printed)
