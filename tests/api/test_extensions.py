import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pytest

import paperfund as pf
from tests.support.desk_server import role_of
from tests.support.funds import FREE, Fund, flat, paperfund, trading_days

DAYS = ("2024-06-03", "2024-06-04", "2024-06-05")
LEVEL = pf.Signal("level", lambda closes: closes.iloc[-1] / 4, "a quarter of the close")


@pytest.fixture
def fund(tmp_path):
    return Fund(tmp_path, {"AAA": flat(100), "BBB": flat(40, _2024_06_04={"close": 44})}, costs=FREE)


def saying(*texts):
    return lambda seat: pf.NoteReply(summary="", points=[pf.PointReply(ticker="BBB", text=text) for text in texts])


def buying(weight, thesis="I like it."):
    target = pf.TargetReply(ticker="AAA", weight=weight, thesis=thesis, answer="I accept the risk.")
    return pf.Desk("mine", lambda seat: pf.ManagerReply(summary="", forecasts=[], targets=[target]))


def test_every_public_name_is_there_and_documented():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    assert [name for name in pf.__all__ if not getattr(pf, name) or name not in manual] == []


def test_a_signal_sees_no_later_close_and_is_cited_gated_and_replayed_without_its_code(fund):
    analyst = pf.Analyst("quant", write=saying("BBB has a level of {BBB.level}.", "BBB has a level of 25."))
    opened = pf.open_fund(fund.folder, signals=[LEVEL], analysts=[analyst])
    assert [opened.run(day) for day in DAYS[:2]] == list(DAYS[:2])

    notes = opened.frame("notes").query("role == 'quant' and ticker == 'BBB'")
    assert list(notes.text) == ["BBB has a level of 10.", "", "BBB has a level of 11.", ""]
    assert list(notes.withheld) == [False, True] * 2
    assert set(notes.model) == {"own code: quant"}
    assert list(opened.frame("facts").query("cited and metric == 'level'").value) == [10, 11]
    assert fund("verify", "--json").json["not_replayed"] == []

    assert fund("site").code == 0
    page = (fund.folder / "public/days/2024-06-04.html").read_text()
    assert "Quant analyst" in page
    assert "a quarter of the close" in page
    assert "level of 25" not in page + fund("export").out + fund("show", "--json").out


def test_a_prompted_analyst_goes_through_the_gateway_and_is_heard(fund, desk):
    fund.configure(models=desk.models())
    desk.script["custom"] = {"summary": "BBB has a level of {BBB.level}.", "points": []}
    opened = pf.open_fund(fund.folder, signals=[LEVEL], analysts=[pf.Analyst("quant", prompt="Judge the levels.")])
    opened.run(DAYS[0])

    (asked,) = desk.asked("custom")
    assert "level: a quarter of the close" in asked.task
    assert "BBB|10" in asked.task
    assert "Quant analyst: BBB has a level of 10." in desk.asked("manager")[0].task
    assert set(opened.frame("calls").role) == {"market", "quant", "bull", "bear", "manager", "audit"}
    assert len(desk.requests) == len({role_of(request) for request in desk.requests})
    assert fund("verify").code == 0


def test_an_own_desk_is_limited_gated_and_replayed(fund):
    result = pf.open_fund(fund.folder, desk=buying(0.5)).backtest(DAYS[0], DAYS[1])
    fills = result.frame("fills")
    assert fills[["ticker", "shares", "price"]].to_numpy().tolist() == [["AAA", 1000, 100.0]]
    assert fills.date[0].date() == date(2024, 6, 4)
    assert result.frame("cuts").rule[0] == "max_position"
    assert result.score()["decided_by"] == ["own code: mine"]
    assert paperfund("verify", "--fund", result.folder).code == 0

    liar = pf.open_fund(fund.folder, desk=buying(0.05, "AAA rose 12% today.")).backtest(
        *DAYS[:2], out=fund.folder / "b"
    )
    assert liar.frame("fills").empty
    with pytest.raises(pf.BadInput, match="other dates, settings"):
        pf.open_fund(fund.folder).backtest(DAYS[0], DAYS[1])


def test_a_changed_reply_of_own_code_fails_verification(fund):
    opened = pf.open_fund(fund.folder, desk=buying(0.05))
    opened.run(DAYS[0])
    fund.sql("DELETE FROM steps WHERE name = 'manager_reply'")
    with pytest.raises(pf.FundError, match=DAYS[0]):
        opened.verify()


def test_failing_code_holds_the_fund_keeps_its_cause_and_resumes(fund):
    broken = pf.Analyst("quant", write=lambda seat: 1 / 0)
    with pytest.raises(pf.FundError, match="quant step") as raised:
        pf.open_fund(fund.folder, analysts=[broken]).run(DAYS[0])
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    refused = fund("resume", DAYS[0])
    assert refused.code == 2
    assert "began with analyst quant" in refused.err
    with pytest.raises(pf.FundError, match="must return a NoteReply"):
        pf.open_fund(fund.folder, analysts=[pf.Analyst("quant", write=lambda seat: "words")]).run(DAYS[0])
    mended = pf.open_fund(fund.folder, analysts=[pf.Analyst("quant", write=saying())])
    assert mended.run(DAYS[0]) == DAYS[0]
    mended.verify()


class Everything(pf.MarketSource):
    """Ignores the dates that it is asked for, and gives floats."""

    name = "my database"

    def bars(self, ticker, first, last):
        return [pf.Bar(ticker, date.fromisoformat(day), 50.1 + n) for n, day in enumerate(trading_days())]

    def headlines(self, ticker, first, last):
        return [pf.Headline(ticker, datetime(2024, 6, day, tzinfo=UTC), f"News of day {day}") for day in (1, 20)]


def test_an_own_source_cannot_show_the_future(fund):
    opened = pf.open_fund(fund.folder, source=Everything(), desk=buying(0.05))
    opened.run(DAYS[0])
    assert fund.sql("SELECT max(day) FROM bars") == [(DAYS[0],)]
    assert fund.sql("SELECT DISTINCT text FROM headlines") == [("News of day 1",)]
    opened.run(DAYS[1])
    assert fund.export()["fills"][0]["price"] == "73.1000"
    assert set(opened.frame("facts").query("metric == 'close'").source) == {"my database"}
    opened.verify()


def test_a_source_may_give_a_frames_numbers_and_is_not_taken_for_another(fund):
    class FromAFrame(pf.MarketSource):
        def bars(self, ticker, first, last):
            days = map(date.fromisoformat, trading_days())
            return [pf.Bar(ticker, day, np.float32(50.1), np.nan, volume=np.int64(9), split=np.nan) for day in days]

    result = pf.open_fund(fund.folder, source=FromAFrame()).backtest(DAYS[0], DAYS[0])
    assert set(result.frame("facts").query("metric in ('close', 'volume')").value) == {50.1, 9}
    with pytest.raises(pf.BadInput, match="other dates, settings, models or data"):
        pf.open_fund(fund.folder, source=Everything()).backtest(DAYS[0], DAYS[0])


def test_a_source_that_raises_and_a_signal_by_date_are_named(fund):
    class Broken(pf.MarketSource):
        def bars(self, ticker, first, last):
            yield 1 / 0

    with pytest.raises(pf.FundError, match="own source failed with ZeroDivisionError") as raised:
        pf.open_fund(fund.folder, source=Broken()).backtest(DAYS[0], DAYS[0])
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    with pytest.raises(pf.FundError, match="one for each ticker"):
        pf.open_fund(fund.folder, signals=[pf.Signal("mean", lambda closes: closes.mean(axis=1), "")]).run(DAYS[0])


def test_the_command_line_loads_a_named_file_but_verify_does_not(fund):
    fund.write("own.py", "import paperfund\nsignals = [paperfund.Signal('one', lambda closes: {'AAA': 1}, 'one')]\n")
    fund.configure(python={"file": "own.py"})
    assert fund("backtest", "--from", DAYS[0], "--to", DAYS[0], "--out", fund.folder / "b").code == 0
    assert paperfund("run", "--date", DAYS[1], "--fund", fund.folder / "b").code == 0
    assert list(pf.open_fund(fund.folder / "b").frame("facts").query("metric == 'one'").run_id) == list(DAYS[:2])
    fund.write("own.py", "raise RuntimeError('it ran')")
    assert paperfund("verify", "--fund", fund.folder / "b").code == 0
    assert "own.py raised RuntimeError: it ran" in fund("run", "--date", DAYS[0]).err


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        (lambda folder: pf.Signal("close", len, ""), "built-in metric"),
        (lambda folder: pf.Analyst("bull_2", prompt="x"), "cannot be called"),
        (lambda folder: pf.Analyst("quant"), "either a prompt or"),
        (lambda folder: pf.open_fund(folder, signals=[LEVEL, LEVEL]), "same name"),
        (lambda folder: pf.open_fund(folder, signals=LEVEL), "must be a list"),
        (lambda folder: pf.open_fund(folder / "nowhere"), "no fund"),
        (lambda folder: pf.open_fund(folder).frame("trades"), "no table"),
        (lambda folder: pf.open_fund(folder).run("June"), "not a date"),
        (lambda folder: pf.open_fund(folder, settings={"desk": {"rounds": 2}}).run(DAYS[0]), "rounds is not known"),
        (lambda folder: pf.open_fund(folder, settings={"data": {"source": "python"}}).run(DAYS[0]), "none was handed"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(fund, mistake, named):
    with pytest.raises(pf.BadInput, match=named):
        mistake(fund.folder)
    assert not (fund.folder / "fund.db").exists()


@pytest.mark.long
def test_the_example_runs_against_the_built_package(demo):
    example = Path(__file__).parents[2] / "examples/signal/streak.py"
    launch = f"import runpy; runpy.run_path({str(example)!r}, run_name='__main__')"  # `-c` imports from the wheel
    done = subprocess.run([sys.executable, "-c", launch, "demo"], cwd=demo.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("up day share is") == 4
