from datetime import date
from decimal import Decimal

import pytest

from paperfund.fund.errors import BadInput
from paperfund.fund.market_data import Filing
from paperfund.market.files.fundamentals import read_fundamentals

REPORT = "A,2024-02-01,2023-10-01,2023-12-31,Quarterly,,-0.25"


@pytest.fixture
def read(tmp_path):
    def write_and_read(*rows):
        path = tmp_path / "fundamentals.csv"
        header = "ticker,filed,Period Start,period_end,timeframe,revenue,eps_diluted"
        path.write_text("\n".join([header, *rows]))
        return read_fundamentals(path)

    return write_and_read


def test_blank_and_absent_figures_are_unknown_and_losses_are_kept(read):
    dates = date(2024, 2, 1), date(2023, 10, 1), date(2023, 12, 31)
    assert read(REPORT) == {"A": [Filing("A", *dates, "quarterly", eps_diluted=Decimal("-0.25"))]}


def test_a_restatement_is_left_out_but_the_year_that_ends_with_a_quarter_is_not(read):
    restated = "A,2024-06-01,2023-10-01,2023-12-31,quarterly,,-9"
    year = "A,2024-02-01,2023-01-01,2023-12-31,annual,,2"
    assert [filing.eps_diluted for filing in read(restated, REPORT, year)["A"]] == [2, Decimal("-0.25")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (REPORT.replace("Quarterly", "ttm"), "Write quarterly or annual"),
        (REPORT.replace("2024-02-01", ""), "filed is missing"),
        (REPORT.replace("2024-02-01", "2023-12-01"), "Correct the dates"),
        (REPORT.replace("2023-12-31", "2023-09-30"), "Correct the dates"),
        (REPORT.replace("-0.25", "#REF!"), "not a number"),
        (REPORT.replace("-0.25", "€3"), "A's eps_diluted is in €, but the fund is in USD"),
        (REPORT.replace("-0.25", "3"), "line 2 has other values"),
    ],
)
def test_a_bad_report_is_refused_by_line(read, row, cause):
    with pytest.raises(BadInput, match=rf"fundamentals\.csv, line 3: .*{cause}"):
        read(REPORT, row)


@pytest.mark.parametrize("loss", ["(0.25)", "($0.25)", "$(0.25)", "-$0.25", "\u22120.25", '"-0,25 USD"'])
def test_a_report_from_a_spreadsheet_is_the_same_report(read, loss):
    assert read(f"a,2/1/2024,10/1/2023,12/31/2023,QUARTERLY.,n/a,{loss}", "Total,,,,,0,-0.25") == read(REPORT)


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("Figures in millions\n{},revenue\n", "line 1: 'in millions' scales"),
        ("{},Revenue (millions)\n", "line 1: there is no revenue column.*in full figures"),
        ("{},revenue\n,,,,,USD m\n", "line 2: ticker is missing"),
    ],
)
def test_scaled_figures_are_never_taken_for_full_ones(tmp_path, top, message):
    path = tmp_path / "fundamentals.csv"
    path.write_text(top.format("ticker,filed,period_start,period_end,timeframe") + REPORT.removesuffix(",-0.25") + "5")
    with pytest.raises(BadInput, match=message):
        read_fundamentals(path)
