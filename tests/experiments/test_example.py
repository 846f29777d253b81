import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.long
def test_the_example_runs_on_the_demo_with_the_installed_package(demo, tmp_path):
    examples = Path(__file__).parents[2] / "examples" / "experiment"
    (tmp_path / "examples" / "experiment").mkdir(parents=True)
    file = shutil.copy(examples / "limits.toml", tmp_path / "examples" / "experiment")
    (tmp_path / "demo").symlink_to(demo)
    command = [sys.executable, "-m", "paperfund", "experiment", file, "--workers", "1", "--json"]
    report = json.loads(subprocess.run(command, cwd=demo.parent, check=True, capture_output=True).stdout)

    assert [(variant["status"], variant["decided_by"]) for variant in report["variants"]] == [
        ("completed", ["rules"])
    ] * 3
    assert all(variant["repeats"][0]["p_value"] for variant in report["variants"])
    assert [contrast["variant"] for contrast in report["differences"]] == ["no-stops", "weekly"]
    assert all(contrast["total_return"]["low"] < contrast["total_return"]["high"] for contrast in report["differences"])
