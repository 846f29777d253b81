import signal
from datetime import UTC, datetime, timedelta

from paperfund.graph.run_setup import RunSetup
from paperfund.graph.runner import run_day
from paperfund.settings.loader import load_settings
from paperfund.site.publisher import Publisher
from tests.support.funds import SECTORS, Fund, flat, paperfund, trading_days
from tests.support.hooks import TOKEN, posting
from tests.support.processes import Process

FRIDAY_NIGHT = datetime(2024, 6, 7, 23, tzinfo=UTC)


def current_fund(folder, **sections):
    today = datetime.now(UTC).date()
    days = trading_days(str(today - timedelta(days=20)), str(today))
    return Fund(folder, {ticker: flat(days=days) for ticker in ("SPY", *SECTORS)}, **sections)


def publish(fund, now=None):
    """Runs the day at `now` if there is one, and publishes the last run. Returns the complaints."""
    setup, complaints = RunSetup(load_settings(fund.folder), clock=lambda: now or datetime.now(UTC)), []
    with setup.open() as context:
        run = run_day(context, setup.latest_day()) if now else context.record.runs.last()
        publisher = Publisher(fund.folder, setup.settings.file.publish, setup.secrets, complaints.append, str)
        publisher.publish(context, run)
    return complaints


def test_posts_are_short_gated_and_sent_once_even_after_a_restore(tmp_path, hook, desk):
    models = desk.models(analyst="rules", debate="rules", letter="rules")
    fund = posting(Fund(tmp_path / "fund", models=models, publish={"letter": True}), hook)
    desk.script["manager"] = lambda request: desk.usual(request) | {"summary": "AAA closed at $777.77."}
    assert publish(fund, FRIDAY_NIGHT) == []
    fund("backup", tmp_path / "backup")
    assert paperfund("restore", tmp_path / "backup", "--fund", tmp_path / "copy").code == 0
    assert publish(posting(Fund(tmp_path / "copy"), hook), FRIDAY_NIGHT) == []

    assert [message.partition(":")[0] for message in hook.messages] == [
        "My fund, 2024-06-07",
        "My fund, week to 2024-06-07",
    ]
    for message in hook.messages:
        assert "$1,000,000" in message
        assert "A paper fund" in message
        assert "777" not in message
        assert len(message) <= 280


def test_a_simulated_run_neither_posts_nor_alerts(tmp_path, hook, desk):
    fund = posting(Fund(tmp_path, publish={"letter": True}), hook)
    fund.run("2024-06-07")
    fund.configure(models=desk.models(budget_per_run=0))
    assert fund("run", "--date", "2024-06-10").code == 1
    assert hook.messages == []


def test_a_kill_while_posting_does_not_repeat_the_post(tmp_path, hook):
    fund = posting(current_fund(tmp_path), hook)
    hook.on_message = lambda: process.signal(signal.SIGKILL)
    process = Process("run", "--fund", tmp_path)
    assert process.result().code == -signal.SIGKILL
    hook.on_message = lambda: None
    assert fund("run").code == 0
    assert publish(fund) == []
    assert len(hook.messages) == 1


def test_an_alert_gives_the_cause_and_the_cure_and_its_url_stays_secret(tmp_path, hook, desk, caplog):
    fund = posting(current_fund(tmp_path, models=desk.models(budget_per_run=0)), hook)
    hook.status = 500
    caplog.set_level("DEBUG", logger="apprise")
    result = fund("run")
    (message,) = hook.messages
    assert "budget_per_run" in message
    assert f"paperfund resume {fund.export()['runs'][-1]['run_id']} --fund" in message
    assert result.code == 1
    assert "The alert was not sent" in result.err
    assert TOKEN not in result.out + result.err + caplog.text
    assert TOKEN.encode() not in (tmp_path / "fund.db").read_bytes()


def test_a_bad_url_is_named_by_its_variable_and_uses_up_no_post(tmp_path, hook):
    fund = Fund(tmp_path, publish={"posts": True})
    fund.write(".env", f"APPRISE_POSTS=nonsense://{TOKEN}\n")
    assert publish(fund, FRIDAY_NIGHT) == [
        "A post was not sent. APPRISE_POSTS holds something that is not an apprise URL. Correct it."
    ]
    assert publish(posting(fund, hook), FRIDAY_NIGHT) == []
    assert len(hook.messages) == 1
