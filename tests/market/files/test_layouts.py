"""Vendors' layouts, each of which adjusts its figures in its own way."""

import json
from datetime import date
from decimal import Decimal

import pytest

from paperfund.fund.errors import BadInput
from paperfund.market.files.prices import PriceFile
from tests.support.shared import shared_data

AS_TRADED = [(2, 100, 500, 1, 1), (3, 26, 4000, 0, 4)]
OPENS = [1704150000, 1704236400]  # 2 and 3 January in Sydney, a day earlier in UTC


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, ticker="A"):
        path = tmp_path / "download"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        bars = PriceFile(path).history(ticker).bars
        return [(bar.day.day, bar.close, bar.volume, bar.dividend, bar.split) for bar in bars]

    return write_and_read


def chart(**meta):
    result = {
        "meta": {"symbol": "A", "currency": "AUD", "exchangeTimezoneName": "Australia/Sydney"} | meta,
        "timestamp": OPENS,
        "indicators": {"quote": [{"close": [25, 26], "volume": [2000, 4000]}]},
        "events": {
            "dividends": {"x": {"date": OPENS[0], "amount": 0.25}},
            "splits": {"x": {"date": OPENS[1], "numerator": 4.0, "denominator": 1.0}},
        },
    }
    return {"chart": {"result": [result]}}


@pytest.mark.parametrize(
    "content",
    [
        "Date,Close,Adj Close,Volume,Dividends,Stock Splits\n2024-01-02,25,24,2000,0.25,0\n2024-01-03,26,26,4000,0,4",
        "timestamp,close,adjusted_close,volume,dividend_amount,split_coefficient\n"
        "2024-01-02,100,25,500,1,1\n2024-01-03,26,26,4000,0,4",
        chart(),
    ],
    ids=["yfinance", "alpha vantage", "yahoo chart"],
)
def test_a_split_and_a_dividend_count_once(read, content):
    assert read(content) == AS_TRADED


def test_dividends_that_are_in_the_prices_are_taken_out_and_paid(read):
    content = "Date,Close,Volume,Dividends,Stock Splits\n2024-01-02,24.75,2000,0,0\n2024-01-03,26,4000,0.25,4"
    assert read(content) == [(2, 100, 500, 0, 1), (3, 26, 4000, Decimal("0.25"), 4)]


def test_an_adjusted_close_alone_gets_no_actions(read):
    assert read("Date,Adj Close,Dividends,Stock Splits\n2024-01-02,25,0.25,4") == [(2, 25, None, 0, 1)]


def test_a_chart_saved_during_the_session_loses_its_unfinished_bar_but_not_that_days_split(read):
    session = {"regular": {"start": OPENS[1], "end": OPENS[1] + 21_600}}
    assert read(chart(currentTradingPeriod=session, regularMarketTime=OPENS[1] + 60)) == AS_TRADED[:1]


@pytest.mark.parametrize("reply", [chart(dataGranularity="1wk"), {"chart": {"result": None}}, {"Note": "Slow down"}])
def test_a_reply_without_daily_prices_is_refused(read, reply):
    with pytest.raises(BadInput, match="without daily prices"):
        read(reply)


@pytest.mark.parametrize(
    "content",
    [
        "Price,Close,Close,Volume,Volume\nTicker,B,A,B,A\nDate,,,,\n2024-01-02,9,7,1,5",
        "Ticker,B,B,A,A\nPrice,Close,Volume,Close,Volume\nDate,,,,\n2024-01-02,9,1,7,5",
        "Date,Close,Volume\n,A,A\n2024-01-02,7,5",
        "<TICKER>,<PER>,<DATE>,<TIME>,<CLOSE>,<VOL>\nA.US,D,20240102,000000,7,5",
        '"Date","Price","Vol.","Change %"\n"Jan 02, 2024","7.00","0.005K","1%"',
        ",Close/Last,Volume\n2024-01-02,$7,5",
        {"Meta Data": {"2. Symbol": "A"}, "Time Series (Daily)": {"2024-01-02": {"4. close": "7", "5. volume": "5"}}},
        [{"Date": 1704153600000, "Close": 7, "Volume": 5}],
    ],
)
def test_layouts_without_actions(read, content):
    assert read(content) == [(2, 7, 5, 0, 1)]


@pytest.mark.parametrize(
    ("name", "rows", "first", "opening", "close", "volume"),
    [
        ("layouts/alphavantage-daily-NVDA.json", 30, "2025-09-18", "173.98", "176.24", 191763313),
        ("layouts/alphavantage-daily-adjusted-AAPL.csv", 30, "2020-08-03", "432.8", "435.75", 77037847),
        ("layouts/investing-com-AAPL.csv", 30, "2024-11-18", "225.25", "228.02", 44690000),
        ("layouts/nasdaq-com-AAPL.csv", 30, "2023-02-22", "148.87", "148.91", 51011310),
        ("layouts/stooq-bulk-aapl.us.txt", 30, "2020-06-08", "330.25", "333.46", 23913634),
        ("layouts/stooq-download-SPY.csv", 30, "2020-02-20", "312.168", "311.432", 80241122),
        ("layouts/stooq-kaggle-aapl.us.txt", 30, "2008-01-02", "25.547", "24.951", 300780650),
        ("layouts/yahoo-download-AAPL.csv", 30, "2017-07-24", "150.58", "152.09", 21493200),
        ("layouts/yfinance-flat-AAPL.csv", 30, "2024-07-01", "210.4623", "215.0865", 60402900),
        ("layouts/yfinance-history-CALM.csv", 30, "2022-01-03", "37.03", "37.7", 707800),
        ("layouts/yfinance-multiheader-SPY.csv", 30, "2025-06-17", "598.4409", "595.7688", 82209400),
        ("yahoo/4063-T-1d-bad-stock-split-fixed.csv", 22, "2023-03-15", "20170", "20205", 1224400),
        ("yahoo/history_chart_AAPL.json", 127, "2025-04-30", "209.3", "212.5", 52286500),
        ("yahoo/history_chart_GS2C.DE.json", 5, "2025-10-23", "19.58", "19.738", 4549),
    ],
)
def test_real_downloads(name, rows, first, opening, close, volume):
    file = PriceFile(shared_data(name))
    bar, *later = file.history(next(iter(file.tickers), "A")).bars
    assert 1 + len(later) == rows
    assert bar.day == date.fromisoformat(first)
    assert bar.volume == volume
    assert round(bar.open, 4) == Decimal(opening)
    assert round(bar.close, 4) == Decimal(close)
