"""A universe with dated membership."""

import json
import subprocess

import pytest

from paperfund.stores.fund.record import read_record
from tests.experiments.lab import Lab
from tests.support.desk_server import target
from tests.support.funds import Fund, flat, paperfund

HEADING = "ticker,start_date,end_date\n"
PERIOD = ("--from", "2024-06-03", "--to", "2024-06-06")


def fund_of(folder, rows, **sections):
    fund = Fund(folder, fund={"universe": "members.csv"}, **sections)
    fund.write("members.csv", HEADING + rows)
    return fund


def universes(folder):
    with read_record(folder) as record:
        return [" ".join(run.terms.mandate.universe) for run in record.runs.all()]


def test_later_membership_changes_neither_the_requests_nor_the_record(tmp_path, desk):
    seen = []
    for name, rows in (("one", "AAA,,\nBBB,,\n"), ("two", "CCC,2024-06-04,\nBBB,,2024-06-04\nAAA,,2025-01-01\n")):
        desk.requests.clear()
        digest = fund_of(tmp_path / name, rows, models=desk.models()).run("2024-06-03")["digest"]
        seen.append((digest, sorted((each.task, json.dumps(each.schema)) for each in desk.requests)))
    assert seen[0][0]
    assert seen[0] == seen[1]


def test_a_list_and_a_file_of_the_same_stocks_make_the_same_record(tmp_path):
    dated = fund_of(tmp_path / "dated", "AAA,,\nBBB,,\nCCC,,\n")
    assert dated.run("2024-06-03")["digest"] == Fund(tmp_path / "listed").run("2024-06-03")["digest"]


def test_each_day_of_a_backtest_has_its_own_members_and_verifies(tmp_path):
    rows = "AAA,,\nBBB,,2024-06-04\nBBB,2024-06-06,\nCCC,2024-06-05,\nGONE,,2020-01-02\n"
    fund, out = fund_of(tmp_path / "fund", rows, publish={"site": "public"}), tmp_path / "out"
    assert fund("backtest", *PERIOD, "--out", out).code == 0
    assert universes(out) == ["AAA BBB", "AAA", "AAA CCC", "AAA BBB CCC"]
    assert paperfund("verify", "--json", "--fund", out).json["replayed"] == 4
    assert paperfund("verify", out / "public", "--json").json["replayed"] == 4
    assert paperfund("doctor", "--fund", out).code == 0

    fund.write("members.csv", HEADING + rows.replace("CCC,2024-06-05", "CCC,2024-06-04"))
    assert "other dates, settings" in fund("backtest", *PERIOD, "--out", out).err


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("AAA,,\nGONE,2024-06-04,2024-06-05\n", "no price file for GONE"),
        ("AAA,,2024-06-04\nAAA,2024-06-05,\n", "no members on 2024-06-04"),
    ],
)
def test_a_backtest_checks_the_members_between_its_ends(tmp_path, rows, cause):
    assert cause in fund_of(tmp_path, rows)("backtest", *PERIOD).err


def test_missed_days_have_their_own_members(tmp_path):
    fund = fund_of(tmp_path, "AAA,,\nBBB,,2024-06-04\nCCC,2024-06-05,\n")
    fund.run("2024-06-03", "2024-06-06")
    assert universes(tmp_path) == ["AAA BBB", "AAA", "AAA CCC", "AAA CCC"]
    assert fund("verify", "--json").json["replayed"] == 4


def test_a_holding_that_leaves_is_kept_and_can_be_sold_but_not_bought(tmp_path, desk):
    fund = fund_of(tmp_path, "AAA,,2024-06-04\nBBB,,\n", models=desk.models())
    weights = {"2024-06-03": 0.05, "2024-06-04": 0.08, "2024-06-05": 0}
    desk.targets = {day: [target("AAA", weight)] for day, weight in weights.items()}
    fund.run(*weights, "2024-06-06")
    assert [fill[:3] for fill in fund.fills()] == [("2024-06-04", "buy", 500), ("2024-06-06", "sell", 500)]
    assert [cut["rule"] for cut in fund.export()["cuts"]] == ["not_in_universe"]


def test_an_experiment_copies_the_members_of_its_period_and_notices_a_change(tmp_path):
    lab = Lab(tmp_path, fund={"universe": "members.csv"})
    lab.fund.write("members.csv", HEADING + "AAA,,\nBBB,2024-06-04,\nCCC,2024-07-01,\n")
    lab.write({"base": {}})
    assert lab.run().code == 0
    assert sorted(path.stem for path in (lab.out / "snapshot/prices").iterdir()) == ["AAA", "BBB", "SPY"]
    assert universes(lab.out / "backtests/base.1") == ["AAA", "AAA BBB"]
    lab.fund.write("members.csv", HEADING + "AAA,,\nBBB,,\n")
    assert "begun with another fund.universe" in lab.run().err


def test_the_workflow_is_refused_a_file_that_would_not_reach_the_runner(tmp_path):
    fund = fund_of(tmp_path / "fund", "AAA,,\n")
    (tmp_path / "members.csv").write_text("ticker\nAAA\n")
    fund.configure(fund={"universe": "../members.csv"})
    assert "Put it beside fund.toml" in paperfund("init", fund.folder, "--github").err

    fund.configure(fund={"universe": "members.csv"})
    assert paperfund("init", fund.folder, "--github").code == 0
    subprocess.run(["git", "init", "-q", fund.folder], check=True)
    fund.write(".gitignore", "*.csv\n")
    assert "git ignores it" in " ".join(fund("doctor").out.split())


def test_a_member_with_no_prices_does_not_hold_up_a_stop(tmp_path, desk):
    prices = {"AAA": flat(_2024_06_05={"close": 84}), "BBB": flat()}
    fund = Fund(tmp_path, prices, models=desk.models(), fund={"universe": "members.csv"})
    fund.write("members.csv", "ticker,start_date\nAAA,\nBBB,\nZZZ,2024-06-05\n")
    desk.targets["2024-06-03"] = [target("AAA", 0.05)]
    assert fund.run("2024-06-03", "2024-06-04", "2024-06-05", "2024-06-06")["missing_prices"] == ["ZZZ"]
    assert fund.fills()[-1][-1] == "stop_loss"
