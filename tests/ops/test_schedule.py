"""When the cycle is due, and the process that waits for it. No test waits: past moments are due at once."""

import signal
import sys
from datetime import date, datetime, timedelta
from itertools import islice

import pytest

from paperfund.market.calendar import Calendar
from paperfund.market.yahoo.source import YahooSource
from paperfund.ops.schedule_times import Start, cron_times, next_start
from paperfund.ops.scheduler import Scheduler
from tests.support.funds import Fund, paperfund

DELAY = timedelta(minutes=30)


def at(text):
    return datetime.fromisoformat(f"2024-{text}Z")


def calendar(name="XNYS"):
    return Calendar(name, date(2024, 12, 31), date(2024, 12, 31))


@pytest.mark.parametrize(
    ("began", "ended", "failed", "due"),
    [
        pytest.param("06-04T20:30", "06-04T20:31", False, "06-05T20:30", id="ordinary"),
        pytest.param("06-04T20:10", "06-04T20:11", False, "06-04T20:30", id="bars not yet final"),
        pytest.param("03-08T21:30", "03-08T21:31", False, "03-11T20:30", id="clocks go forward"),
        pytest.param("11-01T20:30", "11-01T20:31", False, "11-04T21:30", id="clocks go back"),
        pytest.param("11-27T21:30", "11-27T21:31", False, "11-29T18:30", id="holiday, then half day"),
        pytest.param("06-04T20:25", "06-04T20:40", False, "06-04T20:40", id="a close passed meanwhile"),
        pytest.param("06-04T20:24", "06-04T20:25", True, "06-04T20:30", id="no retry past the next close"),
    ],
)
def test_the_next_run_follows_the_next_close(began, ended, failed, due):
    assert next_start(calendar(), DELAY, Start(at(began)), at(ended), failed=failed) == Start(at(due))


@pytest.mark.parametrize("name", ["XNYS", "XLON", "XNZE"])
def test_cron_times_fall_between_final_bars_and_the_next_open_all_year(name):
    exchange = calendar(name)
    lines = cron_times(exchange, date(2024, 12, 31))
    assert len(set(lines)) == 2
    for minute, hour, _, _, weekdays in map(str.split, lines):
        for day in exchange.days(date(2024, 1, 1), date(2024, 12, 31)):
            final = exchange.close_of(day) + YahooSource.delay
            fires = final.replace(hour=int(hour), minute=int(minute))
            fires += timedelta(days=fires < final)
            assert fires.strftime("%w") in weekdays.split(",")
            assert fires < exchange.open_of(exchange.next_day(day))


def scheduler(tmp_path, code, now="06-04T21:00"):
    return Scheduler(Fund(tmp_path).folder, [sys.executable, "-S", "-c", code], lambda: at(now))


def test_a_failing_run_is_retried_three_times_and_then_left_until_the_next_close(tmp_path):
    starts = [start for _, start in islice(scheduler(tmp_path, "raise SystemExit(1)").cycles(), 4)]
    retries = [Start(at("06-04T21:10"), 1), Start(at("06-04T21:30"), 2), Start(at("06-04T22:30"), 3)]
    assert starts == [*retries, Start(at("06-05T20:00"))]


def test_it_runs_at_once_and_outlives_a_slip_in_the_settings(tmp_path):
    cycles = scheduler(tmp_path, f"open({str(tmp_path / 'fund.toml')!r}, 'w').write('[')").cycles()
    assert next(cycles) == (0, Start(at("06-05T20:00")))
    assert (tmp_path / "fund.toml").read_text() == "["
    signal.raise_signal(signal.SIGTERM)
    assert list(cycles) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_running_cycle_and_ends_the_schedule(tmp_path, number):
    before, heard = signal.getsignal(number), tmp_path / "heard"
    code = f"""import os, signal, time
signal.pthread_sigmask(signal.SIG_BLOCK, [{number}])
time.sleep(0.1)
os.kill(os.getppid(), {number})
open({str(heard)!r}, "w").write(str(int(signal.sigwait([{number}]))))"""
    assert list(scheduler(tmp_path, code).cycles()) == []
    assert int(heard.read_text()) == number
    assert signal.getsignal(number) == before


def test_it_refuses_a_folder_with_no_fund(tmp_path):
    result = paperfund("schedule", "--fund", tmp_path)
    assert result.code == 2
    assert "paperfund init" in result.err
