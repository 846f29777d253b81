"""What a day is likely to cost, worked out without calling a model."""

from datetime import date

from paperfund.desk.models import reply_shape, typical_prompt
from paperfund.desk.rules import RulesDesk
from paperfund.desk.seat import Seat
from paperfund.fund.decisions import AUDIT
from paperfund.fund.runs import OBSERVE, turns_of
from paperfund.graph.context import Context
from paperfund.graph.intake import Intake
from paperfund.graph.runner import run_day
from paperfund.graph.wiring import Wiring
from paperfund.stores.journal import read_day
from paperfund.stores.record import scratch_record

# Guesses that include thinking, which is billed as output.
_NOTE_TOKENS = 1500
_DECISION_TOKENS = 3000


def day_cost_micros(wiring: Wiring, day: date) -> int:
    """Prices the prompts of a new fund on that day, which the rules desk runs in memory."""
    terms = wiring.settings.terms
    with scratch_record(clock=wiring.clock) as record:
        desks = dict.fromkeys(wiring.roles, RulesDesk())
        context = Context(record, terms, wiring.calendar, Intake(wiring.source), desks, wiring.clock)
        context.signals = wiring.signaller
        run = run_day(context, day)
        if not (briefing := record.steps.get(run.run_id, OBSERVE)):
            return 0  # the real run will fail on the same missing data, before it spends
        skipped = {note.role for note in read_day(record, run).notes if note.skipped}
        turns = [*turns_of(terms.mandate), ("manager", 1), (AUDIT, 1)]
        gateway, total = wiring.gateway(record.calls), 0
        for role, round_ in turns:
            if role in wiring.routes and role not in skipped:
                seat = Seat(run.run_id, role, round_, briefing, (), terms.prompts)
                tokens = _DECISION_TOKENS if role in ("manager", AUDIT) else _NOTE_TOKENS
                total += gateway.estimate(role, typical_prompt(seat), reply_shape(seat), tokens)
        return total
