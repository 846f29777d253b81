"""Tests the holdings' theses at a close, and tells the desk of them."""

from collections.abc import Iterable
from dataclasses import replace

from paperfund.fund.analysis.briefing import Briefing, LastDecision, Thesis
from paperfund.fund.analysis.metrics import METRICS
from paperfund.fund.analysis.observation import FundDay, holding_facts, stock_facts
from paperfund.fund.decisions.theses import Theses, carried
from paperfund.fund.runs import DECIDE, OBSERVE, THESES, Protection, Run, Settlement
from paperfund.graph.context import Context
from paperfund.guardrails.grounding.gate import Gate


def check_theses(context: Context, run: Run, settlement: Settlement, protection: Protection) -> None:
    """It needs no model, so a thesis also breaks on a day with no meeting. It never trades."""
    if {THESES.name, OBSERVE.name} & context.finished:
        return
    steps, held = context.record.steps, settlement.book.positions
    earlier, ordered = steps.latest(THESES) or Theses(), {order.ticker for order in protection.waiting}
    theses = carried(earlier, steps.recent(DECIDE, 1), {*held, *ordered}, run.terms.mandate)
    if testable := [t.ticker for t in theses.current if t.wrong_if and not t.broken_on and t.ticker in held]:
        gate = _gate(context, run, settlement, testable)
        theses = Theses(tuple(_tested(each, gate, run) if each.ticker in testable else each for each in theses.current))
    if theses != earlier:
        steps.save(run.run_id, THESES, theses)


def with_theses(briefing: Briefing, context: Context) -> Briefing:
    steps, last = context.record.steps, None
    for day, decision in steps.recent(DECIDE, 1):
        weights = {target.ticker: target.weight for target in decision.targets}
        last = LastDecision(day, decision.summary.prose, weights)
    return replace(briefing, theses=(steps.latest(THESES) or Theses()).current, last_decision=last)


def _gate(context: Context, run: Run, settlement: Settlement, tickers: Iterable[str]) -> Gate:
    mandate, book = run.terms.mandate, settlement.book
    market = context.market(run).market_day("", sorted({*tickers, mandate.benchmark}), run.day, run.cutoff)
    facts, fund = stock_facts(market, mandate.benchmark), FundDay(book, [book.nav], (), (), {})
    facts += [fact for company in market.companies.values() for fact in holding_facts(company, run.day, fund)]
    return Gate({fact.id: fact for fact in facts}, METRICS, mandate.currency, run.day)


def _tested(thesis: Thesis, gate: Gate, run: Run) -> Thesis:
    """A figure that is unknown today breaks nothing."""
    claim = next(filter(gate.is_true, thesis.wrong_if), "")
    return replace(thesis, broken_on=run.day, broken_by=claim) if claim else thesis
