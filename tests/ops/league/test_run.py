import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from threading import Event

import pytest

import paperfund as api
from paperfund.graph.run_setup import RunSetup
from paperfund.market.files.source import FileSource
from paperfund.settings.league import bad_tables, current_members
from paperfund.stores.fund.record import read_record
from tests.support.funds import FREE, Fund, flat, paperfund
from tests.support.leagues import DAYS, League, buying
from tests.support.model_server import Reply

RISING = {"AAA": flat(_2024_06_05={"close": 110}), "BBB": flat(_2024_06_05={"close": 95}), "CCC": flat()}
EVENING = datetime(2024, 6, 3, 21, tzinfo=UTC)


def test_each_member_has_the_record_that_it_would_have_alone_and_the_table_its_figures(tmp_path, desk, other_desk):
    members = {"alder": buying(desk, "AAA"), "birch": buying(other_desk, "BBB")}
    league = League(tmp_path / "league", members, RISING, costs=FREE)
    league.run(*DAYS)
    alone = Fund(tmp_path / "alone", RISING, costs=FREE, models=desk.models())
    alone.run(*DAYS)
    for part in ("fills", "nav", "targets"):
        assert league.member("alder")("export").json[part] == alone.export()[part]

    table = league("league", "--json").json
    alder, birch = table["members"]
    assert (alder["name"], alder["nav"], alder["return"]) == ("alder", "1010000.00", 0.01)
    assert (birch["name"], birch["nav"], birch["return"], birch["max_drawdown"]) == (
        "birch",
        "995000.00",
        -0.005,
        -0.005,
    )
    assert Decimal(alder["cost"]) == Decimal(sum(call["cost_micros"] for call in _calls(league, "alder"))) / 10**6 > 0
    assert alder["return_after_cost"] == pytest.approx(0.01 - float(alder["cost"]) / 1e6, abs=1e-6)
    assert (alder["verdict"], alder["decisions"], table["winner"]) == ("too_early", 3, None)
    assert (table["rules"]["name"], table["rules"]["cost"], table["benchmark"]["return"]) == ("rules", "0.000000", 0)
    assert "alder leads, but it is too early to tell" in league("status").out


def _calls(league, name):
    with read_record(league.folder / "league" / name) as record:
        return [{"cost_micros": attempt.cost_micros} for attempt in record.calls.attempts()]


def test_a_member_that_is_down_misspelt_or_damaged_holds_only_itself(tmp_path, desk, other_desk):
    members = {"down": desk, "typo": {"limits": {"max_positoin": 0.2}}, "damaged": {}, "well": other_desk}
    members |= {"gpt-4.1": {}, "WELL": {}, "quitter": {"python": {"file": "quit.py"}}}
    league = League(tmp_path, members)
    league.write("league/damaged/fund.db", "not a database" * 100)
    league.write("quit.py", "import sys; sys.exit(3)")
    desk.script["manager"] = Reply("down", status=500)
    result = league("run", "--date", DAYS[0])
    assert result.code == 1
    assert "down: 2024-06-03 failed" in result.err
    assert "[league.typo]" in result.err
    assert all(said in result.err for said in ("damaged: ", "cannot name a folder", "share a folder", "quitter: "))
    assert (league.statuses("down"), league.statuses("well")) == (["failed"], ["completed"])

    for name in ("typo", "damaged", "gpt-4.1", "WELL", "quitter"):
        league.leave(name)
    del desk.script["manager"]
    asked = len(other_desk.requests)
    assert league("resume", DAYS[0]).code == 0
    assert (league.statuses("down"), len(other_desk.requests)) == (["completed"], asked)


def test_a_slow_model_keeps_no_other_member_waiting(tmp_path, desk, other_desk):
    second_is_done, waited = Event(), []
    desk.script["market"] = lambda request: waited.append(second_is_done.wait(30)) or desk.usual(request)
    other_desk.script["audit"] = lambda request: second_is_done.set() or other_desk.usual(request)
    League(tmp_path, {"first": desk, "second": other_desk}).run(DAYS[0])
    assert waited == [True]


def test_the_data_is_fetched_once_and_a_late_member_gets_the_same_cut_off_and_news(tmp_path, monkeypatch):
    asked, headlines, begin, now = [], FileSource.headlines, RunSetup.__init__, [EVENING]

    def noting(source, tickers, after, through):
        asked.append(through)
        return headlines(source, tickers, after, through)

    def tick():
        now[0] += timedelta(seconds=1)
        return now[0]

    monkeypatch.setattr(FileSource, "headlines", noting)
    monkeypatch.setattr(RunSetup, "__init__", lambda setup, settings, day: begin(setup, settings, day, tick))
    league = League(tmp_path, {"one": {}, "two": {"limits": {"max_position": 0.2}}})
    league.write_news(("AAA", "2024-06-03T15:00:00Z", "Alder opens a mill"))
    assert league("run").code == 0
    assert len([at for at in asked if at.year == 2024]) == 1

    league.write_news(("AAA", "2024-06-03T16:00:00Z", "Alder shuts a mill"))
    league.join(late={})
    now[0] += timedelta(hours=2)
    assert league("run").code == 0
    seen = set()
    for name in ("one", "two", "late"):
        with read_record(tmp_path / "league" / name) as record:
            run, news = record.runs.last(), record.inputs.headlines(EVENING - timedelta(days=1))
            seen.add((run.mode, run.cutoff, *(each.text for each in news)))
    assert [(mode, *news) for mode, _, *news in seen] == [("live", "Alder opens a mill")]


def test_a_member_that_joins_later_is_compared_over_the_shared_days_and_never_starts_in_the_past(tmp_path, desk):
    prices = RISING | {"AAA": flat(_2024_06_04={"close": 120}, _2024_06_06={"close": 132})}
    league = League(tmp_path, {"early": buying(desk, "AAA")}, prices, costs=FREE, limits={"drift_band": 0.5})
    league.run(*DAYS[:2])
    whole_cost = Decimal(league.table()["early"]["cost"])
    league.join(late={"limits": {"max_position": 0.2}})
    assert "late had not joined" in league("run", "--date", DAYS[0]).err
    assert "league's past" in league.member("late")("run", "--date", DAYS[0]).err
    league.run(DAYS[2], "2024-06-06")
    early = league.table()["early"]
    assert (early["nav"], early["return"]) == ("1032000.00", round(1032 / 1020 - 1, 6))
    assert (
        Decimal(early["cost"]) + whole_cost == Decimal(sum(c["cost_micros"] for c in _calls(league, "early"))) / 10**6
    )
    assert "late joined on 2024-06-05" in league("league").out

    league.leave("early")
    assert "early has left the league, after a return of +3.2%" in " ".join(league("league").out.split())


def test_halt_covers_every_member_and_a_newcomer(tmp_path, desk, other_desk):
    league = League(tmp_path, {"one": desk})
    league.run(DAYS[0])
    asked = len(desk.requests)
    assert league("halt").code == 0
    league.join(two=other_desk)
    league.run(DAYS[1])
    assert (len(desk.requests), other_desk.requests) == (asked, [])
    assert league("unhalt").code == 0
    league.run(DAYS[2])
    assert len(desk.asked("manager")) == 2
    assert len(other_desk.asked("manager")) == 1


def test_a_fund_that_has_run_goes_on_as_the_member_that_changes_nothing(tmp_path, desk):
    fund = Fund(tmp_path, RISING, models=buying(desk, "AAA").models())
    fund.run(DAYS[0])
    fund.configure(league={"other": {"limits": {"max_position": 0.2}}})
    refused = fund("run", "--date", DAYS[1])
    assert (refused.code, "add an empty table" in refused.err) == (2, True)
    assert paperfund("run", "--date", DAYS[1], "--fund", tmp_path / "league" / "other").code == 2
    fund.configure(league={"typo": {"desk": {"shortlst": 3}}, "original": {}})
    assert "copied to the member original" in fund("halt").err
    del fund.settings["league"]["typo"]
    fund.configure()
    assert fund("backup", tmp_path / "saved").code == 0
    fund.run(*DAYS[1:])
    assert len(desk.asked("manager")) == 1  # the halt held
    assert fund("backup", tmp_path / "saved").code == 0
    original = paperfund("export", "--fund", tmp_path / "league" / "original").json
    assert [run["run_id"] for run in original["runs"]] == list(DAYS)
    assert [fill["ticker"] for fill in original["fills"]] == ["AAA"]
    assert fund("verify").code == 0

    del fund.settings["league"]
    fund.configure()
    assert "record went on in" in fund("run", "--date", "2024-06-06").err


def test_a_dry_run_records_only_spend(tmp_path, desk):
    league = League(tmp_path, {"one": buying(desk, "AAA")})
    assert "AAA" in league("run", "--date", DAYS[0], "--dry-run").out
    assert league.statuses("one") == []
    assert Decimal(league.table()["one"]["cost"]) > 0


def test_a_member_is_an_ordinary_fund_with_the_leagues_keys_and_files(tmp_path, desk):
    league = League(
        tmp_path,
        {
            "one": {
                "models": {
                    "default": {"name": desk.models()["default"], "base_url": desk.url, "api_key_env": "ONE_KEY"}
                }
            }
        },
    )
    league.write(".env", "ONE_KEY=from-the-leagues-file\n")
    league.write("prompts/manager.md", "You are the manager. Mind the pennies.")
    assert league.member("one")("run", "--date", DAYS[0]).code == 0
    assert "from-the-leagues-file" in str(desk.requests[0].headers)
    assert "Mind the pennies" in desk.asked("manager")[0].task
    assert league.member("one")("status", "--json").json["name"] == "My fund: one"
    assert all(check["level"] != "problem" for check in json.loads(league("doctor", "--json").out)["checks"])


@pytest.mark.parametrize(
    ("tables", "said"),
    [
        ({"a": {"data": {"source": "yahoo"}}}, "sets data.source, which the whole league shares"),
        ({"a": {"models": {"budget_per_month": 5}}}, "sets models.budget_per_month"),
        ({"a": {"fund": {"benchmark": "AAA"}}}, "sets fund.benchmark"),
        ({"../up": {}}, "cannot name a folder"),
        ({"a": "rules"}, "must be a table"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, tables, said):
    result = Fund(tmp_path, league=tables)("run", "--date", DAYS[0])
    assert (result.code, said in result.err) == (2, True), result.err
    assert not list(tmp_path.glob("league/a/fund.db"))


def test_a_league_has_twenty_members_at_most(tmp_path):
    Fund(tmp_path, league={f"m{number}": {} for number in range(21)})
    assert len(current_members(tmp_path)) == 20
    assert "20 members at most" in str(bad_tables(tmp_path)["m20"])


def test_commands_for_one_fund_say_which_folder_to_name(tmp_path):
    league = League(tmp_path, {"one": {}})
    for words in (["show"], ["export"], ["score"], ["ask", "How is the fund?"]):
        assert f"--fund {tmp_path / 'league' / 'one'}" in league(*words).err
    assert "The league has one" in league.member("onee")("halt").err
    assert "There is no league" in Fund(tmp_path / "plain")("league").err
    with pytest.raises(api.BadInput, match="is a league"):
        api.open_fund(tmp_path)
