import re
import shutil

import pytest

from tests.support.desk_server import DeskServer, target
from tests.support.funds import FREE, flat, paperfund
from tests.support.leagues import DAYS, League


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    prices = {"AAA": flat(_2024_06_05={"close": 110}), "BBB": flat(), "CCC": flat()}
    with DeskServer() as one, DeskServer() as two:
        one.targets = {
            DAYS[0]: [target("AAA", 0.05), target("BBB", 0.05)],
            DAYS[1]: [target("AAA", 0.09, "<b>More</b>.")],
        }
        two.targets = {DAYS[0]: [target("AAA", 0.05)], DAYS[1]: [target("AAA", 0, "I would rather leave.")]}
        publish = {"site": "public", "url": "https://example.invalid/l"}
        league = League(
            tmp_path_factory.mktemp("league"), {"one": one, "two": two, "old": one}, prices, costs=FREE, publish=publish
        )
        league.run(DAYS[0])
        league.leave("old")
        league.run(*DAYS[1:])
    return league.folder / "public"


def words(page):
    return " ".join(re.sub(r"<[^>]+>", " ", page.read_text()).split())


def test_the_front_page_says_what_it_is_who_leads_and_whether_that_is_luck(site):
    front = words(site / "index.html")
    assert "one leads, but it is too early to tell." in front
    assert "This is a league of 3 paper funds" in front
    assert "one anthropic/claude-sonnet-5-5 +0.90%" in front
    assert "old has left the league" in front


def test_a_days_page_sets_the_disagreement_side_by_side(site):
    day = words(site / "days" / f"{DAYS[1]}.html")
    assert "They took opposite sides of AAA" in day
    assert "AAA opposite sides Buys 400 Sells 500 Stays out" in day
    assert "&lt;b&gt;More" in day
    assert "I would rather leave." in day


def test_every_link_leads_somewhere_and_a_members_addresses_are_its_own(site):
    for page in site.rglob("*.html"):
        for path, anchor in re.findall(r'(?:href|src)="(?!https:|data:)([^"#]*)(?:#([^"]*))?"', page.read_text()):
            linked = (page.parent / path) if path else page
            assert linked.is_file(), (page, path)
            assert not anchor or f'id="{anchor}"' in linked.read_text(), (page, path, anchor)
    assert "https://example.invalid/l/league/two/preview.png" in (site / "league/two/index.html").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("index.html", '"return">0.0%', '"return">+2.0%', "row of "),
        ("index.html", '"verdict">Too early', '"verdict">Winner', "row of one"),
        ("index.html", ">one</a></span>", ">two</a></span>", "row of one"),
        ("index.html", "Telling a lead from luck", "It is skill", "finding"),
        ("index.html", "but it is too early to tell.</h1>", "by skill.</h1>", "headline"),
        ("index.html", "</tbody>", '<b data-figure="member">ghost</b><b data-figure="return">+9%</b></tbody>', "ghost"),
        ("record/index.jsonl", '"two", ', "", "its own hash"),
        ("league/old/record/2024-06.jsonl", '"100"', '"101"', "old: "),
    ],
)
def test_a_changed_table_or_member_does_not_verify(site, tmp_path, file, old, new, said):
    assert paperfund("verify", site / "days" / f"{DAYS[0]}.html", "--json").json["replayed"] == 10
    copy = shutil.copytree(site, tmp_path / "copy")
    text = (copy / file).read_text()
    assert old in text
    (copy / file).write_text(text.replace(old, new))
    result = paperfund("verify", copy)
    assert (result.code, said in result.err) == (1, True), result.err
