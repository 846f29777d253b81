"""What a user stored with an earlier release opens, whole."""

import json

import pytest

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


@pytest.mark.parametrize("command", [("export",), ("show", "2024-05-31"), ("letter",), ("score",)])
def test_it_reads_as_it_did(release, command):
    said = json.loads((release / f"said/{command[0]}.json").read_text())
    options = () if command == ("export",) else ("--json",)
    assert as_far_as(said, paperfund(*command, *options, "--fund", release / "fund").json) == said


def test_its_days_keep_their_plain_prose_on_the_site(release):
    assert paperfund("site", "--fund", release / "fund").code == 0
    page = (release / "fund/public/days/2024-05-31.html").read_text()
    assert "A sentence in italics" in page
    assert [word for word in ("Opinion", "Nobody opposed", "did not answer", "Audited by") if word in page] == []


def test_its_last_run_resumes(release):
    assert paperfund("resume", UNFINISHED, "--json", "--fund", release / "fund").json["status"] == "completed"
    assert paperfund("verify", "--fund", release / "fund").code == 0
