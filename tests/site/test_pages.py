import csv
import re
from datetime import UTC, date, datetime
from xml.etree import ElementTree

import pytest

from paperfund.site import build
from tests.support.desk_server import argument, target
from tests.support.funds import Fund, flat
from tests.support.model_server import Reply

HOSTILE = '<script>alert("x")</script>'


def texts(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text(errors="replace")
        for path in folder.rglob("*")
        if path.is_file()
    }


def assert_no_broken_link(folder):
    pages = {(folder / name).resolve(): text for name, text in texts(folder).items()}
    for path, text in pages.items():
        for link in set(re.findall(r'(?:href|src)="([^"]*)"', text)) if path.suffix in (".html", ".xml") else ():
            file, _, anchor = link.partition("#")
            linked = pages[(path.parent / file).resolve() if file else path]
            assert not anchor or f'id="{anchor}"' in linked, (path, link)


def test_the_demo_has_no_broken_link_and_every_page_says_what_it_is(demo):
    assert_no_broken_link(demo / "public")
    for name, text in texts(demo / "public").items():
        assert not name.endswith(".html") or all(w in text for w in ("not advice", "Backtest.", "Rules only")), name


def test_hostile_text_stays_text_and_blocked_words_appear_nowhere(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models(), fund={"name": HOSTILE, "strategy": HOSTILE}, desk={"memory": True})
    fund.write_news(("AAA", "2024-06-03T12:00:00Z", f"=cmd() {HOSTILE}"))
    desk.script["news"] = {
        "summary": argument("", "AAA.headline"),
        "points": [{"ticker": "BBB", "text": "It rose 73.1% today."}],
    }
    desk.targets["2024-06-03"] = [
        target("AAA", 0.5, f"=I think {HOSTILE}"),
        target("BBB", 0.05, "It rose 73.1% today."),
    ]
    fund.run("2024-06-03")
    desk.script["bull"] = Reply("org-73.1 is over its limit", status=429)
    fund.configure(desk={"memory": False})
    fund("run", "--date", "2024-06-05")
    assert fund("site").code == 0
    site = texts(tmp_path / "public")
    assert_no_broken_link(tmp_path / "public")
    assert [name for name, text in site.items() if "73.1" in text] == []
    assert [name for name, text in site.items() if "<script>alert" in text and not name.startswith("data/")] == []
    assert ElementTree.fromstring(site["feed.xml"]).findtext("{*}title") == HOSTILE
    cells = [
        cell for name in site if name.endswith(".csv") for row in csv.reader(site[name].splitlines()) for cell in row
    ]
    assert [cell for cell in cells if cell.startswith("=")] == []
    assert sum(cell.startswith("'=") for cell in cells) == 3
    day = site["days/2024-06-03.html"]
    assert re.findall(r"<dt>(Asked|Allowed)</dt><dd>(.*?)<", day) == [("Asked", "50.0%"), ("Allowed", "10.0%")]
    assert all(
        words in day for words in ("Cut by the limit on one stock", "Withheld by the fact check", "BBB was rejected")
    )
    assert "did not run" in site["days/2024-06-04.html"]
    assert "run failed" in site["days/2024-06-05.html"]


def test_day_one_of_a_live_fund_leads_with_the_decision_its_debate_and_the_waiting_orders(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models())
    desk.targets["2024-06-03"] = [target("AAA", 0.05)]
    fund.run_at(datetime(2024, 6, 3, 21, tzinfo=UTC))
    fund("site")
    front = (tmp_path / "public/index.html").read_text()
    assert re.findall(r"<h2>([\w ]+\w)", front)[:3] == ["The latest decision", "The debate", "Waiting orders"]
    assert "<h1>Latest decision: buy Alder.</h1>" in front
    assert "Live paper fund" in front
    assert ("Rules only" in front) is False
    assert ("<polyline" in front) is False


@pytest.fixture
def built(tmp_path):
    fund = Fund(tmp_path)
    fund.run("2024-06-03")
    (tmp_path / "public").mkdir()
    assert fund("site").code == 0
    return fund


def test_a_failed_build_leaves_the_old_site_whole(built, monkeypatch):
    def failing(*_):
        yield "index.html", "half"
        raise OSError(28, "No space left on device")

    before = texts(built.folder)
    monkeypatch.setattr(build, "pages", failing)
    assert built("site").code == 1
    assert texts(built.folder) == before


def test_it_removes_nothing_that_it_did_not_make(built):
    built.write("public/CNAME", "fund.example")
    assert built("site").code == 0
    assert (built.folder / "public/CNAME").read_text() == "fund.example"
    before = texts(built.folder / "data")
    assert built("site", "--out", built.folder / "data").code == 2
    assert texts(built.folder / "data") == before


def test_a_rename_keeps_an_order_beside_its_fill(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models())
    desk.targets["2024-06-03"] = [target("AAA", 0.05)]
    fund.run("2024-06-03")
    fund.write_prices("NEW", flat())
    fund.settings["events"] = [{"kind": "rename", "ticker": "AAA", "to": "NEW", "date": date(2024, 6, 4)}]
    fund.configure(publish={"site": "public"})
    fund.run("2024-06-04")
    site = texts(tmp_path / "public")
    assert "$100.0500" in site["days/2024-06-03.html"]
    assert "renamed" in site["stocks/NEW.html"]
    assert_no_broken_link(tmp_path / "public")


def test_a_completed_day_that_was_never_published_is_published_by_running_it_again(built):
    before = built.run("2024-06-04")
    built.configure(publish={"site": "public"})
    assert built.run("2024-06-04") == before
    assert before["digest"] in (built.folder / "public/days/2024-06-04.html").read_text()


def test_a_token_in_the_repositorys_address_is_refused(built):
    built.configure(publish={"repository": "https://me:token@example.com/fund.git"})
    assert built("site").code == 2
