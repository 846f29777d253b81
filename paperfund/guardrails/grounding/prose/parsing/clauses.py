"""Cuts a sentence into clauses, and gives each its subject and period."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from paperfund.fund.analysis.facts import FUND
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention
from paperfund.guardrails.grounding.vocabulary import WordClass

UNKNOWN_SUBJECT = "a subject with no facts"

Subjects = tuple[str, ...]
WINDOWED = ("average", "rsi", "volatility", "high", "low", "range")


@dataclass(slots=True, eq=False)
class Clause:
    mentions: list[Mention]
    joint: Mention | None  # what joins it to the clause before
    about: Subjects = ()  # carried in from before, for when it names no one
    stock: Subjects = ()  # the same, where the fund cannot be meant
    period: str = ""  # named elsewhere in the sentence
    is_belief: bool = False

    def tagged(self, tag: str) -> list[Mention]:
        return [mention for mention in self.mentions if tag in mention.tags]

    def joined_by(self, kind: str) -> bool:
        return self.joint is not None and self.joint["joint"] == kind

    def joint_among(self, word_class: WordClass) -> bool:
        return self.joint is not None and self.joint.among(word_class)

    @property
    def joint_word(self) -> str:
        return self.joint.word if self.joint else ""

    def before(self, mention: Mention) -> list[Mention]:
        """Nearest first."""
        return self.mentions[: self.mentions.index(mention)][::-1]

    def after(self, mention: Mention) -> list[Mention]:
        return self.mentions[self.mentions.index(mention) + 1 :]

    def subject_of(self, mention: Mention, *, fund: bool = True) -> Subjects:
        """The subjects of the words at this place. With `fund` false, a stock is preferred to the fund."""
        before = [m for m in self.before(mention) if m.subjects]
        named = [m for m in before if not m.is_object] or (before if self.joined_by("versus") else [])
        others = [m for m in named if m.subjects != (FUND,)]
        if fund and named and (named[0]["refers_to"] != "we" or not others):
            return named[0].subjects
        after = self.after(mention)
        later = [m for m in after if m.subjects and not m.is_object and m["refers_to"] != "we"]
        if later and self.about and any(m.quantity for m in after[after.index(later[0]) :][:2]):
            later = []  # that one has a figure of its own
        if found := others + [m for m in later if fund or m.subjects != (FUND,)]:
            return found[0].subjects
        return (self.about if fund else self.stock) or ((FUND,) if named or fund else ())

    def period_of(self, mention: Mention) -> str:
        """The period that is nearest, without another figure between."""
        after, before = self.after(mention), self.before(mention)
        for side in (before[:1], after, before):
            for other in side:
                if other.quantity and side is after:
                    break
                if other["period"] and not other.used:
                    return other["period"]
        return next((m["period"] for m in after if m["period"] and not m.used), self.period)

    def is_negated(self, mention: Mention) -> bool:
        return self.joint_word == "nor" or any(other["not"] for other in self.before(mention))


def mentions_in(clauses: list[Clause]) -> list[Mention]:
    return [mention for clause in clauses for mention in clause.mentions]


def split(mentions: list[Mention]) -> Iterator[Clause]:
    clause = Clause([], None)
    for position, mention in enumerate(mentions):
        if "joint" not in mention.tags or not _separates_clauses(mentions, position):
            clause.mentions.append(mention)
            continue
        if clause.mentions:
            yield clause
        still_versus = not clause.mentions and clause.joined_by("versus")
        clause = Clause([mention] if mention["refers_to"] else [], clause.joint if still_versus else mention)
    if clause.mentions:
        yield clause


def _separates_clauses(mentions: list[Mention], position: int) -> bool:
    """Not "as" in "twice as large", which is read as "than", nor "since" before a date or a high, read as "from"."""
    joint, near = mentions[position], mentions[max(position - 3, 0) : position + 3]
    following = mentions[position + 1 : position + 4]
    if joint.word == "as" and any(m.unit == "multiple" for m in near):
        joint.tags, joint.word = {"filler": "other"}, "than"
    elif joint.word == "since" and any(m["topic"] in ("high", "low") for m in following):
        joint.tags, joint.word = {"filler": "other"}, "from"
    return "joint" in joint.tags and not (joint.word == "since" and following and following[0].when)


def attach_windows(mentions: list[Mention]) -> None:
    """In "50-day average" the period belongs to the topic, and to nothing else."""
    for position, mention in enumerate(mentions):
        previous = mentions[position - 1] if position else None
        quantity = mention.quantity
        if quantity and quantity.unit == "plain" and previous and previous.among("before_days"):
            mention.quantity, mention.tags = None, {"period": f"{quantity.size:.0f}"}
        if not mention["period"] or mention.when:
            continue
        following = [m for m in mentions[position + 1 : position + 4] if m["filler"] != "link" and m.word != "closing"]
        if not mention["topic"] and following and following[0]["topic"] in WINDOWED and mention.word != "today's":
            following[0].tags = {**following[0].tags, "period": mention["period"]}
            mention.tags = {"filler": "link"}
            continue
        if not mention["topic"] and set(mention["period"].split()) <= {"50", "200"}:
            mention.tags = {**mention.tags, "topic": "average"}
        mention.used = bool(mention["topic"])


def share_periods(clauses: list[Clause]) -> None:
    """A clause that names no period has the last one named, or else the next."""
    for clause in clauses:
        for previous, mention in pairwise(clause.mentions):
            if mention.when and previous.among("since"):
                mention.when, mention.tags = None, {"period": "other"}
        for mention in clause.mentions:
            mention.used = mention.used or (bool(mention["period"]) and mention["topic"] in WINDOWED)
    named = [[m["period"] for m in clause.mentions if m["period"] and not m.used] for clause in clauses]
    current = ""
    for position, clause in enumerate(clauses):
        joined = position + 1 < len(clauses) and (joint := clauses[position + 1].joint) and joint["joint"] != "plain"
        clause.period = current or (
            named[position + 1][0] if joined and named[position + 1] and not _moves(clauses[position + 1]) else ""
        )
        current = named[position][-1] if named[position] else current


def _moves(clause: Clause) -> bool:
    return bool(clause.tagged("move") or clause.tagged("topic")) and not clause.tagged("subject")
