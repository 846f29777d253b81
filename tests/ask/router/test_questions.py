"""With no model, a question is answered rightly or not at all."""

from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from paperfund.ask.router.dates import take_dates
from paperfund.ask.router.intents import intents
from paperfund.ask.router.parsing import Known
from paperfund.ask.router.plans import EXAMPLES, PlanThread, read_plan
from paperfund.ask.router.readings import read
from paperfund.ask.router.words import Remainder
from paperfund.ask.setup import Options, open_agent
from paperfund.ask.topics import PortfolioOptions
from tests.support.funds import paperfund
from tests.support.shared import shared_data

MINE = Path(__file__).parents[2] / "household/portfolio/cases/real-prices/mine.csv"
KNOWN = Known({"AAA": "Alder Inc."}, ["Main"], date(2025, 11, 28), "USD")
TOOLS = {intent.tool for intent in intents()} | EXAMPLES.keys()


def clock():
    return datetime(2026, 12, 29, tzinfo=UTC)


def last_answer(options, conversation):
    with open_agent(options, clock) as agent:
        return [agent.ask(question, conversation) for question in conversation.split(" | ")][-1]


@pytest.mark.parametrize(
    ("conversation", "words"),
    [
        ("Is 180k in Seattle a raise on 140k in Austin?", "$9,038"),
        ("I make 100k, what is my monthly take home pay?", "The monthly take home pay is $6,598.33."),
        ("Tax on 100k | And 2025?", "Federal income tax for 2025 is $13,449."),
        ("What's the tax on 100k for a couple?", "Federal income tax for 2026 is $7,640."),
        ("We make 200k, what is our tax?", "the filing status?"),
        ("How much tax on a 20k gain? I earn 90k", "The tax on gains is $3,000.00."),
        (
            "I'm 40, have 150k of savings, save 18k a year and spend 60k a year. When can I retire?",
            "You could retire at 71 in the middle case, at 64 in the high case and at 82 in the low case.",
        ),
    ],
)
def test_plans(conversation, words):
    assert words in last_answer(Options(), conversation).paragraphs[0].text


@pytest.mark.parametrize(
    ("conversation", "words"),
    [
        ("Did I beat the S&P 500 in 2024?", "trailed SPY in 2024: its time-weighted return is +18.7%, against +24.9%"),
        ("Did I beat the S&P 500 in 2024? | How much tax would I owe if I sold all my Microsoft?", "as the wages?"),
        ("How much tax would I owe if I sold all my Microsoft? | 140k", "by $1,002, on a taxable gain of $6,681"),
        ("What's in my Roth?", "has 1 holding, and is worth $27,335.60"),
        ("What's in my Roth? | How much is it worth?", "The Roth IRA account is worth $27,335.60"),
        ("Which of my stocks has lost me the most money?", "NKE did worst since the start: it lost $2,866.80"),
        ("Which of my stocks has lost me the most money? | When did I buy it?", "2023-06-15: buy 60 NKE"),
        ("What was my portfolio worth at the end of 2024?", "$66,578.40 on 2024-12-31"),
        ("Dividends since 2024?", "Dividends since 2024-01-01: $50.40"),
        ("Dividends in May and June 2025", "Dividends in May 2025: $13.00"),
        ("What percent of my portfolio is in my Roth?", "35.0% of the portfolio"),
        ("What are my bottom 3 stocks?", "NKE did worst"),
        ("I make 100k. Tax if I sell 10 shares of NVDA? | And Microsoft?", "Selling 30 MSFT"),
        ("Dividends since 2024? | In March 2025?", "Dividends in March 2025: $0.00"),
    ],
)
def test_a_portfolio(conversation, words):
    answer = last_answer(Options(portfolio=PortfolioOptions([str(MINE)], shared_data("market"))), conversation)
    assert words in answer.paragraphs[0].text
    assert not any("Confidence is low" in warning for warning in answer.warnings)


@pytest.mark.parametrize(
    ("conversation", "reading"),
    [
        ("What did it hold on 2022-06-01?", "Holdings · 2022-06-01"),
        ("What did it hold on 2022-06-01? | How did the fund do in March?", "Result · March 2022"),
        ("Why did it sell Exxon? | When did it buy it?", "Purchases and their reasons · XOM · since the start"),
        (
            "Why did it sell Exxon? | When did it buy it? | How much did we make on it?",
            "Result · XOM · since the start",
        ),
        ("Which sector made us the most money?", "Best sector · since the start"),
        ("How come we sold Exxon?", "Sales and their reasons · XOM · since the start"),
        ("why was xom sold", "Sales and their reasons · XOM · since the start"),
        ("What stocks do we have right now?", "Holdings"),
        ("Is this a fluke?", "Luck"),
    ],
)
def test_the_demo(demo, conversation, reading):
    answer = last_answer(Options(demo), conversation)
    assert answer.reading == reading
    assert answer.status == "answered"


def test_a_stocks_result_in_the_fund_is_the_scorecards(demo):
    (chevron,) = (
        each for each in paperfund("score", "--fund", demo, "--json").json["contributions"] if each["ticker"] == "CVX"
    )
    answer = last_answer(Options(demo), "How much did the fund make on Chevron?")
    assert f"gained ${float(chevron['gain']):,.2f} since the start" in answer.text


def test_a_house_is_answered_from_its_record(home):
    paperfund("property", "add", "Home", "--value", "450k", "--mortgage", "200k")
    options = Options(home.folder, PortfolioOptions([str(home.folder / "mine.json")]))
    assert last_answer(options, "What is my house worth?").text.startswith("Home: the property value is $450,000.00.")
    assert last_answer(options, "What are my debts?").text == "The total debt is $200,000.00."


@pytest.mark.parametrize(
    ("conversation", "word"),
    [
        ("What is my return excluding Alder?", "excluding"),
        ("Dividends before 2024?", "before"),
        ("Dividends up to 2024?", "2024"),
        ("What is my average monthly dividend?", "average"),
        ("Which stocks have not paid dividends?", "not"),
        ("How is Tesla doing?", "Tesla"),
        ("Dividends on 03/04/2024?", "03"),
        ("I make 140k in California. What is my take-home pay?", "California"),
        ("I am self-employed and make 90k. My tax?", "self-employed"),
        ("How is Tesla doing? | What is it worth?", None),
        ("What is my house worth? | How has it done?", None),
        ("What was my best month?", "month"),
        ("We each make 90k. What's our tax?", "each"),
        ("How much do I need to earn to take home 100k?", "need"),
        ("I make 100k in Denver and got an offer for 20k more in Seattle", "more"),
        ("How much did I contribute in 2024?", "contribute"),
        ("May I see my dividends?", "May"),
        ("What did the fund do today?", None),
        ("What was my best month? | worst?", None),
        ("What was my best month? | Which was the worst?", None),
        ("How is Tesla doing? | dividends?", None),
        ("How much has it spent?", None),
    ],
)
def test_what_is_not_placed_is_not_answered(home, conversation, word):
    answer = last_answer(Options(home.folder, PortfolioOptions([str(home.folder / "mine.json")])), conversation)
    assert answer.status == "unanswered"
    assert answer.tools == []
    assert answer.confidence == 0
    assert (f"“{word}”" if word else "could not tell") in answer.text
    assert "--model" in answer.text
    assert answer.suggestions


@pytest.mark.parametrize("intent", [each for each in intents() if each.example], ids=lambda each: each.name)
def test_each_suggestion_is_read_as_what_it_stands_for(intent):
    (part,) = read(intent.example.format(stock="AAA"), KNOWN, {intent.tool}, None)
    assert part.intent.name == intent.name


@pytest.mark.parametrize("name", EXAMPLES)
def test_so_is_each_calculators(name):
    reading = read_plan(EXAMPLES[name].format(stock="AAA"), KNOWN, TOOLS, PlanThread())
    assert [call.tool for call in reading.calls] == [name]


@pytest.mark.parametrize(
    ("words", "period", "day"),
    [
        ("in March", "2025-03", None),
        ("in December", "2024-12", None),
        ("last month", "2025-10", None),
        ("in Q2 2024", "2024-04-01..2024-06-30", None),
        ("over the last 3 months", "2025-08-29..", None),
        ("from March to June 2024", "2024-03-01..2024-06-30", None),
        ("on June 3rd, 2024", "2024-06-03", "2024-06-03"),
        ("on 3 March", "2025-03-03", "2025-03-03"),
        ("Dec 5th", "2024-12-05", "2024-12-05"),
        ("at the end of last year", None, "2024-12-31"),
        ("at the start of 2025", None, "2024-12-31"),
    ],
)
def test_dates(words, period, day):
    rest = Remainder(words)
    (when,) = take_dates(rest, KNOWN.today, None)
    assert when.period == period
    assert when.day == (day and date.fromisoformat(day))
    assert rest.words() == []
