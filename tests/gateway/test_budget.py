import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from paperfund.gateway.budget import Budget
from paperfund.gateway.calls import CallKey, Prompt, Spend
from paperfund.gateway.errors import BudgetExceeded
from tests.support.gateway_rig import GOOD, KEY, PROMPT, SHAPE, USUAL_COST
from tests.support.model_server import Reply

PLENTY = 10**9


@pytest.fixture
def worst(rig, server) -> int:
    """What the rig's usual call reserves."""
    rig.ask()
    reserved = rig.log.attempts.pop().reserved_micros
    rig.log.peak_micros = 0
    server.requests.clear()
    return reserved


def ask_side_by_side(gateway, calls: int) -> list[BaseException | None]:
    with ThreadPoolExecutor(calls) as pool:
        asking = [pool.submit(gateway.ask, replace(KEY, round=n), PROMPT, SHAPE) for n in range(calls)]
        return [future.exception() for future in asking]


@pytest.mark.parametrize(("cache", "rate"), [(False, 2), (True, 2.5)])
def test_the_reservation_is_made_first_and_covers_a_token_for_every_byte(rig, server, cache, rate):
    charged_while_in_flight = []
    server.reply = lambda _: charged_while_in_flight.append(rig.log.attempts[0].charged_micros) or GOOD
    rig.ask(prompt=Prompt("日本語" * 5000, "Pick one.", cache))
    assert charged_while_in_flight[0] > len(server.requests[0].text.encode()) * rate + 8000 * 10


@pytest.mark.parametrize(
    ("budget", "setting"),
    [
        (Budget(1000, PLENTY), "budget_per_run"),
        (Budget(PLENTY, 1000), "budget_per_month"),
        (Budget(PLENTY, 1000, monthly=False), "--budget"),
    ],
)
def test_a_call_over_a_cap_is_not_sent_nor_handed_to_a_free_fallback(rig, server, budget, setting):
    with pytest.raises(BudgetExceeded, match=rf"\$0\.00 of .* \$0\.001 is spent\. Raise {setting}"):
        rig.ask(rig.model(), rig.model("ollama", price=None), budget=budget)
    assert server.requests == rig.log.attempts == []


def test_the_cap_is_exact(rig, worst):
    with pytest.raises(BudgetExceeded):
        rig.ask(budget=Budget(worst - 1, PLENTY))
    assert rig.ask(budget=Budget(worst, worst)).value.colour == "red"


def test_a_killed_attempt_counts_against_the_resumed_run_but_not_the_next(rig, worst):
    rig.log.reserve(KEY, "anthropic/first", "{}", worst)
    gateway = rig.gateway(budget=Budget(2 * worst - 1, PLENTY))
    with pytest.raises(BudgetExceeded):
        gateway.ask(KEY, PROMPT, SHAPE)
    assert gateway.ask(replace(KEY, scope="day-2"), PROMPT, SHAPE).value.colour == "red"


def test_last_months_spend_counts_only_in_a_backtest(rig, worst):
    rig.log.reserve(CallKey("long-ago", "judge"), "anthropic/first", "{}", worst)
    rig.log.attempts[0].this_month = False
    with pytest.raises(BudgetExceeded):
        rig.ask(budget=Budget(PLENTY, worst, monthly=False))
    assert rig.ask(budget=Budget(PLENTY, worst)).value.colour == "red"


def test_a_free_request_is_allowed_even_past_a_cap():
    assert Budget(1, 1).objection(Spend(5, 5), 0) is None


def test_when_failures_use_up_the_budget_both_are_named(rig, worst):
    rig.script(Reply(hang_up=True))
    with pytest.raises(BudgetExceeded, match=r"answer was broken.*budget_per_month"):
        rig.ask(budget=Budget(PLENTY, 2 * worst))
    assert rig.log.peak_micros == 2 * worst


def test_when_failures_use_up_the_budget_a_free_fallback_still_answers(rig, worst):
    rig.script(Reply(hang_up=True), GOOD)
    answer = rig.ask(rig.model(), rig.model("ollama", price=None), budget=Budget(worst, PLENTY))
    assert answer.model == "ollama/first"


def test_a_call_that_only_has_to_wait_for_others_waits(rig, worst):
    rig.script(Reply(GOOD, delay=0.05))
    cap = worst + 3 * USUAL_COST
    assert ask_side_by_side(rig.gateway(budget=Budget(cap, PLENTY)), 4) == [None] * 4
    assert rig.log.peak_micros <= cap


def test_calls_side_by_side_never_pass_the_cap(rig, server, worst):
    rig.script(Reply(GOOD, usage=False, delay=0.02))
    errors = ask_side_by_side(rig.gateway(budget=Budget(PLENTY, 3 * worst + 1), concurrency=8), 8)
    assert sum(isinstance(error, BudgetExceeded) for error in errors) == 5
    assert len(server.requests) == 3
    assert rig.log.peak_micros == 3 * worst


def test_calls_run_side_by_side_up_to_the_limit(rig, server):
    pair = threading.Barrier(2, timeout=60)
    in_flight = []

    def reply_in_pairs(_):
        pair.wait()
        in_flight.append(sum(attempt.outcome is None for attempt in rig.log.attempts))
        return GOOD

    server.reply = reply_in_pairs
    assert ask_side_by_side(rig.gateway(concurrency=2), 6) == [None] * 6
    assert max(in_flight) == 2


def test_the_estimate_grows_with_prompt_and_reply_and_is_below_the_worst_case(rig, worst):
    def estimate(prompt, output_tokens):
        return rig.gateway().estimate(KEY.role, prompt, SHAPE, output_tokens)

    assert estimate(PROMPT, 600) - estimate(PROMPT, 500) == 100 * 10
    assert estimate(Prompt("word " * 1000, ""), 500) > estimate(PROMPT, 500) + 1000 * 2
    assert estimate(PROMPT, 10**6) < worst
