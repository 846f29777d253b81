"""What a user stored with an earlier release opens, whole."""

import json

import pytest
from sqlalchemy import text

from paperfund.ask.audience import Audience
from paperfund.ask.history import History
from paperfund.stores.private.database import open_private
from tests.support.funds import paperfund
from tests.support.shared import unpack_release

UNFINISHED = "2024-06-17"


@pytest.fixture
def release(tmp_path, desk):
    return unpack_release("9b69eb8", tmp_path, desk.url)


def as_far_as(then, now):
    """`now`, without the fields that have been added since."""
    if isinstance(then, dict):
        return {name: as_far_as(then[name], now[name]) for name in then}
    return [as_far_as(*pair) for pair in zip(then, now, strict=True)] if isinstance(then, list) else now


@pytest.mark.parametrize("command", [("export",), ("show", "2024-05-31"), ("letter",), ("score",), ("status",)])
def test_it_reads_as_it_did(release, command):
    said = json.loads((release / f"said/{command[0]}.json").read_text())
    options = () if command == ("export",) else ("--json",)
    assert as_far_as(said, paperfund(*command, *options, "--fund", release / "fund").json) == said


def test_its_days_keep_their_plain_prose_on_the_site(release):
    assert paperfund("site", "--fund", release / "fund").code == 0
    page = (release / "fund/public/days/2024-05-31.html").read_text()
    assert "A sentence in italics" in page
    assert [word for word in ("Opinion", "Nobody opposed", "did not answer", "Audited by") if word in page] == []


def test_all_its_runs_replay_and_the_fund_goes_on(release, desk):
    fund, before = release / "fund", {path: path.read_bytes() for path in (release / "backup").iterdir()}
    assert paperfund("verify", "--json", "--fund", fund).json["replayed"] == 14
    assert paperfund("resume", UNFINISHED, "--json", "--fund", fund).json["status"] == "completed"
    assert paperfund("run", "--date", "2024-06-18", "--fund", fund).code == 0
    assert paperfund("verify", "--json", "--fund", fund).json["replayed"] == 15
    assert paperfund("site", "--fund", fund).code == 0
    of_site = paperfund("verify", "--json", fund / "public").json
    assert of_site["replayed"] == 15
    assert of_site["unchained"] == 13

    assert paperfund("backup", release / "backup", "--fund", fund).code == 0
    assert sorted(path.stem for path, was in before.items() if path.read_bytes() != was) == [UNFINISHED, "fund"]
    assert paperfund("restore", release / "backup", "--fund", release / "copy").code == 0
    assert paperfund("export", "--fund", release / "copy").json == paperfund("export", "--fund", fund).json
    assert paperfund("verify", "--fund", release / "copy").code == 0


def test_its_backup_restores(release):
    assert paperfund("restore", release / "backup", "--fund", release / "copy").code == 0
    said = json.loads((release / "said/export.json").read_text())
    assert as_far_as(said, paperfund("export", "--fund", release / "copy").json) == said
    assert paperfund("verify", "--json", "--fund", release / "copy").json["replayed"] == 14


def test_its_private_database_opens(release, monkeypatch):
    monkeypatch.setenv("PAPERFUND_HOME", str(release / "home"))
    said = json.loads((release / "said/properties.json").read_text())
    assert as_far_as(said, paperfund("property", "list", "--json").json) == said


def test_its_conversation_shows_as_plain_text_but_not_to_a_funds_visitors(release):
    target = "b982214eb0253df5"  # of the folder that its fund was in
    audiences = [Audience(target), *(Audience.of_served_fund(target, with_property=each) for each in (True, False))]
    with open_private(release / "home/private.db") as private:
        owner, trusted, visitor = (History(private, each.asker("a key")).read("first") for each in audiences)
        assert private.database.execute(text("PRAGMA user_version"))[0][0] == 2
    assert [(each.question, each.answer) for each in owner] == [("What are the holdings?", None)]
    assert owner[0].text.startswith("NVDA is worth $103,212.24")
    assert (trusted, visitor) == (owner, [])
