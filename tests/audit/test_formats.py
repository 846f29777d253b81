"""Each backup in formats/ is of tests/support/lives.py, as made in that format. None is ever made again."""

import json
import tarfile
from datetime import date
from pathlib import Path

import pytest

from paperfund.market import calendar
from paperfund.stores.fund.backup import FORMAT
from tests.support.forgers import PublicRecord, rechain_database, sql
from tests.support.funds import Fund, paperfund
from tests.support.lives import FAILED, FIRST, UNFINISHED


def restored(number, folder):
    with tarfile.open(Path(__file__).parent / f"formats/backup-{number}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    assert paperfund("restore", folder / "backup", "--fund", folder).code == 0
    return folder


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_every_format_replays_from_its_database_and_from_its_site(number, tmp_path):
    restored(number, tmp_path)
    assert paperfund("verify", "--json", "--fund", tmp_path).json["replayed"] == 23
    assert paperfund("site", "--fund", tmp_path).code == 0
    of_site = paperfund("verify", "--json", tmp_path / "public").json
    assert of_site["replayed"] == 23
    assert of_site["unchained"] == (22 if number == 1 else 0)  # the last is unfinished


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_calendars_update_moves_nothing(number, tmp_path, monkeypatch):
    def with_a_new_holiday(*arguments, sessions=calendar._sessions):
        kept = [session for session in zip(*sessions(*arguments), strict=True) if session[0] != date(2024, 6, 4)]
        return tuple(map(list, zip(*kept, strict=True)))

    monkeypatch.setattr(calendar, "_sessions", with_a_new_holiday)
    assert paperfund("verify", "--json", "--fund", restored(number, tmp_path)).json["replayed"] == 23


def test_the_first_formats_runs_cannot_escape_the_replay(tmp_path):
    sql(restored(1, tmp_path), "UPDATE runs SET engine = '0000000000000000' WHERE run_id = ?", FAILED)
    sql(tmp_path, "UPDATE fills SET price = '1.0000' WHERE run_id = ?", FAILED)
    rechain_database(tmp_path)
    result = paperfund("verify", "--json", "--fund", tmp_path)
    assert result.code == 1
    assert json.loads(result.out)["run_id"] == FAILED


def test_a_site_says_what_it_cannot_show_of_the_first_formats_runs(tmp_path):
    paperfund("site", "--fund", restored(1, tmp_path))
    said = paperfund("verify", tmp_path / "public").out
    assert "only the owner's backup can show" in said
    assert [words for words in ("chain holds", "Last digest") if words in said] == []


def test_the_first_later_run_covers_what_the_first_formats_runs_publish(tmp_path):
    fund = Fund(restored(1, tmp_path), publish={"site": "public"})
    fund("run", "--date", UNFINISHED)
    assert "The chain holds over 1 run" in paperfund("verify", tmp_path / "public").out
    public = PublicRecord(tmp_path / "public")
    _, lines = public.run(FIRST)
    lines[:] = [line.replace("I think", "I doubt") for line in lines]
    public.save()
    assert "the runs before it are not those" in paperfund("verify", tmp_path / "public").err


def test_a_backtest_cannot_shed_its_label(tmp_path):
    fund, out = Fund(tmp_path / "fund"), tmp_path / "out"
    fund("backtest", "--from", "2024-06-03", "--to", "2024-06-04", "--out", out)
    sql(out, "DELETE FROM flags WHERE name = 'backtest'")
    paperfund("site", "--fund", out)
    assert "whether this is a backtest" in paperfund("verify", "--fund", out).err
    assert "the kind of fund on its front page" in paperfund("verify", out / "public").err


def test_the_latest_letter_is_guarded_before_any_run_covers_it(tmp_path):
    fund = Fund(tmp_path, publish={"letter": True})
    fund.run("2024-06-07", "2024-06-14")
    fund.sql(
        "UPDATE letters SET letter = (SELECT letter FROM letters WHERE day = '2024-06-07') WHERE day > '2024-06-07'"
    )
    assert "The letter of 2024-06-14 does not verify" in fund("verify").err
