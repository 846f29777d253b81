"""The chat page in a real browser, on a real server."""

import shutil
from threading import Event

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from paperfund.ask.web.access import Access
from tests.support.fake_ghostfolio import FakeGhostfolio
from tests.support.serving import RECORD, TOKEN, hold_back, serving, writing_to

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
MARKUP = "<img src=x onerror=alert()>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the path")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)  # a busy machine is slow to load a model's client
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails the test on a console error other than a refusal, or a request that goes elsewhere or shows the token."""
    page, errors, addresses = browser.new_page(), [], []
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    page.close()
    assert [error for error in errors if "status of 401" not in error and "status of 429" not in error] == []
    assert [address for address in addresses if not address.startswith(addresses[0]) or TOKEN in address] == []


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")


def assert_usable(page):
    assert [(v["id"], v["nodes"][0]["html"]) for v in Axe().run(page).response["violations"]] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_a_reader_sees_steps_then_the_answer_opens_a_fact_and_rates_it(page, home, mine, model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test")
    home.configure(models=model.settings)
    model.turns = [{"calls": [{"tool": "summary"}]}, {"answer": ["🙂 Cash is {FUND.cash}.", "Alder rose 73.1% today."]}]
    hold_back(model, released := Event())
    with serving(mine()) as client:
        page.goto(str(client.base_url))
        ask(page, f"How much cash? {MARKUP}")
        expect(page.locator(".steps li")).to_have_text(["Reason"])
        released.set()
        expect(page.locator(".prose")).to_have_text("🙂 Cash is $1,000.00.")
        expect(page.locator(".steps li")).to_have_text(["Reason", "Tool: summary", "Reason", "Check the facts"])
        expect(page.locator("h2")).to_have_text(f"How much cash? {MARKUP}")
        expect(page.locator("article .notice")).to_contain_text("withheld by the fact check")
        expect(page.locator(".workings dd")).to_contain_text(["summary", model.settings["default"], "480", "$0.00"])
        expect(page.locator(".closing")).to_contain_text("not financial, tax or legal advice. Trace ")

        page.get_by_role("button", name="$1,000.00", exact=True).press("Enter")
        expect(page.locator(".fact b")).to_have_text("$1,000.00")
        expect(page.locator(".fact dt")).to_have_text(["As of", "Source", "Formula"])
        assert_usable(page)
        page.keyboard.press("Escape")
        expect(page.locator(".fact")).to_have_count(0)

        page.get_by_role("button", name="Not helpful").press("Space")
        expect(page.get_by_role("button", name="Not helpful")).to_have_attribute("aria-pressed", "true")
        assert client.get("/feedback").json()["unhelpful"] == 1


def test_on_a_dark_phone_the_exact_entry_is_recorded_only_on_confirm(page, home):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    with FakeGhostfolio() as ghostfolio, serving(writing_to(ghostfolio, home)) as client:
        page.goto(str(client.base_url))
        ask(page, RECORD)
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator(".outcome")).to_have_text("Nothing was changed.")
        ask(page, RECORD)
        expect(page.locator(".entry").nth(1)).to_contain_text("BUY 2 MSFT at 410.5 USD, fee 0 USD, on 2024-06-03")
        assert_usable(page)
        assert ghostfolio.writes == []
        page.get_by_role("button", name="Confirm", exact=True).click()
        expect(page.locator(".outcome").last).to_contain_text("Recorded in Ghostfolio")
    assert len(ghostfolio.writes) == 1


def test_a_projection_is_a_chart_with_its_table_and_assumptions(page, mine):
    page.set_viewport_size({"width": 360, "height": 700})
    with serving(mine()) as client:
        page.goto(str(client.base_url))
        ask(page, "I'm 58 with 100k of savings. Can I retire at 60?")
        expect(page.locator(".projection polyline")).to_have_count(3)
        for summary in page.locator("summary").all():
            summary.click()
        expect(page.locator(".worksheet").first.locator("tr").last).to_contain_text("$108,160")
        expect(page.locator(".worksheet").last).to_contain_text("our default")
        assert_usable(page)


def test_the_page_asks_for_the_token_answers_an_example_and_keeps_a_refused_question(page, mine):
    with serving(mine(), Access("0.0.0.0", TOKEN), requests_a_minute=2) as client:
        page.goto(str(client.base_url))
        page.get_by_label("Token").fill("not-the-token")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("not the server's token")
        page.get_by_label("Token").fill(TOKEN)
        page.keyboard.press("Enter")
        page.get_by_role("button", name="What are the holdings?").click()
        expect(page.locator(".prose")).to_contain_text("$12,000")
        expect(page.locator(".workings")).to_contain_text("rules, no model")
        ask(page, "And the fees?")
        expect(page.locator("article").last).to_contain_text("more than 2 requests in a minute")
        expect(page.get_by_label("Your question")).to_have_value("And the fees?")
