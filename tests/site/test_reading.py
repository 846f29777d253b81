"""What a stranger can learn from the pages."""

import html
import re
from io import BytesIO
from typing import get_args
from xml.etree import ElementTree

import pytest
from PIL import Image

from paperfund.desk.replies import ProblemKind
from paperfund.fund.accounting.orders_and_fills import Reason, Rule
from paperfund.fund.analysis.metrics import METRICS
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Company
from paperfund.fund.runs import Agenda, Status
from paperfund.settings.sections import PublishSection
from paperfund.site import meanings, pages
from paperfund.site.cache import Cache
from paperfund.site.formats import split_ratio, typeset
from paperfund.site.introduction import introduction
from paperfund.site.preview import preview
from paperfund.stores.fund.record import read_record
from tests.support.desk_server import DeskServer, argument, target
from tests.support.funds import Fund, flat

URL = "https://fund.example/paper"
OPEN_CUT = (
    "Cut at the open on 4 June 2024 by the limit on its share of the stock’s daily volume, from 1,000 shares to 740."
)
PAST = ("days/2024-06-03.html", "days/2024-06-06.html", "letters/2024-06-07.html")


def words(path):
    page = path.read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]+>", "", re.sub("</(d[dt]|t[dh]|li|p)>", " ", page))).split())


def tags(path):
    found = re.findall(r'<meta property="og:([\w:]+)" content="([^"]*)"', path.read_text(encoding="utf-8"))
    return {name: html.unescape(content) for name, content in found}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A week with a cut, a cut at the open, a dropped target, a split, a stop, and new settings and models."""
    prices = {
        "AAA": flat(_2024_06_04={"volume": 14_800}, _2024_06_05={"open": 50, "close": 50, "split": 2}),
        "BBB": flat(_2024_06_04={"dividend": 0.5}),
        "CCC": flat(_2024_06_06={"close": 80}),
    }
    with DeskServer() as desk:
        sections = {"fund": {"strategy": "Own steady firms."}, "publish": {"url": URL, "letter": True}}
        fund = Fund(tmp_path_factory.mktemp("week"), prices, models=desk.models(letter="rules"), **sections)
        desk.targets["2024-06-03"] = [target("AAA", 0.3), target("BBB", 0.05, "It rose 73.1%."), target("CCC", 0.05)]
        fund.run("2024-06-03")
        desk.script["manager"] = {"summary": argument("It rose 73.1%."), "forecasts": [], "targets": []}
        fund.run("2024-06-04")
        del desk.script["manager"]
        fund.configure(limits={"max_position": 0.125}, fund={"strategy": "Own anything. " * 700})
        fund.configure(models={"analyst": "rules"})
        fund.run("2024-06-06", "2024-06-07")
        fund("site", "--out", fund.folder / "earlier")
        fund.run("2024-06-10")
    assert fund("site").code == 0
    return fund.folder / "public"


def test_a_young_funds_front_page_leads_with_its_decision_and_says_what_it_is(site):
    front = words(site / "index.html")
    assert "Latest decision: no trade. This is a paper fund: it trades 3 stocks with pretend money" in front
    assert "measured against the S&P 500 index of large US companies (SPY). A language model, " in front
    assert "Own anything. Own…” Read it all" in front
    assert front.index("Too early to tell") < front.index("The latest decision") < front.index("How it has done")


def test_an_older_funds_front_page_leads_with_its_verdict(demo):
    front = words(demo / "public/index.html")
    assert "Behind its benchmark. No evidence of skill. This is a paper fund" in front
    assert "20 stocks held in equal parts (BASKET). Fixed rules decide, not a language model" in front
    assert front.index("How it has done") < front.index("The latest decision")
    assert "no dividends" not in front


@pytest.mark.parametrize(
    ("author", "strategy", "said"),
    [
        ("rules", "Buy banks.", "they do not read the strategy"),
        ("some/model", " ", "with no strategy from its owner."),
        ("some/model", "Buy\nbanks", "on this strategy: “Buy banks”."),
        ("some/model", "x" * 10_000, "x…”"),
        ("own code: mine", "", "A program that its owner wrote decides"),
        (None, "", "still to be made"),
    ],
    ids=range(6),
)
def test_the_introduction_says_who_decides_and_on_what(author, strategy, said):
    who = introduction(Mandate(("AAA",), strategy=strategy), "", author).who
    assert said in who
    assert len(who) < 300


def test_a_benchmark_without_dividends_is_flagged_where_a_stock_has_them(site, monkeypatch, tmp_path):
    monkeypatch.setattr(pages, "_DAYS_BETWEEN_DIVIDENDS", 1)
    with read_record(site.parent) as record:
        made = pages.pages(record, PublishSection(), Cache(tmp_path, tmp_path))
        front = next(text for path, text in made if path == "index.html")
    assert "no dividends for SPY" in front


def test_an_unknown_benchmark_goes_by_its_name():
    assert meanings.benchmark_words(Company("ISF.L", "FTSE 100 tracker")) == "FTSE 100 tracker (ISF.L)"
    assert meanings.benchmark_words(Company("XYZ", "XYZ")) == "buying and holding XYZ"


def test_a_shared_link_has_a_description_and_a_picture(site, demo):
    assert tags(site / "index.html")["description"].startswith("This is a paper fund")
    day = tags(site / "days/2024-06-03.html")
    assert "orders to buy AAA and CCC" in day["description"]
    assert (day["image"], day["url"]) == (f"{URL}/preview.png", f"{URL}/days/2024-06-03.html")
    assert tags(demo / "public/stocks/GE.html")["image"] == "../preview.png"
    with Image.open(site / "preview.png") as picture:
        assert (picture.format, picture.size) == ("PNG", (1200, 630))


@pytest.mark.parametrize(
    "lines", [{}, {"Flat": [0, 0], "New": [0]}, {str(n): [0, n, -n][: 2 + n % 2] for n in range(12)}]
)
def test_the_picture_takes_any_text_and_lines(lines):
    assert Image.open(BytesIO(preview("基金 " + "W" * 500, "word " * 500, lines))).size == (1200, 630)


def test_a_stocks_page_has_what_was_allowed_what_was_dropped_and_its_splits(site):
    page = words(site / "stocks/AAA.html")
    assert "Asked 30.0% Allowed 10.0% Cut by the limit on one stock" in page
    assert OPEN_CUT in page
    assert "5 June 2024 Split 2 for 1" in page
    dropped = "BBB was rejected: its reasoning was withheld (a figure or claim with no fact behind it). The manager had"
    assert f"{dropped} asked for 5.0%" in words(site / "stocks/BBB.html")


def test_a_cut_at_the_open_is_on_the_page_of_its_decision(site):
    assert words(site / "days/2024-06-03.html").count(OPEN_CUT) == 1


def test_changes_of_limit_strategy_and_model_leave_a_notice(site):
    notices = ("The limit on one stock went from 10% to 12.5%.", "The strategy was changed.", "to fixed rules.")
    days = " ".join(words(site / f"days/2024-06-0{day}.html") for day in (5, 6, 7))
    for page in (days, *(words(site / f"{name}.html") for name in ("index", "journal", "method"))):
        assert [page.count(notice) for notice in notices] == [1, 1, 1]
    assert "The old strategyOwn steady firms." in days


def test_feed_titles_say_what_was_traded_and_what_was_withheld(site):
    entries = ElementTree.parse(site / "feed.xml").findall("{*}entry")
    summaries = {entry.findtext("{*}title"): entry.findtext("{*}summary") for entry in entries}
    assert "6 June 2024: order to sell CCC (stop-loss)" in summaries
    assert "[Withheld by the fact check" in summaries["4 June 2024: bought AAA and CCC (some text withheld)"]


def test_a_letter_links_to_its_stocks_and_days(site):
    links = re.findall(r'href="\.\./((?:days|stocks)/[^"]+)\.html', (site / "letters/2024-06-07.html").read_text())
    assert links == [*(f"days/2024-06-0{day}" for day in range(3, 8)), "stocks/AAA", "stocks/CCC"]


def test_a_later_run_changes_no_past_page(site):
    assert [name for name in PAST if (site / name).read_bytes() != (site.parent / "earlier" / name).read_bytes()] == []


def test_gains_and_losses_carry_their_sign_and_its_colour(demo):
    page = (demo / "public/stocks.html").read_text(encoding="utf-8")
    assert set(re.findall(r'class="(up|down)">(.)\$', page)) == {("up", "+"), ("down", "−")}


def test_no_page_has_an_iso_date_a_hyphen_for_a_minus_or_a_name_from_the_code(site, demo):
    stray = re.compile(r"\d{4}-\d\d-\d\d|[\s(]-\$?\d|\b[a-z]+_[a-z\d]+\b|max position|stop loss|finalize")
    for path in (*site.rglob("*.html"), *(demo / "public").rglob("*.html")):
        assert stray.findall(words(path)) == [], path


def test_a_page_explains_the_terms_that_it_uses_and_no_others(demo):
    glossary = words(demo / "public/scorecard.html").partition("Words on this page")[2]
    assert all(term in glossary for term in ("Brier score", "p-value", "Sharpe ratio"))
    assert "P/E" not in glossary


def test_every_name_and_formula_has_plain_words():
    names = {"rule": Rule, "reason": Reason, "agenda": Agenda, "status": Status, "block": ProblemKind}
    for kind, values in names.items():
        assert set(get_args(values)) <= meanings._meanings(kind).keys()
    assert [m.name for m in METRICS.values() if re.search(r"_| [/x-] |NAV|\bN\b", meanings.metric_words(m))] == []


def test_only_dates_and_minus_signs_are_reset():
    assert typeset("On 2022-06-06, -$5 (-2%)") == "On 6 June 2022, −$5 (−2%)"
    untouched = "5-7% in a 10-K, by gpt-4o-2024-08-06, from 2024-04-01.md on 2024-13-45"
    assert typeset(untouched) == untouched
    assert [split_ratio(ratio) for ratio in (1.5, 0.125, 1.281)] == ["3 for 2", "1 for 8", "1.281 for 1"]
