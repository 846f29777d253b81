"""Binds each figure to what it claims to be: a subject, a topic, a period and a sign."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from paperfund.fund.facts import FUND
from paperfund.guardrails.grounding.clauses import Clause, Subjects
from paperfund.guardrails.grounding.mentions import Mention
from paperfund.guardrails.grounding.quantities import Quantity
from paperfund.guardrails.grounding.sheet import CASH, Sheet

SIGNS = {"up": 1, "above": 1, "down": -1, "below": -1, "": 0}
# Topics that say what is spoken of, and give way to any word that says what about it.
WEAK = ("position", "shares", "price", "outlay")
OF_THE_FUND_TOO = ("return", "move", "excess", "volatility", "drawdown", "high", "value", "price", "")
LEVELS = ("average", "high", "low", "cost", "basis", "outlay", "fill")

_OF_THE_FUND_ALONE = (
    "invested",
    "limit",
    "max_position",
    "max_sector",
    "max_turnover",
    "min_cash",
    "stop_loss",
    "take_profit",
)
_SIGNED = ("return", "move", "excess", "revenue", "earnings", "pnl", "drawdown", *LEVELS)
_ARRIVES_AT = ("to", "at", "of", "from")


@dataclass(frozen=True, slots=True)
class Claim:
    """That a figure is a subject's value on a topic. An empty topic or period is one that the wording leaves open."""

    figure: Mention
    quantity: Quantity
    clause: Clause
    subjects: Subjects
    topic: str
    period: str
    signs: tuple[int, ...]  # those that the wording allows; none if it contradicts itself


def bind(clauses: list[Clause], sheet: Sheet) -> Iterator[Claim]:
    claims: list[Claim] = []
    for position, clause in enumerate(clauses):
        for figure in clause.mentions:
            if figure.quantity and not figure.used and not _is_a_count(figure, clause):
                claims.append(_Binding(figure, figure.quantity, clause, sheet).claim(claims, clauses[:position]))
    if any(mention.word == "respectively" for clause in clauses for mention in clause.mentions):
        claims = _in_turn(claims)
    yield from claims


def _is_a_count(figure: Mention, clause: Clause) -> bool:
    """ "One of the three names", "the first half" and "a quarter ago" state no figure."""
    quantity, after, before = figure.quantity, clause.after(figure)[:2], clause.before(figure)[:3]
    if not quantity or not quantity.spelled:
        return False
    if quantity.unit == "multiple":
        return not quantity.is_growth and not clause.tagged("topic")
    if quantity.unit == "percent" and quantity.hedge and not any(word in figure.word for word in ("cent", "point")):
        is_part = any(m.word.startswith(("of", "in")) or m["topic"] or m["relation"] for m in after[:1])
        return not is_part and not any(m["move"] or m["topic"] == "weight" for m in before)
    if before and before[0].word == "nearest":
        return True
    counted = any(m["topic"] == "shares" for m in after) or any(
        m["topic"] in ("rsi", "pe") for m in before[:2] if m.word != "the"
    )
    return quantity.unit == "plain" and quantity.size <= 12 and not (counted and quantity.size > 1)


@dataclass
class _Binding:
    figure: Mention
    quantity: Quantity
    clause: Clause
    sheet: Sheet

    def claim(self, earlier: list[Claim], earlier_clauses: list[Clause]) -> Claim:
        before, after = self.clause.before(self.figure), self.clause.after(self.figure)
        attached = list(takewhile(_describes_a_figure, after[:6]))
        move = self._move(before, attached)
        cue = self._attached_cue(attached, after) or self._cue_before(before, move) or self._cue_after(after, move)
        topic = self._refined(cue, move, before)
        signs = self._signs(move)
        like = next((c for c in reversed(earlier) if self._is_like(c)), None)
        period = cue["period"] if cue and cue["period"] else self.clause.period_of(self.figure)
        if topic in (*LEVELS, "rsi", "volatility") and not (cue and cue["period"]):
            period = ""
        if topic == "shares" and any(
            m["topic"] == "volume" for c in earlier_clauses[-1:] for m in c.mentions if not m.used
        ):
            topic = "volume"
        if not topic:
            topic, period, signs = self._carried(like, earlier_clauses, period, signs)
        elif (
            topic == "move"
            and like
            and like.topic in ("revenue", "earnings")
            and not _is_aside(like.clause)
            and (not any(m.subjects for m in before) or any(m.word == "those" for m in before))
        ):
            topic = like.topic
        elif topic == "move" and self.quantity.unit == "percent" and _last_topic(earlier, earlier_clauses) == "revenue":
            topic = "revenue" if not any(m.subjects or m["topic"] for m in before) else topic
        if topic == "outlay" and any(
            m["topic"] == "cost" and not m.used for c in (*earlier_clauses, self.clause) for m in c.mentions
        ):
            topic = "cost"  # "on average, we paid"
        for mention in filter(None, (cue, move)):
            mention.used = True
        if topic not in _SIGNED and move and topic:
            topic = "unknown"  # "volatility rose 5%" is a change, which no fact gives
        subjects = self._subjects(topic, attached, after)
        return Claim(self.figure, self.quantity, self.clause, subjects, topic, period, signs)

    def _fits(self, mention: Mention) -> bool:
        topic = mention["topic"]
        return bool(topic) and (topic == "unknown" or self.quantity.unit in self.sheet.measures[topic])

    def _move(self, before: list[Mention], attached: list[Mention]) -> Mention | None:
        """The word that gives the figure its sign. In "rose to $50" there is none."""
        if self.quantity.unit == "plain":
            return None
        for mention in attached:
            if mention["move"]:
                return mention
        for position, mention in enumerate(before):
            if mention["move"]:
                arrives = any(m.word in ("to", "at", "from") for m in before[:position][:1])
                return (
                    None
                    if arrives and mention["topic"] != "pnl" and not _is_noun(mention, before[position + 1 :])
                    else mention
                )
            if mention.quantity or (self._fits(mention) and mention["topic"] not in (*WEAK, "return", "pnl")):
                break
        return None

    def _attached_cue(self, attached: list[Mention], after: list[Mention]) -> Mention | None:
        for position, mention in enumerate(attached):
            has_own_figure = any(m.quantity for m in after[position + 1 : position + 2])
            if self._fits(mention) and not has_own_figure and (mention["topic"] not in WEAK or not mention["move"]):
                stronger = [
                    m for m in attached[position + 1 : position + 2] if self._fits(m) and m["topic"] not in WEAK
                ]
                if mention["topic"] in WEAK and any(m["move"] for m in attached[:position]):
                    return None
                return stronger[0] if stronger and mention["topic"] in WEAK else mention
        return None

    def _cue_before(self, before: list[Mention], move: Mention | None) -> Mention | None:
        weak = None
        for position, mention in enumerate(before):
            topic = mention["topic"]
            qualifies = any(m.word in ("at", "of", "for", "in") for m in before[position + 1 : position + 2])
            acts = move and mention.subjects and mention.start < move.start and topic != "position" and not qualifies
            if acts or (move and mention.quantity):
                break
            if self._fits(mention) and not (
                mention.used and mention["topic"] in (*WEAK, "volume") and not mention["period"]
            ):
                if topic not in WEAK or (topic == "price" and not weak):
                    return weak if weak and topic in LEVELS else mention
                weak = weak or mention
            elif topic in ("rsi", "pe", "volatility", "margin", "eps") and not mention.used and not move and not weak:
                return mention  # the wrong unit for it
        return None if move else weak

    def _cue_after(self, after: list[Mention], move: Mention | None) -> Mention | None:
        rest = list(takewhile(lambda m: not m.quantity, after))
        if any(m.quantity for m in after[len(rest) :]) and rest and rest[-1].word in ("of", "at"):
            return None
        wanted = ("pnl", *LEVELS) if move else self.sheet.measures
        return next((m for m in rest if self._fits(m) and m["topic"] in wanted), None)

    def _refined(self, cue: Mention | None, move: Mention | None, before: list[Mention]) -> str:
        topic, unit, mentions = cue["topic"] if cue else "", self.quantity.unit, self.clause.mentions
        if self.quantity.is_growth:
            return topic if topic in ("revenue", "earnings") else "move"
        ours = any(m["refers_to"] in ("we", "fund") for m in mentions) or self.clause.about == (FUND,)
        trades = [
            m for m in (*before, *mentions) if m["topic"] in ("buy", "sell") or m["book"] in ("buy", "sell", "exit")
        ]
        trades = [m for m in trades if m["topic"] or not m["move"] or ours or topic == "shares"]
        side = (trades[0]["topic"] if trades[0]["topic"] in ("buy", "sell") else trades[0]["book"]) if trades else ""
        side = {
            "exit": "sell",
            "": "buy" if unit == "plain" and any(m.word in ("paid", "paying") for m in before) else "",
        }.get(side, side)
        remaining = any(
            m["book"] == "hold" or m.word in ("to", "remaining", "other", "kept", "keeping", "leaves")
            for m in before[:2]
        )
        if any(m.subjects == (CASH,) for m in self.clause.after(self.figure)[:3]) and not cue:
            return "weight"
        if unit == "plain" and topic in ("shares", "position", ""):
            if (before and before[0].word == "from") or (self.clause.joint and self.clause.joint.word == "before"):
                return "shares_before"
            if any(m["topic"] == "volume" for m in mentions) and not side:
                return "volume"
            return (
                side
                if side and not remaining
                else topic
                or ("shares" if (remaining and self.quantity.step >= 1) or self.clause.tagged("book") else "")
            )
        if cue and cue.word == "profit" and not ours and not any(m["topic"] == "position" for m in mentions):
            return "earnings"
        if (
            unit == "money"
            and side
            and (topic in ("", "position", "value", "shares") or (cue and cue.word in ("price", "priced")))
        ):
            return side if not (move and move["book"] != "buy") else "move"
        if unit == "percent" and topic in ("value", "weight") and move and cue and cue["topic"] == "value":
            return "move"  # "lost a third of its value"
        if topic in ("", *WEAK) and move:
            return "unknown" if _moves_something_else(move, self.clause) else "move"
        return topic

    def _signs(self, move: Mention | None) -> tuple[int, ...]:
        written, said = self.quantity.sign, SIGNS[move["move"]] if move else 0
        if written and said and written != said:
            return ()
        return (written or said or 1,)

    def _is_like(self, other: Claim) -> bool:
        return other.quantity.unit == self.quantity.unit and bool(other.topic)

    def _carried(
        self, like: Claim | None, earlier_clauses: list[Clause], period: str, signs: tuple[int, ...]
    ) -> tuple[str, str, tuple[int, ...]]:
        """With no cue of its own, a figure is one more of those before it, or answers a topic left open."""
        for clause in reversed(earlier_clauses):
            if like and clause is like.clause:
                break
            for mention in reversed(clause.mentions):
                if (
                    self._fits(mention)
                    and mention["topic"] not in ("shares", "price")
                    and (mention["period"] or not mention.used)
                ):
                    return (
                        mention["topic"],
                        mention["period"] or (period if mention["topic"] == "return" else ""),
                        signs,
                    )
                if self.quantity.unit == "percent" and (mention["contest"] or mention["move"]):
                    return "return", period, (*signs, SIGNS[mention["move"]]) if not self.quantity.sign else signs
        if not like:
            return "", period, signs
        if not self.quantity.sign and like.signs == (-1,) and not like.quantity.sign:
            versus = self.clause.joint is not None and self.clause.joint["joint"] == "versus"
            signs = (-1, 1) if versus else (-1,)
        own_period = any(m["period"] for m in self.clause.mentions)
        return like.topic, period if own_period else like.period, signs

    def _subjects(self, topic: str, attached: list[Mention], after: list[Mention]) -> Subjects:
        if topic in _OF_THE_FUND_ALONE:
            return (FUND,)
        fund = topic in OF_THE_FUND_TOO or topic in self.sheet.own_topics
        if topic in ("value", "price") and any(
            m["topic"] in ("shares", "position") for m in self.clause.before(self.figure)
        ):
            fund = False
        lead = list(
            takewhile(lambda m: _describes_a_figure(m) or m.word in ("for", "on", "at", "is", "sits"), after[:7])
        )
        for position, mention in enumerate(lead):
            if mention.subjects == (CASH,):
                return mention.subjects
            owner = mention["refers_to"] in ("we", "it", "they") or (
                mention.subjects == (FUND,) and all(m.word != "for" for m in lead[:position])
            )
            has_own_figure = position == 0 and any(m.quantity for m in after[1:2])
            if mention.subjects and not owner and not has_own_figure and (fund or mention.subjects != (FUND,)):
                return mention.subjects
        nearest = self.clause.before(self.figure)[:3]
        for mention in takewhile(
            lambda m: m.subjects or m["filler"] == "link" or m["topic"] or m.word == "at", nearest
        ):
            if mention.is_object and mention.subjects and mention["refers_to"] not in ("we", "it"):
                return mention.subjects
        subjects = self.clause.subject_of(self.figure, fund=fund)
        if len(subjects) == 1 and any(m["sum"] and m.word != "net" for m in self.clause.mentions) and self.clause.stock:
            subjects = (
                tuple(dict.fromkeys(self.clause.stock + subjects))
                if subjects != (FUND,) and self.clause.joint and self.clause.joint["joint"] == "and"
                else subjects
            )
        if subjects in ((FUND,), ()) and any(m.subjects == (CASH,) for m in self.clause.mentions):
            return (CASH,)
        is_nav = any(m.word in ("nav", "net asset value", "net assets", "aum") for m in self.clause.before(self.figure))
        return (FUND,) if is_nav and fund else subjects


def _describes_a_figure(mention: Mention) -> bool:
    if (
        mention["relation"]
        or mention.quantity
        or mention["book"]
        or (mention["topic"] == "price" and mention.word.endswith("ed"))
    ):
        return False
    return bool(
        mention["filler"] == "link" or mention["topic"] or mention.subjects or mention["period"] or mention["move"]
    )


def _is_noun(move: Mention, before: list[Mention]) -> bool:
    follows_its = any(m["period"] or m.word in ("its", "their", "the") for m in before[:1])
    return move.word in ("gain", "loss", "decline", "drop", "gainer", "loser", "winner", "profit") or (
        follows_its and not move.word.endswith("ed")
    )


def _moves_something_else(move: Mention, clause: Clause) -> bool:
    """In "Apple's subscribers rose 3%", it is not the stock that rose."""
    before = [m for m in clause.before(move) if not m["filler"] and not m["mood"] and not m["period"]][:3]
    return (
        len(before) > 1
        and before[0].is_unknown
        and before[0].word.endswith("s")
        and any(m.word.endswith("'s") or m.word == "its" for m in before[1:])
    )


def _is_aside(clause: Clause) -> bool:
    return clause.joint is not None and clause.joint.word in ("with", "(")


def _last_topic(claims: list[Claim], clauses: list[Clause]) -> str:
    return (
        claims[-1].topic
        if claims and clauses and claims[-1].clause is clauses[-1] and not _is_aside(clauses[-1])
        else ""
    )


def _in_turn(claims: list[Claim]) -> list[Claim]:
    """ "A and B rose 1% and 2% respectively": the last figures take the subjects, or the periods, in turn."""
    for first in claims:
        run = claims[claims.index(first) :]
        if len(run) > 1 and len(first.subjects) == len(run):
            return claims[: -len(run)] + [replace(c, subjects=(s,)) for c, s in zip(run, first.subjects, strict=True)]
        if len(run) > 1 and len(periods := (first.period or run[-1].period).split()) == len(run):
            return claims[: -len(run)] + [replace(c, period=p) for c, p in zip(run, periods, strict=True)]
    return claims
