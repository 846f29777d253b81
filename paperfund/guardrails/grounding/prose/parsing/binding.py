"""Binds each figure to what it claims to be: a subject, a topic, a period and a sign."""

from dataclasses import dataclass, replace
from itertools import pairwise

from paperfund.fund.analysis.facts import FUND
from paperfund.guardrails.grounding.prose.fact_index import CASH, FactIndex
from paperfund.guardrails.grounding.prose.parsing.claims import LEVELS, LIMITS, SIGNS, WEAK, Claim
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause, mentions_in
from paperfund.guardrails.grounding.prose.parsing.cues import Cues, owners
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention
from paperfund.guardrails.grounding.quantities import Quantity

_SIDES = {"buy": "buy", "open": "buy", "sell": "sell", "exit": "sell"}
_SIGNED = ("return", "move", "excess", "revenue", "earnings", "pnl", "drawdown", *LEVELS)


def bind(clauses: list[Clause], index: FactIndex, previous: list[Claim]) -> list[Claim]:
    """`previous` are the claims of the sentence before."""
    claims: list[Claim] = []
    for position, clause in enumerate(clauses):
        for figure in clause.mentions:
            if figure.quantity and not figure.used and not _is_a_count(figure, clause):
                if figure.quantity.is_band:
                    figure.quantity = _band_in_its_unit(figure.quantity, clause)
                earlier = claims or (previous if _is_elliptical(figure, clause) else [])
                claims.append(_Binding(figure, figure.quantity, clause, index).claim(earlier, clauses[:position]))
    if any(mention.word == "nearest" for mention in mentions_in(clauses)):
        claims = [replace(c, quantity=replace(c.quantity, hedge=c.quantity.hedge or "about")) for c in claims]
    if _ends_in_a_pair(claims) or any(m.word == "respectively" for m in mentions_in(clauses)):
        claims = _assign_respectively(claims)
    return claims


def _band_in_its_unit(band: Quantity, clause: Clause) -> Quantity:
    if any(m["topic"] in ("rsi", "pe", "price") for m in clause.mentions) and not clause.tagged("move"):
        return band
    return replace(band, size=band.size / 100, step=band.step / 100, up_to=(band.up_to or 0) / 100, unit="percent")


def _is_elliptical(figure: Mention, clause: Clause) -> bool:
    """As in "Microsoft's is 35%" and "the figure is 18%", which leave their topic to the sentence before."""
    before = [m for m in clause.before(figure) if m.among("stand_in") or not (m["filler"] or m["mood"])]
    return any(m.among("stand_in") or (m.subjects and m.word.endswith("'s")) for m in before[:1])


def _is_the_funds_size(figure: Mention, clause: Clause) -> bool:
    """As in "a $5 million fund"."""
    after = clause.after(figure)[:2]
    return figure.unit == "money" and bool(after) and after[0].among("fund_noun") and not after[-1]["move"]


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
    is_a_ratio = any(m["topic"] in ("rsi", "pe") for m in before[:2] if m.word != "the")
    counted = is_a_ratio or any(m["topic"] == "shares" for m in after)
    return quantity.unit == "plain" and quantity.size <= 12 and not (counted and quantity.size > 1)


@dataclass
class _Binding:
    figure: Mention
    quantity: Quantity
    clause: Clause
    index: FactIndex

    def claim(self, earlier: list[Claim], earlier_clauses: list[Clause]) -> Claim:
        if _is_the_funds_size(self.figure, self.clause):
            return Claim(self.figure, self.quantity, self.clause, (FUND,), "value", "", (1,))
        cues = Cues(self.figure, self.quantity, self.clause, self.index)
        move, cue = cues.find()
        topic, signs = self._refined(cue, move, self.clause.before(self.figure), earlier_clauses), self._signs(move)
        period = cue["period"] if cue else ""
        if not period and topic not in (*LEVELS, "rsi", "volatility"):
            period = self.clause.period_of(self.figure)
        like = next((c for c in reversed(earlier) if self._is_like(c)), None)
        if not topic:
            topic, period, signs = self._carried(cues, like, earlier_clauses, period, signs)
        elif topic == "move":
            topic = self._what_moved(like, earlier, earlier_clauses)
        elif topic == "shares" and _has_unused_topic("volume", earlier_clauses[-1:]):
            topic = "volume"
        if topic == "outlay" and _has_unused_topic("cost", [*earlier_clauses, self.clause]):
            topic = "cost"  # "on average, we paid"
        for mention in filter(None, (cue, move)):
            mention.used = True
        if topic not in _SIGNED and move and topic:
            topic = "unknown"  # "volatility rose 5%" is a change, which no fact gives
        subjects = owners(self.figure, self.clause, topic, self.index)
        return Claim(self.figure, self.quantity, self.clause, subjects, topic, period, signs)

    def _what_moved(self, like: Claim | None, earlier: list[Claim], clauses: list[Clause]) -> str:
        """In "revenue was $5 billion, up 8%", it is not the stock."""
        before = self.clause.before(self.figure)
        same_subject = not any(m.subjects for m in before) or any(m.word == "those" for m in before)
        if same_subject and like and like.topic in ("revenue", "earnings") and not like.clause.joint_among("aside"):
            return like.topic
        is_bare = self.quantity.unit == "percent" and not any(m.subjects or m["topic"] for m in before)
        follows = earlier and clauses and earlier[-1].clause is clauses[-1] and not clauses[-1].joint_among("aside")
        return "revenue" if is_bare and follows and earlier[-1].topic == "revenue" else "move"

    def _refined(self, cue: Mention | None, move: Mention | None, before: list[Mention], earlier: list[Clause]) -> str:
        """The cue's topic, unless the rest of the clause implies another."""
        topic, unit, mentions = cue["topic"] if cue else "", self.quantity.unit, self.clause.mentions
        if self.quantity.is_growth:
            return topic if topic in ("revenue", "earnings") else "move"
        if settled := _topic_from_unit(unit, topic, before):
            return settled
        if not cue and any(m.subjects == (CASH,) for m in self.clause.after(self.figure)[:3]):
            return "weight"
        ours = any(m["refers_to"] in ("we", "fund") for m in mentions) or self.clause.about == (FUND,)
        side = _side_of_trade([*before, *mentions], ours or topic == "shares") or self._side_carried(earlier)
        if unit == "plain" and topic in ("shares", "position", ""):
            return self._kind_of_count(topic, side, before)
        if cue and cue.word == "profit" and not ours and not any(m["topic"] == "position" for m in mentions):
            return "earnings"
        prices_a_trade = topic in ("", "position", "value", "shares") or (cue and cue.among("price_word"))
        if unit == "money" and side and prices_a_trade:
            return side if not (move and move["book"] != "buy") else "move"
        if unit == "percent" and (special := self._kind_of_percentage(topic, side, move, before)):
            return special
        if topic in ("", *WEAK) and move:
            return "unknown" if _moves_something_else(move, self.clause) else "move"
        return topic

    def _side_carried(self, earlier: list[Clause]) -> str:
        """In "we opened a position, with 400 shares at $88", the second clause details the trade of the first."""
        joint, opening = self.clause.joint, self.clause.mentions[0]
        details = joint and (joint.among("aside") or joint.word in ",:") and opening.unit == "plain"
        return _side_of_trade(earlier[-1].mentions, ours=True) if details and earlier else ""

    def _kind_of_count(self, topic: str, side: str, before: list[Mention]) -> str:
        clause = self.clause
        if (before and before[0].word == "from") or clause.joint_word == "before":
            return "shares_before"
        side = side or ("buy" if any(m.among("paying") for m in before) else "")
        if not side and any(m["topic"] == "volume" for m in clause.mentions):
            return "volume"
        remaining = any(m["book"] == "hold" or m.among("remainder") for m in before[:2])
        if side and not remaining:
            return side
        return topic or ("shares" if (remaining and self.quantity.step >= 1) or clause.tagged("book") else "")

    def _kind_of_percentage(self, topic: str, side: str, move: Mention | None, before: list[Mention]) -> str:
        if topic == "value" and move:
            return "move"  # "lost a third of its value"
        if side in ("buy", "sell") and topic in ("", "position") and before and before[0].word == "by":
            return "bought_part" if side == "buy" else "sold_part"
        limits = [m["topic"] for m in before if m["topic"] in LIMITS and not m.used]
        return limits[0] if limits and topic == "weight" and before[0].among("reaching") else ""

    def _signs(self, move: Mention | None) -> tuple[int, ...]:
        written, said = self.quantity.sign, SIGNS[move["move"]] if move else 0
        if written and said and written != said:
            return ()
        return (written or said or 1,)

    def _is_like(self, other: Claim) -> bool:
        units = (other.quantity.unit, self.quantity.unit)
        return bool(other.topic) and (units[0] == units[1] or units == ("multiple", "plain"))

    def _carried(
        self, cues: Cues, like: Claim | None, earlier_clauses: list[Clause], period: str, signs: tuple[int, ...]
    ) -> tuple[str, str, tuple[int, ...]]:
        """A figure with no cue takes the topic of an earlier figure, or an earlier topic that has no figure yet."""
        for clause in reversed(earlier_clauses):
            if like and clause is like.clause:
                break
            for mention in reversed(clause.mentions):
                topic, is_open = mention["topic"], mention["period"] or not mention.used
                if is_open and cues.fits(mention) and topic not in ("shares", "price"):
                    return topic, mention["period"] or (period if topic == "return" else ""), signs
                if self.quantity.unit == "percent" and (mention["contest"] or mention["move"]):
                    return "return", period, (*signs, SIGNS[mention["move"]]) if not self.quantity.sign else signs
        if not like:
            return "", period, signs
        if not self.quantity.sign and like.signs == (-1,) and not like.quantity.sign:
            signs = (-1, 1) if self.clause.joined_by("versus") else (-1,)
        own_period = any(m["period"] for m in self.clause.mentions)
        return like.topic, period if own_period else like.period, signs


def _moves_something_else(move: Mention, clause: Clause) -> bool:
    """In "Apple's subscribers rose 3%", it is not the stock that rose."""
    before = [m for m in clause.before(move) if not m["filler"] and not m["mood"] and not m["period"]][:3]
    is_a_plural = any(m.is_unknown and m.word.endswith("s") for m in before[:1])
    return is_a_plural and any(m.word.endswith("'s") or m.word == "its" for m in before[1:])


def _assign_respectively(claims: list[Claim]) -> list[Claim]:
    """ "A and B rose 1% and 2% respectively": the last figures take the subjects, or the periods, in turn."""
    for first in claims:
        run = claims[claims.index(first) :]
        if len(run) > 1 and len(first.subjects) == len(run):
            return claims[: -len(run)] + [replace(c, subjects=(s,)) for c, s in zip(run, first.subjects, strict=True)]
        if len(run) > 1 and len(periods := (first.period or run[-1].period).split()) == len(run):
            return claims[: -len(run)] + [replace(c, period=p) for c, p in zip(run, periods, strict=True)]
    return claims


def _topic_from_unit(unit: str, topic: str, before: list[Mention]) -> str:
    if unit == "multiple" and topic in ("earnings", "eps"):
        return "pe"
    if unit == "money" and topic == "weight" and before and before[0]["topic"] == "outlay":
        return "outlay"  # "spent $900 of capital"
    if unit == "plain" and len(before) > 1 and before[0].word == "to" and before[1]["topic"] == "shares":
        return "shares"  # "from 400 shares to 500"
    return ""


def _side_of_trade(mentions: list[Mention], ours: bool) -> str:
    """ "buy", "sell", "trade" if either may be meant, or nothing. "Added" is a trade only if it is the fund's."""
    for mention in mentions:
        if mention["topic"] in ("buy", "sell"):
            return mention["topic"]
        if mention["book"] in _SIDES and (ours or mention["topic"] or not mention["move"]):
            return _SIDES[mention["book"]]
    named = (word for owner, word in pairwise(mentions) if owner["subject"] and word.word != "trades")
    return "trade" if any(word["trade"] == "trade" for word in named) else ""


def _has_unused_topic(topic: str, clauses: list[Clause]) -> bool:
    return any(m["topic"] == topic and not m.used for m in mentions_in(clauses))


def _ends_in_a_pair(claims: list[Claim]) -> bool:
    """As in "rose 1% and 2%", which needs no "respectively"."""
    if len(claims) < 2 or claims[-1].quantity.unit != claims[-2].quantity.unit:
        return False
    last = claims[-1].clause
    return last.joined_by("and") and all(
        m.quantity or m["period"] or m["filler"] or m.word == "." for m in last.mentions
    )
