"""A live fund that nobody is watching: what it goes on doing, and what its owner hears."""

from datetime import UTC, date, datetime

import pytest

from paperfund.site.posts import POSTS, Channel
from tests.support.desk_server import target
from tests.support.funds import FREE, Fund, flat, paperfund
from tests.support.hooks import posting
from tests.support.model_server import Reply

FALLS = flat(_2024_06_05={"close": 80})
WEEK = ("2024-06-05", "2024-06-06", "2024-06-07")


@pytest.fixture
def live(set_clock):
    def live(fund, *days):
        """Each evening's exit status."""
        codes = []
        for day in days:
            set_clock(datetime.fromisoformat(day).replace(hour=22, tzinfo=UTC))
            codes.append(fund("run").code)
        return codes

    return live


@pytest.fixture
def fund(tmp_path, desk, hook, live):
    """It holds 500 AAA."""
    desk.targets["2024-06-03"] = [target("AAA", 0.05)]
    fund = posting(Fund(tmp_path, models=desk.models(), costs=FREE, desk={"debate_rounds": 0}), hook)
    fund.configure(publish={"posts": False})
    assert live(fund, "2024-06-03", "2024-06-04") == [0, 0]
    return fund


@pytest.mark.parametrize(
    ("models", "words"), [({"default": "groq/llama-3.3-70b-versatile"}, "GROQ_API_KEY"), ({"retrys": 1}, "retrys")]
)
def test_without_its_models_the_book_is_kept_and_the_owner_told_once(fund, hook, live, desk, models, words):
    fund.write_prices("AAA", FALLS)
    fund.settings["models"] = {"prices": {"groq/llama-3.3-70b-versatile": {"input": 1, "output": 1}}} | models
    fund.configure()
    assert live(fund, *WEEK) == [1, 1, 1]
    assert fund.fills()[1:] == [("2024-06-06", "sell", 500, "AAA", "stop_loss")]
    assert [words in message for message in hook.messages] == [True]
    fund.settings["models"] = desk.models()
    fund.configure()
    assert live(fund, WEEK[-1]) == [0]
    assert fund("verify").code == 0


def test_bad_settings_are_told_once(fund, hook, live):
    fund.configure(limits={"stop_los": 0.1})
    assert live(fund, *WEEK) == [2, 2, 2]
    assert ["stop_los" in message for message in hook.messages] == [True]


@pytest.mark.parametrize(
    ("bars", "words"),
    [
        (flat(_2024_06_05={"open": 50, "close": 50}), "by up to $25,000.00 (AAA). AAA: from 100"),
        ({day: bar for day, bar in flat().items() if day < WEEK[0]}, "no price since 2024-06-04"),
    ],
)
def test_a_doubtful_or_stale_holding_is_told_once_and_posted_daily(fund, hook, live, bars, words):
    fund.write_prices("AAA", bars)
    fund.configure(publish={"posts": True})
    assert live(fund, *WEEK) == [0, 0, 0]
    alert, *posts = hook.messages
    assert words in alert
    assert [("NAV is in doubt" in post, "A paper fund" in post) for post in posts] == [(True, True)] * 3


def test_an_alert_that_was_not_delivered_is_sent_again(fund, hook, live):
    fund.write_prices("AAA", flat(_2024_06_05={"open": 50, "close": 50}))
    hook.status = 500
    live(fund, WEEK[0])
    hook.status = 200
    live(fund, *WEEK[1:])
    assert len(hook.messages) == 2


def test_a_run_that_was_killed_is_told_by_the_next(fund, hook, live, desk):
    desk.script["manager"] = Reply("down", status=500)
    live(fund, WEEK[0])
    fund.sql("UPDATE runs SET status = 'running', error = '', interim_digest = NULL WHERE digest IS NULL")
    desk.script.clear()
    hook.messages.clear()
    assert live(fund, *WEEK[1:]) == [0, 0]
    assert hook.messages == ["My fund: The run of 2024-06-05 was killed or stopped before it finished."]


def test_a_budget_stop_is_published_as_that(fund, live):
    fund.configure(models={"budget_per_run": 0}, publish={"site": "public"})
    live(fund, WEEK[0])
    assert "The budget did not allow the market call." in (fund.folder / "public/index.html").read_text()


def test_past_its_calendar_a_fund_is_warned_once_and_an_unlisted_holiday_does_no_harm(tmp_path, desk, hook, live):
    days = [f"2060-01-{day:02}" for day in (2, 5, 7, 8, 12)]  # the 6th is not listed, and the 9th is
    desk.targets[days[1]] = [target("AAA", 0.05)]
    prices = {"AAA": flat(days=days), "SPY": flat(500, days)}
    fund = posting(Fund(tmp_path, prices, models=desk.models(), fund={"calendar": "XBOM"}), hook)
    fund.configure(publish={"posts": False})
    assert live(fund, days[1], "2060-01-06", days[2], days[3]) == [0] * 4
    assert fund.fills() == [(days[2], "buy", 500, "AAA", "decision")]
    assert ["XBOM calendar ends" in message for message in hook.messages] == [True]
    assert "XBOM calendar ends" in fund("doctor").out
    fund.configure(fund={"holidays": [date(2060, 1, 9)]})
    live(fund, days[4])
    assert [run["run_id"][-2:] for run in fund.export()["runs"]] == ["05", "06", "07", "08", "12"]
    assert ("calendar ends" in fund("doctor").out) is False
    assert fund("verify").code == 0
    assert fund("site").code == 0
    assert paperfund("verify", tmp_path / "public").code == 0


@pytest.mark.parametrize(("query", "mode"), [("", "tweet"), ("?mode=dm", "dm")])
def test_a_post_on_x_is_public_unless_its_url_says_otherwise(monkeypatch, query, mode):
    sent = []
    monkeypatch.setattr("apprise.Apprise.notify", lambda services, *_, **__: not sent.extend(services))
    Channel(POSTS, {POSTS: f"x://key/secret/token/tokensecret{query}"}).send("Hello")
    assert [service.mode for service in sent] == [mode]
