import pytest

from paperfund.market.checks.bars import flags_in
from paperfund.market.files.prices import PriceFile
from tests.support.funds import paperfund
from tests.support.shared import shared_data

HEADER = "date,open,high,low,close,volume,dividend,split\n"
FAULTY = [
    "AET-L-1d-100x-error",
    "SSW-JO-1d-100x-error",
    "4063-T-1d-bad-stock-split",
    "CNE-L-1d-bad-stock-split",
    "ALPHA-PA-1d-bad-stock-split",
]


@pytest.fixture
def prices(tmp_path):
    def write_and_run(content, *options):
        path = tmp_path / "abc.csv"
        path.write_text(content)
        return paperfund("prices", path, *options)

    return write_and_run


def flagged(result):
    assert result.code == 0, result.err
    return [line for line in result.err.splitlines() if line.startswith("Flagged:")]


def test_it_prints_plain_csv_oldest_first_and_says_what_it_assumed(prices):
    result = prices("Date;Close\n15/01/2024;1.200,50\n12/01/2024;1.100,00\n")
    assert result.out == f"{HEADER}2024-01-12,,,,1100,,0,1\n2024-01-15,,,,1200.5,,0,1\n"
    assert all(words in result.err for words in ("day first", "decimal comma", "no split or dividend column"))
    assert flagged(result) == []
    assert prices(result.out).out == result.out


def test_flags_come_last_and_are_no_failure(prices):
    result = prices("date,close\n2024-01-02,10\n2024-01-03,0\n2024-01-04,1000\n")
    zero, jump = result.err.splitlines()[-2:]
    assert flagged(result) == [zero, jump]
    assert "opens at 0 and closes at 0, which cannot be right" in zero
    assert "100.0 times higher" in jump


def test_json_has_the_bars_the_assumptions_and_the_flags(prices):
    report = prices("date,close,volume\n2024-01-02,10,5\n2024-01-03,1000,5\n", "--json").json
    assert report["bars"][0] == dict(
        zip(HEADER.strip().split(","), ["2024-01-02", None, None, None, "10", 5, "0", "1"], strict=True)
    )
    assert "no split or dividend column" in report["assumed"][0]
    assert [(flag["ticker"], flag["day"]) for flag in report["flags"]] == [("ABC", "2024-01-03")]


def test_a_long_file_needs_a_ticker(prices):
    content = "ticker,date,close\nA,2024-01-02,1\nB,2024-01-02,2\n"
    assert prices(content, "--ticker", "b").out == f"{HEADER}2024-01-02,,,,2,,0,1\n"
    result = prices(content)
    assert result.code == 2
    assert result.out == ""
    assert "A, B. Pick one with --ticker" in result.err


@pytest.mark.parametrize(
    ("content", "words"), [("date,close\n03/04/2024,1\n", "abc.csv, line 2"), ("date,close\n", "no row with a close")]
)
def test_a_file_that_cannot_be_used_is_bad_input(prices, content, words):
    result = prices(content)
    assert result.code == 2
    assert result.out == ""
    assert words in result.err


@pytest.mark.parametrize("name", FAULTY)
def test_real_faults_are_flagged(name):
    assert flagged(paperfund("prices", shared_data(f"yahoo/{name}.csv")))


@pytest.mark.parametrize(
    "name",
    [
        "CALM-1d-no-bad-divs",
        *(f"{name}-fixed" for name in [*FAULTY[:-1], "8TRA-DE-1d-missing-div-adjust", "SAND-1d-bad-div"]),
    ],
)
def test_sound_files_are_not_flagged(name):
    assert flagged(paperfund("prices", shared_data(f"yahoo/{name}.csv"))) == []


@pytest.mark.parametrize(("folder", "crashed"), [("market", "OXY"), ("market-2020", "CCL")])
def test_no_real_trading_day_is_flagged(folder, crashed):
    paths = shared_data(f"{folder}/prices").iterdir()
    flags = {path.stem: flags_in(PriceFile(path).history(path.stem).bars) for path in paths}
    assert flags[crashed] == []
    assert not any(flags.values())
