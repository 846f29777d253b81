"""A site that is built over an earlier one is the site that a first build gives."""

import json
import os
import shutil
from datetime import UTC, date, datetime

import pytest

from paperfund.fund.mandate import Mandate
from paperfund.graph.cycle import cycle
from paperfund.site import cache, frame, overview, pages
from paperfund.stores.fund.briefing import StoredBriefing
from tests.support.desk_server import target
from tests.support.funds import Fund, flat, paperfund, trading_days
from tests.support.leagues import League
from tests.support.model_server import Reply
from tests.support.shared import unpack_release

PUBLISH = {"site": "public", "letter": True}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_as_from_nothing(folder):
    assert paperfund("site", "--fund", folder).code == 0
    kept, aside, fresh = folder / cache.CACHE_FOLDER, folder / "aside", folder / "fresh"
    kept.rename(aside)
    assert paperfund("site", "--fund", folder, "--out", fresh).code == 0
    site, expected = contents(folder / "public"), contents(fresh)
    assert sorted(name for name in {*site, *expected} if site.get(name) != expected.get(name)) == []
    for each in (kept, fresh):
        shutil.rmtree(each)
    aside.rename(kept)


@pytest.fixture(autouse=True)
def _quick_picture(monkeypatch):
    """Drawing it is most of a small site's build, and it is never kept."""
    monkeypatch.setattr(pages, "preview", lambda *shown: repr(shown))


@pytest.fixture
def made(monkeypatch):
    """The days' and letters' pages that are rendered."""
    paths, render = [], frame.render

    def noting(path, *rest):
        paths.extend([path] * path.startswith(("days/", "letters/")))
        return render(path, *rest)

    monkeypatch.setattr(frame, "render", noting)
    return paths


def test_through_an_eventful_life(tmp_path, desk):
    prices = {"AAA": flat(), "BBB": flat(_2024_06_03=None, _2024_06_04=None), "CCC": flat()}
    fund = Fund(tmp_path, prices, models=desk.models())
    desk.targets = {"2024-05-30": [target("AAA", 0.05)], "2024-05-31": [target("BBB", 0.05)]}

    def after(*command):
        assert fund(*command).code == bool(desk.script)
        assert_as_from_nothing(tmp_path)

    after("run", "--date", "2024-05-30")
    desk.script["bear"] = Reply("down", status=400)
    after("run", "--date", "2024-05-31")
    desk.script.clear()
    after("resume", "2024-05-31")
    after("run", "--date", "2024-06-03")
    fund.write_prices("AAA", flat(_2024_05_31={"dividend": 1}, _2024_06_04={"open": 50, "close": 50, "split": 2}))
    after("run", "--date", "2024-06-05")  # a missed day, a correction and a split
    fund.write_prices("NEW", flat())
    fund.settings["events"] = [{"kind": "rename", "ticker": "CCC", "to": "NEW", "date": date(2024, 6, 6)}]
    fund.configure(fund={"name": "Another"}, limits={"max_position": 0.2}, models={"default": "rules"})
    after("run", "--date", "2024-06-06")
    after("letter")
    fund.configure(publish={"url": "https://example.invalid/"})
    assert_as_from_nothing(tmp_path)
    after("run", "--date", "2024-07-01")  # May's forecasts fall due


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    rising = {day: {"close": 100 + n / 10} for n, day in enumerate(trading_days("2023-06-01", "2024-07-31"))}
    fund = Fund(tmp_path_factory.mktemp("fund"), {"AAA": rising}, publish=PUBLISH, desk={"decide_every": 1})
    fund.run("2024-05-30", "2024-05-31")
    fund.run_at(datetime(2024, 6, 3, 21, tzinfo=UTC))
    assert fund("site").code == 0
    return fund


@pytest.fixture
def fund(original, tmp_path):
    copy = Fund(tmp_path)
    shutil.copytree(original.folder, tmp_path, dirs_exist_ok=True)
    return copy


def test_a_new_day_leaves_past_months_and_letters_alone(fund, made):
    fund.run_at(datetime(2024, 6, 4, 21, tzinfo=UTC))
    assert fund("site").code == 0
    assert made == ["days/2024-06-03.html", "days/2024-06-04.html"]
    assert_as_from_nothing(fund.folder)


def test_an_order_that_waits_beyond_its_month_is_followed(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models(), publish={"site": "public"})
    desk.targets["2024-05-31"] = [target("AAA", 0.05)]
    fund.run_at(datetime(2024, 6, 3, 15, tzinfo=UTC))  # too late for that morning's open
    fund.settings["desk"]["decide_every"] = 5
    fund.configure()
    for day in (3, 4):
        fund.run_at(datetime(2024, 6, day + 1, 15, tzinfo=UTC))
        assert_as_from_nothing(tmp_path)
        assert ("not yet" in (tmp_path / "public/days/2024-05-31.html").read_text()) is (day == 3)


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO timestamps SELECT digest, 'AAAA' FROM runs",
        "UPDATE runs SET release = '9.9' WHERE run_id = '2024-05-30'",
        "UPDATE bars SET close = '1' WHERE day = '2024-05-30'",
        "DELETE FROM letters",
    ],
)
def test_a_change_to_the_record_that_leaves_its_digests_alone(fund, statement):
    fund.sql(statement)
    assert_as_from_nothing(fund.folder)


def test_files_and_entries_that_were_edited_removed_or_cut_short(fund):
    fund.write("public/days/2024-05-30.html", "mine")
    (fund.folder / "public/letters/2024-05-31.html").unlink()
    assert_as_from_nothing(fund.folder)
    for entry in (fund.folder / cache.CACHE_FOLDER).glob("*.entry"):
        entry.write_bytes(entry.read_bytes().replace(b"rules", b"fools"))
    assert_as_from_nothing(fund.folder)


def test_a_build_that_stops_between_the_cache_and_the_site(fund, monkeypatch):
    before = contents(fund.folder / "public")
    fund.sql("UPDATE runs SET release = '9.9'")
    with monkeypatch.context() as patch:
        patch.setattr(overview, "stages", lambda _: (fund.folder / "absent").read_text())
        assert fund("site").code == 2
    assert contents(fund.folder / "public") == before
    assert_as_from_nothing(fund.folder)


def test_another_program_remakes_everything_and_leaves_no_old_entry(fund, made, monkeypatch):
    entries = {*(fund.folder / cache.CACHE_FOLDER).glob("*.entry")}
    monkeypatch.setattr(cache, "_program", lambda: "another")
    assert fund("site").code == 0
    assert len(made) == 4
    assert [entry for entry in entries if entry.exists()] == []
    assert (fund.folder / cache.CACHE_FOLDER / ".gitignore").read_text() == "*\n"


def test_a_cache_that_cannot_be_written_is_done_without(fund):
    assert fund("site").code == 0
    before = contents(fund.folder / "public")
    shutil.rmtree(fund.folder / cache.CACHE_FOLDER)
    fund.write(cache.CACHE_FOLDER, "")
    assert fund("site").code == 0
    assert contents(fund.folder / "public") == before


def test_a_fund_of_the_first_format_in_anothers_place(fund, desk):
    old = unpack_release("9b69eb8", fund.folder / "release", desk.url) / "fund"
    for name in ("public", cache.CACHE_FOLDER):
        shutil.move(fund.folder / name, old / name)
    assert_as_from_nothing(old)
    (old / "public/record/2024-06.jsonl").unlink()  # its replay inputs follow from May's, which is kept
    assert_as_from_nothing(old)


def test_a_league_as_members_join_and_leave(tmp_path):
    league = League(tmp_path, {"one": {}, "two": {}}, publish={"site": "public"})
    league.run("2024-05-31")
    league.join(three={})
    league.run("2024-06-03")
    league.leave("two")
    league.run("2024-06-04")
    assert_as_from_nothing(tmp_path)
    shutil.rmtree(tmp_path / "league/two")
    assert_as_from_nothing(tmp_path)


@pytest.mark.parametrize(("rounds", "analysts"), [(0, ()), (2, ("macro",))])
def test_the_steps_that_the_site_shows_are_the_graphs(rounds, analysts):
    graph = cycle(rounds, analysts).get_graph()
    depth = dict.fromkeys(graph.nodes, 0)
    for edge in graph.edges * len(graph.nodes):
        depth[edge.target] = max(depth[edge.target], depth[edge.source] + 1)
    levels = [[name for name in graph.nodes if depth[name] == level] for level in range(1, depth["__end__"])]
    assert overview.stages(Mandate(("AAA",), debate_rounds=rounds, own_analysts=analysts)) == levels


def test_no_text_in_a_briefing_passes_for_a_fact():
    texts = ['["B.close","B"', "[", '],["', ',"waiting":[', ",", "é\\"]
    facts = [[f"A.headline_{n}", "A", "[", "headline", t, "text", "2024-06-03", t] for n, t in enumerate(texts)]
    facts.append(["B.close", "B", "B", "close", 5, "price", "2024-06-03", ""])
    stored = {"mandate": {"name": '"facts":['}, "facts": facts, "waiting": [], "new_headlines": ["B.close", "C.close"]}
    briefing = StoredBriefing(json.dumps(stored, separators=(",", ":"), ensure_ascii=False))
    assert briefing.raw_facts(["C.close", *(fact[0] for fact in facts[::-1])]) == facts == briefing.raw_facts()
    assert briefing.number("B", "close") == 5


def test_a_page_that_is_kept_gets_the_permissions_of_a_new_one(tmp_path):
    fund = Fund(tmp_path)
    fund.run("2024-06-03")
    usual = os.umask(0o077)
    try:
        fund("site")
        os.umask(0o022)
        fund("site")
    finally:
        os.umask(usual)
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "public").rglob("*.*")} == {0o644}
