"""The demo's site in a real browser, under a sub-path."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
PAGES = ["index", "days/2022-01-04", "stocks/XOM", "stocks", "scorecard", "costs", "method", "letters/2022-03-04"]
HIDING_COLUMNS = "tables => tables.filter(each => each.scrollWidth > each.clientWidth).map(each => each.ariaLabel)"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the path")


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def page(browser, demo):
    """Fails the test on a console error, a failed request, or a request to anywhere else."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=demo.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        base, faults = f"http://127.0.0.1:{server.server_port}/demo/public/", []
        page = browser.new_page(base_url=base)
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: None if request.url.startswith(base) else faults.append(request.url))
        yield page
        page.close()
        server.shutdown()
    assert faults == []


def test_a_reader_follows_a_figure_to_its_fact_searches_and_reads_a_chart(page):
    page.goto("index.html")
    page.locator(".plot").first.focus()
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".cursor")).to_contain_text("27 December 2022")
    page.locator("a.figure").first.press("Enter")
    expect(page.locator(".card")).to_contain_text(
        "As of 28 December 2022 · Source: the fund’s accounts\nthe share of the fund’s value that is in cash"
    )

    page.get_by_role("link", name="Journal").click()
    page.get_by_label("Search").fill("home depot 2022-01-04")
    expect(page.locator("output")).to_have_text("1 of 249 days")
    page.locator("li:visible .thesis + .evidence a.figure").first.click()
    expect(page.locator("tr:target")).to_contain_text("Home Depot: distance from the 200-day average")


def test_it_reads_from_the_file_system_without_javascript(browser, demo):
    page = browser.new_page(java_script_enabled=False)
    page.goto((demo / "public/index.html").as_uri())
    expect(page.locator("polyline.fund")).to_be_visible()
    page.locator("a.figure").first.click()
    expect(page.locator("tr:target")).to_be_visible()
    page.goto((demo / "public/journal.html").as_uri())
    page.get_by_label("Only days with trades").check()
    assert 0 < page.locator(".journal > li:visible").count() == page.locator(".traded").count() < 249
    page.close()


@pytest.mark.parametrize(("width", "scheme", "pages"), [(360, "dark", PAGES), (1200, "light", PAGES[:2])])
@pytest.mark.long
def test_no_page_has_a_serious_accessibility_fault_or_is_wider_than_the_screen(page, width, scheme, pages):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    for name in pages:
        page.goto(f"{name}.html")
        violations = Axe().run(page).response["violations"]
        assert [
            (name, v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")
        ] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        assert page.locator(".scroll").evaluate_all(HIDING_COLUMNS) == [], name


def test_the_journal_finds_months_rules_and_whole_tickers_and_keeps_its_search_on_back(page):
    def found(words):
        page.get_by_label("Search").fill(words)
        return page.locator(".journal > li:not([hidden])").all_text_contents()

    page.goto("journal.html")
    assert len(found("June")) == 21
    expect(page.locator("h2:visible").first).to_have_text("June 2022")
    assert len(found("6 june")) == 1
    assert found("stop-loss") == found("stop loss") != []
    assert found("ge") == found("GE") != []
    assert all("GE" in day for day in found("GE"))

    page.get_by_label("Only days with trades").check()
    before = found("June")
    page.locator(".journal > li:visible .date").first.click()
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("June")
    expect(page.locator(".journal > li:visible")).to_have_count(len(before))
    assert 0 < len(before) < 21


@pytest.mark.parametrize("height", [640, 120])
def test_a_facts_card_and_a_charts_reading_stay_on_a_small_screen(page, height):
    page.set_viewport_size({"width": 360, "height": height})
    page.goto("days/2022-01-04.html")
    for link in page.locator("a.figure").all()[:4]:
        link.evaluate("link => { link.scrollIntoView({block: 'end'}); link.click(); }")
        card = page.locator(".card").bounding_box()
        assert 0 <= card["x"] <= 360 - card["width"]
        assert 0 <= card["y"] <= height - card["height"]
    page.goto("index.html")
    page.locator(".plot").first.hover()
    reading = page.locator(".cursor div").bounding_box()
    assert 0 <= reading["x"] <= 360 - reading["width"]
