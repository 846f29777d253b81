import csv
import shlex
from types import SimpleNamespace

import pytest

from paperfund.fund.errors import FundError
from paperfund.market.files.source import FileSource
from paperfund.settings.loader import load_settings
from paperfund.settings.sections import FundFile
from tests.support.funds import Fund, flat, paperfund
from tests.support.model_server import Reply
from tests.support.recompute import recompute

SIGSTORE = "https://timestamp.sigstore.dev/api/v1/timestamp"


def test_the_demo_runs_from_a_built_wheel_and_says_what_it_is(demo, tmp_path, monkeypatch):
    out = (demo.parent / "output.txt").read_text(encoding="utf-8")
    for words in ("simulated", "no model took part", "same 20 stocks in equal parts", "public/index.html"):
        assert words in out
    export = paperfund("export", "--fund", demo).json
    assert len(export["nav"]) == 249
    assert export["calls"] == []
    assert export["blocks"] == []
    assert export["nav"] == recompute(export, demo / "data/prices")
    (tmp_path / "demo").symlink_to(demo)
    monkeypatch.chdir(tmp_path)
    suggested = [shlex.split(line, comments=True) for line in out.partition("Try next\n")[2].splitlines()]
    # Replaying a year takes as long as making it, and tests/evals replays every kind of day.
    assert [paperfund(*words[1:]).code for words in suggested if words[1] not in ("verify", "demo")] == [0] * 3
    assert ["paperfund", "demo", "--recorded"] in suggested  # which has a test of its own


def test_a_demo_that_fails_says_how_to_go_on_in_words_that_a_shell_takes(tmp_path, monkeypatch):
    def fail(*_):
        raise FundError("No prices.")

    monkeypatch.setattr(FileSource, "companies", fail)
    hint = paperfund("demo", "--out", tmp_path / "my demo").err.partition("Go on from there with: ")[2]
    assert shlex.split(hint) == ["paperfund", "demo", "--out", str(tmp_path / "my demo")]


def test_the_demo_says_how_to_reach_paperfund_only_if_it_is_not_on_the_path(tmp_path, monkeypatch):
    programs = tmp_path / ".venv/bin"
    programs.mkdir(parents=True)
    (programs / "activate").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setattr("sys.prefix", str(programs.parent))
    monkeypatch.setattr("paperfund.ops.demo.prepare_demo", lambda _: SimpleNamespace(days=["2022-01-03"]))
    monkeypatch.setattr("paperfund.cli.demo.finish_backtest", lambda *_, **__: None)
    assert "source .venv/bin/activate\n" in paperfund("demo").out
    (programs / "paperfund").touch(mode=0o755)
    assert "activate" not in paperfund("demo").out


def test_the_demo_leaves_another_folder_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert paperfund("demo", "--out", tmp_path).code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("tickers", [["aapl,msft"], ["AAPL MSFT"], ["aapl", "msft"], ["AAPL", "--tickers", "MSFT"]])
def test_init_writes_the_defaults_and_says_how_much_can_be_invested(tmp_path, tickers):
    result = paperfund("init", tmp_path / "new", "--tickers", *tickers)
    assert "up to 20% of its capital (max_position binds), over at least 1 trading day" in result.out
    file = load_settings(tmp_path / "new").file
    defaults = FundFile(fund={"universe": ["AAPL", "MSFT"]}, publish={"timestamps": SIGSTORE})
    assert file.model_dump() == defaults.model_dump()
    assert ".env" in (tmp_path / "new/.gitignore").read_text().split()


def test_inits_next_steps_work_as_printed_and_try_a_past_week(tmp_path):
    data, folder = Fund(tmp_path).folder / "data", tmp_path / "my fund"
    out = paperfund("init", folder, "--data", data, "--model", "rules").out
    steps = [shlex.split(line.partition(". paperfund ")[2], comments=True) for line in out.splitlines()]
    ended = [(words[0], paperfund(*words).code) for words in steps if words]
    assert ended == [("doctor", 0), ("backtest", 0), ("run", 0)]
    assert len(paperfund("export", "--fund", folder / "backtests/2024-07-25_2024-07-31").json["nav"]) == 5


def test_init_counts_stocks_with_no_sector_as_one(tmp_path):
    data = Fund(tmp_path, {f"Q{number}": flat() for number in range(6)}).folder / "data"
    result = paperfund("init", tmp_path / "new", "--data", data)
    assert "up to 40% of its capital (max_sector binds), over at least 2 trading days" in result.out


def test_init_overwrites_nothing_and_writes_nothing_that_is_wrong(tmp_path):
    before = (Fund(tmp_path).folder / "fund.toml").read_text()
    assert paperfund("init", tmp_path).code == 2
    assert (tmp_path / "fund.toml").read_text() == before
    assert paperfund("init", tmp_path / "new", "--model", "gpt").code == 2
    assert paperfund("init", tmp_path / "new", "--data", tmp_path / "data", "--tickers", "AAA,NOPE").code == 2
    assert not (tmp_path / "new").exists()
    assert paperfund("init", tmp_path / "fund.toml").code == 2
    assert "run --date 2024-07-31" in paperfund("init", tmp_path / "new", "--data", tmp_path / "data").out


def test_a_fund_that_has_not_run_reads_as_empty(tmp_path):
    fund = Fund(tmp_path)
    assert "has not run yet" in fund("status").out
    assert fund.export()["runs"] == []
    assert not (tmp_path / "fund.db").exists()


def test_csv_holds_what_json_does(tmp_path):
    fund = Fund(tmp_path)
    fund.run("2024-06-03", "2024-06-05")
    assert fund("export", "--csv", tmp_path / "csv").code == 0
    for name in ("runs", "nav"):
        with (tmp_path / f"csv/{name}.csv").open() as file:
            assert list(csv.DictReader(file)) == fund.export()[name]


def test_a_key_is_read_from_dotenv(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models())
    fund.write(".env", "\ufeffANTHROPIC_API_KEY='sk-from-the-file'\r\n")
    fund.run("2024-06-03")
    assert desk.requests[0].headers["authorization"] == "Bearer sk-from-the-file"


def test_a_day_explains_the_charge_for_a_request_that_was_cut_off(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models())
    assert "no bill" not in fund("run", "--date", "2024-06-03").out
    desk.script["manager"] = Reply(hang_up=True)
    fund("run", "--date", "2024-06-04")
    assert all("1 request ended with no bill" in fund(command).out for command in ("show", "costs"))
