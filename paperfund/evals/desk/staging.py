"""Brings a scratch fund to the eve of a scenario's day, through the graph that runs every fund."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from decimal import Decimal

from paperfund.desk.replies import ManagerReply, TargetReply
from paperfund.desk.rules import RulesDesk
from paperfund.desk.seat import Seat
from paperfund.evals.desk.market import MadeUpMarket
from paperfund.evals.desk.scenarios import Scenario
from paperfund.fund.decisions import ROLES, RULES
from paperfund.fund.runs import Terms
from paperfund.gateway.calls import Answer
from paperfund.graph.context import Context
from paperfund.graph.intake import Intake
from paperfund.graph.runner import run_day
from paperfund.market.calendar import Calendar
from paperfund.stores.record import scratch_record

DAY = date(2024, 6, 7)
_LEAD_DAYS = 2  # so that the book's purchases are not among the day's own fills


class _BookBuyer(RulesDesk):
    def __init__(self, book: Mapping[str, float]) -> None:
        self._book = book

    def decide(self, seat: Seat) -> Answer[ManagerReply]:
        words = "I think it is worth owning."
        targets = [TargetReply(ticker=t, weight=weight, thesis=words, answer=words) for t, weight in self._book.items()]
        return Answer(ManagerReply(summary=words, forecasts=[], targets=targets), RULES)


@contextmanager
def staged(scenario: Scenario) -> Iterator[Context]:
    """A context with the rules at the desk, in which `DAY` is the next day to run."""
    mandate = scenario.mandate
    calendar = Calendar(mandate.calendar, DAY, DAY)
    supply = Intake(MadeUpMarket(scenario.stocks, calendar, DAY))
    now = calendar.close_of(calendar.next_day(DAY))  # late enough for every run to be a simulated one
    with scratch_record() as record:
        buying = Terms(replace(mandate, limits=replace(mandate.limits, max_turnover=Decimal(1)), debate_rounds=0))
        buyers = dict.fromkeys(ROLES, _BookBuyer(scenario.book))
        context = Context(record, buying, calendar, supply, buyers, lambda: now, offline=True)
        if scenario.book:
            run_day(context, calendar.days_ending(DAY, _LEAD_DAYS + 1)[0])
        yield replace(context, terms=Terms(mandate), desks=dict.fromkeys(ROLES, RulesDesk()))
