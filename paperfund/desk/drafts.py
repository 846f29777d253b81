"""Asks a role for its reply, and turns the reply into drafts that code has checked."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from paperfund.desk.custom import PlainTextChecker
from paperfund.desk.prompt_builder import shown_to
from paperfund.desk.replies import ManagerReply, TargetReply, WeeklyReply, as_argument, is_blank
from paperfund.desk.review import Draft, model_draft
from paperfund.desk.role import RolePlayer, Seat
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.metrics import FILING_METRICS
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import (
    RULES,
    Decision,
    Forecast,
    Note,
    Passage,
    Point,
    Rejection,
    Target,
    is_model,
)
from paperfund.guardrails.grounding.figures import ShownFigures
from paperfund.guardrails.grounding.gate import Fault, Gate

# For each analyst whose data may be missing: the metrics that it reads, and the reason given for skipping it.
_REQUIRED_DATA = {
    "market": (("close",), "no prices for the shortlist"),
    "fundamentals": (FILING_METRICS, "no filings for the shortlist"),
    "news": (("headline",), "no headlines on the shortlist in the last seven days"),
}
_MAX_POINTS_PER_STOCK = 3
_WEIGHT_ROUNDING = 0.00051


@dataclass(frozen=True)
class Writer:
    """Checks one author's texts in one turn."""

    seat: Seat
    author: str
    asked_for: tuple[str, ...] = ()  # the manager's own weights, which its texts may name

    def draft(self, name: str, written: Argument | str) -> Draft:
        """A text named "AAPL.thesis" is about AAPL."""
        subject, _, kind = name.rpartition(".")
        if self.author == RULES:
            return Draft(*self._gate.prove(as_argument(written)), subject)
        if isinstance(written, str) and not is_model(self.author):
            draft = Draft(*self._plain.check(written, subject), subject)
        else:
            draft = model_draft(self._gate, self._shown, written, subject)
            if kind == "thesis" and not self._has_evidence_on(subject, draft.passage):
                fault = Fault("no_evidence", "", f"the thesis needs a true claim about {subject} in its evidence")
                draft = replace(draft, faults=draft.faults or (fault,))
        # The owner's code may pass on what it heard from a model.
        is_audited = is_model(self.author) or self.seat.heard_a_model
        can_repair = is_model(self.author) and self.seat.role == "manager"
        return replace(
            draft, to_audit=draft.passage.prose if is_audited else "", written=draft.written if can_repair else None
        )

    def _has_evidence_on(self, ticker: str, passage: Passage) -> bool:
        cited = (fact_id for sentence in passage.sentences().values() for fact_id in sentence.fact_ids)
        return any(self._gate.facts[fact_id].subject == ticker for fact_id in cited)

    @cached_property
    def _gate(self) -> Gate:
        return Gate.of(self.seat.briefing)

    @cached_property
    def _plain(self) -> PlainTextChecker:
        return PlainTextChecker(self.seat.briefing)

    @cached_property
    def _shown(self) -> ShownFigures:
        shown = shown_to(self.seat)
        facts = shown.facts if is_model(self.author) else self.seat.briefing.facts
        return ShownFigures(facts, (*shown.texts, *self.asked_for))


@dataclass(frozen=True)
class NoteDraft:
    note: Note  # as the later roles see it
    texts: dict[str, Draft]  # the summary, and then each point

    @property
    def needs_audit(self) -> bool:
        return any(draft.to_audit and not draft.faults for draft in self.texts.values())

    def with_passages(self, passages: Mapping[str, Passage]) -> Note:
        if not self.texts:
            return self.note
        summary, *rest = (passages[name] for name in self.texts)
        points = (replace(point, passage=passage) for point, passage in zip(self.note.points, rest, strict=True))
        return replace(self.note, summary=summary, points=tuple(points))


@dataclass(frozen=True)
class DecisionDraft:
    decision: Decision  # with every possible target, and none of its texts
    texts: dict[str, Draft]
    writer: Writer
    dropped: tuple[Fault, ...] = ()  # conditions of `wrong_if` that cannot stand. Their trades do
    kept: frozenset[str] = frozenset()  # the holdings whose targets give a thesis and ask for no trade


def draft_note(desk: RolePlayer, seat: Seat) -> NoteDraft:
    if not seat.briefing.shortlist:
        return NoteDraft(Note(seat.role, seat.round, skipped="no stock is held or can be bought"), {})
    if seat.role in _REQUIRED_DATA:
        metrics, lack = _REQUIRED_DATA[seat.role]
        if not any(fact.metric in metrics for fact in seat.briefing.facts):
            return NoteDraft(Note(seat.role, seat.round, skipped=lack), {})
    authored = desk.note(seat)
    writer, tickers, made = Writer(seat, authored.model), seat.briefing.tickers, Counter[str]()
    texts, points = {"summary": writer.draft("summary", authored.value.summary)}, []
    for point in authored.value.points:
        if point.ticker in tickers and not is_blank(point.argument) and made[point.ticker] < _MAX_POINTS_PER_STOCK:
            made[point.ticker] += 1
            name = f"{point.ticker}.point_{made[point.ticker]}"
            texts[name] = writer.draft(name, point.argument)
            points.append(Point(point.ticker, point.stance, texts[name].heard))
    note = Note(seat.role, seat.round, writer.author, texts["summary"].heard, tuple(points), answering=seat.to_answer)
    return NoteDraft(note, texts)


def draft_decision(desk: RolePlayer, seat: Seat) -> DecisionDraft:
    if not seat.briefing.shortlist:
        texts = {"summary": Draft(Passage("No stock is held or can be bought."))}
        return DecisionDraft(Decision(RULES, Passage(), (), (), ()), texts, Writer(seat, RULES))
    authored = desk.decide(seat)
    reply, tickers = authored.value, seat.briefing.tickers
    written = {"summary": reply.summary} | ({"lesson": reply.lesson} if isinstance(reply, WeeklyReply) else {})
    mentions = Counter(target.ticker for target in reply.targets)
    targets, rejected, dropped = [], [], []
    gate, benchmark = Gate.of(seat.briefing), seat.briefing.mandate.benchmark
    for asked in reply.targets:
        if fault := _rejection_reason(asked, tickers, mentions[asked.ticker]):
            # Anything but a ticker here would be unchecked words in front of a reader.
            is_a_ticker = asked.ticker in seat.briefing.mandate.universe or re.fullmatch("[A-Z]{1,5}", asked.ticker)
            rejected.append(Rejection(asked.ticker if is_a_ticker else "?", fault))
        else:
            wrong_if, faults = gate.conditions(asked.wrong_if if asked.weight else (), asked.ticker, benchmark)
            dropped += faults
            weight = abs(Decimal(str(asked.weight)))
            targets.append(Target(asked.ticker, weight, Passage(), Passage(), wrong_if=wrong_if))
            written |= {f"{asked.ticker}.thesis": asked.thesis, f"{asked.ticker}.answer": asked.answer}

    forecasts = _forecasts(reply, tickers)
    unforecast = tuple(sorted(set(tickers) - {forecast.ticker for forecast in forecasts}))
    writer = Writer(seat, authored.model, tuple(f"{target.weight:%}" for target in targets))
    decision = Decision(authored.model, Passage(), forecasts, tuple(targets), tuple(rejected), unforecast)
    kept = frozenset(t.ticker for t in reply.targets if _keeps_its_shares(t, seat.briefing, authored.model))
    drafts = {name: writer.draft(name, text) for name, text in written.items()}
    return DecisionDraft(decision, drafts, writer, tuple(dropped), kept)


def _keeps_its_shares(target: TargetReply, briefing: Briefing, author: str) -> bool:
    """The weight held, as the briefing rounds it, is no order to trade the difference. Code may mean it exactly."""
    held, waiting = briefing.number(target.ticker, "weight"), {order.ticker for order in briefing.waiting}
    if not held or target.ticker in waiting or not (target.wrong_if or is_model(author)):
        return False
    return target.weight > 0 and abs(target.weight - held) <= _WEIGHT_ROUNDING


def _rejection_reason(target: TargetReply, shortlist: tuple[str, ...], mentions: int) -> str:
    if target.ticker not in shortlist:
        return "it is not on the shortlist"
    if mentions > 1:
        return "it has more than one target"
    if not 0 <= target.weight <= 1:
        return "its weight is not between 0 and 1"
    if is_blank(target.thesis):
        return "it has no thesis"
    if is_blank(target.answer):
        return "it does not answer the other side"
    return ""


def _forecasts(reply: ManagerReply, shortlist: tuple[str, ...]) -> tuple[Forecast, ...]:
    mentions = Counter(forecast.ticker for forecast in reply.forecasts)
    return tuple(
        Forecast(forecast.ticker, forecast.probability)
        for forecast in reply.forecasts
        if forecast.ticker in shortlist and mentions[forecast.ticker] == 1 and 0 <= forecast.probability <= 1
    )
