"""Ends the day's meeting: one audit of every view, and then the notes and the decision as they are published."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from paperfund.desk.auditor import Auditor
from paperfund.desk.drafts import DecisionDraft, NoteDraft
from paperfund.desk.prompt_builder import audit_material
from paperfund.desk.review import Draft, Review, review
from paperfund.desk.role import RolePlayer, Seat
from paperfund.fund.decisions.meeting import (
    UNAUDITED,
    AuditTest,
    Block,
    Decision,
    Note,
    Passage,
    Rejection,
    Target,
    is_model,
)
from paperfund.gateway.calls import Asker
from paperfund.guardrails.grounding.gate import RejectedText


@dataclass(frozen=True)
class MeetingResult:
    notes: list[tuple[Note, list[Block]]]  # the notes that were waiting for the audit
    decision: Decision
    blocks: list[Block]  # the manager's
    tests: tuple[AuditTest, ...]


def finish_note(draft: NoteDraft) -> tuple[Note, list[Block]]:
    """Finishes a note that needs no audit."""
    return _note(draft, review(draft.texts), "")


def close_meeting(
    notes: Sequence[NoteDraft],
    proposal: DecisionDraft,
    desk: RolePlayer,
    gateway: Asker | None,
    mask: Callable[[str], str],
) -> MeetingResult:
    """`mask` is applied to what the owner's code wrote, before a model reads it."""
    seat, writer = proposal.writer.seat, proposal.writer
    turns = [(f"{each.note.title}: ", each.note.author, each.texts) for each in notes]
    drafts = {
        prefix + name: draft if is_model(author) else replace(draft, to_audit=mask(draft.to_audit))
        for prefix, author, texts in (*turns, ("", writer.author, proposal.texts))
        for name, draft in texts.items()
    }

    def repair(flawed: Mapping[str, RejectedText]) -> dict[str, Draft]:
        return {name: writer.draft(name, written) for name, written in desk.repair(seat, flawed).items()}

    auditor = None
    if gateway and any(draft.to_audit for draft in drafts.values()):
        briefing, waiting = seat.briefing, {each.note.title for each in notes if each.needs_audit}
        unread = replace(seat, heard=tuple(note for note in seat.heard if note.title not in waiting))
        material, facts = audit_material(unread, proposal.decision.targets)
        auditor = Auditor(gateway, seat.scope, material, facts, briefing.metrics, briefing.mandate.currency)
    result = review(drafts, auditor, repair)

    finished = [_note(each, result, f"{each.note.title}: ") for each in notes]
    decision = _decision(proposal, result.passages, seat)
    blocks = [Block(seat.role, writer.author, *each) for name in proposal.texts for each in result.blocked[name]]
    blocks += [Block(seat.role, writer.author, fault.kind, fault.words, False) for fault in proposal.dropped]
    return MeetingResult(finished, decision, blocks, result.tests)


def _note(draft: NoteDraft, result: Review, prefix: str) -> tuple[Note, list[Block]]:
    note = draft.with_passages({name: result.passages[prefix + name] for name in draft.texts})
    return note, [
        Block(note.role, note.author, *each) for name in draft.texts for each in result.blocked[prefix + name]
    ]


def _decision(proposal: DecisionDraft, passages: Mapping[str, Passage], seat: Seat) -> Decision:
    proposed = proposal.decision
    targets, renewed, rejected = [], [], list(proposed.rejected)
    for asked in proposed.targets:
        thesis, answer = passages[f"{asked.ticker}.thesis"], passages[f"{asked.ticker}.answer"]
        # If only the views were withheld as unaudited, the trade goes ahead on its evidence, if it has any.
        if kinds := sorted({*thesis.withheld, *answer.withheld} - ({UNAUDITED} if thesis.text else set())):
            reason = f"its reasoning was withheld ({', '.join(kinds).replace('_', ' ')})"
            rejected.append(Rejection(asked.ticker, reason, asked.weight))
        elif asked.ticker in proposal.kept and not asked.wrong_if:
            rejected.append(
                Rejection(asked.ticker, "it asks for no trade, and its thesis cannot be tested", asked.weight)
            )
        elif asked.ticker in proposal.kept:
            renewed.append(replace(asked, thesis=thesis, answer=answer))
        else:
            targets.append(replace(asked, thesis=thesis, answer=answer, unopposed=not _is_opposed(asked, seat)))
    return replace(
        proposed,
        summary=passages["summary"],
        targets=tuple(targets),
        renewed=tuple(renewed),
        rejected=tuple(rejected),
        lesson=passages.get("lesson"),
    )


def _is_opposed(target: Target, seat: Seat) -> bool:
    """Whether the other side of the debate made a point on this stock that does not concede."""
    is_a_purchase = target.weight > (seat.briefing.number(target.ticker, "weight") or 0)
    opponent, concession = ("bear", "positive") if is_a_purchase else ("bull", "negative")
    points = (point for note in seat.heard if note.role == opponent for point in note.points)
    return any(p.ticker == target.ticker and p.passage.text and p.stance != concession for p in points)
