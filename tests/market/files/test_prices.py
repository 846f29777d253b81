from datetime import date
from decimal import Decimal

import pytest

from paperfund.fund.errors import BadInput
from paperfund.fund.inputs import Bar
from paperfund.market.files.prices import read_prices
from paperfund.market.files.records import MAX_BYTES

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
        return read_prices(path, "A")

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
    "local midnight": PLAIN.replace("2024-01-02", "2024-01-02 00:00:00+09:00"),
}


@pytest.mark.parametrize("form", SAME_BARS)
def test_everyday_forms_give_the_same_bars(read, form):
    assert read(SAME_BARS[form]) == BARS


def test_dates_and_closes_are_enough(read):
    assert read("date,close\n2024-01-02,7\n") == [Bar("A", date(2024, 1, 2), Decimal(7))]


def test_prices_keep_every_digit_and_lose_their_exponent(read):
    bars = read("date,close\n2024-01-02,0.1000000000000000000001\n2024-01-03,1.2E+3\n")
    assert [str(bar.close) for bar in bars] == ["0.1000000000000000000001", "1200"]


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("close", "abc", "not a plain number"),
        ("close", '"1,234"', "no thousands separator"),
        ("close", "NaN", "not a usable number"),
        ("close", "inf", "not a usable number"),
        ("close", "1e999999", "not a usable number"),
        ("close", "0", "not above zero"),
        ("close", "", "is missing"),
        ("open", "-1", "not above zero"),
        ("high", "4", "below low"),
        ("volume", "2.5", "not a whole number"),
        ("volume", "-1", "negative"),
        ("dividend", "-0.1", "negative"),
        ("split", "2:1", "not a plain number"),
        ("date", "01/02/2024", "year first"),
        ("date", "1901011200", "year first"),
        ("date", "2024-02-30", "not a real date"),
        ("date", "0024-01-03", "unlikely year"),
        ("date", "2024-01-02T23:00:00Z", "time of day"),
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
        ("date,price\n2024-01-02,1\n", "line 1: there is no close column"),
        (f"My prices\n{PLAIN}", "line 1: there is no date column.*delete any lines above"),
        ("date,close,Close\n2024-01-02,1,2\n", "line 1: two columns are named close"),
        ("date,close,Stock Splits\n2024-01-02,1,2\n", "line 1: .*Rename it to split"),
        ("date,close,divident\n2024-01-02,1,2\n", "line 1: .*Rename it to dividend"),
        ("date,close\n2024-01-02,1\n2024-01-02,2\n", "line 3: line 2 has other values for date 2024-01-02"),
        ("date,close,dividend\n2024-01-02,1,234.5,\n", "line 2: the header has 3 cells but this row has 4"),
        (f"{HEADER}\n2024-01-02,10.1,10.5,9.9,1", "line 2: the header has 8 cells but this row has 5"),
        ('date,close,note\n2024-01-02,1,"a\n2024-01-03,2,b\n', "line 2: .*stray quote"),
        (b"date,close,note\n2024-01-02,1,caf\xe9\n", "line 2: .*Save the file as UTF-8"),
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
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(BadInput, match="over 100 MB"):
        read_prices(path, "A")
