"""Estimates a day's model cost without calling a model."""

from dataclasses import replace
from datetime import date

from paperfund.desk.model_desk import reply_schema, typical_prompt
from paperfund.desk.role import Seat
from paperfund.desk.rules_desk import RulesDesk
from paperfund.fund.decisions.meeting import AUDIT
from paperfund.fund.runs import OBSERVE, turns_of
from paperfund.graph.context import Context
from paperfund.graph.data.intake import Intake
from paperfund.graph.run_setup import RunSetup
from paperfund.graph.runner import run_day
from paperfund.stores.fund.journal import read_day
from paperfund.stores.fund.record import scratch_record

# Guesses that include thinking, which is billed as output.
_NOTE_TOKENS = 1500
_DECISION_TOKENS = 3000


def day_cost_micros(setup: RunSetup, day: date) -> int:
    """Runs a new fund's day in memory with the rules desk, and prices the prompts that models would get."""
    terms = setup.settings.terms
    terms = replace(terms, mandate=replace(terms.mandate, start_with=()))  # on the day of a start no desk meets
    with scratch_record(clock=setup.clock) as record:
        desks = dict.fromkeys(setup.roles, RulesDesk())
        context = Context(record, terms, setup.calendar, Intake(setup.source), desks, setup.clock)
        context.signals = setup.signal_reader
        run = run_day(context, day)
        if not (briefing := record.steps.get(run.run_id, OBSERVE)):
            return 0  # the real run will fail on the same missing data, before it spends
        skipped = {note.role for note in read_day(record, run).notes if note.skipped}
        turns = [*turns_of(terms.mandate), ("manager", 1), (AUDIT, 1)]
        gateway, total = setup.gateway(record.calls), 0
        for role, round_ in turns:
            if role in setup.routes and role not in skipped:
                seat = Seat(run.run_id, role, round_, briefing, (), terms.prompts)
                tokens = _DECISION_TOKENS if role in ("manager", AUDIT) else _NOTE_TOKENS
                total += gateway.estimate(role, typical_prompt(seat), reply_schema(seat), tokens)
        return total
