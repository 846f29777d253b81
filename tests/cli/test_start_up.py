import subprocess
import sys

import pytest

from tests.support.funds import Fund

HEAVY = {
    "anthropic",
    "litellm",
    "openai",
    "langgraph",
    "qdrant_client",
    "yfinance",
    "exchange_calendars",
    "pandas",
    "numpy",
}


@pytest.mark.parametrize("command", ["--help", "status"])
def test_quick_commands_import_no_model_graph_vector_or_market_library(tmp_path, command):
    Fund(tmp_path).run("2024-06-03")
    arguments = [sys.executable, "-X", "importtime", "-m", "paperfund", command]
    log = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert imported & HEAVY == set()
