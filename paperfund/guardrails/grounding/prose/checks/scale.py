"""Finds the topic of a comparison or a superlative, and the values that it compares."""

from dataclasses import dataclass, replace

from paperfund.guardrails.grounding.prose.fact_index import CASH, FactIndex, Value
from paperfund.guardrails.grounding.prose.parsing.claims import LEVELS
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause, Subjects, mentions_in
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention

_MONEY_FIRST = (*LEVELS, "price", "revenue", "earnings", "pnl", "value")
_VAGUE = ("", "price", "position", "shares")


@dataclass(frozen=True)
class Side:
    subjects: Subjects
    topic: str
    period: str


@dataclass(frozen=True)
class Scale:
    """Looks up the values that one sentence compares."""

    clauses: list[Clause]
    index: FactIndex

    def implied_topic(self, word: Mention, cue: Mention | None, clause: Clause) -> str:
        """What a word such as "larger" or "beat" compares, given the topic that is named, if any."""
        topic = cue["topic"] if cue else ""
        if word.among("valuation_gap") and topic in ("", "price"):
            return "pe"
        if word["contest"] and topic in (*_VAGUE, "value"):
            return "return"
        if topic in ("", "shares") and (word.among("size") or any(m.subjects == (CASH,) for m in clause.mentions)):
            return "return" if clause.tagged("move") else "weight"
        moves = any(m is not word for m in clause.tagged("move"))
        judges_a_period = word.among("quality") and bool(clause.period_of(word))
        if topic in _VAGUE and (moves or judges_a_period):
            return "pnl" if topic == "position" and not clause.period_of(word) else "return"
        stands_alone = word.among("bare_comparative") and not any(m.is_unknown for m in clause.after(word)[:1])
        if not topic and (word["relation"] or stands_alone):
            return self._topic_before(clause)
        is_of_size = word.among("size") or word["relation"] or word.quantity
        return "" if topic == "position" and not is_of_size else topic

    def _topic_before(self, clause: Clause) -> str:
        earlier = reversed(mentions_in(self.clauses[: self.clauses.index(clause)]))
        carried = next((m for m in earlier if m["topic"] not in ("", "shares", "price") or m["move"]), None)
        return (carried["topic"] or "return") if carried else ""

    def unit(self, topic: str) -> str:
        mentions = mentions_in(self.clauses)
        if topic in ("revenue", "earnings") and any("gr" in m.word and (m["topic"] or m["move"]) for m in mentions):
            return "percent"  # growth, grew, outgrowing
        return "money" if topic in _MONEY_FIRST else next(iter(self.index.measures[topic]), "")

    def values(self, subject: str, side: Side) -> list[Value]:
        values = self.index.values(subject, side.topic, self.unit(side.topic), side.period)
        if not values and side.topic in ("weight", "position"):
            return self.index.values(subject, side.topic, "money", "")
        return values

    def pairs(self, left: Side, right: Side) -> list[list[tuple[Value, Value]]]:
        """For each comparison that the claim makes, the pairs of values that its wording could mean."""
        if left.topic == "price" and right.topic in LEVELS:
            levels = [replace(right, period=period) for period in right.period.split() or [""]]
            return [self._level_pairs(subject, level) for subject in left.subjects for level in levels]
        if len(periods := left.period.split()) > 1:
            return [each for p in periods for each in self.pairs(replace(left, period=p), replace(right, period=p))]
        one_subject = left.subjects == right.subjects
        opponents = [(a, b) for a in left.subjects for b in right.subjects if (a == b) == one_subject]

        def comparable(a: Value, b: Value) -> bool:
            same_metric = a.metric.removeprefix("cash_") == b.metric.removeprefix("cash_")
            return left.topic != right.topic or one_subject or same_metric or "cash" in (a.metric, b.metric)

        return [
            [(x, y) for x in self.values(a, left) for y in self.values(b, right) if comparable(x, y)]
            for a, b in opponents
        ] or [[]]

    def _level_pairs(self, subject: str, level: Side) -> list[tuple[Value, Value]]:
        if (close := self.index.value(subject, "close")) and (levels := self.values(subject, level)):
            return [(close, value) for value in levels]
        # Without the two prices, the distance between them will do.
        distances = self.index.values(subject, level.topic, "percent", level.period)
        return [(Value(1 + value.number, "", value.facts), Value(1, "", ())) for value in distances]


def named_topic(mentions: list[Mention]) -> Mention | None:
    """The first mention with a specific topic, or else the first with any."""
    cues = [m for m in mentions if m["topic"]]
    plain = [m for m in cues if not m.among("weak_cue")]
    return next(iter([m for m in plain if m["topic"] not in _VAGUE] or plain or cues), None)


def compared_period(topic: str, word: Mention, clause: Clause) -> str:
    return clause.period_of(word) if topic in ("return", "excess") else ""
