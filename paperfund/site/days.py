"""Assembles what a day's page shows: the notes, the debate, the weight changes and the cited facts."""

from collections.abc import Sequence
from dataclasses import dataclass

from paperfund.desk.blind import MASKED
from paperfund.fund.accounting.orders_and_fills import Cut
from paperfund.fund.analysis.metrics import METRICS
from paperfund.fund.decisions.meeting import Note, Passage, Rejection, Target, is_analyst
from paperfund.fund.decisions.track_record import memory_facts
from paperfund.fund.runs import Run
from paperfund.site.citations import CitedFact, sources
from paperfund.site.outcomes import OrderOutcome, order_outcomes
from paperfund.stores.fund.briefing import StoredBriefing, as_fact
from paperfund.stores.fund.journal import Day
from paperfund.stores.fund.record import Record


@dataclass(frozen=True)
class WeightChange:
    """A target: the weight held, the weight asked for, and the weight that the limits allowed."""

    target: Target
    held: float
    allowed: float
    cuts: tuple[Cut, ...]
    outcome: OrderOutcome | None  # of its order, if it made one


@dataclass(frozen=True)
class Meeting:
    day: Day
    analysts: tuple[Note, ...]
    rounds: tuple[tuple[Note, ...], ...]
    changes: tuple[WeightChange, ...]
    rejected: tuple[Rejection, ...]
    outcomes: tuple[OrderOutcome, ...]
    other_cuts: tuple[Cut, ...]
    sources: list[CitedFact]
    aliases: list[str]  # in a blind run, each with the stock that it stood for

    @property
    def models(self) -> list[str]:
        authors = [note.author for note in self.day.notes] + ([self.day.decision.author] if self.day.decision else [])
        return sorted(set(filter(None, authors)))

    @property
    def passages(self) -> list[Passage]:
        return self.day.steps.written


def meeting(record: Record, day: Day, later: Sequence[Run]) -> Meeting:
    outcomes = order_outcomes(record, day, later)
    briefing, decision = day.steps.briefing, day.decision
    debate = [note for note in day.notes if not is_analyst(note.role)]
    rounds = sorted({note.round for note in debate})
    recalled = memory_facts(day.recollection.recalled if day.recollection else ())
    facts = {fact.id: fact for fact in (*map(as_fact, day.steps.cited_facts), *recalled)}
    return Meeting(
        day,
        tuple(note for note in day.notes if is_analyst(note.role)),
        tuple(tuple(note for note in debate if note.round == number) for number in rounds),
        tuple(_change(target, day, briefing, outcomes) for target in decision.targets) if decision and briefing else (),
        decision.rejected if decision else (),
        outcomes,
        (day.settlement.cuts if day.settlement else ()) + (day.protection.cuts if day.protection else ()),
        sources(day.steps.written, facts, day.run.terms.mandate.currency, briefing.metrics if briefing else METRICS),
        sorted({fact.name for fact in briefing.facts_from(MASKED)}) if briefing else [],
    )


def _change(target: Target, day: Day, briefing: StoredBriefing, outcomes: Sequence[OrderOutcome]) -> WeightChange:
    held, close = briefing.number(target.ticker, "weight") or 0, briefing.number(target.ticker, "close") or 0
    nav = day.settlement.book.nav / 100 if day.settlement else 1
    # A protective order, or one that still waits, also moves the weight.
    pending = (*day.orders, *(day.protection.standing if day.protection else ()))
    traded = sum(order.signed_shares for order in pending if order.ticker == target.ticker)
    cuts = tuple(cut for cut in day.sizing.cuts if cut.ticker == target.ticker) if day.sizing else ()
    allowed = max(round(held + traded * close / nav, 5), 0) if cuts or not day.sizing else float(target.weight)
    own = (each for each in outcomes if (each.order.ticker, each.order.reason) == (target.ticker, "decision"))
    return WeightChange(target, held, allowed, cuts, next(own, None))
