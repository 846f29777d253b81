"""Cuts a sentence's mentions into clauses, and works out who each is about and whether it states a fact."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from paperfund.fund.facts import FUND
from paperfund.guardrails.grounding.mentions import Mention
from paperfund.guardrails.grounding.sheet import CASH, Sheet

STRANGER = "a subject with no facts"

Subjects = tuple[str, ...]

_WINDOWED = ("average", "rsi", "volatility", "high", "low", "range")
_DEFINITE = ("its", "the", "this", "that", "their", "our")
_LEADS_INTO_A_PARTICIPLE = ("to", "be", "have", "been", "get", "a", "an", "the", "stay", "remain")


@dataclass(slots=True)
class Clause:
    mentions: list[Mention]
    joint: Mention | None  # what joins it to the clause before
    about: Subjects = ()  # carried in from before, for when it names no one
    stock: Subjects = ()  # the same, where the fund cannot be meant
    period: str = ""  # named elsewhere in the sentence
    is_belief: bool = False

    def tagged(self, tag: str) -> list[Mention]:
        return [mention for mention in self.mentions if tag in mention.tags]

    def before(self, mention: Mention) -> list[Mention]:
        """Nearest first."""
        return self.mentions[: self.mentions.index(mention)][::-1]

    def after(self, mention: Mention) -> list[Mention]:
        return self.mentions[self.mentions.index(mention) + 1 :]

    def subject_of(self, mention: Mention, *, fund: bool = True) -> Subjects:
        """Who the words at this place are about. With `fund` false, the fund is only their owner."""
        before = [m for m in self.before(mention) if m.subjects]
        named = [m for m in before if not m.is_object] or (
            before if self.joint and self.joint["joint"] == "versus" else []
        )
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
        continues = self.joint is not None and self.joint.word == "nor"
        return continues or any(other["not"] for other in self.before(mention))


@dataclass
class Discourse:
    """Who has been spoken of so far in a text."""

    sheet: Sheet
    about: Subjects = ()
    stock: Subjects = ()
    last: Subjects = ()
    opponent: Subjects = ()
    recent: list[str] = field(default_factory=list)

    def clauses(self, mentions: list[Mention]) -> list[Clause]:
        _attach_windows(mentions)
        clauses = list(_split(self._with_groups(mentions)))
        for clause in clauses:
            self._resolve(clause)
        _look_ahead(clauses)
        _share_periods(clauses)
        _mark_moods(clauses)
        return clauses

    def _with_groups(self, mentions: list[Mention]) -> list[Mention]:
        """Names subjects, and makes one mention of "A, B and C"."""
        fixed = {"fund": FUND, "we": FUND, "cash": CASH, "benchmark": self.sheet.benchmark or STRANGER}
        merged: list[Mention] = []
        for position, mention in enumerate(mentions):
            following = mentions[position + 1 : position + 3]
            if subject := mention["subject"] or fixed.get(mention["refers_to"]):
                mention.subjects = (subject,)
            elif _is_stranger(mention, merged, following):
                mention.subjects = (STRANGER,)
            if mention["period"] and _extends_periods(merged, following):
                del merged[-1]
                merged[-1].tags = {"period": f"{merged[-1]['period']} {mention['period']}"}
                continue
            joints = _joints_since_a_name(merged) if mention["subject"] else 0
            if joints and _continues_a_list(merged[: -joints - 1], merged[-joints - 1 :], following):
                del merged[-joints:]
                merged[-1].subjects = tuple(dict.fromkeys(merged[-1].subjects + mention.subjects))
                merged[-1].end = mention.end
            else:
                merged.append(mention)
        return merged

    def _resolve(self, clause: Clause) -> None:
        clause.about, clause.stock = self.about, self.stock
        versus = clause.joint is not None and clause.joint["joint"] == "versus"
        compared = False
        for position, mention in enumerate(clause.mentions):
            compared = compared or mention.word == "than" or _sets_against(mention, clause.mentions[position + 1 :])
            if not mention.subjects:
                mention.subjects = self._antecedent(mention, clause, compared)
            if mention.subjects:
                mention.is_object = compared or versus
                self.last = mention.subjects
                if mention.is_object and mention["refers_to"] not in ("it", "we"):
                    self.opponent = mention.subjects
                if mention["subject"]:
                    self.recent = [*(s for s in self.recent if s not in mention.subjects), *mention.subjects][-8:]
        actors = [m for m in clause.mentions if m.subjects and not m.is_object and m.subjects != (CASH,)]
        stocks = [m for m in actors if m.subjects not in ((FUND,), (STRANGER,))]
        if stocks:
            self.stock = stocks[0].subjects
        if actors:
            self.about = (
                stocks[0] if stocks and (actors[0]["refers_to"] == "we" or clause.tagged("book")) else actors[0]
            ).subjects
        if clause.mentions and clause.mentions[0].subjects == (CASH,) and not stocks:
            self.about = self.stock = (CASH,)

    def _antecedent(self, mention: Mention, clause: Clause, compared: bool) -> Subjects:
        stocks = [subject for subject in self.recent if subject in self.sheet.stocks]
        earlier = [m for m in clause.before(mention) if m.subjects and m["refers_to"] != "we"]
        match mention["refers_to"]:
            case "it" if mention.word in ("which", "whose"):
                return self.last
            case "it" if self.opponent and ((compared and mention.word == "it") or _opens_a_contrast(mention, clause)):
                return self.opponent
            case "it" if mention.word in ("it", "its", "it's"):
                owned = any(m["refers_to"] == "we" for m in clause.mentions)
                return earlier[-1].subjects if earlier else (self.stock if owned else self.about) or self.stock
            case "it":
                return self.stock
            case "they" if not any(m["topic"] == "average" for m in clause.after(mention)[:4]) and not compared:
                if earlier or any(m["subject"] for m in clause.after(mention)[:1]):
                    return ()
                one_company = mention.word in ("they", "their", "them") and len(self.stock) == 1 and len(stocks) < 2
                everyone = stocks if len(stocks) > 1 else self.sheet.stocks
                return self.stock if one_company or len(self.stock) > 1 else tuple(everyone)
            case "holdings":
                return tuple(self.sheet.holdings() or self.sheet.stocks)
            case "former" | "latter" if len(self.recent) > 1:
                return (self.recent[-2 if mention["refers_to"] == "former" else -1],)
        if mention.word in ("position", "stake", "holding") and not clause.tagged("subject") and not earlier:
            return () if clause.tagged("name") else self.stock
        return ()


def _opens_a_contrast(pronoun: Mention, clause: Clause) -> bool:
    """As in "the fund made 5% against its 9%"."""
    return bool(clause.joint and clause.joint["joint"] == "versus") and any(
        m.quantity for m in clause.after(pronoun)[:1]
    )


def is_finite_verb(mention: Mention) -> bool:
    past = (
        mention.word.endswith("ed")
        and not mention.word.endswith("eed")
        and len(mention.word) > 4
        and mention["mood"] != "future"
    )
    return past or (mention["mood"] == "fact" and not mention["joint"] and mention.word != "from")


def _attach_windows(mentions: list[Mention]) -> None:
    """In "50-day average" the period belongs to the topic, and to nothing else."""
    for position, mention in enumerate(mentions):
        previous = mentions[position - 1] if position else None
        quantity = mention.quantity
        if quantity and quantity.unit == "plain" and previous and previous.word in ("over", "past"):
            mention.quantity, mention.tags = None, {"period": f"{quantity.size:.0f}"}
        if not mention["period"] or mention.when:
            continue
        following = [m for m in mentions[position + 1 : position + 4] if m["filler"] != "link" and m.word != "closing"]
        if not mention["topic"] and following and following[0]["topic"] in _WINDOWED and mention.word != "today's":
            following[0].tags = {**following[0].tags, "period": mention["period"]}
            mention.tags = {"filler": "link"}
            continue
        if not mention["topic"] and set(mention["period"].split()) <= {"50", "200"}:
            mention.tags = {**mention.tags, "topic": "average"}
        mention.used = bool(mention["topic"])


def _is_stranger(mention: Mention, before: list[Mention], following: list[Mention]) -> bool:
    """A capitalised word that acts like a company: it moves, owns a metric, or is held or traded."""
    if not (mention["name"] or (not before and mention.is_unknown)):
        return False
    previous = next((m for m in reversed(before[-3:]) if m["filler"] != "link" or m.word in ("in", "of")), None)
    if previous and (previous["subject"] or previous.word.endswith("'s")):
        return False
    verb = next((m for m in following if m.word not in ("has", "is", "shares", "stock", "was")), None)
    acts = verb and (
        verb["topic"] == "price" or ((verb["move"] or verb["contest"]) and verb.word not in ("off", "lower"))
    )
    owns = mention.word.endswith("'s") and verb and (verb["topic"] or verb["period"])
    context = {m["book"] or m["topic"] or m["relation"] for m in before[-4:]} if mention["name"] else set()
    return bool(acts or owns or context & {"hold", "buy", "sell", "exit", "position", "shares", "above", "below"})


def _extends_periods(merged: list[Mention], following: list[Mention]) -> bool:
    """As in "over five days, a month and a year"."""
    listed = (
        len(merged) > 1 and merged[-1]["joint"] in ("comma", "and") and merged[-2]["period"] and not merged[-2].when
    )
    return (
        bool(listed)
        and not merged[-2]["topic"]
        and (not following or following[0].word in (".", ",", "and", "respectively"))
    )


def _joints_since_a_name(merged: list[Mention]) -> int:
    for count in (1, 2):
        if len(merged) > count and merged[-count - 1]["subject"]:
            joints = merged[-count:]
            return count if all(m["joint"] in ("comma", "and") or m.word in ("(", "/") for m in joints) else 0
    return 0


def _continues_a_list(before: list[Mention], list_so_far: list[Mention], following: list[Mention]) -> bool:
    """In "we sold A and B rose", B starts a clause of its own."""
    first, *joints = list_so_far
    opens_clause = not before or bool(before[-1]["joint"]) or before[-1]["refers_to"] in ("we", "they")
    starts_statement = bool(following) and (is_finite_verb(following[0]) or bool(following[0].quantity))
    if len(joints) == 2 and len(first.subjects) == 1:
        return False
    if following and following[0].word == "at" and not opens_clause:
        return False
    return opens_clause or not starts_statement or (before[-1].word in ("in", "across", "of") and not _has_verb(before))


def _has_verb(mentions: list[Mention]) -> bool:
    return any(is_finite_verb(mention) or mention.quantity or mention["book"] for mention in mentions[-8:])


def _sets_against(mention: Mention, following: list[Mention]) -> bool:
    nearest = next((m for m in following if not m["filler"]), None)
    return bool(mention["relation"] and nearest and not nearest["period"])


def _split(mentions: list[Mention]) -> Iterator[Clause]:
    clause = Clause([], None)
    for position, mention in enumerate(mentions):
        near = mentions[max(position - 3, 0) : position + 3]
        in_comparison = mention.word == "as" and any(m.quantity and m.quantity.unit == "multiple" for m in near)
        if mention.word == "since" and any(m["topic"] in ("high", "low") for m in mentions[position : position + 4]):
            mention.tags, mention.word = {"filler": "other"}, "from"
        if in_comparison:
            mention.tags, mention.word = {"filler": "other"}, "than"
        if mention["joint"] and not (
            mention.word == "since" and mentions[position + 1 :][:1] and mentions[position + 1].when
        ):
            if clause.mentions:
                yield clause
            keep = (
                clause.joint if not clause.mentions and clause.joint and clause.joint["joint"] == "versus" else mention
            )
            clause = Clause([mention] if mention["refers_to"] else [], keep)
        else:
            clause.mentions.append(mention)
    if clause.mentions:
        yield clause


def _look_ahead(clauses: list[Clause]) -> None:
    """In "At 15 times earnings, Goldman is cheap", the opening phrase is about who comes after it."""
    for position, clause in enumerate(clauses):
        if named := [m for m in clause.mentions if m.subjects and not m.is_object]:
            if named[0]["refers_to"] != "it":
                for opening in clauses[:position]:
                    opening.about = named[0].subjects
                    opening.stock = next((m.subjects for m in named if m.subjects != (FUND,)), opening.stock)
            return


def _share_periods(clauses: list[Clause]) -> None:
    """A clause that names no period has the last one named, or else the next."""
    for clause in clauses:
        for previous, mention in pairwise(clause.mentions):
            if mention.when and previous.word in ("since", "from"):
                mention.when, mention.tags = None, {"period": "other"}
        for mention in clause.mentions:
            mention.used = mention.used or (bool(mention["period"]) and mention["topic"] in _WINDOWED)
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


def _mark_moods(clauses: list[Clause]) -> None:
    """A plan or a forecast runs from its cue to the next verb of fact, and so shelters nothing that is asserted."""
    mood, belief = "", False
    for clause in clauses:
        joint = clause.joint
        carries_on = joint is not None and (joint["joint"] == "and" or joint.word in ("before", "with", "when", ":"))
        mood = "future" if mood and carries_on else ""
        belief = clause.is_belief = bool((belief and carries_on) or any(m["mood"] == "belief" for m in clause.mentions))
        previous = ""
        for mention in clause.mentions:
            if mention["mood"] == "supposed" or (mention["mood"] == "future" and mood != "supposed"):
                mood = mention["mood"]
            elif mention.word in ("from", "current", "today's", "already") or (
                mood == "future" and is_finite_verb(mention) and previous not in _LEADS_INTO_A_PARTICIPLE
            ):
                mood = "" if mention.word != "from" else mood
            taken_as_known = previous in (*_DEFINITE, "from") or previous.endswith("'s")
            mention.is_fact = not mood or bool(mention.quantity and (taken_as_known or _is_described(mention, clause)))
            previous = mention.word
        _suppose_a_subject(clause)


def _is_described(figure: Mention, clause: Clause) -> bool:
    """As in "its P/E of 45" and "its 20-day gain of 9%", which state the figure wherever they stand."""
    before = clause.before(figure)[:5]
    if len(before) < 3 or before[0].word != "of" or not (before[1]["topic"] or before[1]["move"]):
        return False
    return any(m.word in _DEFINITE or m.word.endswith("'s") for m in before[2:])


def _suppose_a_subject(clause: Clause) -> None:
    """In "a fall below $140 would change my mind", what comes before the verb has not happened."""
    words = [mention.word for mention in clause.mentions]
    modal = next((position for position, word in enumerate(words) if word in ("would", "could", "might")), 0)
    head = clause.mentions[:modal]
    if (
        head
        and words[0] in ("a", "an", "another", "any")
        and any(m["move"] or m["relation"] or m.word in ("close", "break", "move") for m in head)
    ):
        for mention in head:
            mention.is_fact = False
