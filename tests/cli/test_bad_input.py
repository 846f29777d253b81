"""Bad input gets a cause and a cure, exit status 2, and changes nothing."""

import pytest

from tests.support.funds import Fund, paperfund


@pytest.fixture
def fund(tmp_path):
    fund = Fund(tmp_path)
    fund.run("2024-06-03", "2024-06-05")
    return fund


def assert_refused(fund, arguments, *words):
    before = (fund.folder / "fund.db").read_bytes()
    result = fund(*arguments)
    assert result.code == 2, result.err
    assert result.out == "", result.err
    assert all(word in result.err for word in words), result.err
    assert (fund.folder / "fund.db").read_bytes() == before


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ({"limits": {"max_postion": 0.1}}, ["[limits] max_postion", "Did you mean max_position"]),
        ({"fund": {"shortlist": 5}}, ["shortlist under [desk]"]),
        ({"limits": {"max_position": 10}}, ["[limits] max_position = 10", "less than or equal to 1"]),
        ({"limits": {"stop_loss": True}}, ["stop_loss", "number"]),
        ({"limits": {"min_cash": float("nan")}}, ["min_cash"]),
        ({"fund": {"capital": "1,000"}}, ["capital", "without quotes"]),
        ({"fund": {"capital": 5}}, ["capital was fixed at 1000000"]),
        ({"fund": {"calendar": "XNSY"}}, ["XNYS"]),
        ({"fund": {"universe": []}}, ["universe"]),
        ({"fund": {"universe": ["AAA", "aaa"]}}, ["AAA is listed twice"]),
        ({"fund": {"universe": ["../AAA"]}}, ["not a ticker"]),
        ({"fund": {"universe": [f"T{n}" for n in range(1001)]}}, ["at most 1000"]),
        ({"fund": {"universe": ["AAA", "AAB"]}}, ["AAB"]),
        ({"data": {"path": "nowhere"}}, ["nowhere"]),
        ({"models": {"default": "claude"}}, ["provider/model"]),
        ({"models": {"fallback": ["rules"]}}, ["fallback"]),
        ({"models": {"default": "anthropic/claude-sonnet-5-5"}}, ["ANTHROPIC_API_KEY", '"rules"']),
    ],
)
def test_a_wrong_setting(fund, sections, words):
    fund.configure(**sections)
    assert_refused(fund, ["run", "--date", "2024-06-07"], *words)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run --date 2024-06-08", ["Saturday", "2024-06-07 or 2024-06-10"]),
        ("run --date 2024-06-04", ["skipped", "backtest"]),
        ("run --date 2024-05-31", ["before the fund began"]),
        ("run --date 2199-01-02", ["has not closed"]),
        ("run --date June", ["YYYY-MM-DD"]),
        ("run", ["end on 2024-07-31"]),
        ("resume 2024-06-06", ["no run 2024-06-06"]),
        ("show 2024-06-01", ["2024-06-03 to 2024-06-05"]),
        ("backtest --from 2024-06-05 --to 2024-06-03", ["Swap"]),
        ("backtest --from 2024-06-08 --to 2024-06-09", ["no trading day"]),
        ("backtest --from 2024-06-03 --to 2024-06-04 --budget nan", ["--budget"]),
    ],
)
def test_a_wrong_argument(fund, arguments, words):
    assert_refused(fund, arguments.split(), *words)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("fund.toml", "[fund\n", ["fund.toml", "line 1"]),
        ("fund.toml", "", ["[fund] universe is missing"]),
        ("prompts/boss.md", "Hello", ["boss.md", "manager.md"]),
        ("data/prices/AAA.csv", "date,close\n2024-06-07,abc\n", ["AAA.csv", "line 2"]),
    ],
)
def test_a_wrong_file(fund, name, text, words):
    fund.write(name, text)
    assert_refused(fund, ["run", "--date", "2024-06-07"], *words)


@pytest.mark.parametrize("command", ["run", "status", "export"])
def test_a_folder_with_no_fund(tmp_path, command):
    result = paperfund(command, "--fund", tmp_path)
    assert result.code == 2
    assert "paperfund init" in result.err
    assert list(tmp_path.iterdir()) == []
