"""What a comparison or a superlative is on, and the values that it sets side by side."""

from dataclasses import dataclass, replace

from paperfund.guardrails.grounding.prose.fact_index import CASH, FactIndex, Value
from paperfund.guardrails.grounding.prose.parsing.claims import LEVELS
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause, Subjects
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
    """For one sentence."""

    clauses: list[Clause]
    sheet: FactIndex

    def implied_topic(self, word: Mention, own: Mention | None, clause: Clause) -> str:
        """What a word such as "larger" or "beat" compares, given the topic that is named, if any."""
        topic = own["topic"] if own else ""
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
        earlier = (m for c in reversed(self.clauses[: self.clauses.index(clause)]) for m in reversed(c.mentions))
        carried = next((m for m in earlier if m["topic"] not in ("", "shares", "price") or m["move"]), None)
        return (carried["topic"] or "return") if carried else ""

    def unit(self, topic: str) -> str:
        mentions = (mention for clause in self.clauses for mention in clause.mentions)
        if topic in ("revenue", "earnings") and any("gr" in m.word and (m["topic"] or m["move"]) for m in mentions):
            return "percent"  # growth, grew, outgrowing
        return "money" if topic in _MONEY_FIRST else next(iter(self.sheet.measures[topic]), "")

    def values(self, subject: str, side: Side) -> list[Value]:
        values = self.sheet.values(subject, side.topic, self.unit(side.topic), side.period)
        return values or (
            self.sheet.values(subject, side.topic, "money", "") if side.topic in ("weight", "position") else []
        )

    def pairs(self, left: Side, right: Side) -> list[list[tuple[Value, Value]]]:
        """For each thing that the claim must hold of, the readings of it that the wording leaves open."""
        if left.topic == "price" and right.topic in LEVELS:
            return [
                self._level_pairs(s, replace(right, period=p))
                for s in left.subjects
                for p in right.period.split() or [""]
            ]
        if len(periods := left.period.split()) > 1:
            return [each for p in periods for each in self.pairs(replace(left, period=p), replace(right, period=p))]
        one_subject = left.subjects == right.subjects
        opponents = [(a, b) for a in left.subjects for b in right.subjects if (a == b) == one_subject]

        def comparable(a: Value, b: Value) -> bool:
            return (
                left.topic != right.topic
                or one_subject
                or a.metric.removeprefix("cash_") == b.metric.removeprefix("cash_")
                or "cash" in (a.metric, b.metric)
            )

        return [
            [(x, y) for x in self.values(a, left) for y in self.values(b, right) if comparable(x, y)]
            for a, b in opponents
        ] or [[]]

    def _level_pairs(self, subject: str, level: Side) -> list[tuple[Value, Value]]:
        if (close := self.sheet.value(subject, "close")) and (levels := self.values(subject, level)):
            return [(close, value) for value in levels]
        # Without the two prices, the distance between them will do.
        distances = self.sheet.values(subject, level.topic, "percent", level.period)
        return [(Value(1 + value.number, "", value.facts), Value(1, "", ())) for value in distances]


def named_topic(mentions: list[Mention]) -> Mention | None:
    """The first that says most."""
    cues = [m for m in mentions if m["topic"]]
    plain = [m for m in cues if not m.among("weak_cue")]
    return next(iter([m for m in plain if m["topic"] not in _VAGUE] or plain or cues), None)


def compared_period(topic: str, word: Mention, clause: Clause) -> str:
    return clause.period_of(word) if topic in ("return", "excess") else ""
