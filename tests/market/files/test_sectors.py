import pytest

from paperfund.fund.errors import BadInput
from paperfund.fund.inputs import UNCLASSIFIED, Company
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


def test_a_sector_column_under_another_name_is_not_ignored(read):
    with pytest.raises(BadInput, match="Rename it to sector"):
        read("ticker,GICS Sector", "A,Energy")
