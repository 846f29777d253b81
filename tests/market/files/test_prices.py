from datetime import date
from decimal import Decimal

import pytest

from paperfund.fund.errors import BadInput
from paperfund.fund.market_data import Bar
from paperfund.market.files.prices import PriceFile

HEADER = "date,open,high,low,close,volume,dividend,split"
FIRST = "2024-01-02,10.1,10.5,9.9,10.3,1200,0,1"
SECOND = "2024-01-03,5.2,5.3,5,5.15,2400,0.07,2"
PLAIN = f"{HEADER}\n{FIRST}\n{SECOND}\n"
BARS = [
    Bar("A", date(2024, 1, 2), *map(Decimal, ["10.3", "10.1", "10.5", "9.9"]), 1200),
    Bar("A", date(2024, 1, 3), *map(Decimal, ["5.15", "5.2", "5.3", "5"]), 2400, Decimal("0.07"), Decimal(2)),
]


@pytest.fixture
def read(tmp_path):
    def write_and_read(content):
        path = tmp_path / "A.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return PriceFile(path).history("A").bars

    return write_and_read


SAME_BARS = {
    "plain": PLAIN,
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "windows line ends": PLAIN.replace("\n", "\r\n"),
    "old mac line ends": PLAIN.replace("\n", "\r"),
    "header case": PLAIN.title(),
    "blank rows": f"\n{HEADER}\n\n{FIRST}\n  \n{SECOND}\n,,,,,,,\n",
    "newest first": f"{HEADER}\n{SECOND}\n{FIRST}",
    "repeated row": f"{PLAIN}{FIRST}\n",
    "extra columns": f'Adj Close,{HEADER},note\n1,{FIRST},"a, b"\n2,{SECOND},\n',
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": PLAIN.replace(",", " , "),
    "zero for no split": PLAIN.replace(",0,1\n", ",0.0,0.0\n"),
    "blank for no split or dividend": PLAIN.replace(",0,1\n", ",,\n"),
    "volume with a point": PLAIN.replace("1200", "1200.0"),
    "slashes in dates": PLAIN.replace("-", "/"),
    "compact dates": PLAIN.replace("-", ""),
    "title lines": f'sep=,\n"Prices, daily"\n# Date: 2024-02-01\n\n{PLAIN}',
    "units, totals and footnotes": f"{HEADER}\n,$,$,$,$,shares,-,-\n{FIRST}\n{SECOND}\nTotal,1,,,,,,\nSource: me",
    "code fence": f"```csv\n{PLAIN}```",
    "two files joined": f"{HEADER}\n{FIRST}\n{HEADER}\n{SECOND}",
    "null rows": f"{PLAIN}2024-01-04{',null' * 7}\nnull{',null' * 7}",
    "delimiter after each row": f"{HEADER}\n{FIRST},\n{SECOND},\n",
    "decimal commas": PLAIN.replace(",", ";").replace(".", ",").replace("1200", "1.200").replace("2400", "2 400"),
    "thousands commas": PLAIN.replace("1200", '"1,200"').replace("2400", "2.4K"),
    "currency signs": PLAIN.replace("10.3", "$10.30").replace("5.15", "5.15 USD"),
    "float noise": PLAIN.replace("10.3", "10.300000190734863").replace("5.15", "5.150000"),
    "split as a ratio": PLAIN.replace("0.07,2", "0.07,2:1"),
    "actions on rows of their own": PLAIN.replace("0.07,2", ",") + "2024-01-03,,,,,,0.07,\n2024-01-03,,,,,,,2",
    "month names": PLAIN.replace("2024-01-02", "2-Jan-24").replace("2024-01-03", '"Wed, January 3rd, 2024"'),
    "dotted dates": PLAIN.replace("2024-01-02", "02.01.2024").replace("2024-01-03", "3.1.2024"),
    "serial dates": PLAIN.replace("2024-01-02", "45293").replace("2024-01-03", "45294"),
    "time of the close": PLAIN.replace("2024-01-02", "2024-01-02 4:00 PM"),
    "local midnight": PLAIN.replace("2024-01-02", "2024-01-02 00:00:00+09:00"),
}


@pytest.mark.parametrize("form", SAME_BARS)
def test_everyday_forms_give_the_same_bars(read, form):
    assert read(SAME_BARS[form]) == BARS


def test_dates_and_closes_are_enough(read):
    assert read("date,close\n2024-01-02,7\n") == [Bar("A", date(2024, 1, 2), Decimal(7))]


@pytest.mark.parametrize(
    ("written", "close"),
    [("0.14550000429153442", "0.1455"), ("612345.67", "612345.67"), ("1.2E+3", "1200"), ("0", "0"), ("-1", "-1")],
)
def test_a_price_loses_only_its_noise_and_a_bad_one_is_left_for_screening(read, written, close):
    assert str(read(f"date,close\n2024-01-02,{written}")[0].close) == close


@pytest.mark.parametrize(
    ("content", "close"),
    [
        ('date,close,volume\n2024-01-02,"4,126","7,459"', "4126"),
        ("date;close;open\n2024-01-02;4,126;4,1", "4.126"),
        ("date;close;volume\n2024-01-02;4.126;1.000.000", "4126"),
        ("date;close;volume\n2024-01-02;4,12;39.48M", "4.12"),
        ("date,close\n2024-01-02,4.126", "4.126"),
        ("date;close\n2024-01-02;0,126", "0.126"),
        ('date,close\n2024-01-02,"₹1,04,126.50"', "104126.5"),
    ],
)
def test_the_rest_of_the_file_settles_a_doubtful_number(read, content, close):
    assert read(content)[0].close == Decimal(close)


@pytest.mark.parametrize("days", [(2, 31), (2, 3, 4, 5, 8, 9)])
@pytest.mark.parametrize("spelling", ["{}/01/2024", "1/{}/24"])
def test_a_late_day_or_a_run_of_weekdays_settles_the_order_of_dates(read, days, spelling):
    bars = read("date,close\n" + "".join(f"{spelling.format(day)},1\n" for day in days))
    assert [bar.day for bar in bars] == [date(2024, 1, day) for day in days]


def test_a_skipped_rows_actions_pass_to_the_next_bar(read):
    rows = "2024-01-02,10,,\n2024-01-03,,0.5,\n2024-01-04,null,,2\n2024-01-05,5,0.1,\n2024-01-08,5,,"
    bars = read(f"date,close,dividend,split\n{rows}")
    assert [(bar.day.day, bar.dividend, bar.split) for bar in bars] == [(2, 0, 1), (5, Decimal("0.35"), 2), (8, 0, 1)]


@pytest.mark.parametrize(
    "content",
    [
        "date,open,close,dividend\n2024-01-02,149,150p,5",
        "date,open,close,dividend\n2024-01-02,149 GBX,£1.50,5p",
        "date,open,Close (GBp),dividend\n2024-01-02,149,150,5",
        "Currency in ZAc\ndate,open,close,dividend\n2024-01-02,149,150,5",
        "date,open,close,dividend,currency\n2024-01-02,149,150,5,ILA",
        "Nokia (NOK)\ndate,open,close,dividend,currency\n2024-01-02,1.49,1.5,0.05,GBP",
    ],
)
def test_hundredths_become_the_main_unit(read, content):
    (bar,) = read(content)
    assert bar.open == Decimal("1.49")
    assert bar.close == Decimal("1.5")
    assert bar.dividend == Decimal("0.05")


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("close", "abc", "not a number"),
        ("close", '"5,15"', "different decimal marks"),
        ("close", "5.1.5", "not a number"),
        ("close", "inf", "not a usable number"),
        ("close", "1e999999", "not a usable number"),
        ("high", "4", "below low"),
        ("volume", "-1", "negative"),
        ("dividend", "-0.1", "negative"),
        ("split", "2:0", "not a split"),
        ("date", "01/02/2024", "may be 2024-02-01 or 2024-01-02"),
        ("date", "24/01/03", "may be 2003-01-24 or 2024-01-03"),
        ("date", "", "is missing"),
        ("date", "2024-02-30", "not a real date"),
        ("date", "0024-01-03", "unlikely year"),
        ("date", "2024-01-02T23:00:00Z", "may be the next day"),
    ],
)
def test_a_bad_cell_is_refused_by_file_line_and_column(read, column, cell, cause):
    cells = dict(zip(HEADER.split(","), SECOND.split(","), strict=True)) | {column: cell}
    with pytest.raises(BadInput, match=rf"A\.csv, line 4: {column} .*{cause}"):
        read(f"{HEADER}\n{FIRST}\n\n{','.join(cells.values())}\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("date,value\n2024-01-02,1\n", "line 1: there is no close column"),
        (f"{FIRST}\n{SECOND}", "line 1: there is no date column.*must name the columns"),
        ("date,close,Close\n2024-01-02,1,2\n", "line 1: two columns are named close"),
        ("date,close,Split Adj\n2024-01-02,1,2\n", "line 1: .*Rename it to split"),
        ("date,close,divident\n2024-01-02,1,2\n", "line 1: .*Rename it to dividend"),
        ("date,close\n2024-01-02,1\n2024-01-02,2\n", "line 3: line 2 has other values for date 2024-01-02"),
        ("date,close,dividend\n2024-01-02,1,234.5,\n", "line 2: the header has 3 cells but this row has 4"),
        (f"{HEADER}\n2024-01-02,10.1,10.5,9.9,1", "line 2: the header has 8 cells but this row has 5"),
        ('date,close,note\n2024-01-02,1,"a\n2024-01-03,2,b\n', "line 2: .*stray quote"),
        (b"PK\x03\x04", "is a workbook"),
        ('date,close\n2024-01-02,"1,234"', "line 2: close '1,234' may be 1234 or 1.234"),
        ("date;close\n2024-01-02;1.234", "line 2: close '1.234' may be 1234 or 1.234"),
        ("date,close\n13/01/2024,1\n01/14/2024,1", "line 3: date '01/14/2024' is not day first"),
        ("date,close\n" + "".join(f"01/{month:02}/2024,1\n" for month in range(1, 13)), "line 3: date .* may be"),
        ("date,close,dividend\n2024-01-02,150,5p", "line 2: close 150 has no unit"),
        ("date,ticker,close\n2024-01-02,B,1", "has prices for B, and none for A"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_a_bad_cell_is_quoted_short_and_harmless(read):
    with pytest.raises(BadInput) as refusal:
        read("date,close\n2024-01-02,\x1b[2J" + "x" * 10_000)
    assert str(refusal.value).isprintable()
    assert "x" * 100 not in str(refusal.value)


def test_a_huge_file_is_refused(tmp_path):
    path = tmp_path / "A.csv"
    with path.open("wb") as file:
        file.truncate(100 * 10**6 + 1)
    with pytest.raises(BadInput, match="over 100 MB"):
        PriceFile(path)
