"""Tests the holdings' theses at a close, and tells the desk of them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from paperfund.fund.analysis.briefing import Briefing, LastDecision, Thesis
from paperfund.fund.analysis.indicators import CLOSES_NEEDED
from paperfund.fund.analysis.metrics import METRICS
from paperfund.fund.analysis.observation import BOOK_METRICS, FundDay, holding_facts, stock_facts
from paperfund.fund.decisions.theses import Theses, carried
from paperfund.fund.runs import DECIDE, OBSERVE, THESES, Protection, Run, Settlement
from paperfund.graph.context import Context
from paperfund.guardrails.grounding.gate import Gate

_METRIC = re.compile(r"\.([a-z]\w*)")


def check_theses(context: Context, run: Run, settlement: Settlement, protection: Protection) -> None:
    """It needs no model, so a thesis also breaks on a day with no meeting. It never trades."""
    if {THESES.name, OBSERVE.name} & context.finished:
        return
    steps, held = context.record.steps, settlement.book.positions
    earlier, ordered = steps.latest(THESES) or Theses(), {order.ticker for order in protection.waiting}
    theses = carried(earlier, steps.recent(DECIDE, 1), {*held, *ordered}, run.terms.mandate)
    if testable := {t.ticker: t for t in theses.current if t.wrong_if and not t.broken_on and t.ticker in held}:
        gate = _gate(context, run, settlement, list(testable.values()))
        theses = Theses(tuple(_tested(each, gate, run) if each.ticker in testable else each for each in theses.current))
    if theses != earlier:
        steps.save(run.run_id, THESES, theses)


def with_theses(briefing: Briefing, context: Context) -> Briefing:
    steps, last = context.record.steps, None
    for day, decision in steps.recent(DECIDE, 1):
        weights = {target.ticker: target.weight for target in decision.targets}
        last = LastDecision(day, decision.summary.prose, weights)
    return replace(briefing, theses=(steps.latest(THESES) or Theses()).current, last_decision=last)


def _gate(context: Context, run: Run, settlement: Settlement, theses: Sequence[Thesis]) -> Gate:
    """It has only the kinds of fact that the conditions name, since this is done at every close."""
    mandate, book, view = run.terms.mandate, settlement.book, context.market(run)
    named = set(_METRIC.findall(" ".join(claim for thesis in theses for claim in thesis.wrong_if)))
    tickers = sorted({*(thesis.ticker for thesis in theses), mandate.benchmark})
    market = (
        view.prices_on("", tickers, run.day)
        if named <= CLOSES_NEEDED.keys()
        else view.market_day("", tickers, run.day, run.cutoff)
    )
    facts, fund = stock_facts(market, mandate.benchmark, named), FundDay(book, [book.nav], (), (), {})
    if named & BOOK_METRICS:
        facts += [fact for company in market.companies.values() for fact in holding_facts(company, run.day, fund)]
    return Gate({fact.id: fact for fact in facts}, METRICS, mandate.currency, run.day)


def _tested(thesis: Thesis, gate: Gate, run: Run) -> Thesis:
    """A figure that is unknown today breaks nothing."""
    claim = next(filter(gate.is_true, thesis.wrong_if), "")
    return replace(thesis, broken_on=run.day, broken_by=claim) if claim else thesis
