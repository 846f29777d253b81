"""Real processes, killed and interrupted."""

import json
import shutil
import signal
import threading
import zlib
from itertools import count

import pytest

from tests.support.desk_server import target
from tests.support.funds import Fund, flat
from tests.support.model_server import Reply
from tests.support.processes import Process, die_at_commit, fill_disk_at

DAY = "2024-06-05"


@pytest.fixture
def fund(tmp_path, desk):
    """On DAY it has a missed day to catch up, a fill, a dividend, a stop, a repair and a new order."""
    prices = {"AAA": flat(_2024_06_05={"close": 80, "dividend": 1}), "BBB": flat(), "CCC": flat()}
    fund = Fund(tmp_path / "fund", prices, models=desk.models())
    fund.write_news(("AAA", "2024-06-05T12:00:00Z", "Alder closes a refinery"))
    fund.write_filings("AAA,2024-02-01,2023-01-01,2023-12-31,annual,9000000000,500000000,5")
    desk.targets = {"2024-06-03": [target("AAA", 0.05)], DAY: [target("BBB", 0.05, thesis="It is {BBB.nothing}.")]}
    desk.script["repair"] = {"texts": [{"id": "BBB.thesis", "evidence": ["BBB.close"], "view": "I like it."}]}
    fund.run("2024-06-03")
    shutil.copy(fund.folder / "fund.db", tmp_path / "start.db")
    return fund


def rewind(fund, desk):
    shutil.copy(fund.folder.parent / "start.db", fund.folder / "fund.db")
    desk.requests.clear()


def start(fund, **options):
    return Process("run", "--date", DAY, "--fund", fund.folder, **options)


def book(fund):
    return {name: rows for name, rows in fund.export().items() if name != "calls"}


def finish(fund, desk):
    """Resumes, and checks that no accepted answer is asked for again."""
    accepted = fund.sql("SELECT request FROM attempts WHERE scope = ? AND status = 'accepted'", DAY)
    answered = {json.loads(zlib.decompress(request))["user"] for (request,) in accepted}
    desk.requests.clear()
    fund.run(DAY)
    assert not answered & {request.task for request in desk.requests}


@pytest.mark.long
def test_killed_at_every_commit_it_resumes_to_the_same_record(fund, desk):
    fund.run(DAY)
    unbroken = book(fund)
    for commit in count(1):
        rewind(fund, desk)
        result = start(fund, before=(die_at_commit, commit)).result()
        if result.code == 0:
            break
        assert result.code == -signal.SIGKILL, result.err
        finish(fund, desk)
        assert book(fund) == unbroken, commit
    assert commit > 30


@pytest.mark.parametrize("role", ["market", "fundamentals", "news", "bull", "bear", "manager", "audit", "repair"])
def test_killed_during_a_model_call_it_resumes_and_that_call_stays_charged(fund, desk, role):
    fund.run(DAY)
    unbroken, script = book(fund), dict(desk.script)
    rewind(fund, desk)
    desk.script[role] = lambda request: process.signal(signal.SIGKILL) or Reply(hang_up=True)
    process = start(fund)
    assert process.result().code == -signal.SIGKILL
    desk.script = script
    finish(fund, desk)
    assert book(fund) == unbroken
    cut_short = [call for call in fund.export()["calls"] if call["status"] == "reserved"]
    assert cut_short
    assert all(float(call["cost"]) > 0.08 for call in cut_short)


def test_with_a_server_that_never_answers_alike_there_is_still_one_decision(fund, desk):
    weights = (number / 1000 for number in count(20))
    desk.script["manager"] = lambda _: {"summary": "", "forecasts": [], "targets": [target("BBB", next(weights))]}
    fund.configure(models={"budget_per_run": 10})
    # Each try gets a little further than the last.
    while (result := start(fund, before=(die_at_commit, 7)).result()).code:
        assert result.code == -signal.SIGKILL, result.err
    shown = fund("show", "--json").json
    assert [order["ticker"] for order in shown["orders"]] == ["AAA", "BBB"]
    assert fund.sql(
        "SELECT count(*) FROM attempts WHERE scope = ? AND role = 'manager' AND status = 'accepted'", DAY
    ) == [(1,)]
    assert fund("verify").code == 0


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("boom", status=500), "500"),
        (Reply("slow down", status=429), "429"),
        (Reply("", delay=60), "timeout"),
        (Reply(raw_body="<html>"), "answer was broken"),
        (Reply("I would rather not.", stop="refusal"), "refused"),
    ],
)
def test_in_an_outage_only_protective_exits_trade_and_resume_completes_the_day(fund, desk, reply, cause):
    fund.configure(models={"timeout": 2})
    desk.script["manager"] = reply
    result = start(fund).result()
    assert result.code == 1, result.err
    assert cause in result.err, result.err
    assert [order["reason"] for order in fund("show", "--json").json["orders"]] == ["stop_loss"]
    del desk.script["manager"]
    assert [order["reason"] for order in fund("resume", DAY, "--json").json["orders"]] == ["stop_loss", "decision"]


def test_a_stop_fills_although_the_model_stays_down(fund, desk):
    desk.script["market"] = Reply("boom", status=500)
    assert [fund("run", "--date", day).code for day in (DAY, "2024-06-06")] == [1, 1]
    assert fund.fills()[1:] == [("2024-06-06", "sell", 500, "AAA", "stop_loss")]
    assert "The last 2 runs failed" in fund("status").out


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_cleanly_and_prints_the_command_that_resumes(fund, desk, number):
    desk.script["bull"] = lambda request: process.signal(number) or Reply("", delay=600)
    process = start(fund)
    result = process.result()
    assert result.code == 1
    assert ("Traceback" in result.err) is False
    assert f"paperfund resume {DAY} --fund {fund.folder}" in result.err
    del desk.script["bull"]
    finish(fund, desk)


def test_of_two_runs_at_once_one_works_and_the_other_says_so(fund, desk):
    working, release = threading.Event(), threading.Event()
    desk.script["manager"] = lambda request: working.set() or (release.wait(60) and desk.usual(request))
    first = start(fund)
    assert working.wait(60)
    second = start(fund).result()
    assert fund("status", "--json").json["last_run"]["status"] == "running"
    release.set()
    assert first.result().code == 0
    assert second.code == 1
    assert "Another paperfund command is running" in second.err


@pytest.mark.parametrize("size", [40_000, 120_000, 250_000])
def test_a_full_disk_loses_nothing_that_was_committed(fund, desk, size):
    before = book(fund)
    fund.run(DAY)
    unbroken = book(fund)
    rewind(fund, desk)
    result = start(fund, before=(fill_disk_at, size)).result()
    assert result.code == 1, result.err
    assert "free space" in result.err, result.err
    assert book(fund)["runs"][0] == before["runs"][0]
    finish(fund, desk)
    assert book(fund) == unbroken
