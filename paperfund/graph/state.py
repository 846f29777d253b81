"""The graph's state, which holds plain data only, and the tickers that a run watches."""

from dataclasses import replace
from operator import add
from typing import Annotated, TypedDict

from paperfund.desk.blind import Mask
from paperfund.desk.drafts import DecisionDraft, NoteDraft
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.decisions.meeting import Decision, Note
from paperfund.fund.runs import Fetched, Opening, Protection, Run, Settlement, Sizing


class CycleState(TypedDict, total=False):
    run: Run
    opening: Opening
    sealing: bool  # a later day has begun, so this run is sealed without a decision
    gaps_are_real: bool  # the source has later days, so prices missing for this one will never arrive
    fetched: Fetched
    settlement: Settlement
    protection: Protection
    briefing: Briefing  # as the desk sees it
    mask: Mask  # only in a blind run
    notes: Annotated[list[Note], add]
    drafts: Annotated[list[NoteDraft], add]  # the notes that await the audit
    proposal: DecisionDraft
    decision: Decision
    sizing: Sizing
    errors: Annotated[list[str], add]


def watched(state: CycleState) -> list[str]:
    """The universe, the benchmark, and whatever is still held or ordered, under its present ticker."""
    mandate, opening = state["run"].terms.mandate, state["opening"]
    held = opening.settlement.book.positions if opening.settlement else ()
    in_book = replace(mandate, universe=(*held, *(order.ticker for order in opening.waiting))).on(state["run"].day)
    return sorted({*mandate.universe, mandate.benchmark, *in_book.universe})
