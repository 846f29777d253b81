import tomllib
from decimal import Decimal

from paperfund.stores.fund.record import read_record
from tests.support.funds import FREE, flat, paperfund
from tests.support.leagues import DAYS, League, buying

PRICES = {"AAA": flat(_2024_06_05={"close": 110}), "BBB": flat()}
PERIOD = ("--from", DAYS[0], "--to", DAYS[-1])


def test_a_backtest_covers_every_member_within_one_budget_and_resumes(tmp_path, desk, other_desk):
    members = {"one": buying(desk, "AAA"), "two": other_desk}
    league, out = League(tmp_path / "league", members, PRICES, costs=FREE, publish={"site": "public"}), tmp_path / "out"
    stopped = league("backtest", *PERIOD, "--out", out, "--budget", "0.01")
    assert (stopped.code, "share of the backtest's budget" in stopped.err) == (1, True)
    assert not desk.requests

    table = league("backtest", *PERIOD, "--out", out, "--budget", "5", "--json").json
    assert [(row["name"], row["return"]) for row in table["members"]] == [("one", 0.01), ("two", 0)]
    assert 0 < sum(Decimal(row["cost"]) for row in table["members"]) <= 5
    assert table == paperfund("league", "--fund", out, "--json").json
    assert not (league.folder / "league").exists()
    assert paperfund("verify", out / "public").code == 0

    asked = len(desk.requests)
    assert league("backtest", *PERIOD, "--out", out).code == 0
    assert len(desk.requests) == asked
    league.leave("two")
    league.join(three={"models": other_desk.models(), "limits": {"max_position": 0.2}})
    for _ in range(2):
        assert league("backtest", *PERIOD, "--out", out).code == 0
    caps = [Decimal(tomllib.loads((out / "fund.toml").read_text())["models"]["budget_per_month"])]
    for name in ("one", "three"):
        with read_record(out / "league" / name) as record:
            caps.append(Decimal(record.flag("backtest")))
    assert caps[0] == 5 > sum(caps[1:]) > Decimal("4.9")  # what `two` spent comes off the rest
    assert "something other" in league("backtest", *PERIOD, "--out", league.folder / "data").err


def test_a_backup_restores_every_member_and_needs_no_settings(tmp_path, desk):
    league = League(tmp_path / "league", {"one": buying(desk, "AAA"), "gone": {}}, PRICES)
    league.run(*DAYS[:2])
    league.leave("gone")
    league.run(DAYS[2])
    assert (
        "holds 6 runs" in league("backup", tmp_path / "backup").out
    )  # and one of the rules, which came when `gone` left
    copy = tmp_path / "copy"
    assert "Restored 6 runs" in paperfund("restore", tmp_path / "backup", "--fund", copy).out
    for name in ("one", "gone", "rules"):
        assert paperfund("export", "--fund", copy / "league" / name).json == league.member(name)("export").json
    assert paperfund("verify", "--fund", copy, "--json").json["checked"] == 6
    assert paperfund("site", "--fund", copy).code == 0


def test_one_damaged_member_costs_the_others_no_backup_and_fails_verification(tmp_path):
    league = League(tmp_path / "league", {"bad": {}, "good": {}})
    league.run(DAYS[0])
    league.write("league/bad/fund.db", "not a database" * 100)
    for words in (("backup", tmp_path / "backup"), ("verify",)):
        result = league(*words)
        assert (result.code, result.err.splitlines()[-1].startswith("bad: ")) == (1, True)
    assert (tmp_path / "backup" / "league" / "good" / f"{DAYS[0]}.jsonl").is_file()
