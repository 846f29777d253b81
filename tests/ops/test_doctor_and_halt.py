from datetime import UTC, datetime

from paperfund.settings.loader import load_settings
from tests.support.desk_server import target
from tests.support.funds import Fund, flat, paperfund
from tests.support.model_server import Reply


def test_while_halted_the_book_is_settled_and_protected_but_no_model_is_called(tmp_path, desk):
    fund = Fund(tmp_path, {"AAA": flat(_2024_06_04={"close": 80}), "BBB": flat()}, models=desk.models())
    desk.targets["2024-06-03"] = [target("AAA", 0.05)]
    fund.run("2024-06-03")
    fund("halt")
    fund.configure(
        models={"default": "openai/gpt-4o", "base_url": "http://127.0.0.1:9/v1", "fallback": ["anthropic/keyless"]}
    )
    fund.run("2024-06-04", "2024-06-05")
    assert [fill[-1] for fill in fund.fills()] == ["decision", "stop_loss"]
    assert len(desk.asked("manager")) == 1
    assert "halted" in fund("status").out
    fund("unhalt")
    fund.configure(models=desk.models(fallback=[]))
    assert fund.run("2024-06-06")["decision"]


def test_status_says_when_trades_keep_being_blocked_and_why(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models())
    desk.script["manager"] = {"summary": "", "forecasts": [], "targets": [target("AAA", 0.05, thesis="{AAA.nothing}")]}
    fund.run("2024-06-03")
    assert fund("status", "--json").json["warnings"] == []
    fund.run("2024-06-04")
    assert "2 of the last 2 decisions had trades blocked" in fund("status").out
    assert "unknown reference" in fund("status").out


def test_doctor_reports_every_problem_at_once_and_writes_nothing(tmp_path):
    fund = Fund(tmp_path, fund={"universe": ["AAA", "NOPE"]}, models={"default": "anthropic/claude-sonnet-5-5"})
    result = fund("doctor")
    assert result.code == 2
    assert "NOPE" in result.out
    assert "ANTHROPIC_API_KEY" in result.out
    assert not (tmp_path / "fund.db").exists()


def test_doctor_calls_models_only_to_probe_and_records_the_spend(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models(fallback=["anthropic/claude-haiku-5-5"], retries=3))
    assert fund("doctor", "--json").json["ok"] is True
    assert desk.requests == []
    desk.reply = lambda request: Reply("down", status=500) if "haiku" in request.model else {"ready": True}
    result = fund("doctor", "--probe")
    assert result.code == 1
    assert len(desk.requests) == 2
    assert "claude-sonnet-5-5 answered" in result.out
    assert fund("costs", "--json").json["total"] == "0.000400"


def test_init_writes_laptop_settings_for_a_local_model(tmp_path):
    paperfund("init", tmp_path, "--model", "ollama_chat/qwen3")
    file = load_settings(tmp_path).file
    assert file.models.concurrency == 1
    assert file.models.timeout == 900
    assert file.desk.shortlist == 8
    assert file.models.route("manager")[0].context_window == 16384


def test_status_says_when_a_live_fund_has_gone_quiet(tmp_path):
    fund = Fund(tmp_path)
    fund.run_at(datetime(2024, 6, 3, 21, tzinfo=UTC))
    assert "Nothing has run since 2024-06-03" in fund("status").out
