from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tests.support.desk_server import shortlist_of, target
from tests.support.funds import Fund, flat, paperfund
from tests.support.model_server import Reply

DAY = "2024-06-03"


@pytest.fixture
def fund(tmp_path, desk):
    """Each reply is as long as is allowed: 8,000 tokens, or $0.082 with its input."""
    desk.reply = lambda request: Reply(desk.usual(request), input_tokens=1000, output_tokens=8000)
    return Fund(tmp_path, models=desk.models())


def spent(folder):
    return Decimal(paperfund("costs", "--json", "--fund", folder).json["total"])


@pytest.mark.parametrize(("cap", "calls"), [(0, 0), (0.05, 0), (0.1, 1), (0.2, 2), (0.3, 3), (0.36, 4), (0.45, 5)])
def test_spend_never_passes_the_cap_of_a_run_even_across_resumes(fund, desk, cap, calls):
    fund.configure(models={"budget_per_run": cap})
    results = [fund("run", "--date", DAY) for _ in range(2)]
    assert len(desk.requests) == calls
    assert spent(fund.folder) == calls * Decimal("0.082")
    assert spent(fund.folder) <= cap
    assert all(result.code == 0 if calls == 5 else "budget_per_run" in result.err for result in results)


def test_the_monthly_cap_follows_the_utc_calendar(fund):
    fund.configure(models={"budget_per_month": 0.5})
    evenings = [datetime(2024, month, day, 22, tzinfo=UTC) for month, day in ((6, 27), (6, 28), (7, 1))]
    runs = [fund.run_at(evening) for evening in evenings]
    assert [run.status for run in runs] == ["completed", "failed", "completed"]
    assert "budget_per_month" in runs[1].error


def test_a_backtest_shows_its_estimate_first_and_stops_resumably_at_its_budget(fund):
    out = fund.folder / "out"
    command = ("backtest", "--from", DAY, "--to", "2024-06-05", "--out", out, "--budget")
    stopped = fund(*command, 0.5)
    assert stopped.err.startswith("Estimated cost: about $0.")
    assert stopped.code == 1
    assert "Raise --budget" in stopped.err
    assert spent(out) == Decimal("0.410")
    assert fund(*command[:-1]).code == 1
    assert spent(out) == Decimal("0.410")
    assert stopped.err.endswith("--budget 2.0\n")
    assert fund(*command, 2).code == 0
    assert spent(out) == Decimal("1.230")


def test_the_default_budgets_fit_a_full_day_at_its_very_worst(tmp_path, desk):
    tickers = [f"S{number}" for number in range(30)]
    fund = Fund(tmp_path, {ticker: flat() for ticker in tickers}, models=desk.models())
    fund.write_news(*((t, f"{DAY}T1{n}:00:00Z", f"{t} " + f"long{n}news " * 19) for t in tickers for n in range(3)))
    fund.write_filings(*(f"{t},2024-02-01,2023-01-01,2023-12-31,annual,9000000000,500000000,5" for t in tickers))
    desk.reply = lambda request: Reply(desk.usual(request), usage=False)  # so each stays charged at its worst case
    fund.run(DAY)
    assert len(desk.requests) == 7
    assert 23 * spent(tmp_path) < 20


def test_a_dry_run_records_only_its_spend(fund, desk):
    desk.targets[DAY] = [target("AAA", 0.05)]
    assert fund("run", "--date", DAY, "--dry-run", "--json").json["orders"][0]["shares"] == 500
    assert fund.export()["runs"] == []
    assert fund.sql("SELECT * FROM bars") == []
    assert spent(fund.folder) == Decimal("0.410")
    fund.run(DAY)
    costs = fund("costs", "--json").json
    assert costs["total"] == "0.820000"
    assert costs["by_model"][0]["requests"] == 10
    assert costs["by_day"][0]["cost"] == "0.410000"
    assert "$0.8200 in 10 requests" in fund("costs").out


def test_a_model_with_no_price_is_refused(fund, desk):
    fund.configure(models={"default": "anthropic/claude-unheard-of"})
    refused = fund("run", "--date", DAY)
    assert refused.code == 2
    assert "models.prices" in refused.err
    assert desk.requests == []


def test_the_record_names_the_fallback_that_really_answered(fund, desk):
    spare = {"name": "anthropic/claude-haiku-5-5", "effort": "low"}
    fund.configure(models={"manager": "anthropic/claude-opus-5-5", "fallback": [spare]})
    desk.reply = lambda request: Reply("down", status=529) if "opus" in request.model else desk.usual(request)
    assert fund.run(DAY)["decision"]["author"] == spare["name"]
    assert desk.asked("manager")[-1].body["output_config"]["effort"] == "low"


def test_a_small_window_shortens_the_shortlist_and_a_tiny_one_is_refused(tmp_path, desk):
    fund = Fund(tmp_path, {f"S{number}": flat() for number in range(120)}, desk={"shortlist": 120})
    fund.configure(models=desk.models(context_window=8192))
    fund.run(DAY)
    assert 5 < len(shortlist_of(desk.requests[0])) < 120
    assert fund("verify").code == 0
    fund.configure(models={"context_window": 1024})
    refused = fund("run", "--date", "2024-06-04")
    assert refused.code == 1
    assert "context_window" in refused.err
    assert len(desk.requests) == 5


def test_hangs_leave_enough_of_the_default_budget_to_resume(fund, desk):
    fund.configure(models={"retries": 3, "timeout": 0.3})
    fund.write_news(("AAA", f"{DAY}T12:00:00Z", "Alder opens a refinery"))
    fund.write_filings("AAA,2024-02-01,2023-01-01,2023-12-31,annual,9000000000,500000000,5")
    desk.reply = lambda request: Reply("", delay=60)
    assert fund("run", "--date", DAY).code == 1
    desk.reply = desk.usual
    fund.configure(models={"timeout": 120})
    assert fund("resume", DAY).code == 0


@pytest.mark.parametrize("params", [{"extra_body": {"max_tokens": 100_000}}, {"service_tier": "priority"}])
def test_params_that_could_pass_the_cap_are_refused(fund, params):
    fund.configure(models={"default": {"name": "anthropic/claude-sonnet-5-5", "params": params}})
    assert fund("run", "--date", DAY).code == 2


def test_a_key_in_params_is_kept_out_of_errors(fund, desk):
    params = {"extra_headers": {"X-Api-Key": "planted-0123456789"}}
    fund.configure(models={"default": {"name": "anthropic/claude-sonnet-5-5", "params": params}})
    desk.reply = lambda request: Reply("bad key planted-0123456789", status=401)
    assert "bad key [redacted]" in fund("run", "--date", DAY).err
