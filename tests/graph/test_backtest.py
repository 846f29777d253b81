import shutil
import threading
import time

import pytest

import paperfund as pf
from tests.support.desk_server import day_of, role_of, target
from tests.support.funds import Fund, flat, paperfund, trading_days, wandering
from tests.support.model_server import Reply
from tests.support.recompute import recompute
from tests.support.shared import shared_data

DAYS = trading_days("2023-06-01", "2024-07-31")


def market():
    return {ticker: wandering(seed, DAYS) for seed, ticker in enumerate(["AAA", "BBB", "CCC", "DDD", "EEE", "SPY"])}


def backtest(fund, first, last, *more):
    return fund("backtest", "--from", first, "--to", last, "--out", fund.folder / "out", *more)


def exported(fund):
    return paperfund("export", "--fund", fund.folder / "out").json


@pytest.mark.long
def test_five_real_years_recompute_to_the_cent(tmp_path):
    data = shared_data("market")
    tickers = sorted(path.stem for path in (data / "prices").glob("*.csv") if path.stem != "SPY")
    Fund(tmp_path, fund={"universe": tickers}, data={"path": str(data)}, desk={"decide_every": 10})
    assert paperfund("backtest", "--from", "2020-01-02", "--to", "2024-12-31", "--fund", tmp_path).code == 0
    export = paperfund("export", "--fund", tmp_path / "backtests/2020-01-02_2024-12-31").json
    assert len(export["nav"]) == 1258
    assert {fill["reason"] for fill in export["fills"]} == {"decision", "stop_loss", "take_profit", "trim"}
    assert export["nav"] == recompute(export, data / "prices")


def test_made_up_prices_with_splits_and_dividends_recompute_to_the_cent(tmp_path):
    fund = Fund(tmp_path, market())
    assert backtest(fund, "2024-04-01", "2024-07-31").code == 0
    export = exported(fund)
    assert export["nav"] == recompute(export, tmp_path / "data/prices")
    kinds = Fund(tmp_path / "out").sql("SELECT DISTINCT kind FROM postings")
    assert {kind for (kind,) in kinds} == {"capital", "buy", "sell", "split", "dividend"}
    assert not (tmp_path / "fund.db").exists()


def test_a_backtest_is_the_same_as_one_process_a_day(tmp_path):
    fund, days = Fund(tmp_path, market()), trading_days("2024-06-03", "2024-06-14")
    fund.write_news(*(("AAA", f"{day}T15:00:00Z", f"Alder news of {day}") for day in DAYS[-60::3]))
    backtest(fund, days[0], days[-1])
    fund.run(*days)
    daily, whole = fund.export(), exported(fund)
    digests = [run.pop("digest") for export in (daily, whole) for run in export["runs"]]
    assert daily == whole
    assert len(set(digests)) == 2 * len(days)  # they cover whether it is a backtest


def test_nothing_after_a_day_changes_any_prompt_decision_or_fill_up_to_it(tmp_path, desk):
    last_same = "2024-06-05"
    desk.targets = {"2024-06-03": [target("AAA", 0.08)], "2024-06-04": [target("BBB", 0.05), target("AAA", 0.02)]}

    def history(name, future):
        prices = market()
        for seed, bars in enumerate(prices.values()):
            for day in (day for day in bars if day > last_same):
                bars[day] |= {key: round(bars[day][key] * (1 + future / 10), 2) for key in ("open", "close")}
            bars["2024-06-07"] |= {"dividend": future + seed / 10}
        fund = Fund(tmp_path / name, prices, models=desk.models())
        fund.write_news(
            ("AAA", "2024-06-05T20:00:00Z", "At the bell"), ("AAA", "2024-06-05T20:00:01Z", f"Story {name}")
        )
        fund.write_filings(
            "AAA,2023-08-01,2022-07-01,2023-06-30,annual,9000,500,5",
            f"AAA,2024-06-05,2024-01-01,2024-03-31,quarterly,{3000 + future},100,1",
        )
        desk.requests.clear()
        assert backtest(fund, "2024-06-03", "2024-06-07").code == 0
        prompts = {(day_of(request), role_of(request)): request.raw for request in desk.requests}
        return prompts, exported(fund)

    (prompts, export), (other_prompts, other_export) = history("one", 0), history("two", 1)
    assert {key: prompts[key] == other_prompts[key] for key in prompts} == {key: key[0] <= last_same for key in prompts}
    assert export["runs"][:3] == other_export["runs"][:3]
    assert export["runs"][3] != other_export["runs"][3]
    assert len(export["fills"]) >= 3
    assert export["fills"][:3] == other_export["fills"][:3]


def test_a_backtest_stops_at_a_failure_and_goes_on_from_there(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models())
    desk.script["manager"] = lambda r: Reply("down", status=500) if day_of(r) == "2024-06-04" else desk.usual(r)
    stopped = backtest(fund, "2024-06-01", "2024-06-05")
    assert stopped.code == 1
    assert "paperfund backtest --from 2024-06-01" in stopped.err
    desk.script.clear()
    assert backtest(fund, "2024-06-01", "2024-06-05").code == 0
    assert [(run["status"], run["mode"]) for run in exported(fund)["runs"]] == [("completed", "simulated")] * 3
    assert len(desk.asked("bull")) == 3


@pytest.mark.parametrize("change", ["start", "settings", "model", "a fund", "other files"])
def test_a_backtest_never_writes_into_something_else(tmp_path, change):
    fund = Fund(tmp_path)
    backtest(fund, "2024-06-03", "2024-06-04")
    if change == "settings":
        fund.configure(limits={"max_position": 0.2})
    elif change == "model":
        fund.configure(models={"default": "ollama_chat/any"})
    elif change != "start":
        shutil.rmtree(tmp_path / "out")
        other = Fund(tmp_path / "out")
        if change == "a fund":
            other.run("2024-06-03")
    before = {path: path.read_bytes() for path in (tmp_path / "out").glob("fund.*")}
    refused = backtest(fund, "2024-06-04" if change == "start" else "2024-06-03", "2024-06-05")
    assert refused.code == 2
    assert "Choose another --out" in refused.err
    assert before == {path: path.read_bytes() for path in (tmp_path / "out").glob("fund.*")}


def test_a_backtest_passes_over_a_hole_in_the_benchmark(tmp_path):
    fund = Fund(tmp_path, {"AAA": flat(), "SPY": flat(_2024_06_04=None, _2024_06_05=None)})
    assert backtest(fund, "2024-06-04", "2024-06-06").code == 2
    assert backtest(fund, "2024-06-03", "2024-06-06").code == 0
    assert [run["status"] for run in exported(fund)["runs"]] == ["completed", "missed", "missed", "completed"]


def test_a_backtest_without_models_runs_its_analysts_one_at_a_time(tmp_path):
    inside, overlaps = threading.Lock(), []

    def write(seat):
        overlaps.append(inside.locked())
        with inside:
            time.sleep(0.1)
        return pf.NoteReply(summary="", points=[])

    fund = Fund(tmp_path, market())
    analysts = [pf.Analyst(name, write=write) for name in ("first", "second", "third")]
    pf.open_fund(fund.folder, analysts=analysts).backtest("2024-06-03", "2024-06-03")
    assert overlaps == [False] * 3
