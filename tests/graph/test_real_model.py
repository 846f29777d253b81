"""Opt-in: set PAPERFUND_TEST_MODEL_URL to an OpenAI-style server on this machine, such as llama-server."""

import os

import pytest

from tests.support.funds import Fund, trading_days, wandering

URL = os.environ.get("PAPERFUND_TEST_MODEL_URL")


@pytest.mark.skipif(not URL, reason="set PAPERFUND_TEST_MODEL_URL to run a day against a real local model")
def test_a_day_on_three_stocks_with_a_real_model(tmp_path):
    days = trading_days("2023-05-01", "2024-06-28")
    models = {"default": "openai/local", "base_url": URL, "prices": {"openai/local": {"input": 0, "output": 0}}}
    models |= {"concurrency": 1, "timeout": 900, "retries": 0, "max_output_tokens": 1500, "context_window": 8192}
    prices = {ticker: wandering(seed, days) for seed, ticker in enumerate(["AAA", "BBB", "CCC", "SPY"])}
    fund = Fund(tmp_path, prices, models=models)
    result = fund("run", "--date", "2024-06-03")
    print(result.out, result.err)
    assert result.code == 0
    assert any(call["role"] == "audit" and call["output_tokens"] for call in fund.export()["calls"])
    assert fund("verify").code == 0
