from datetime import date

import pytest

from paperfund.fund.errors import BadInput
from paperfund.fund.mandate import Membership
from paperfund.settings.members import read_members, write_members

MEMBERS = (Membership("AAA"), Membership("BBB", date(2020, 12, 21), date(2024, 6, 5)))


def read(folder, text):
    (folder / "members.csv").write_text(text, encoding="utf-8")
    return read_members(folder / "members.csv")


@pytest.mark.parametrize(
    "text",
    [
        "ticker,start_date,end_date\nBBB,2020-12-21,2024-06-05\nAAA,,\nAAA,,\n",
        "\ufeffSymbol;Date added;Date removed\r\naaa.;;N/A\r\nbbb;21.12.2020;05.06.2024\r\n",
        "Ticker,Name,From,To\nAAA,Alder,,9999-12-31\nBBB,Birchwood,12/21/2020,6/5/2024\n",
    ],
)
def test_members_are_read_however_they_were_saved(tmp_path, text):
    assert read(tmp_path, text) == MEMBERS


def test_dates_are_optional(tmp_path):
    assert read(tmp_path, "ticker\nBBB\nAAA\n") == (Membership("AAA"), Membership("BBB"))


def test_written_members_read_back(tmp_path):
    write_members(tmp_path / "members.csv", MEMBERS)
    assert read_members(tmp_path / "members.csv") == MEMBERS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ticker,start_date,end_date\nAAA,2024-06-05,2024-06-04\n", "line 2.*not after its start"),
        ("ticker,start_date\nAAA,01/02/2024\n", "may be 2024-02-01 or 2024-01-02"),
        ("ticker,joined\nAAA,2024-06-05\n", "no start_date or end_date column, but has 'joined'"),
        ("ticker,start_date\nAlder Inc,2024-06-05\n", "'Alder Inc' cannot be a ticker"),
        ("ticker,start_date\n", "has no members"),
        ("ticker\n" + "".join(f"A{n}\n" for n in range(1001)), "1,001 members at once"),
    ],
    ids=["backwards", "ambiguous", "heading", "name", "empty", "too many"],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(BadInput, match=cause):
        read(tmp_path, text)


def test_the_size_limit_is_for_one_day(tmp_path):
    rows = "".join(f"A{n},,2020-01-02\nB{n},2020-01-02,\n" for n in range(1000))
    assert len(read(tmp_path, "ticker,start_date,end_date\n" + rows)) == 2000
