"""Claims that set one thing against another: above, below, beat, more than, the largest; and by how much."""

from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from paperfund.fund.facts import FUND
from paperfund.guardrails.grounding.binding import LEVELS, OF_THE_FUND_TOO, SIGNS, Claim
from paperfund.guardrails.grounding.clauses import Clause, Subjects
from paperfund.guardrails.grounding.figures import agrees, reject_value
from paperfund.guardrails.grounding.findings import Findings
from paperfund.guardrails.grounding.mentions import Mention
from paperfund.guardrails.grounding.sheet import CASH, Sheet, Value

_MONEY_FIRST = (*LEVELS, "price", "revenue", "earnings", "pnl", "value")
_SIZES = (
    "larger",
    "bigger",
    "smaller",
    "heavier",
    "lighter",
    "outweighs",
    "outweighed",
    "largest",
    "biggest",
    "smallest",
    "heaviest",
    "top",
)
_OF_QUALITY = ("better", "worse", "stronger", "weaker", "best", "worst", "strongest", "weakest", "leader", "laggard")


@dataclass(frozen=True)
class _Side:
    subjects: Subjects
    topic: str
    period: str


class Comparisons:
    """For one sentence."""

    def __init__(self, clauses: list[Clause], sheet: Sheet, findings: Findings, spoken_of: list[str]) -> None:
        self._clauses, self._sheet, self._findings, self._spoken_of = clauses, sheet, findings, spoken_of
        self._last_relation: Mention | None = None
        self._last_level: _Side | None = None

    def check(self, clause: Clause) -> None:
        if self._last_relation and _is_only_a_level(clause):  # "above its 50-day and its 200-day"
            word = self._last_relation
            again = Mention(clause.mentions[0].start, clause.mentions[0].start, word.word, word.tags)
            clause.mentions.insert(0, again)
        for mention in clause.mentions:
            if mention.used or not mention.is_fact:
                continue
            after = clause.after(mention)
            than = any(m.word == "than" for m in after)
            multiple = mention.quantity and mention.quantity.unit == "multiple" and not mention.quantity.is_growth
            if mention["relation"] or (mention["comparative"] and than) or mention.word == "from" or multiple:
                self._compare(mention, clause)
            elif mention["superlative"] or (mention["comparative"] and _of_two(mention, clause)):
                self._rank(mention, clause)

    def _compare(self, word: Mention, clause: Clause) -> None:
        before, after = clause.before(word), clause.after(word)
        figure = word if word.quantity else _margin(before, after)
        if (
            word.word in ("from", "off", "off of", "over")
            and not figure
            and not any(m["topic"] in LEVELS for m in after[:3])
        ):
            return
        sides = self._sides(word, clause, [m for m in before if m is not figure], after)
        if not sides or (sides[1].topic == "cost" and not sides[0].subjects):
            return
        left, right = sides
        direction = SIGNS[word["relation"] or word["comparative"]]
        falling = next((m for m in before[:4] if m["move"] == "down"), None)
        if word["comparative"] and left.topic in ("return", "move") and falling and word.word not in _OF_QUALITY:
            direction = -direction  # "fell more than"
        if word.word in ("from", "off", "off of"):
            moved = next((SIGNS[m["move"]] for m in before[:3] if m["move"]), 0)
            direction = moved or {"high": -1, "low": 1}.get(right.topic, 0)
        for mention in (word, *(m for m in before[:4] if m["move"] or (m["not"] == "" and m is figure))):
            mention.used = True
        pairs = self._pairs(left, right)
        if figure and figure.quantity:
            figure.used = True
            self._measure(figure, clause, left, right, direction, pairs, ratio=figure.quantity.unit == "multiple")
        elif direction:
            self._last_relation = word if right.topic in LEVELS and not clause.is_negated(word) else None
            if left.topic == "drawdown":
                direction = -direction
            truths = [[(a.number - b.number) * direction > 0 for a, b in options] for options in pairs]
            negated = clause.is_negated(word)
            holds = all if left.topic == "price" and right.topic == "average" and _says_all(after) else any
            true = all(holds(truth != negated for truth in options) for options in truths)
            values = [value for options in pairs for pair in options for value in pair] if all(pairs) else []
            self._findings.judge(clause, true, values, "false_comparison")

    def _sides(
        self, word: Mention, clause: Clause, before: list[Mention], after: list[Mention]
    ) -> tuple[_Side, _Side] | None:
        split = (
            next((position for position, m in enumerate(after) if m.word == "than"), -1) if not word["relation"] else -1
        )
        between, beyond = after[: max(split, 0)], after[split + 1 :]
        if len(beyond) > 1 and beyond[0].word in ("the", "its", "our") and beyond[1].quantity:
            beyond = beyond[2:]  # in "above the $214 we paid", that figure is a claim of its own
        named = list(
            takewhile(
                lambda m: (
                    not m.quantity
                    and not m.is_unknown
                    and not m["relation"]
                    and m.word not in ("on", "over", "in", "by", "for")
                ),
                beyond,
            )
        )
        if word["comparative"] and not named:
            named = beyond[:3]
        rival = next((m for m in named if m.subjects and m["refers_to"] != "we"), None)
        cue = next((m for m in named if m["topic"] and m["topic"] not in ("shares", "unknown")), None)
        if not rival and not (cue and cue["topic"] in LEVELS):
            rival = next((m for m in named if m.subjects), None)
        own = _topic([word, *between, *before]) if not (word.word == "from" and cue) else None
        if cue and cue["topic"] in LEVELS and not (rival and rival["subject"] and own):
            return self._against_a_level(word, clause, own, cue)
        if any(m.word in ("both", "them", "either") for m in named) and self._last_level and not rival:
            return _Side(clause.subject_of(word, fund=False), "price", ""), replace(
                self._last_level, subjects=clause.subject_of(word, fund=False)
            )
        own = own or cue or _topic(beyond)
        topic = self._implied_topic(word, own, clause)
        subjects = clause.subject_of(word, fund=topic in OF_THE_FUND_TOO)
        if not topic or (rival and rival.subjects == subjects and not (cue and cue["topic"] != topic)):
            return None
        period = own["period"] if own and own["period"] else _period(topic, word, clause)
        if rival and rival.subjects != subjects:
            return _Side(subjects, topic, period), _Side(rival.subjects, topic, period)
        if cue and cue is not own and cue["topic"].startswith(("limit", "max_", "min_")):
            return _Side(subjects, topic, period), _Side((FUND,), cue["topic"], "")
        if word["contest"] and "perform" in word.word and self._sheet.benchmark:
            return _Side(subjects, topic, period), _Side((self._sheet.benchmark,), topic, period)
        return None

    def _against_a_level(
        self, word: Mention, clause: Clause, own: Mention | None, cue: Mention
    ) -> tuple[_Side, _Side] | None:
        subjects = clause.subject_of(word, fund=cue["topic"] == "high")
        if own and own["topic"] in ("volume", "rsi", "volatility", "pe") and not own.used and cue["topic"] == "average":
            return _Side(subjects, own["topic"], ""), _Side(subjects, "unknown", "")
        is_level = own and own["topic"] in (*LEVELS, "buy", "sell") and not own.used and not own.is_object
        earlier_relation = any(m["relation"] and m.used for m in clause.before(word))
        left = (
            _Side(subjects, own["topic"], own["period"])
            if own and is_level and not earlier_relation
            else _Side(subjects, "price", "")
        )
        self._last_level = _Side(
            subjects, "cost" if cue["topic"] in ("basis", "outlay") else cue["topic"], cue["period"]
        )
        return left, self._last_level

    def _implied_topic(self, word: Mention, own: Mention | None, clause: Clause) -> str:
        topic = own["topic"] if own else ""
        if word.word in ("discount to", "premium to") and topic in ("", "price"):
            return "pe"
        if word["contest"] and topic in ("", "price", "position", "shares", "value"):
            return "return"
        if topic in ("", "shares") and (word.word in _SIZES or any(m.subjects == (CASH,) for m in clause.mentions)):
            return "weight" if not any(m["move"] for m in clause.mentions) else "return"
        moves = any(m["move"] and m is not word for m in clause.mentions)
        if topic in ("", "price", "position", "shares") and (
            moves or (word.word in _OF_QUALITY and clause.period_of(word))
        ):
            return "pnl" if topic == "position" and not clause.period_of(word) else "return"
        if not topic and (
            word["relation"]
            or (
                word.word in ("higher", "lower", "more", "less")
                and not any(m.is_unknown for m in clause.after(word)[:1])
            )
        ):
            earlier = (m for c in reversed(self._clauses[: self._clauses.index(clause)]) for m in reversed(c.mentions))
            carried = next(
                (m for m in earlier if (m["topic"] and m["topic"] not in ("shares", "price")) or m["move"]), None
            )
            return (carried["topic"] or "return") if carried else ""
        if topic == "position" and word.word not in _SIZES and not word["relation"] and not word.quantity:
            return "return" if word.word in _OF_QUALITY and clause.period_of(word) else ""
        return topic

    def _unit(self, topic: str) -> str:
        mentions = (mention for clause in self._clauses for mention in clause.mentions)
        if topic in ("revenue", "earnings") and any("gr" in m.word and (m["topic"] or m["move"]) for m in mentions):
            return "percent"  # growth, grew, outgrowing
        return "money" if topic in _MONEY_FIRST else next(iter(self._sheet.measures[topic]), "")

    def _values(self, subject: str, side: _Side) -> list[Value]:
        values = self._sheet.values(subject, side.topic, self._unit(side.topic), side.period)
        return values or (
            self._sheet.values(subject, side.topic, "money", "") if side.topic in ("weight", "position") else []
        )

    def _pairs(self, left: _Side, right: _Side) -> list[list[tuple[Value, Value]]]:
        """For each thing that the claim must hold of, the readings of it that the wording leaves open."""
        if left.topic == "price" and right.topic in LEVELS:
            return [
                self._level_pairs(s, replace(right, period=p))
                for s in left.subjects
                for p in right.period.split() or [""]
            ]
        if len(periods := left.period.split()) > 1:
            return [each for p in periods for each in self._pairs(replace(left, period=p), replace(right, period=p))]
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
            [(x, y) for x in self._values(a, left) for y in self._values(b, right) if comparable(x, y)]
            for a, b in opponents
        ] or [[]]

    def _level_pairs(self, subject: str, level: _Side) -> list[tuple[Value, Value]]:
        if (close := self._sheet.value(subject, "close")) and (levels := self._values(subject, level)):
            return [(close, value) for value in levels]
        # Without the two prices, the distance between them will do.
        distances = self._sheet.values(subject, level.topic, "percent", level.period)
        return [(Value(1 + value.number, "", value.facts), Value(1, "", ())) for value in distances]

    def _measure(
        self,
        figure: Mention,
        clause: Clause,
        left: _Side,
        right: _Side,
        direction: int,
        pairs: list[list[tuple[Value, Value]]],
        ratio: bool,
    ) -> None:
        quantity = figure.quantity
        assert quantity is not None
        is_rate = self._unit(left.topic) == "percent"

        def gaps(a: Value, b: Value) -> list[Value]:
            numbers = []
            if ratio or (quantity.unit == "percent" and not is_rate):
                numbers.append(
                    a.number / b.number - (0 if ratio and not quantity.is_growth else 1) if b.number else float("nan")
                )
            if not ratio and (is_rate == (quantity.unit == "percent")) and a.metric:
                numbers.append(a.number - b.number)
            if left.topic in ("rsi", "pe") and quantity.unit == "percent":
                numbers.append((a.number - b.number) / 100)  # "ten points higher"
            return [Value(number, "", a.facts + b.facts) for number in numbers]

        options = [[gap for pair in each for gap in gaps(*pair)] for each in pairs]
        if quantity.unit == "money" and right.topic == "cost":  # "$900 below cost" may be of the whole holding
            options = [
                each + self._sheet.values(s, "pnl", "money", "")
                for each, s in zip(options, left.subjects, strict=False)
            ]
        stated = [self._sheet.values(s, right.topic, "percent", right.period) for s in left.subjects]
        if quantity.unit == "percent" and left.topic == "price" and len(stated) == len(options):
            options = [own + each for own, each in zip(stated, options, strict=True)]
        signs: tuple[int, ...] = (quantity.sign,) if quantity.sign else (direction,) if direction else (1, -1)
        signs = () if quantity.sign and direction and quantity.sign != direction else signs
        matched = [next((value for value in each if agrees(quantity, signs, value)), None) for each in options]
        if not matched or not all(options):
            self._findings.reject(figure, "no_fact", "no facts give this difference")
        elif all(matched) != clause.is_negated(figure):
            self._findings.support(
                figure,
                (fact for each in matched if each for fact in each.facts) if all(matched) else options[0][0].facts,
            )
        else:
            claim = Claim(figure, quantity, clause, left.subjects, left.topic, left.period, signs)
            reject_value(claim, options[0][0], self._findings)

    def _rank(self, word: Mention, clause: Clause) -> None:
        before, after = clause.before(word), clause.after(word)
        near = list(takewhile(lambda m: not m.quantity and not m.is_unknown, after[:5]))
        own = _topic([word, *near]) or (_topic(before) if not any(m.is_unknown for m in after[:1]) else None)
        if not own and any(m.is_unknown for m in after[:1]):
            return  # "the best idea" is an opinion
        topic = self._implied_topic(word, own, clause) or ("return" if word.word in ("leader", "laggard") else "")
        if not topic or (
            topic in ("price", "shares", "buy", "sell", "outlay", "limit")
            and word.word not in ("highest", "lowest", "most")
        ):
            return
        subjects = clause.subject_of(word, fund=False)
        later = next((m.subjects for m in after if m["subject"] and len(m.subjects) == 1), None)
        if later and not any(m["subject"] or m["refers_to"] == "it" for m in before):
            subjects = later
        if len(subjects) != 1:
            return
        side = _Side(subjects, topic, own["period"] if own and own["period"] else _period(topic, word, clause))
        direction = SIGNS[word["superlative"] or word["comparative"]]
        is_fall = any(m["move"] == "down" and m is not word for m in (*near, *before[:3]))
        if (topic == "drawdown" or is_fall) and word.word not in _OF_QUALITY:
            direction = -direction
        for mention in (word, *(m for m in near if m["move"])):
            mention.used = mention.used or not any(m.quantity for m in clause.mentions) or mention is word
        place = int(before[0]["rank"] or 1) if before else 1
        loosely = any(m.word in ("one", "among") for m in before[:4]) or any(
            m.quantity for m in (*before[:1], *after[:1])
        )
        rivals = [self._values(other, side) for other in self._field(subjects[0], clause) if other != subjects[0]]
        truths, values = [], []
        for value in self._values(subjects[0], side):
            peers = [peer for each in rivals for peer in each if peer.metric == value.metric]
            ahead = sum((peer.number - value.number) * direction > 0 for peer in peers)
            truths.append(ahead <= max(len(peers) // 2, 1) if loosely else ahead == place - 1)
            values += [value, *peers] if peers else []
        self._findings.judge(clause, any(truths) != clause.is_negated(word), values, "false_comparison")

    def _field(self, subject: str, clause: Clause) -> list[str]:
        """Who a superlative is among: those listed, or the holdings, or all of its kind."""
        mentions = [m for each in self._clauses for m in each.mentions]
        if listed := next((m.subjects for m in mentions if m["subject"] and len(m.subjects) > 1), None):
            return list(listed)
        if subject in self._sheet.sectors:
            return self._sheet.sectors
        if any(m.word in ("the two", "the pair") for m in mentions) and len(self._spoken_of) > 1:
            return self._spoken_of[-2:]
        ours = any(m["topic"] == "position" or m["refers_to"] in ("we", "fund") for m in clause.mentions)
        return (ours and self._sheet.holdings()) or self._sheet.stocks


def _is_only_a_level(clause: Clause) -> bool:
    words = [
        m for m in clause.mentions if m["filler"] != "link" and m["refers_to"] not in ("it", "we") and m.word != "."
    ]
    return bool(clause.joint and clause.joint["joint"] == "and") and len(words) == 1 and words[0]["topic"] in LEVELS


def _margin(before: list[Mention], after: list[Mention]) -> Mention | None:
    """The figure in "4% below" or in "beat it by 4%"."""
    if before and (quantity := before[0].quantity) and not before[0].used:
        is_a_level = quantity.unit != "percent" and any(m.word in ("at", "to", "of") for m in before[1:2])
        if not is_a_level:
            return before[0]
    if [m.word for m in before[:3]] == ["value", "its", "of"] and before[3:] and before[3].quantity:
        return before[3]
    return next((figure for by, figure in pairwise(after) if by.word == "by" and figure.quantity), None)


def _topic(mentions: list[Mention]) -> Mention | None:
    cues = [m for m in mentions if m["topic"] and m.word not in ("did", "done", "showing", "last")]
    return next(
        (m for m in cues if m["topic"] not in ("price", "position", "shares")), cues[0] if cues else None
    ) or next((m for m in mentions if m["topic"]), None)


def _period(topic: str, word: Mention, clause: Clause) -> str:
    return clause.period_of(word) if topic in ("return", "excess") else ""


def _of_two(word: Mention, clause: Clause) -> bool:
    return any(m.word == "the" for m in clause.before(word)[:1]) and not word.used


def _says_all(after: list[Mention]) -> bool:
    return any(m.word in ("both", "either", "all") or m.word.endswith(("averages", "smas", "lines")) for m in after)
