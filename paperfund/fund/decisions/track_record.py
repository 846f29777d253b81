"""Resolves forecasts, and turns the manager's record into facts and memories."""

from collections.abc import Mapping, Sequence
from datetime import date
from math import isfinite, nan
from textwrap import shorten

from paperfund.fund.analysis.facts import FUND, Fact, number_facts
from paperfund.fund.analysis.price_history import PriceHistory
from paperfund.fund.decisions.forecasts import ForecastOutcome, Tally
from paperfund.fund.decisions.meeting import Decision, Passage, Target
from paperfund.fund.decisions.memories import Memory
from paperfund.fund.mandate import FORECAST_DAYS, Mandate

_MISSES_SHOWN = 3
_LONGEST = 500
_SOURCE = "resolved forecasts"


def resolve(
    decision: Decision, window: Sequence[date], prices: PriceHistory, mandate: Mandate
) -> tuple[ForecastOutcome, ...]:
    """The forecasts that fall due on the window's last day. One for a stock with no price then stays unresolved."""
    returns, day = _returns(decision, window, prices, mandate), window[-FORECAST_DAYS - 1]
    benchmark = round(returns.get(mandate.benchmark, nan), 6)
    return tuple(
        ForecastOutcome(day, f.ticker, decision.author, f.probability, round(returns[f.ticker], 6), benchmark)
        for f in decision.forecasts
        if isfinite(returns.get(f.ticker, nan) + benchmark)
    )


def _returns(decision: Decision, window: Sequence[date], prices: PriceHistory, mandate: Mandate) -> dict[str, float]:
    forecast = (forecast.ticker for forecast in decision.forecasts)
    tickers = sorted({*forecast, mandate.benchmark, *(event.to for event in mandate.events if event.to)})
    # Absent data is never a return of zero.
    so_far = prices.returns(window, tickers, FORECAST_DAYS)
    returns = {ticker: value for ticker, value in so_far.items() if ticker in prices.on(window[-1])}
    for event in mandate.events:
        if event.to and event.to in returns:
            returns[event.ticker] = returns[event.to]
        elif event.price is not None and event.ticker in so_far and (last := prices.last_bars.get(event.ticker)):
            # Leaving these out would drop the takeovers and the bankruptcies from the score.
            returns[event.ticker] = (1 + so_far[event.ticker]) * float(event.price / last.close) - 1
    return returns


def record_facts(tally: Tally, week: Sequence[ForecastOutcome], names: Mapping[str, str], day: date) -> list[Fact]:
    """`week` holds outcomes only when a lesson is due."""
    values = _rates(tally, "") | _rates(Tally().plus(week), "week_")
    facts = number_facts(FUND, "the fund", values, day, _SOURCE)
    worst_first = sorted(week, key=lambda outcome: (-outcome.squared_error, -abs(outcome.excess_return)))
    misses = {
        outcome.ticker: outcome for outcome in reversed(worst_first[:_MISSES_SHOWN]) if outcome.squared_error > 0.25
    }
    for ticker, miss in sorted(misses.items()):
        values = {"missed_forecast": miss.probability, "missed_excess": miss.excess_return}
        facts += number_facts(ticker, names.get(ticker, ticker), values, day, f"the forecast of {miss.forecast_day}")
    return facts


def memory_facts(recalled: Sequence[Memory]) -> list[Fact]:
    """Memories as text facts that include their date, so that an old figure cannot pass for today's."""
    facts = []
    for number, memory in enumerate(recalled, start=1):
        text, source = f"{memory.known}: {memory.text}", memory.source or memory.kind
        facts.append(Fact(f"{FUND}.memory_{number}", FUND, "the fund", "memory", text, "text", memory.known, source))
    return facts


def decision_memories(day: date, decision: Decision, names: Mapping[str, str]) -> list[Memory]:
    memories = []
    for target in decision.argued:
        text = f"The manager asked for {_request(target, names)}. {_without_memories(target.thesis)}"
        memories.append(Memory("decision", day, text, target.ticker, decision.author))
    if decision.lesson and decision.lesson.text and not decision.lesson.withheld:
        memories.append(Memory("lesson", day, _without_memories(decision.lesson), source=decision.author))
    return memories


def outcome_memories(
    day: date, decision: Decision, outcomes: Sequence[ForecastOutcome], names: Mapping[str, str]
) -> list[Memory]:
    targets = {target.ticker: target for target in decision.targets}
    return [
        Memory(
            "outcome",
            day,
            f"On {o.forecast_day} the manager asked for {_request(targets[o.ticker], names)}. "
            f"Over the next 20 trading days it returned {o.stock_return:+.1%}, and the benchmark "
            f"{o.benchmark_return:+.1%}. The thesis was: {_without_memories(targets[o.ticker].thesis)}",
            o.ticker,
            decision.author,
        )
        for o in outcomes
        if o.ticker in targets
    ]


def _without_memories(passage: Passage) -> str:
    """Removes quoted memories, which would otherwise nest without end and outlive a deleted note."""
    text = passage.text
    for citation in reversed(passage.citations):
        if citation.fact_ids[0].startswith(f"{FUND}.memory"):
            text = f"{text[: citation.start]}[a memory]{text[citation.end :]}"
    return shorten(text, _LONGEST, placeholder=" …")


def _request(target: Target, names: Mapping[str, str]) -> str:
    name = names.get(target.ticker, target.ticker)
    return f"{target.weight:.1%} in {name}" + (f" ({target.ticker})" if name != target.ticker else "")


def _rates(tally: Tally, prefix: str) -> dict[str, float]:
    values = {
        "forecasts_resolved": tally.resolved or None,
        "hit_rate": tally.hit_rate,
        "brier_score": tally.brier_score,
    }
    return {prefix + name: value for name, value in values.items() if value is not None}
