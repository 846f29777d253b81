"""Which weeks are owed a letter, and writing each from what the record holds of it."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

from paperfund.desk.letter import write_letter
from paperfund.fund.book import Book
from paperfund.fund.briefing import Briefing
from paperfund.fund.decisions import Passage
from paperfund.fund.doubts import in_words
from paperfund.fund.runs import FETCH, SETTLE
from paperfund.fund.week import Week, brief_week, week_start
from paperfund.graph.context import Context
from paperfund.market.calendar import Calendar
from paperfund.stores.record import Record

_LOOK_BACK = timedelta(days=21)  # reaches five trading days back across any holiday


def weeks_owed(record: Record, calendar: Calendar, *, only_latest: bool) -> list[date]:
    """The last trading day of each week whose runs are sealed and which has no letter, oldest first."""
    sealed = [date.fromisoformat(run_id) for run_id, digest in record.runs.digests().items() if digest]
    if not sealed:
        return []
    days = pairwise([*sealed, calendar.next_day(sealed[-1])])
    ends = [day for day, following in days if week_start(day) != week_start(following)]
    written = record.letters.days()
    return [day for day in (ends[-1:] if only_latest else ends) if day not in written]


def write_due_letters(context: Context) -> None:
    """Rules write every letter that is owed. A model costs money, so it writes only the latest."""
    record = context.record
    gateway = None if record.flag("halted") else context.letter_gateway  # a halted fund calls no model
    for day in weeks_owed(record, context.calendar, only_latest=context.letter_gateway is not None):
        if context.stopping.is_set() or context.refusal:
            return
        with context.tracer.span(f"letter {day}"):
            week = week_briefing(record, day)
            letter = write_letter(week, gateway, context.terms.prompts)
            if doubt := in_words(record.steps.require(str(day), FETCH).doubts, week.mandate.currency):
                first, *rest = letter.paragraphs or [Passage()]
                letter = replace(letter, paragraphs=(first, Passage(doubt), *rest))
            record.letters.add(letter)


def week_briefing(record: Record, day: date) -> Briefing:
    run = record.runs.get(day.isoformat())
    assert run is not None
    mandate, since = run.terms.mandate, day - _LOOK_BACK
    navs = record.books.navs_between(since, day)
    settlements = [record.steps.require(d.isoformat(), SETTLE) for d in navs if d >= week_start(day)]
    bars = record.inputs.bars_between([*settlements[-1].book.positions, mandate.benchmark], since, day)
    source = record.steps.require(run.run_id, FETCH).source
    eve = max((d for d in navs if d < week_start(day)), default=None)
    opening = record.steps.require(str(eve), SETTLE).book if eve else Book()
    return brief_week(Week(day, mandate, opening, settlements, navs, bars, record.inputs.companies(), source))
