"""Finds the words around a figure that say what it is, which way it went, and whose it is."""

from dataclasses import dataclass
from itertools import takewhile

from paperfund.fund.analysis.facts import FUND
from paperfund.guardrails.grounding.prose.fact_index import CASH, FactIndex
from paperfund.guardrails.grounding.prose.parsing.claims import FUND_TOPICS, LEVELS, LIMITS, WEAK
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause, Subjects
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention
from paperfund.guardrails.grounding.quantities import Quantity

_NEVER_CARRIED_PAST = ("rsi", "pe", "volatility", "margin", "eps")


@dataclass(frozen=True)
class Cues:
    figure: Mention
    quantity: Quantity
    clause: Clause
    index: FactIndex

    def find(self) -> tuple[Mention | None, Mention | None]:
        """The word that gives the figure its sign, and the one that gives it its topic."""
        before, after = self.clause.before(self.figure), self.clause.after(self.figure)
        attached = list(takewhile(_describes_a_figure, after[:6]))
        move = self._move(before, attached)
        cue = self._attached_cue(attached, after) or self._cue_before(before, move) or self._cue_after(after, move)
        return move, cue

    def fits(self, mention: Mention) -> bool:
        topic = mention["topic"]
        return bool(topic) and (topic == "unknown" or self.quantity.unit in self.index.measures[topic])

    def _move(self, before: list[Mention], attached: list[Mention]) -> Mention | None:
        """The word that gives the figure its sign. In "rose to $50" there is none."""
        if self.quantity.unit == "plain":
            return None
        if move := next((m for m in attached if m["move"]), None):
            return move
        for position, mention in enumerate(before):
            if mention["move"]:
                arrives = any(m.among("endpoint") for m in before[:position][:1])
                is_a_level = arrives and mention["topic"] != "pnl" and not _is_noun(mention, before[position + 1 :])
                return None if is_a_level else mention
            if mention.quantity or (self.fits(mention) and mention["topic"] not in (*WEAK, "return", "pnl")):
                break
        return None

    def _attached_cue(self, attached: list[Mention], after: list[Mention]) -> Mention | None:
        for position, mention in enumerate(attached):
            has_own_figure = any(m.quantity for m in after[position + 1 : position + 2])
            if self.fits(mention) and not has_own_figure and (mention["topic"] not in WEAK or not mention["move"]):
                stronger = [m for m in attached[position + 1 : position + 2] if self.fits(m) and m["topic"] not in WEAK]
                if mention["topic"] in WEAK and any(m["move"] for m in attached[:position]):
                    return None
                return stronger[0] if stronger and mention["topic"] in WEAK else mention
        return None

    def _cue_before(self, before: list[Mention], move: Mention | None) -> Mention | None:
        weak = None
        for position, mention in enumerate(before):
            topic = mention["topic"]
            qualifies = any(m.among("qualifying") for m in before[position + 1 : position + 2])
            acts = move and mention.subjects and mention.start < move.start and topic != "position" and not qualifies
            if acts or (move and mention.quantity):
                break
            if self.fits(mention) and not (mention.used and topic in (*WEAK, "volume") and not mention["period"]):
                if topic not in WEAK or (topic == "price" and not weak):
                    return weak if weak and topic in LEVELS else mention
                weak = weak or mention
            elif topic in _NEVER_CARRIED_PAST and not mention.used and not move and not weak:
                return mention  # the wrong unit for it
        return None if move else weak

    def _cue_after(self, after: list[Mention], move: Mention | None) -> Mention | None:
        rest = list(takewhile(lambda m: not m.quantity, after))
        if any(m.quantity for m in after[len(rest) :]) and rest and rest[-1].among("before_a_figure"):
            return None
        wanted = ("pnl", *LEVELS) if move else self.index.measures
        return next((m for m in rest if self.fits(m) and m["topic"] in wanted), None)


def owners(figure: Mention, clause: Clause, topic: str, index: FactIndex) -> Subjects:
    """The subjects that the figure belongs to."""
    if topic in ("invested", *LIMITS):
        return (FUND,)
    before = clause.before(figure)
    of_a_holding = topic in ("value", "price") and any(m["topic"] in ("shares", "position") for m in before)
    fund = (topic in FUND_TOPICS or topic in index.custom_topics) and not of_a_holding
    if beside := _named_after(clause.after(figure), fund) or _named_before(before):
        return beside
    subjects = clause.subject_of(figure, fund=fund)
    is_a_total = any(m.word != "net" for m in clause.tagged("sum")) and clause.joined_by("and")
    if is_a_total and len(subjects) == 1 and subjects != (FUND,):
        subjects = tuple(dict.fromkeys(clause.stock + subjects))
    if subjects in ((FUND,), ()) and any(m.subjects == (CASH,) for m in clause.mentions):
        return (CASH,)
    return (FUND,) if fund and any(m.among("nav") for m in before) else subjects


def _named_after(after: list[Mention], fund: bool) -> Subjects:
    """As in "9% for Apple"."""
    lead = list(takewhile(lambda m: _describes_a_figure(m) or m.among("before_an_owner"), after[:7]))
    for position, mention in enumerate(lead):
        if mention.subjects == (CASH,):
            return mention.subjects
        is_the_whole = mention.subjects == (FUND,) and not (fund and any(m.word == "for" for m in lead[:position]))
        is_a_pronoun = mention["refers_to"] in ("we", "it", "they")
        has_own_figure = position == 0 and any(m.quantity for m in after[1:2])
        if mention.subjects and not (is_the_whole or is_a_pronoun or has_own_figure):
            return mention.subjects
    return ()


def _named_before(before: list[Mention]) -> Subjects:
    """As in "ahead of Apple's 9%"."""
    near = takewhile(lambda m: m.subjects or m["filler"] == "link" or m["topic"] or m.word == "at", before[:3])
    return next((m.subjects for m in near if m.is_object and m.subjects and m["refers_to"] not in ("we", "it")), ())


def _describes_a_figure(mention: Mention) -> bool:
    is_a_verb = mention["book"] or (mention["topic"] == "price" and mention.word.endswith("ed"))
    if is_a_verb or mention["relation"] or mention.quantity:
        return False
    return mention["filler"] == "link" or any((mention["topic"], mention.subjects, mention["period"], mention["move"]))


def _is_noun(move: Mention, before: list[Mention]) -> bool:
    follows_its = any(m["period"] or m.among("article") for m in before[:1])
    return move.among("move_noun") or (follows_its and not move.word.endswith("ed"))
