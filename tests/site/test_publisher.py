import sys
from types import SimpleNamespace

import pytest

from tests.support.funds import Fund


@pytest.fixture
def builds(monkeypatch):
    """Stands in for the site's builder, and notes the folder, the address and the last run of each build."""
    seen = []

    def build_site(record, folder, publish):
        last = record.runs.last()
        seen.append((folder, publish.url, last.run_id, last.status))
        return folder / "index.html"

    monkeypatch.setitem(sys.modules, "paperfund.site.build", SimpleNamespace(build_site=build_site))
    return seen


def test_caught_up_days_dry_runs_and_replays_publish_nothing(tmp_path, builds):
    fund = Fund(tmp_path, publish={"site": "www"})
    fund.run("2024-06-03", "2024-06-06")
    assert fund("run", "--date", "2024-06-07", "--dry-run").code == fund("verify").code == 0
    assert builds == [(tmp_path / "www", None, day, "completed") for day in ("2024-06-03", "2024-06-06")]


def test_a_backtest_builds_once_and_never_over_the_funds_site(tmp_path, builds):
    fund = Fund(tmp_path, publish={"site": str(tmp_path / "www"), "url": "https://example.org/"})
    result = fund("backtest", "--from", "2024-06-03", "--to", "2024-06-05", "--out", tmp_path / "past")
    assert builds == [(tmp_path / "past" / "public", None, "2024-06-05", "completed")]
    assert str(tmp_path / "past" / "public" / "index.html") in result.out


def test_a_failed_run_gets_its_site(tmp_path, builds, desk, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-0123456789")
    fund = Fund(tmp_path, models=desk.models(budget_per_run=0), publish={"site": "www"})
    assert fund("run", "--date", "2024-06-03").code == 1
    assert builds == [(tmp_path / "www", None, "2024-06-03", "failed")]


def test_a_broken_build_is_reported_and_changes_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "paperfund.site.build", SimpleNamespace(build_site=lambda *_: 1 / 0))
    result = Fund(tmp_path / "a", publish={"site": "www", "letter": True})("run", "--date", "2024-06-07", "--json")
    assert "The site was not built" in result.err
    assert result.json["digest"] == Fund(tmp_path / "b").run("2024-06-07")["digest"]
