import json
import logging
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.market_data import UNCLASSIFIED, Bar, Company, Headline
from paperfund.market.calendar import Calendar
from paperfund.market.edgar.client import Edgar
from paperfund.market.yahoo.source import YahooSource
from tests.support.fake_edgar import INDEX, FakeEdgar, company_facts
from tests.support.fake_yahoo import BROKEN, LIMITED, UNREACHABLE, FakeYahoo
from tests.support.funds import flat
from tests.support.shared import shared_data

EVENING = datetime(2024, 6, 12, 22, tzinfo=UTC)
RECORDED_AT = datetime(2025, 10, 30, 2, tzinfo=UTC)
TODAY = EVENING.date()
FAILED, IS_LIMITING = "The request to Yahoo failed.", "Yahoo is limiting requests."
SPLIT = {"open": 12.1, "close": 12.2, "split": 10}
NOTHING = {"open": None, "close": None, "volume": None}


@pytest.fixture
def yahoo():
    with FakeYahoo({"AAA": flat(120.37), "BBB": flat(50)}, EVENING) as fake:
        yield fake


def source_of(yahoo, currency="USD", companies=None, edgar=None, exchange="XNYS"):
    calendar = Calendar(exchange, yahoo.now.date(), yahoo.now.date())
    return YahooSource(calendar, currency, lambda: yahoo.now, companies=companies or {}, edgar=edgar)


def june(day):
    return date(2024, 6, day)


def june_bars(source, ticker="AAA"):
    return {bar.day.day: bar for bar in source.bars({ticker: date(2024, 5, 31)}, june(30))}


def changed(bars, **on):
    return bars | {(day := f"2024-06-{name[1:]}"): bars[day] | change for name, change in on.items()}


def week_of_news(source, now, tickers=("AAA",)):
    return source.headlines(tickers, now - timedelta(days=7), now)


def test_bars_come_by_ticker_and_day_within_the_span(yahoo):
    bars = source_of(yahoo).bars({"BBB": june(10), "AAA": june(7)}, june(11))
    assert [(bar.ticker, bar.day.day) for bar in bars] == [("AAA", 10), ("AAA", 11), ("BBB", 11)]
    assert bars[0] == Bar("AAA", june(10), Decimal("120.37"), Decimal("120.37"), volume=10**7)


def test_a_split_after_the_span_is_undone(yahoo):
    yahoo.bars["AAA"] = flat(120.37, _2024_06_05={"dividend": 0.1455}, _2024_06_10=SPLIT)
    [bar] = source_of(yahoo).bars({"AAA": june(4)}, june(5))
    assert bar.close == Decimal("120.37")
    assert bar.dividend == Decimal("0.1455")
    assert bar.volume == 10**7


def test_a_reverse_split_by_three_loses_no_share(yahoo):
    yahoo.bars["AAA"] = flat(1.37, _2024_06_10={"open": 4.11, "close": 4.11, "split": 1 / 3})
    bars = june_bars(source_of(yahoo))
    assert bars[7].close == Decimal("1.37")
    assert int(300 * bars[10].split) == 100


@pytest.mark.parametrize(("hour", "minute", "last"), [(15, 0, 11), (20, 29, 11), (20, 30, 12)])
def test_a_bar_is_final_only_some_time_after_the_close(yahoo, hour, minute, last):
    yahoo.now = EVENING.replace(hour=hour, minute=minute)
    assert max(june_bars(source_of(yahoo))) == last


def test_an_unfinished_bar_still_tells_of_its_split_and_is_fetched_again_once_final(yahoo):
    yahoo.bars["AAA"] = flat(120.37, _2024_06_12=SPLIT)
    yahoo.now = EVENING.replace(hour=15)
    source = source_of(yahoo)
    assert june_bars(source)[11].close == Decimal("120.37")
    yahoo.now = EVENING
    assert june_bars(source)[12].close == Decimal("12.2")


def test_a_row_with_no_close_hands_its_actions_to_the_next(yahoo):
    bars = flat(120.37, _2024_06_10=SPLIT)
    yahoo.bars["AAA"] = changed(bars, _07=NOTHING | {"dividend": 0.5}, _10=NOTHING)
    bars = june_bars(source_of(yahoo))
    assert list(bars)[-3:] == [6, 11, 12]
    assert bars[6].close == Decimal("120.37")
    assert bars[11].split == 10
    assert bars[11].dividend == Decimal("0.05")


def test_a_split_on_a_last_row_with_no_close_is_undone(yahoo):
    yahoo.bars["AAA"] = changed(flat(120.37), _12=NOTHING | {"split": 10})
    bars = june_bars(source_of(yahoo))
    assert max(bars) == 11
    assert bars[11].close == Decimal("120.37")


def test_impossible_prices_are_passed_on_and_absent_ones_are_not_zero(yahoo):
    yahoo.bars["AAA"] = changed(flat(), _05={"close": 0}, _06={"close": -3}, _07={"open": None, "volume": None})
    bars = june_bars(source_of(yahoo))
    assert bars[5].close == 0
    assert bars[6].close == -3
    assert bars[7].open is None
    assert bars[7].volume is None


@pytest.mark.parametrize(
    ("quoted_in", "currency", "per_unit"),
    [("GBp", "GBP", 100), ("ZAc", "ZAR", 100), ("ILA", "ILS", 100), ("GBP", "GBP", 1)],
)
def test_hundredths_are_converted(yahoo, quoted_in, currency, per_unit):
    yahoo.bars["AAA"] = flat(120.37, _2024_06_05={"dividend": 3.9, "high": 121, "low": 119}, _2024_06_10=SPLIT)
    yahoo.currencies["AAA"] = quoted_in
    bar = june_bars(source_of(yahoo, currency))[5]
    amounts = [amount * per_unit for amount in (bar.open, bar.high, bar.low, bar.close, bar.dividend)]
    assert amounts == [Decimal("120.37"), 121, 119, Decimal("120.37"), Decimal("3.9")]


def test_a_dividend_is_read_in_its_own_unit_and_flagged_if_foreign(yahoo):
    paid = {f"_0{day}": {"dividend": 2, "paid_in": unit} for day, unit in enumerate(("GBp", "GBP", "USD", None), 3)}
    yahoo.bars["AAA"], yahoo.currencies["AAA"] = changed(flat(), **paid), "GBp"
    source = source_of(yahoo, "GBP")
    bars = june_bars(source)
    assert [bars[day].dividend for day in (3, 4, 5, 6)] == [Decimal("0.02"), 2, 0, Decimal("0.02")]
    assert [(flag.day.day, flag.doubt, "2.0 USD" in flag.problem) for flag in source.flags] == [(5, 2, True)]


def test_a_ticker_is_fetched_again_only_for_earlier_days(yahoo):
    source = source_of(yahoo)
    for days_back in (1, 60, 30):
        source.bars(dict.fromkeys(("AAA", "BBB"), TODAY - timedelta(days=days_back)), TODAY)
    assert yahoo.asked("chart") == ["AAA", "BBB"]
    assert len(yahoo.asked("cookie")) <= 1
    starts = [int(query["period1"]) for kind, _, query in yahoo.requests if kind == "chart"]
    assert min(starts) > (EVENING - timedelta(days=120)).timestamp()
    source.bars({"AAA": date(2023, 1, 1)}, TODAY)
    assert yahoo.asked("chart") == ["AAA", "AAA", "BBB"]


def test_no_such_ticker_no_bar_and_a_failure_are_told_apart(yahoo):
    yahoo.bars |= {"QUIET": {}, "EURO": flat()}
    yahoo.currencies["EURO"] = "EUR"
    yahoo.fail(BROKEN, ticker="BBB")
    source = source_of(yahoo)
    bars = source.bars(dict.fromkeys(("AAA", "BBB", "QUIET", "EURO", "NOPE"), june(11)), TODAY)
    assert [bar.ticker for bar in bars] == ["AAA"]
    assert source.problems == {
        "BBB": FAILED,
        "EURO": "Yahoo quotes it in EUR, not USD.",
        "NOPE": "Yahoo has no such ticker.",
    }


def test_a_ticker_that_yahoo_keeps_only_the_shell_of_is_unknown(yahoo):
    yahoo.bars["GONE"], yahoo.currencies["GONE"] = {}, None
    source = source_of(yahoo)
    assert june_bars(source, "GONE") == {}
    assert source.problems == {"GONE": "Yahoo has no such ticker."}


@pytest.mark.parametrize(
    "reply",
    [
        UNREACHABLE,
        BROKEN,
        (200, ""),
        (200, {}),
        (200, {"chart": {"result": [], "error": None}}),
        (401, {"finance": {"result": None, "error": {"code": "Unauthorized", "description": "Invalid Crumb"}}}),
        (503, "<html>Will be right back</html>"),
    ],
)
def test_a_failure_is_retried_quietly_and_then_remembered(yahoo, reply, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    yahoo.fail(reply)
    source = source_of(yahoo)
    assert june_bars(source) == june_bars(source) == {}
    assert source.problems == {"AAA": FAILED}
    assert yahoo.waits == [1, 4]
    assert "secret" not in caplog.text
    assert capfd.readouterr() == ("", "")


def test_a_limit_is_waited_out(yahoo):
    yahoo.fail(LIMITED, "chart", times=4)  # yfinance itself asks twice
    source = source_of(yahoo)
    assert max(june_bars(source)) == 12
    assert source.problems == {}
    assert yahoo.waits == [10, 30]


@pytest.mark.parametrize(("reply", "problem"), [(LIMITED, IS_LIMITING), (UNREACHABLE, FAILED)])
def test_when_yahoo_is_down_the_rest_are_given_up(yahoo, reply, problem):
    tickers = [f"T{number}" for number in range(1000)]
    yahoo.fail(reply)
    source = source_of(yahoo)
    assert source.bars(dict.fromkeys(tickers, june(1)), TODAY) == source.companies(tickers) == []
    assert source.problems == dict.fromkeys(tickers, problem)
    assert len(set(yahoo.asked("chart"))) <= 12
    assert not yahoo.asked("profile")


def test_unknown_tickers_are_not_taken_for_an_outage(yahoo):
    after = dict.fromkeys([*(f"T{number}" for number in range(20)), "AAA"], june(11))
    assert [bar.ticker for bar in source_of(yahoo).bars(after, TODAY)] == ["AAA"]
    assert not yahoo.waits


def test_check_names_unknown_and_foreign_tickers(yahoo):
    yahoo.currencies["BBB"] = "GBp"
    with pytest.raises(BadInput, match=r"no ticker NOPE\..* in USD, but Yahoo quotes BBB \(GBP\)"):
        source_of(yahoo).check(["AAA", "BBB", "NOPE"], TODAY)


def test_check_skips_known_tickers_and_fetches_a_new_one_for_good(yahoo):
    source = source_of(yahoo)
    source.check(["AAA", "DROPPED"], TODAY, known={"DROPPED"})
    assert source.bars({"AAA": TODAY - timedelta(days=2 * 366)}, TODAY)
    assert yahoo.asked("chart") == ["AAA"]


def test_check_does_not_blame_the_user_for_an_outage(yahoo):
    yahoo.fail(UNREACHABLE)
    with pytest.raises(FundError, match=r"Could not look up AAA\. The request to Yahoo failed") as raised:
        source_of(yahoo).check(["AAA"], TODAY)
    assert not isinstance(raised.value, BadInput)


def test_only_companies_that_are_not_stored_are_asked_for(yahoo):
    stored = Company("BBB", "Birchwood", "Energy")
    yahoo.bars["SPY"] = flat()
    yahoo.profiles = {"AAA": ("The Alder\nCompany, Inc.", "Consumer Cyclical"), "SPY": ("S&P 500 Trust", None)}
    source = source_of(yahoo, companies={"BBB": stored})
    expected = [Company("AAA", "Alder", "Consumer Cyclical"), stored, Company("SPY", "S&P 500 Trust", UNCLASSIFIED)]
    assert source.companies(["SPY", "BBB", "AAA"]) == source.companies(["AAA", "BBB", "SPY"]) == expected
    assert yahoo.asked("profile") == ["AAA", "SPY"]


def test_headlines_are_single_clean_lines_in_order_without_repeats(yahoo):
    yahoo.news["AAA"] = [
        {"title": "ALDER RISES", "pubDate": "2024-06-12T15:00:00Z"},
        {"title": "Alder\x1b\r\n\u202erises ", "pubDate": "2024-06-12T14:00:00Z", "provider": {"displayName": "Wire"}},
        {"title": "Results", "pubDate": "2024-06-11T09:00:00Z", "summary": "12345 " * 100},
        {"title": "Stale", "pubDate": "2024-05-01T09:00:00Z"},
        {"title": "After the cut-off", "pubDate": "2024-06-12T21:30:00Z"},
        {"title": "Undated", "pubDate": ""},
        {"title": None, "pubDate": "2024-06-12T09:00:00Z"},
    ]
    source, cutoff = source_of(yahoo), EVENING.replace(hour=21)
    assert week_of_news(source, cutoff) == [
        Headline("AAA", datetime(2024, 6, 11, 9, tzinfo=UTC), "Results", " ".join(["12345"] * 66) + "…"),
        Headline("AAA", datetime(2024, 6, 12, 14, tzinfo=UTC), "Alder rises", publisher="Wire"),
    ]
    assert len(week_of_news(source, EVENING)) == 3
    assert yahoo.asked("news") == ["AAA"]


def test_news_is_not_asked_for_a_past_day(yahoo):
    assert week_of_news(source_of(yahoo), EVENING - timedelta(days=1)) == yahoo.requests == []


def test_failures_of_news_and_names_leave_prices_alone(yahoo):
    tickers = ["AAA", *(f"T{number}" for number in range(20))]
    yahoo.fail(LIMITED, "news")
    yahoo.fail(UNREACHABLE, "profile")
    source = source_of(yahoo)
    assert week_of_news(source, EVENING, tickers) == source.companies(tickers) == []
    assert max(june_bars(source)) == 12
    assert source.problems == {"news": f"No news came for 21 of 21 tickers. {IS_LIMITING}"}


def test_filings_are_for_stocks_of_a_dollar_fund(yahoo):
    facts = company_facts(("Revenues", "2024-01-01", "2024-03-31", 5, "10-Q", "2024-05-01"))
    yahoo.funds.add("BBB")
    with FakeEdgar({"AAA": facts, "BBB": facts}) as sec:
        edgar = Edgar("me@example.com", sec.url)
        assert [filing.ticker for filing in source_of(yahoo, edgar=edgar).filings(["AAA", "BBB"], TODAY)] == ["AAA"]
        yahoo.currencies["AAA"] = "EUR"
        assert source_of(yahoo, "EUR", edgar=edgar).filings(["AAA"], TODAY) == []
    assert source_of(yahoo).filings(["AAA"], TODAY) == []


def test_a_failure_of_filings_is_a_problem_and_no_error(yahoo):
    with FakeEdgar({}) as sec:
        sec.replies[INDEX] = (500, "")
        source = source_of(yahoo, edgar=Edgar("me@example.com", sec.url))
        assert source.filings(["AAA"], TODAY) == []
    assert source.problems == {"filings": "A request to the SEC failed, so some reports may be missing."}


def recording(name):
    return json.loads(shared_data(f"yahoo/{name}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("ticker", "currency", "exchange", "count", "close", "dividends"),
    [
        ("AAPL", "USD", "XNYS", 127, "269.7", ["0.26", "0.26"]),
        ("MSFT", "USD", "XNYS", 127, "541.55", ["0.83", "0.83"]),
        ("GS2C.DE", "EUR", "XETR", 5, "19.948", []),
    ],
)
def test_recorded_charts(yahoo, ticker, currency, exchange, count, close, dividends):
    yahoo.now, yahoo.recorded[ticker] = RECORDED_AT, recording(f"history_chart_{ticker}")
    bars = source_of(yahoo, currency, exchange=exchange).bars({ticker: date(2025, 4, 1)}, date(2025, 10, 29))
    assert len(bars) == count
    assert bars[-1].day == date(2025, 10, 29)
    assert str(bars[-1].close) == close
    assert [str(bar.dividend) for bar in bars if bar.dividend] == dividends


def test_recorded_news(yahoo):
    # Recorded from an endpoint since retired, so the stories are served in the envelope of the present one.
    stream = recording("news_latestNews_AAPL")["data"]["tickerStream"]["stream"]
    yahoo.now, yahoo.news["AAPL"] = RECORDED_AT, [item["content"] for item in stream]
    headlines = week_of_news(source_of(yahoo), RECORDED_AT, ["AAPL"])
    assert len(headlines) == 10
    assert headlines[0].text == "Big Tech's earnings will focus on AI and iPhones"
    assert headlines[0].published == datetime(2025, 10, 28, 12, 57, 17, tzinfo=UTC)
    assert all(headline.publisher for headline in headlines)
