import json
import shutil
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from paperfund.fund.errors import BadInput
from paperfund.fund.market_data import Company
from paperfund.market.files.source import FileSource
from tests.support.shared import shared_data

OPTIONAL_FILES = ["sectors.csv", "news.jsonl", "fundamentals.csv"]
EVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


def january(day):
    return date(2024, 1, day)


def noon(day):
    return datetime(2024, 1, day, 12, tzinfo=UTC)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "data"
    (folder / "prices").mkdir(parents=True)
    news = [{"ticker": "AAPL", "published": noon(day).isoformat(), "headline": f"Day {day}"} for day in (2, 3, 4)]
    files = {
        "prices/AAPL.csv": "date,close\n2024-01-02,1\n2024-01-03,2\n2024-01-04,3\n",
        "prices/msft.CSV": "date,close\n2024-01-03,4\n2024-01-05,5\n",
        "sectors.csv": "ticker,name,sector\nAAPL,Apple Inc.,Technology\n",
        "news.jsonl": "\n".join(map(json.dumps, news)),
        "fundamentals.csv": "ticker,filed,period_start,period_end,timeframe\n"
        "AAPL,2024-01-03,2023-01-01,2023-12-31,annual\n",
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    return folder


@pytest.fixture
def source(folder):
    return FileSource(folder)


def test_bars_come_after_each_tickers_own_day_and_through_the_last(source):
    bars = source.bars({"MSFT": date.min, "AAPL": january(2), "NONE": date.min}, january(4))
    assert [(bar.ticker, bar.day.day) for bar in bars] == [("AAPL", 3), ("AAPL", 4), ("MSFT", 3)]
    assert source.bars({"AAPL": january(4)}, january(2)) == []


def test_headlines_exclude_the_start_and_include_the_cut_off(source):
    assert [headline.text for headline in source.headlines(["AAPL", "AAPL"], noon(2), noon(3))] == ["Day 3"]
    assert source.headlines(["MSFT"], *EVER) == []


def test_a_filing_is_known_from_the_day_after(source):
    assert source.filings(["AAPL"], january(3)) == []
    assert [filing.filed for filing in source.filings(["AAPL", "MSFT"], january(4))] == [january(3)]


def test_only_known_companies_are_returned(source):
    assert source.companies(["MSFT", "AAPL"]) == [Company("AAPL", "Apple", "Technology")]


def test_tickers_come_back_as_they_were_asked_for(source):
    found = [
        source.bars({"aapl": date.min}, date.max),
        source.headlines(["aapl"], *EVER),
        source.filings(["aapl"], date.max),
        source.companies(["aapl"]),
    ]
    assert [items[0].ticker for items in found] == ["aapl"] * 4


def test_only_prices_are_needed(folder, source):
    for name in OPTIONAL_FILES:
        (folder / name).unlink()
    source.check(["AAPL"], january(3))
    assert source.headlines(["AAPL"], *EVER) == source.filings(["AAPL"], date.max) == []
    assert source.companies(["AAPL"]) == []


def test_nothing_is_read_again_after_the_check(folder, source):
    source.check(["AAPL"], january(3))
    shutil.rmtree(folder)
    assert len(source.bars({"AAPL": date.min}, date.max)) == len(source.headlines(["AAPL"], *EVER)) == 3
    assert len(source.filings(["AAPL"], date.max)) == len(source.companies(["AAPL"])) == 1


def test_a_bad_file_outside_the_universe_is_never_read(folder, source):
    (folder / "prices" / "JUNK.csv").write_text("junk")
    source.check(["AAPL"], january(3))
    with pytest.raises(BadInput, match=r"JUNK\.csv"):
        source.check(["JUNK"], january(3))


def test_a_ticker_cannot_lead_out_of_the_folder(folder, source):
    (folder / "OUTSIDE.csv").write_text("date,close\n2024-01-02,1\n")
    assert source.bars({"../OUTSIDE": date.min}, date.max) == []


@pytest.mark.parametrize("missing", ["", "prices"])
def test_check_names_a_missing_folder(folder, source, missing):
    shutil.rmtree(folder / missing)
    with pytest.raises(BadInput, match="Set path in") as refusal:
        source.check(["AAPL"], january(3))
    assert f"no folder {folder / missing}." in str(refusal.value)


def test_check_names_every_ticker_without_a_file(source):
    with pytest.raises(BadInput, match=r"no price file for APPL \(did you mean AAPL\?\), ZZZ\. Add"):
        source.check(["APPL", "MSFT", "ZZZ"], january(3))


@pytest.mark.parametrize("name", ["prices/AAPL.csv", *OPTIONAL_FILES])
def test_check_reads_every_file(folder, source, name):
    (folder / name).write_text("junk")
    with pytest.raises(BadInput, match=f"{name}, line 1"):
        source.check(["AAPL"], january(3))


def test_check_refuses_a_folder_in_place_of_a_file(folder, source):
    (folder / "prices" / "KO.csv").mkdir()
    with pytest.raises(BadInput, match="is not a file"):
        source.check(["KO"], january(3))


def test_check_refuses_two_files_for_one_ticker(folder, source):
    if (folder / "prices" / "MSFT.csv").exists():
        pytest.skip("this file system ignores letter case")
    (folder / "prices" / "MSFT.csv").write_text("date,close\n")
    with pytest.raises(BadInput, match="differ only in letter case"):
        source.check(["MSFT"], january(3))


def test_check_needs_some_ticker_to_reach_the_day_and_says_where_the_files_stop(source):
    both = ["AAPL", "MSFT"]
    source.check(both, january(2))
    source.check(both, january(5))
    with pytest.raises(BadInput, match=r"end on 2024-01-05\. Add bars"):
        source.check(both, january(8))
    with pytest.raises(BadInput, match=r"begin on 2024-01-02\. Add bars"):
        source.check(both, january(1))


def test_a_stock_may_have_no_bars_yet_but_not_every_stock(folder, source):
    (folder / "prices" / "NEW.csv").write_text("date,close\n")
    source.check(["AAPL", "NEW"], january(3))
    with pytest.raises(BadInput, match="have no rows"):
        source.check(["NEW"], january(3))


@pytest.mark.parametrize("name", ["prices.csv", "prices/all.tsv"])
def test_a_long_file_serves_the_tickers_that_have_no_file_of_their_own(folder, source, name):
    (folder / name).write_text("symbol,date,close\nKO,2024-01-03,60\npg,2024-01-03,150\nAAPL,2024-01-03,99\n")
    source.check(["AAPL", "KO", "PG"], january(3))
    bars = source.bars(dict.fromkeys(["AAPL", "KO", "PG"], january(2)), january(3))
    assert [(bar.ticker, bar.close) for bar in bars] == [("AAPL", 2), ("KO", 60), ("PG", 150)]


def test_a_long_file_needs_no_prices_folder(folder, source):
    shutil.rmtree(folder / "prices")
    (folder / "prices.csv").write_text("ticker,date,close\nKO,2024-01-03,60\n")
    assert [bar.close for bar in source.bars({"KO": date.min}, date.max)] == [60]


def test_a_long_file_that_cannot_be_read_is_named(folder, source):
    (folder / "prices.csv").write_text("ticker,date,close\nKO,2024-01-03\n")
    with pytest.raises(BadInput, match=r"no price file for KO.*prices\.csv, line 2"):
        source.check(["KO"], january(3))


@pytest.mark.parametrize("names", [("prices/KO.csv", "prices/ko.us.txt"), ("prices.csv", "prices/more.csv")])
def test_either_of_two_files_serves_a_ticker_but_not_both(folder, names):
    for name in names:
        (folder / name).write_text("ticker,date,close\nKO.US,2024-01-03,60\n")
    with pytest.raises(BadInput, match=r"two files for the same|both have prices for KO"):
        FileSource(folder).check(["KO"], january(3))
    (folder / names[0]).unlink()
    assert [bar.close for bar in FileSource(folder).bars({"KO": date.min}, date.max)] == [60]


def test_only_the_ticker_in_another_currency_is_refused(folder):
    (folder / "prices.csv").write_text("ticker,date,close\nRY,2024-01-03,$60\nVOD.L,2024-01-03,70p\n")
    FileSource(folder, "CAD").check(["RY"], january(3))
    FileSource(folder, "GBP").check(["VOD.L"], january(3))
    with pytest.raises(BadInput, match=r"line 3: VOD\.L is priced in p, but the fund is in USD"):
        FileSource(folder).check(["RY", "VOD.L"], january(3))


def test_the_news_may_be_a_table(folder, source):
    (folder / "news.jsonl").unlink()
    (folder / "news.csv").write_text("ticker;date;title\nAAPL;2024-01-02;Up\n")
    assert [headline.text for headline in source.headlines(["AAPL"], *EVER)] == ["Up"]


def test_real_market_data_is_read_whole():
    folder = shared_data("market")
    tickers = [path.stem for path in (folder / "prices").iterdir()]
    source = FileSource(folder)
    source.check(tickers, date(2024, 6, 10))
    assert len(source.bars(dict.fromkeys(tickers, date.min), date.max)) == 49 * 1735
    assert len(source.headlines(tickers, *EVER)) == 20_803
    assert len(source.filings(tickers, date.max)) == 485
    assert len(source.companies(tickers)) == 48
    (split_day,) = source.bars({"NVDA": date(2024, 6, 7)}, date(2024, 6, 10))
    assert split_day.open == Decimal("120.37")
    assert split_day.split == 10
