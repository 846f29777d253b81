from datetime import date
from decimal import Decimal

from paperfund.fund.market_data import UNCLASSIFIED, Company
from paperfund.market.calendar import Calendar
from paperfund.market.files.source import FileSource
from paperfund.ops.demo_data import BENCHMARK, write_market

FIRST, LAST = date(2021, 1, 1), date(2022, 12, 28)


def test_twenty_stocks_and_the_benchmark_have_a_close_on_exactly_the_trading_days(tmp_path):
    tickers = write_market(tmp_path / "new" / "data")
    assert len(set(tickers)) == 20
    assert BENCHMARK not in tickers
    source = FileSource(tmp_path / "new" / "data")
    trading_days = Calendar("XNYS", FIRST, LAST).days(FIRST, LAST)
    for ticker in [*tickers, BENCHMARK]:
        assert [bar.day for bar in source.bars({ticker: date.min}, date.max)] == trading_days


def test_each_file_has_its_own_tickers_closes(tmp_path):
    write_market(tmp_path)
    bars = FileSource(tmp_path).bars(dict.fromkeys(["AAPL", "XOM", BENCHMARK], date(2022, 12, 27)), LAST)
    assert {bar.ticker: bar.close for bar in bars} == {
        "AAPL": Decimal("125.674"),
        "XOM": Decimal("106.627"),
        BENCHMARK: Decimal("1449.63"),  # 1,000 compounded by the stocks' mean daily return, worked out in pandas
    }


def test_every_stock_has_a_sector_and_the_benchmark_a_name(tmp_path):
    tickers = write_market(tmp_path)
    source = FileSource(tmp_path)
    assert [each.ticker for each in source.companies(tickers) if each.sector != UNCLASSIFIED] == tickers
    assert source.companies([BENCHMARK]) == [Company(BENCHMARK, "Equal-weight basket")]


def test_the_credit_caution_and_licence_travel_with_the_prices(tmp_path):
    write_market(tmp_path)
    notice = (tmp_path / "NOTICE").read_text()
    assert "The skfolio developers" in notice
    assert "solely for testing and example purposes" in notice
    assert "BSD 3-Clause License" in notice
