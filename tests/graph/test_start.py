"""The owner's start: `start_with`."""

import signal
import zlib
from datetime import UTC, date, datetime
from itertools import count

import pytest

from paperfund.graph.estimate import day_cost_micros
from paperfund.graph.run_setup import RunSetup
from paperfund.settings.loader import load_settings
from paperfund.settings.variants import dotted
from tests.support.funds import FREE, Fund, flat, paperfund
from tests.support.processes import Process, die_at_commit

START = {"AAA": 0.09, "BBB": 0.09, "CCC": 0.05}  # more than the turnover limit
BOUGHT = [("buy", 900, "AAA", "start"), ("buy", 900, "BBB", "start"), ("buy", 500, "CCC", "start")]


def fund_of(folder, start=START, prices=None, **sections):
    return Fund(folder, prices, fund={"start_with": start}, costs=FREE, **sections)


def test_it_is_bought_once_at_the_first_open_and_the_desk_meets_after(tmp_path, desk):
    fund = fund_of(tmp_path, models=desk.models())
    fund.run("2024-06-03", "2024-06-03")
    assert desk.requests == []
    assert fund.run("2024-06-04", "2024-06-05")["decision"]
    assert fund.fills() == [("2024-06-04", *fill) for fill in BOUGHT]


def test_the_site_credits_the_owner_and_both_records_replay(tmp_path):
    fund, site = fund_of(tmp_path, publish={"site": "public"}), tmp_path / "public"
    fund.run("2024-06-03")
    assert "The owner\u2019s start waits for the open" in (site / "index.html").read_text()
    fund.run("2024-06-05")
    assert "No model or rule decided these orders" in (site / "days/2024-06-03.html").read_text()
    assert "for 23.0% of its capital" in (site / "index.html").read_text()
    assert fund("verify", "--json").json["replayed"] == 3
    assert paperfund("verify", site, "--json").json["replayed"] == 3
    assert "forced_sale" not in fund("score", "--json").out


def test_a_live_start_after_the_open_waits_for_the_next_and_is_not_cancelled(tmp_path):
    fund = fund_of(tmp_path)
    moments = [(4, 15), (4, 22), (5, 22)]
    runs = [fund.run_at(datetime(2024, 6, day, hour, tzinfo=UTC)) for day, hour in moments]
    assert [run.agenda for run in runs] == ["start", "start", "decide"]
    assert fund.fills() == [("2024-06-05", *fill) for fill in BOUGHT]
    assert fund("verify", "--json").json["replayed"] == 3


def test_killed_at_every_commit_of_its_first_run_it_makes_the_same_record(tmp_path):
    unbroken, fund = fund_of(tmp_path / "unbroken").run("2024-06-03")["digest"], fund_of(tmp_path / "f")
    for commit in count(1):
        for path in fund.folder.glob("fund.db*"):
            path.unlink()
        result = Process("run", "--date", "2024-06-03", "--fund", fund.folder, before=(die_at_commit, commit)).result()
        if result.code == 0:
            break
        assert result.code == -signal.SIGKILL, result.err
        assert fund.run("2024-06-03")["digest"] == unbroken, commit
    assert commit > 4


@pytest.mark.parametrize(
    ("start", "limits", "cure"),
    [
        ({"AAA": 0.123}, {}, "set max_position = 0.13"),
        ({"AAA": 0.1, "BBB": 0.1}, {"max_sector": 0.15}, "Energy is 20.00%, over the sector limit of 15.00%"),
        ({"AAA": 0.1}, {"min_cash": 0.95}, "set min_cash = 0.90"),
        ({"AAA": 0.1}, {"max_volume_share": 0.00005}, "1,000 shares, too many for a day's volume"),
        ({"AAA": 0.00001}, {}, "less than one share"),
        ({"ZZZ": 0.05}, {}, "universe lacks ZZZ"),
        ({"AAA": 0.6, "BBB": 0.6}, {}, "add up to 1.2"),
        ({"BRK": {"B": 0.05}}, {}, "a dot in quotes"),
        ({"AAA": 0.05, "aaa": 0.05}, {}, "AAA is listed twice"),
    ],
)
def test_a_start_that_would_be_cut_is_refused_with_its_cure(tmp_path, start, limits, cure):
    result = fund_of(tmp_path, start, limits=limits)("run", "--date", "2024-06-03")
    assert result.code == 2
    assert cure in " ".join(result.err.split())


def test_doctor_and_backtest_refuse_it_too_and_the_cure_works(tmp_path):
    fund = fund_of(tmp_path, {"AAA": 0.123})
    assert "max_position = 0.13" in " ".join(fund("doctor").out.split())
    assert fund("backtest", "--from", "2024-06-03", "--to", "2024-06-04").code == 2
    assert not (tmp_path / "backtests").exists()
    assert fund("run", "--date", "2024-06-03").code == 2
    fund.configure(limits={"max_position": 0.13})
    fund.run("2024-06-04", "2024-06-05")
    assert fund.fills() == [("2024-06-05", "buy", 1230, "AAA", "start")]


def test_a_gap_up_past_a_limit_is_a_recorded_cut(tmp_path):
    fund = fund_of(tmp_path, {"AAA": 0.1}, {"AAA": flat(_2024_06_04={"open": 125, "close": 125})})
    fund.run("2024-06-03", "2024-06-04")
    assert [(cut["rule"], cut["before"], cut["after"]) for cut in fund.export()["cuts"]] == [
        ("max_position", 1000, 800)
    ]


def test_it_cannot_be_added_to_a_fund_that_has_run(tmp_path):
    fund = Fund(tmp_path)
    fund.run("2024-06-03")
    assert "start_with" not in zlib.decompress(fund.sql("SELECT terms FROM runs")[0][0]).decode()
    fund.configure(fund={"start_with": START})
    assert "start_with was fixed by the first run" in fund("run", "--date", "2024-06-04").err


def test_the_cost_of_a_day_is_estimated_for_one_on_which_the_desk_meets(tmp_path, desk):
    funds = fund_of(tmp_path / "start", models=desk.models()), fund_of(tmp_path / "none", {}, models=desk.models())
    day = date(2024, 6, 3)
    costs = [day_cost_micros(RunSetup(load_settings(fund.folder), day), day) for fund in funds]
    assert costs[0] == costs[1] > 0


def test_a_variant_replaces_the_weights_whole(tmp_path):
    settings = load_settings(fund_of(tmp_path).folder)
    assert settings.changed({"fund": {"start_with": {}}}, "").terms.mandate.start_with == ()
    assert dict(dotted({"fund": {"start_with": {}}})) == {"fund.start_with": {}}  # so its report lists the change
