"""Runs a stored day again through the same graph, from its stored inputs and replies alone."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

from paperfund.desk.models import ModelDesk
from paperfund.desk.own import OwnDesk
from paperfund.desk.replies import ManagerReply, NoteReply
from paperfund.desk.rules import RulesDesk
from paperfund.desk.seat import Desk, Seat
from paperfund.fund.arguments import Argument
from paperfund.fund.decisions import AUDIT, ROLES, RULES
from paperfund.fund.errors import FundError
from paperfund.fund.inputs import Flag
from paperfund.fund.mandate import Mandate
from paperfund.fund.memories import Recollection
from paperfund.fund.runs import (
    DECIDE,
    EXECUTE,
    FETCH,
    OBSERVE,
    RECALL,
    SIGNALS,
    Fetched,
    Run,
    note_step,
    reply_step,
    speaking_order,
)
from paperfund.gateway.calls import Answer, CallKey, Prompt, ReplyT
from paperfund.gateway.errors import BadReply
from paperfund.gateway.shape import Shape
from paperfund.graph.context import Context
from paperfund.graph.keeping import KeptDesk
from paperfund.graph.market_view import MarketView
from paperfund.graph.runner import drive
from paperfund.guardrails.grounding.gate import Flawed
from paperfund.market.calendar import Calendar
from paperfund.stores.calls import Calls
from paperfund.stores.digest import contents
from paperfund.stores.inputs import Batch
from paperfund.stores.journal import read_day
from paperfund.stores.record import Record
from paperfund.stores.rows import add_rows, rows_of

# Copied rather than replayed: the run's own row, and the models' replies.
_GIVEN = ("run", "replies")


class Replay:
    """Rebuilds `original` in the empty `copy`. Hand it the runs in order."""

    def __init__(self, original: Record, copy: Record, calendar: Calendar) -> None:
        self._original, self._copy, self._calendar = original, copy, calendar
        self._context: Context | None = None

    def adopt(self, run: Run) -> None:
        """Take a run as it stands, so that those after it can still be replayed."""
        add_rows(self._copy.database, rows_of(self._original.database, run.run_id))
        self._context = None

    def difference(self, run: Run) -> str:
        """What comes out otherwise than it was stored, or nothing."""
        was = contents(self._original.database, run.run_id)
        finished = {name for name, _ in was["steps"]}
        reached = _reached(run, finished)

        def stop_where_it_stopped(_: Run, step: str) -> None:
            if step not in reached and (run.status, run.agenda) != ("completed", "decide"):
                if kept := self._original.steps.get(run.run_id, reply_step(step, 1)):
                    self._copy.steps.save(run.run_id, reply_step(step, 1), kept)
                raise FundError("The original got no further.")

        context = self._wired(run)
        context.auditor = _StoredReplies(self._original.calls) if was["replies"] else None
        context.on_step = stop_where_it_stopped
        # A run that was halted midway had been deciding until then.
        again = replace(run, agenda="decide" if OBSERVE.name in finished else run.agenda, digest=None)
        drive(context, again, new=True, gaps_are_real=True)

        now = contents(self._copy.database, run.run_id)
        if steps := sorted({name for name, _ in set(was["steps"]) ^ set(now["steps"])}):
            return f"its replay differs in these steps: {', '.join(steps)}"
        parts = [part for part in was if part not in _GIVEN and was[part] != now[part]]
        return f"its replay differs in its {', '.join(parts)}" if parts else ""

    def _wired(self, run: Run) -> Context:
        steps = self._original.steps
        fetched, execution = steps.get(run.run_id, FETCH), steps.get(run.run_id, EXECUTE)
        supply = _StoredSupply(fetched or Fetched("", (), ()), self._original.inputs.first_seen_by(run.run_id))
        desks = dict.fromkeys((*ROLES, *run.terms.mandate.own_analysts), _StoredDesk(self._original, self._copy, run))
        committed_at = (execution.committed_at if execution else None) or run.cutoff
        # The last context is reused for the year of prices that it holds.
        context = self._context or Context(self._copy, run.terms, self._calendar, supply, {}, lambda: committed_at)
        self._context = replace(context, supply=supply, desks=desks, clock=lambda: committed_at, offline=True)
        self._context.recall = lambda briefing: _known_by(run.day, steps.require(run.run_id, RECALL))
        signals = steps.get(run.run_id, SIGNALS)
        self._context.signals = (lambda market, days, tickers: signals) if signals else None
        return self._context


def _reached(run: Run, finished: set[str]) -> set[str]:
    """The nodes that ran to their end. A turn whose views waited for the audit stored nothing, but later ones may."""
    mandate, reached = run.terms.mandate, finished | ({AUDIT} if DECIDE.name in finished else set())
    order = [
        {note_step(*turn).name for turn in turns}
        for turns in speaking_order(mandate.debate_rounds, mandate.own_analysts)
    ]
    begun = {name.removesuffix("_reply") for name in finished}
    last = max((n for n, names in enumerate([*order, {DECIDE.name}]) if names & begun), default=0)
    return reached.union(*order[:last])


def _known_by(day: date, stored: Recollection) -> Recollection:
    return replace(stored, recalled=tuple(memory for memory in stored.recalled if memory.known <= day))


class _StoredSupply:
    """Offers what one run stored, less anything after its cut-off, so that look-ahead would show."""

    delay = timedelta(0)

    def __init__(self, fetched: Fetched, batch: Batch) -> None:
        self.name, self._flags, self._batch = fetched.source, fetched.flags, batch

    def gap(self, mandate: Mandate, day: date) -> str:
        return ""

    def unseen(self, market: MarketView, run: Run, tickers: Sequence[str]) -> tuple[Batch, list[Flag]]:
        market.move_to(run.day, run.cutoff, tickers)
        known = replace(
            self._batch,
            bars=[bar for bar in self._batch.bars if bar.day <= run.day],
            headlines=[item for item in self._batch.headlines if item.published <= run.cutoff],
            filings=[filing for filing in self._batch.filings if filing.filed < run.day],
        )
        return known, list(self._flags)


class _StoredReplies:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    def ask(self, key: CallKey, prompt: Prompt, shape: Shape[ReplyT], after: Sequence[str] = ()) -> Answer[ReplyT]:
        if not (answer := self._calls.accepted(key)):
            raise BadReply(f"No reply is stored for {key}.")
        return Answer(shape.parse(answer.value), answer.model)

    def fits(self, role: str, prompt: Prompt, shape: Shape[ReplyT]) -> bool:
        return True


class _StoredDesk:
    """Gives each turn to whoever took it: the rules, or the stored replies of a model or of the owner's code."""

    def __init__(self, record: Record, copy: Record, run: Run) -> None:
        self._record, self._copy = record, copy
        self._models = ModelDesk(_StoredReplies(record.calls))
        day = read_day(record, run)
        self._authors = {(note.role, note.round): note.author for note in day.notes}
        self._authors["manager", 1] = day.decision.author if day.decision else ""
        briefing = record.steps.get(run.run_id, OBSERVE)
        self._shortlisted = len(briefing.shortlist) if briefing else 0

    def note(self, seat: Seat) -> Answer[NoteReply]:
        return self._desk(seat).note(seat)

    def decide(self, seat: Seat) -> Answer[ManagerReply]:
        return self._desk(seat).decide(seat)

    def repair(self, seat: Seat, flawed: Mapping[str, Flawed]) -> Mapping[str, Argument]:
        return self._desk(seat).repair(seat, flawed)

    def fits(self, seat: Seat) -> bool:
        return len(seat.briefing.shortlist) <= self._shortlisted

    def _desk(self, seat: Seat) -> Desk:
        if kept := self._record.steps.get(seat.scope, reply_step(seat.role, seat.round)):
            return KeptDesk(OwnDesk(kept.name, lambda seat: json.loads(kept.reply)), self._copy.steps)
        return RulesDesk() if self._authors.get((seat.role, seat.round)) == RULES else self._models
