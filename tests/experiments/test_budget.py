import shutil
from datetime import date
from decimal import Decimal

from paperfund.experiments.manifest import changed_keys, fingerprint
from paperfund.settings.loader import load_settings
from tests.experiments.lab import Lab, variants_of, with_manager
from tests.support.model_server import Reply

# A call costs a cent, and could have cost two. A day is two calls.
PRICES = {"anthropic/claude-sonnet-5-5": {"input": 0, "output": 10}}


def priced(desk):
    desk.script = dict.fromkeys(["manager", "audit"], lambda request: Reply(desk.usual(request), output_tokens=1000))
    return with_manager(desk, prices=PRICES, max_output_tokens=2000)


def test_one_budget_holds_over_variants_resumes_and_deletions(tmp_path, desk):
    lab = Lab(tmp_path)
    variants, period = {"a": priced(desk), "b": priced(desk), "rules": {}}, {"to": date(2024, 6, 5)}
    lab.write(variants, budget=0.11, **period)
    result = lab.run()
    assert result.code == 1
    assert result.err.startswith("Estimated cost: about $0.2")
    assert "likely to stop at the budget" in result.err
    assert [variant["status"] for variant in variants_of(result).values()] == ["completed", "stopped", "completed"]
    assert len(desk.requests) == 10  # one more could have passed the budget

    shutil.rmtree(lab.out / "backtests" / "b.1")
    assert lab.run().code == 1
    assert len(desk.requests) == 10

    lab.write(variants, budget=0.17, **period)
    report = lab.run().json
    assert len(desk.requests) == 16
    assert Decimal(report["spent"]) == Decimal("0.16")


def test_a_failed_variant_is_reported_and_can_be_mended(tmp_path, desk, monkeypatch):
    lab = Lab(tmp_path)
    lab.write(
        {"keyless": {"models": {"default": "anthropic/claude-sonnet-5-5"}}, "down": with_manager(desk), "rules": {}}
    )
    desk.script["manager"] = Reply("Overloaded", status=500)
    result = lab.run()
    found = variants_of(result)
    assert result.code == 1
    assert [variant["status"] for variant in found.values()] == ["failed", "failed", "completed"]
    assert "ANTHROPIC_API_KEY" in found["keyless"]["repeats"][0]["error"]
    assert found["down"]["total_return"] is None
    assert "down failed" in (lab.out / "report.html").read_text(encoding="utf-8")

    desk.script.clear()
    lab.write({"keyless": {}, "down": with_manager(desk), "rules": {}})
    assert lab.run().code == 0


def test_a_backtest_that_is_interrupted_and_then_deleted_still_counts(tmp_path, desk, monkeypatch):
    def interrupt(trial, ending):
        raise KeyboardInterrupt

    lab = Lab(tmp_path)
    lab.write({"a": priced(desk)}, budget=1, to=date(2024, 6, 3))
    with monkeypatch.context() as patch:
        patch.setattr("paperfund.cli.experiment._show_ending", interrupt)
        assert lab.run().code != 0
    shutil.rmtree(lab.out / "backtests" / "a.1")
    assert Decimal(lab.run().json["spent"]) == Decimal("0.04")
    assert len(desk.requests) == 4


def test_a_fallbacks_address_can_be_mended_but_not_its_name(tmp_path):
    def with_fallback(**entry):
        return fingerprint(load_settings(tmp_path / "fund").changed({"models": {"fallback": [entry]}}, "test"))

    Lab(tmp_path)
    first = with_fallback(name="openai/a", base_url="http://127.0.0.1:1/v1")
    assert changed_keys(first, with_fallback(name="openai/a", base_url="http://127.0.0.1:2/v1")) == []
    assert changed_keys(first, with_fallback(name="openai/b")) == ["models.fallback.1.name"]


def test_a_key_that_an_earlier_version_did_not_know_is_no_change_until_it_is_set(tmp_path):
    Lab(tmp_path)
    settings = load_settings(tmp_path / "fund")
    stored = {key: value for key, value in fingerprint(settings).items() if key != "models.audit"}
    assert changed_keys(stored, fingerprint(settings)) == []
    audited = settings.changed({"models": {"audit": "openai/a"}}, "test")
    assert "models.audit.name" in changed_keys(stored, fingerprint(audited))
