"""Carries subjects, periods and levels from one clause and sentence to the next."""

from dataclasses import dataclass, field
from itertools import pairwise

from paperfund.fund.analysis.facts import FUND
from paperfund.guardrails.grounding.prose.fact_index import CASH, FactIndex
from paperfund.guardrails.grounding.prose.parsing.clauses import (
    UNKNOWN_SUBJECT,
    Clause,
    Subjects,
    attach_windows,
    share_periods,
    split,
)
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention
from paperfund.guardrails.grounding.prose.parsing.moods import mark_moods
from paperfund.guardrails.grounding.prose.parsing.subjects import name_subjects
from paperfund.guardrails.grounding.vocabulary import Tags


@dataclass
class Discourse:
    """The subjects, period and level that a text has mentioned so far."""

    index: FactIndex
    about: Subjects = ()
    stock: Subjects = ()
    last: Subjects = ()
    opponent: Subjects = ()
    recent: list[str] = field(default_factory=list)
    period: str = ""  # the last one named
    level: Tags = field(default_factory=dict)  # likewise
    move: Mention | None = None  # that of the clause before

    def clauses(self, mentions: list[Mention]) -> list[Clause]:
        attach_windows(mentions)
        _read_in_context(mentions)
        self._resolve_back_references(mentions)
        clauses = list(split(name_subjects(mentions, self.index)))
        for clause in clauses:
            self._repeat_the_verb(clause)
            self._resolve(clause)
        _look_ahead(clauses)
        share_periods(clauses)
        mark_moods(clauses)
        return clauses

    def _resolve_back_references(self, mentions: list[Mention]) -> None:
        """Fills in "the same period" and "that level"."""
        for mention in mentions:
            if not mention.tags:
                continue
            if mention["topic"] == "same":
                mention.tags = self.level
            elif mention["topic"] in ("high", "low", "average", "cost"):
                self.level = mention.tags
            elif mention["period"] == "same":
                mention.tags = {"period": self.period} if self.period else {"filler": "other"}
            elif mention["period"] and not mention["topic"]:
                self.period = mention["period"]

    def _repeat_the_verb(self, clause: Clause) -> None:
        """ "So did Apple" and "Apple did not" borrow the move and the period before them."""
        if self.move and any(m.among("auxiliary") for m in clause.mentions):
            kept = [m for m in clause.mentions if m.subjects or m["not"]]
            rest = (m for m in clause.mentions if m not in kept and m.word != ".")
            if kept and all(m.among("auxiliary") or m.among("likewise") for m in rest):
                end = clause.mentions[-1].end
                verb = Mention(end, end, "did", {"move": self.move["move"]})
                clause.mentions = [*kept, verb, Mention(end, end, "then", {"period": self.period, "filler": "other"})]
        self.move = next((m for m in clause.mentions if "move" in m.tags), None)

    def _resolve(self, clause: Clause) -> None:
        clause.about, clause.stock = self.about, self.stock
        versus = clause.joined_by("versus")
        compared = False
        for mention in clause.mentions:
            compared = compared or mention.word == "than" or _starts_a_comparison(mention, clause)
            if not mention.subjects and ("refers_to" in mention.tags or mention.among("holding_noun")):
                mention.subjects = self._antecedent(mention, clause, compared)
            if mention.subjects:
                mention.is_object = compared or versus
                self.last = mention.subjects
                if mention.is_object and mention["refers_to"] not in ("it", "we"):
                    self.opponent = mention.subjects
                if mention["subject"]:
                    self.recent = [*(s for s in self.recent if s not in mention.subjects), *mention.subjects][-8:]
        actors = [m for m in clause.mentions if m.subjects and not m.is_object and m.subjects != (CASH,)]
        stocks = [m for m in actors if m.subjects not in ((FUND,), (UNKNOWN_SUBJECT,))]
        if stocks:
            self.stock = stocks[0].subjects
        if actors:
            prefers_stock = stocks and (actors[0]["refers_to"] == "we" or clause.tagged("book"))
            self.about = (stocks if prefers_stock else actors)[0].subjects
        if clause.mentions and clause.mentions[0].subjects == (CASH,) and not stocks:
            self.about = self.stock = (CASH,)

    def _antecedent(self, mention: Mention, clause: Clause, compared: bool) -> Subjects:
        stocks = [subject for subject in self.recent if subject in self.index.stocks]
        earlier = [m for m in clause.before(mention) if m.subjects and m["refers_to"] != "we"]
        match mention["refers_to"]:
            case "it" if mention.among("relative"):
                return self.last
            case "it" if self.opponent and ((compared and mention.word == "it") or _opens_a_contrast(mention, clause)):
                return self.opponent
            case "it" if mention.among("singular_pronoun"):
                owned = any(m["refers_to"] == "we" for m in clause.mentions)
                return earlier[-1].subjects if earlier else (self.stock if owned else self.about) or self.stock
            case "it":
                return self.stock
            case "they" if not any(m["topic"] == "average" for m in clause.after(mention)[:4]) and not compared:
                if earlier or any(m["subject"] for m in clause.after(mention)[:1]):
                    return ()
                one_company = mention.among("plural_pronoun") and len(self.stock) == 1 and len(stocks) < 2
                everyone = stocks if len(stocks) > 1 else self.index.stocks
                return self.stock if one_company or len(self.stock) > 1 else tuple(everyone)
            case "holdings":
                return tuple(self.index.holdings() or self.index.stocks)
            case "former" | "latter" if len(self.recent) > 1:
                return (self.recent[-2 if mention["refers_to"] == "former" else -1],)
        if mention.among("holding_noun") and not clause.tagged("subject") and not earlier:
            return () if clause.tagged("name") else self.stock
        return ()


def _opens_a_contrast(pronoun: Mention, clause: Clause) -> bool:
    """As in "the fund made 5% against its 9%"."""
    return clause.joined_by("versus") and any(m.quantity for m in clause.after(pronoun)[:1])


def _read_in_context(mentions: list[Mention]) -> None:
    """Words that mean something only beside another: "a strong month", "all three landlords"."""
    for first, second in pairwise(mentions):
        if second["period"] and not second["topic"] and (first.among("good") or first.among("bad")):
            first.tags = {"move": "up" if first.among("good") else "down"}
        elif second.is_unknown and second.word.endswith("s") and first.among("counted_group"):
            second.tags = {"filler": "other"}


def _starts_a_comparison(word: Mention, clause: Clause) -> bool:
    return "relation" in word.tags and next((not m["period"] for m in clause.after(word) if not m["filler"]), False)


def _look_ahead(clauses: list[Clause]) -> None:
    """In "At 15 times earnings, Goldman is cheap", the opening phrase is about who comes after it."""
    for position, clause in enumerate(clauses):
        if named := [m for m in clause.mentions if m.subjects and not m.is_object]:
            if named[0]["refers_to"] != "it":
                for opening in clauses[:position]:
                    opening.about = named[0].subjects
                    opening.stock = next((m.subjects for m in named if m.subjects != (FUND,)), opening.stock)
            return
