import json

import pytest

from paperfund.fund.errors import BadInput
from paperfund.market.files.news import read_news


def item(**changes):
    return json.dumps({"ticker": "A", "published": "2024-01-02T15:00:00Z", "headline": "Up"} | changes)


@pytest.fixture
def read(tmp_path):
    def write_and_read(*lines):
        path = tmp_path / "news.jsonl"
        path.write_text("\n".join(lines), encoding="utf-8")
        return read_news(path)

    return write_and_read


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2024-01-02T15:00:00Z", "2024-01-02T15:00:00+00:00"),
        ("2024-01-02 21:30:00-05:00", "2024-01-03T02:30:00+00:00"),
        ("2024-01-02", "2024-01-02T23:59:59.999999+00:00"),
        (1704207600, "2024-01-02T15:00:00+00:00"),
        (1704207600000, "2024-01-02T15:00:00+00:00"),
        ("Tue, 02 Jan 2024 15:00:00 GMT", "2024-01-02T15:00:00+00:00"),
        ("January 2, 2024 at 12:30 AM EST", "2024-01-02T05:30:00+00:00"),
        ("20240102", "2024-01-02T23:59:59.999999+00:00"),
    ],
)
def test_times_are_utc_and_a_date_alone_is_the_end_of_its_day(read, written, expected):
    assert read(item(published=written))["A"][0].published.isoformat() == expected


def test_text_becomes_one_visible_line(read):
    dirty = " \x1b[31mCafe\u0301\x1b[0m\n\tsales\x00 \u202erise\ud800\u00a0again\u200b "
    (headline,) = read(item(headline=dirty, summary=dirty, source=dirty))["A"]
    assert headline.text == headline.summary == headline.publisher == "Café sales rise again"


def test_a_unicode_line_separator_does_not_end_a_line(read):
    assert read(item().replace("Up", "Up\u2028again"))["A"][0].text == "Up again"


def test_null_and_nan_are_no_text_and_a_ticker_may_be_a_number(read):
    (headline,) = read(item(ticker=7203, summary=None, source=float("nan"), extra=[1]))["7203"]
    assert headline.summary == ""
    assert headline.publisher == ""


def test_repeats_are_dropped_and_the_order_of_lines_does_not_matter(read):
    lines = [item(source="x"), item(source="y"), "", item(headline="Before", published="2024-01-01")]
    assert [headline.text for headline in read(*lines)["A"]] == ["Before", "Up"]
    assert read(*lines) == read(*reversed(lines))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (item(published="2024-01-02T16:30:00"), "no time zone"),
        (item(published="yesterday"), "not a date"),
        (item(published="2024-01-02T25:00:00Z"), "not a real date or time"),
        (item(headline=None), "headline is missing"),
        (item(headline="\u200b"), "no visible text"),
        (item(ticker=["A", "B"]), "ticker is not text"),
        (item()[:-1], "not a JSON object"),
        ("[1, 2]", "not a JSON object"),
        pytest.param("[" * 100_000, "not a JSON object", id="deep nesting"),
    ],
)
def test_a_bad_line_is_refused_by_number(read, line, cause):
    with pytest.raises(BadInput, match=rf"news\.jsonl, line 2: .*{cause}"):
        read(item(), line)


FIRST, SECOND = item(headline="Up, ] again"), item(ticker="B")


@pytest.mark.parametrize(
    "lines",
    [
        [f"[{FIRST},", f"{SECOND},]"],
        [json.dumps([json.loads(FIRST), json.loads(SECOND)], indent=2)],
        ["```json", "// exported", FIRST[:-1] + ", }", SECOND, "```"],
        [FIRST, SECOND.replace("headline", "Headline")],
        [line.replace("headline", "title").replace("ticker", "symbol") for line in (FIRST, SECOND)],
    ],
)
def test_other_ways_to_save_the_news_give_the_same_headlines(read, lines):
    assert read(*lines) == read(FIRST, SECOND)
