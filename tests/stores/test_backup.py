import pytest

from tests.support.desk_server import target
from tests.support.funds import Fund, paperfund
from tests.support.model_server import Reply


@pytest.fixture
def fund(tmp_path, desk):
    fund = Fund(tmp_path / "fund", models=desk.models(), fund={"name": "Ünï\u2028code"})
    fund.write_news(("AAA", "2024-06-03T12:00:00Z", "Alder opens a refinery"))
    fund.write_filings("AAA,2024-02-01,2023-01-01,2023-12-31,annual,9000000000,500000000,5")
    desk.targets["2024-06-03"] = [target("AAA", 0.05), target("BBB", 0.05, thesis="It is {BBB.nothing}.")]
    fund.run("2024-06-03", "2024-06-04")
    return fund


def files(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}


def test_files_only_grow_and_restore_gives_the_same_record(fund, desk, tmp_path):
    backup, copy = tmp_path / "backup", tmp_path / "copy"
    desk.script["manager"] = Reply("down", status=500)
    fund("run", "--date", "2024-06-05")
    fund("halt")
    fund("backup", backup)
    before = files(backup)
    assert sorted(before) == ["2024-06-03.jsonl", "2024-06-04.jsonl", "2024-06-05.jsonl", "fund.jsonl"]
    assert "wrote 0 files" in fund("backup", backup).out

    desk.script.clear()
    fund("unhalt")
    fund.run("2024-06-05")
    fund("run", "--date", "2024-06-06", "--dry-run")
    assert "wrote 2 files" in fund("backup", backup).out
    assert all(files(backup)[name].startswith(text) for name, text in before.items())

    assert paperfund("restore", backup, "--fund", copy).code == 0
    assert paperfund("export", "--fund", copy).json == fund.export()
    assert paperfund("verify", "--fund", copy).code == 0
    for (table,) in fund.sql("SELECT name FROM sqlite_master WHERE type = 'table'"):
        rows = fund.sql(f"SELECT * FROM {table}")
        assert rows or table in ("corrections", "letters", "posts", "timestamps")  # tested elsewhere
        assert set(Fund(copy).sql(f"SELECT * FROM {table}")) == set(rows)


def test_restore_never_overwrites_a_fund(fund, tmp_path):
    fund("backup", tmp_path / "backup")
    fund.run("2024-06-05")
    assert fund("restore", tmp_path / "backup").code == 2
    assert len(fund.export()["runs"]) == 3
    (fund.folder / "fund.db").rename(fund.folder / "fund.db-old")
    assert fund("restore", tmp_path / "backup").code == 0
    assert (fund.folder / "fund.db-old").exists() is True


@pytest.mark.parametrize("days", [["2024-06-03"], ["2024-06-03", "2024-06-04"]])
def test_backup_refuses_the_folder_of_a_later_state_or_another_fund(fund, tmp_path, days):
    fund("backup", tmp_path / "backup")
    before, other = files(tmp_path / "backup"), Fund(tmp_path / "other")
    other.run(*days)
    assert other("backup", tmp_path / "backup").code == 2
    assert files(tmp_path / "backup") == before


@pytest.mark.parametrize(
    ("name", "damage", "code", "words"),
    [
        ("2024-06-04.jsonl", lambda text: text[:-20], 2, "2024-06-04.jsonl, line"),
        ("2024-06-04.jsonl", lambda text: text[: text.rindex('{"table":"runs"')], 2, "2024-06-04.jsonl"),
        ("2024-06-03.jsonl", lambda text: "", 1, "run 2024-06-04 does not match"),
        ("fund.jsonl", lambda text: text.replace("2", "99"), 2, "upgrade"),
        ("2024-06-04.jsonl", lambda text: text.replace("\n", "\r\n"), 0, ""),
    ],
)
def test_a_damaged_backup_is_named(fund, tmp_path, name, damage, code, words):
    fund("backup", tmp_path / "backup")
    path = tmp_path / "backup" / name
    path.write_text(damage(path.read_text()))
    result = paperfund("restore", tmp_path / "backup", "--fund", tmp_path / "copy")
    assert result.code == code, result.err
    assert words in result.err, result.err
    assert (tmp_path / "copy/fund.db").exists() == (code != 2)


@pytest.mark.parametrize("lost", [slice(0, 1), slice(3, 9), slice(-1, None), slice(None)])
def test_backup_mends_a_sealed_file_that_has_lost_lines(fund, tmp_path, lost):
    fund("backup", tmp_path / "backup")
    whole, path = files(tmp_path / "backup"), tmp_path / "backup/2024-06-03.jsonl"
    lines = path.read_bytes().splitlines(keepends=True)
    del lines[lost]
    path.write_bytes(b"".join(lines))
    assert "wrote 1 file" in fund("backup", tmp_path / "backup").out
    assert sorted(files(tmp_path / "backup")[path.name].split("\n")[:-2]) == sorted(whole[path.name].split("\n")[:-2])
    assert paperfund("restore", tmp_path / "backup", "--fund", tmp_path / "copy").code == 0


@pytest.mark.parametrize("change", [('"close":"100"', '"close":"101"'), ('"table":"bars",', "")])
def test_backup_refuses_a_sealed_file_that_was_changed(fund, tmp_path, change):
    fund("backup", tmp_path / "backup")
    path = tmp_path / "backup/2024-06-03.jsonl"
    path.write_text(changed := path.read_text().replace(*change, 1))
    result = fund("backup", tmp_path / "backup")
    assert result.code == 2
    assert path.name in result.err
    assert path.read_text() == changed


def test_restore_names_a_file_that_has_lost_a_line_which_no_digest_covers(fund, desk, tmp_path):
    desk.script["manager"] = Reply("down", status=500)
    fund("run", "--date", "2024-06-05")
    desk.script.clear()
    fund.run("2024-06-05")
    fund("backup", tmp_path / "backup")
    path = tmp_path / "backup/2024-06-05.jsonl"
    path.write_text("".join(line + "\n" for line in path.read_text().split("\n") if '"status":"error"' not in line))
    result = paperfund("restore", tmp_path / "backup", "--fund", tmp_path / "copy")
    assert result.code == 1
    assert f"{path} has lost lines" in result.err
