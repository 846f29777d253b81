"""The chat page in a real browser, on a real server."""

import shutil
from dataclasses import replace
from threading import Event

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from paperfund.ask.agent import Agent
from paperfund.ask.web.access import Access
from paperfund.stores.private.conversations import Exchange
from tests.ask.conftest import NOW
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
    page.refusals = [401, 429]
    yield page
    page.close()
    assert [error for error in errors if not any(f"status of {status}" in error for status in page.refusals)] == []
    assert [address for address in addresses if not address.startswith(addresses[0]) or TOKEN in address] == []


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).click()


def fill(page, **values):
    for name, value in values.items():
        page.get_by_label(name.replace("_", " ").capitalize(), exact=True).fill(value)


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


def test_on_a_phone_a_house_an_offer_and_a_retirement_are_worked_out_and_found_again(page, mine):
    page.set_viewport_size({"width": 360, "height": 700})
    page.refusals.append(400)
    answers = page.locator("article")
    with serving(mine(allow_writes=True)) as client:
        page.goto(str(client.base_url))
        press(page, "Properties", "Add a property")
        fill(page, name=MARKUP, value="450k", mortgage="200k", rate="3.25")
        press(page, "Review")
        expect(page.locator("#field-rate + .problem")).to_contain_text("Rate is not allowed")
        expect(page.get_by_label("Rate", exact=True)).to_be_focused()
        assert_usable(page)
        fill(page, rate="3.25%")
        press(page, "Review", "Confirm")
        expect(page.locator(".outcome")).to_contain_text(f'Added the property "{MARKUP}"')

        press(page, "Calculators", "Net worth", "Work it out")
        expect(answers.nth(1)).to_contain_text("$265,000")  # 250,000 of equity, and a portfolio of 15,000

        press(page, "Calculators", "Offer")
        fill(page, offer_wages="180k", current_wages="140k", offer_place="Seattle", current_place="Austin")
        expect(page.get_by_label("Year", exact=True)).to_be_hidden()
        page.get_by_text("More options").click()
        fill(page, year="2026")
        press(page, "Work it out")
        expect(answers.nth(2)).to_contain_text("$106,956")  # Austin's take-home pay

        press(page, "Calculators", "Retirement")
        fill(page, age="58", retirement_age="60", savings="100k", yearly_spending="4000")
        press(page, "Work it out")
        expect(answers.nth(3)).to_contain_text("$108,160")  # two years at 4%
        expect(answers.nth(3)).to_contain_text("You could retire at 58 in the middle case")
        expect(answers.nth(3).locator("h2")).to_be_in_viewport(ratio=1)
        assert page.locator("#menu").bounding_box()["height"] < 50  # one row, or it would cover the heading
        before = page.locator(".prose, .outcome, .worksheet").all_text_contents()

        page.reload()
        expect(page.locator(".prose, .outcome, .worksheet")).to_have_text(before)
        expect(page.get_by_role("button", name="Confirm", exact=True)).to_have_count(0)
        expect(answers.nth(3).locator("polyline")).to_have_count(3)
        page.wait_for_function("() => document.querySelector('.projection text').getBoundingClientRect().height >= 12")
        press(page, "Properties")
        expect(page.locator(".rows dd")).to_have_text(["$450,000", "$200,000", "3.25%"])

        for value in ("460k", "470k"):
            press(page, f"Change {MARKUP}")
            fill(page, value=value)
            press(page, "Review", "Properties")
        expect(page.locator(".proposal .kicker")).to_have_text(["Confirmed", "Withdrawn", "For you to confirm"])

        press(page, "Close", "New")
        expect(answers).to_have_count(0)
        press(page, "Conversations")
        page.get_by_role("link", name="Add a property").click()
        expect(answers).to_have_count(6)
        press(page, "Conversations", f"Delete: Add a property: {MARKUP}", "Delete for good")
        expect(page.get_by_role("dialog")).to_contain_text("There are none yet.")
        expect(answers).to_have_count(0)


def test_a_refusal_shows_its_reading_and_suggestions_and_no_confidence(page, mine, monkeypatch):
    def refusing(*given, **named):
        changes = {"confidence": 0, "reading": "Dividends · AAA", "suggestions": ["What are the holdings?"]}
        monkeypatch.setattr(Agent, "ask", usual)
        return usual(*given, **named).model_copy(update=changes)

    usual = Agent.ask
    monkeypatch.setattr(Agent, "ask", refusing)
    with serving(mine()) as client:
        page.goto(str(client.base_url))
        ask(page, "Hello")
        expect(page.locator(".reading")).to_have_text("Dividends · AAA")
        expect(page.locator("article")).not_to_contain_text("0%")
        page.locator(".suggestions button").click()
        expect(page.locator(".prose").last).to_contain_text("$12,000")
        assert [each.count("Confidence") for each in page.locator(".workings").all_text_contents()] == [0, 1]
        press(page, "Properties")
        expect(page.get_by_role("dialog")).to_contain_text("start it with --allow-writes")


def test_the_token_prompt_is_on_screen_after_a_long_conversation_and_signing_out_clears_the_page(page, mine):
    page.set_viewport_size({"width": 360, "height": 500})
    with serving(mine(), Access("127.0.0.1", TOKEN)) as client:
        page.goto(str(client.base_url))
        fill(page, token=TOKEN)
        press(page, "Unlock", "Calculators", "Retirement")
        fill(page, age="40")
        press(page, "Work it out")
        expect(page.locator(".projection")).to_be_visible()
        page.evaluate("sessionStorage.clear()")
        ask(page, "What are the holdings?")
        expect(page.get_by_label("Token")).to_be_in_viewport(ratio=1)
        fill(page, token=TOKEN)
        press(page, "Unlock")
        expect(page.locator(".projection")).to_be_visible()
        expect(page.get_by_label("Your question")).to_have_value("What are the holdings?")
        press(page, "Sign out")
        expect(page.get_by_label("Token")).to_be_in_viewport(ratio=1)
        expect(page.locator("article")).to_have_count(0)
        assert page.evaluate("sessionStorage.length") == 0


def test_an_answer_of_which_only_the_text_was_kept_shows_as_text(page, mine):
    with mine() as agent:
        old = Exchange("id", "old", NOW, "Holdings?", f"One.\n{MARKUP}", "answered", 1, 0, 0, 0, 0, False)
        agent.private.conversations.add(replace(old, target=agent.audience.target))
    with serving(mine()) as client:
        page.goto(str(client.base_url))
        press(page, "Conversations")
        page.get_by_role("link", name="Holdings?").click()
        expect(page.locator(".prose p")).to_have_text(["One.", MARKUP])
