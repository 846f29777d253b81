import pytest

from paperfund.fund.errors import BadInput
from paperfund.fund.market_data import UNCLASSIFIED, Company
from paperfund.market.files.sectors import read_sectors


@pytest.fixture
def read(tmp_path):
    def write_and_read(*lines):
        path = tmp_path / "sectors.csv"
        path.write_text("\n".join(lines))
        return read_sectors(path)

    return write_and_read


def test_names_are_cleaned_and_blanks_have_defaults(read):
    assert read("ticker,name,sector", 'nke,"Nike,\n Inc.\x07",Retail', "X,,") == {
        "NKE": Company("NKE", "Nike", "Retail"),
        "X": Company("X", "X", UNCLASSIFIED),
    }


def test_spellings_of_one_sector_are_one_sector(read):
    companies = read("ticker,sector", "A,Health Care", "B,healthcare", "C,HEALTH CARE.", "D,unclassified")
    assert [company.sector for company in companies.values()] == [*["Health Care"] * 3, UNCLASSIFIED]


def test_a_ticker_in_two_sectors_is_refused(read):
    with pytest.raises(BadInput, match="line 3: line 2 has other values for ticker A"):
        read("ticker,sector", "A,Energy", "a,Utilities")


def test_a_sector_column_under_another_name_is_used_or_refused_but_not_ignored(read):
    assert read("Symbol,Security,GICS Sector", "A,Agilent,Health") == {"A": Company("A", "Agilent", "Health")}
    with pytest.raises(BadInput, match="Rename it to sector"):
        read("ticker,My sector", "A,Energy")


def test_tickers_that_look_like_something_else_are_kept(read):
    assert list(read("ticker,sector", "NA,Banks", "NOK,Phones", "SUM,n/a")) == ["NA", "NOK", "SUM"]


def test_a_last_row_with_another_delimiter_is_no_footnote(read):
    with pytest.raises(BadInput, match="line 3: the header has 2 cells"):
        read("ticker,sector", "A,Energy", "B;Health Care")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_accents_survive_each_encoding(tmp_path, encoding):
    path = tmp_path / "sectors.csv"
    path.write_text("ticker;name\r\nOR;L’Oréal\r\n", encoding=encoding)
    assert read_sectors(path)["OR"].name == "L’Oréal"


@pytest.mark.parametrize(("name", "encoding"), [("Газпром", "cp1251"), ("贵州茅台", "gbk"), ("任天堂", "cp932")])
def test_another_alphabets_code_page_is_refused(tmp_path, name, encoding):
    path = tmp_path / "sectors.csv"
    path.write_text(f"ticker,name\nA,{name}\n", encoding=encoding)
    with pytest.raises(BadInput, match=r"line 2: .*Save the file as UTF-8"):
        read_sectors(path)
