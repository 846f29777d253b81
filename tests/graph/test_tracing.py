import json
import subprocess
import sys
import zlib

import pytest

from tests.support.collector import Collector, attributes
from tests.support.desk_server import target
from tests.support.funds import Fund
from tests.support.model_server import Reply

DAY = "2024-06-03"
KEY = "sk-planted-0123456789abcdef"


def test_a_run_is_a_trace_with_a_span_per_node_a_generation_per_call_and_gate_scores(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models())
    desk.targets[DAY] = [target("AAA", 0.05), target("BBB", 0.05, thesis="Birchwood rose 73.1% today.")]
    with Collector() as collector:
        fund.write(".env", collector.dotenv())
        fund.run(DAY)
    spans = {span.name: span for span in collector.spans}
    assert len({span.trace_id for span in collector.spans}) == 1
    nodes = {name for name, span in spans.items() if span.parent_span_id == spans[f"run {DAY}"].span_id}
    assert nodes >= {
        "fetch",
        "settle",
        "protect",
        "observe",
        "market",
        "bull",
        "manager",
        "audit",
        "execute",
        "finalize",
    }
    generations = {
        name for name, span in spans.items() if attributes(span)["langfuse.observation.type"] == "generation"
    }
    assert generations == {"market write", "bull write", "bear write", "manager write", "audit write", "manager repair"}
    assert spans["bull write"].parent_span_id == spans["bull"].span_id
    bull = attributes(spans["bull write"])
    assert json.loads(bull["langfuse.observation.usage_details"])["output"] == 20
    assert json.loads(bull["langfuse.observation.cost_details"]) == {"total": 0.0004}
    assert [score["value"] for score in collector.scores if score["name"] == "claims_withheld"] == [1]
    assert b"73.1" not in b"".join(collector.bodies)


@pytest.mark.parametrize("keys", [False, True], ids=["no keys", "a hung server"])
@pytest.mark.long
def test_langfuse_is_not_imported_without_keys_and_never_holds_up_a_run(tmp_path, keys):
    fund = Fund(tmp_path)
    with Collector(hang=True) as collector:
        fund.write(".env", collector.dotenv() if keys else "")
        command = [sys.executable, "-X", "importtime", "-m", "paperfund", "run", "--date", DAY, "--fund", tmp_path]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert (" langfuse\n" in result.stderr) == keys
    assert fund.export()["runs"][0]["status"] == "completed"


@pytest.mark.parametrize("model", ["anthropic/claude-sonnet-5-5", "openai/mine"])
def test_a_planted_key_appears_nowhere(tmp_path, desk, model, caplog):
    fund = Fund(tmp_path / "fund", models=desk.models(model))
    desk.script["market"] = {"summary": f"I was sent {KEY}", "points": []}
    desk.script["manager"] = Reply(f"Incorrect API key provided: {KEY}", status=401)
    with Collector() as collector:
        fund.write(".env", f"ANTHROPIC_API_KEY={KEY}\nOPENAI_API_KEY={KEY}\n" + collector.dotenv())
        results = [fund("run", "--date", DAY, "--debug"), fund("doctor"), fund("backup", tmp_path / "backup")]
    assert KEY in desk.requests[0].headers["authorization"]
    assert "Incorrect API key" in results[0].err
    tables = [name for (name,) in fund.sql("SELECT name FROM sqlite_master WHERE type = 'table'")]
    cells = [cell for table in tables for row in fund.sql(f"SELECT * FROM {table}") for cell in row]
    everything = [zlib.decompress(cell) if isinstance(cell, bytes) else cell for cell in cells]
    everything += [
        results,
        caplog.text,
        collector.bodies,
        *(path.read_text() for path in (tmp_path / "backup").iterdir()),
    ]
    assert "planted" not in str(everything).replace(str(tmp_path), "")
