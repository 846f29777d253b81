from datetime import UTC, datetime, timedelta

import pytest

from paperfund.fund.analysis.news import stories, tickers_per_headline
from paperfund.fund.market_data import Company, Headline
from paperfund.market.files.source import FileSource
from tests.support.shared import shared_data

ALDER, SINCE = Company("AAA", "Alder Group Inc."), datetime(2024, 6, 3, 20, tzinfo=UTC)


def ranked(*items, others=()):
    """Each item is the hours since the last decision, and a headline."""
    own = [Headline("AAA", SINCE + timedelta(hours=hours), text) for hours, text in items]
    found = stories(ALDER, own, tickers_per_headline([*own, *others]), SINCE)
    return [(story.headline.text, story.is_new) for story in found]


def test_an_event_outranks_later_opinion():
    probe, opinion = "Alder faces a criminal probe", "Should I buy Alder now?"
    assert ranked((-30, probe), (5, opinion)) == [(probe, False), (opinion, True)]


def test_a_repeat_is_dropped_and_does_not_make_a_story_new():
    first = "Alder recalls faulty garden heaters"
    assert ranked((-1, first), (2, "Faulty garden heaters pulled by Alder")) == [(first, False)]


@pytest.mark.parametrize(
    "filler",
    [
        "3 Dividend Stocks, Alder Among Them",
        "Oak Global Fund Q1 2024 Commentary",
        "Alder stock underperforms Monday when compared to competitors",
        "Birchwood opens a mill",
    ],
)
def test_filler_and_news_of_others_are_dropped(filler):
    assert ranked((1, "Alder opens an office"), (2, filler)) == [("Alder opens an office", True)]


def test_a_reversal_is_no_repeat():
    raises, suspends = (f"Alder {verb} full-year earnings guidance" for verb in ("raises", "suspends"))
    assert ranked((-90, raises), (1, suspends)) == [(suspends, True), (raises, False)]


@pytest.mark.parametrize("event", ["Alder tops Dow losers after probe report", "Alder CEO resigns; law firm hired"])
def test_an_event_is_no_filler(event):
    assert ranked((1, event)) == [(event, True)]


def test_a_headline_filed_under_many_tickers_is_dropped():
    others = [Headline(ticker, SINCE, "Markets wobble") for ticker in ("B", "C", "D")]
    assert ranked((1, "Markets wobble"), others=others) == []


def test_unitedhealths_probe_leads_on_the_day_after_it_broke():
    source, close = FileSource(shared_data("market")), datetime(2025, 5, 15, 20, tzinfo=UTC)
    (company,), news = source.companies(["UNH"]), source.headlines(["UNH"], close - timedelta(days=7), close)
    best = stories(company, news, tickers_per_headline(news), close - timedelta(days=1))[0]
    assert "criminal" in best.headline.text.lower()
    assert best.is_new
