"""Finds the weeks that lack a letter, and writes each from the record."""

from dataclasses import replace
from datetime import date
from itertools import pairwise

from paperfund.desk.letter import write_letter
from paperfund.fund.accounting.doubts import doubt_warning
from paperfund.fund.decisions.meeting import Passage
from paperfund.fund.runs import FETCH
from paperfund.graph.context import Context
from paperfund.market.calendar import Calendar
from paperfund.scoring.week import week_briefing, week_start
from paperfund.stores.fund.record import Record


def weeks_due(record: Record, calendar: Calendar, *, only_latest: bool) -> list[date]:
    """The last trading day of each week whose runs are sealed and which has no letter, oldest first."""
    sealed = [date.fromisoformat(run_id) for run_id, digest in record.runs.digests().items() if digest]
    if not sealed:
        return []
    days = pairwise([*sealed, calendar.next_day(sealed[-1])])
    ends = [day for day, following in days if week_start(day) != week_start(following)]
    written = record.letters.days()
    return [day for day in (ends[-1:] if only_latest else ends) if day not in written]


def write_due_letters(context: Context) -> None:
    """Without a model, every missing letter is written. A model costs money, so it writes only the latest."""
    record = context.record
    gateway = None if record.flag("halted") else context.letter_gateway  # a halted fund calls no model
    for day in weeks_due(record, context.calendar, only_latest=context.letter_gateway is not None):
        if context.stopping.is_set() or context.model_problem:
            return
        with context.tracer.span(f"letter {day}"):
            week = week_briefing(record, day)
            letter = write_letter(week, gateway, context.terms.prompts)
            if doubt := doubt_warning(record.steps.require(str(day), FETCH).doubts, week.mandate.currency):
                first, *rest = letter.paragraphs or [Passage()]
                letter = replace(letter, paragraphs=(first, Passage(doubt), *rest))
            record.letters.add(letter)
