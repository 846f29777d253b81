"""Checks comparisons and superlatives: above, below, beat, the largest, and by how much."""

from dataclasses import replace
from itertools import pairwise, takewhile

from paperfund.guardrails.grounding.prose.checks.figures import first_match, reject_value
from paperfund.guardrails.grounding.prose.checks.scale import Scale, Side, compared_period, named_topic
from paperfund.guardrails.grounding.prose.fact_index import FactIndex, Value
from paperfund.guardrails.grounding.prose.findings import Findings
from paperfund.guardrails.grounding.prose.parsing.claims import FUND_TOPICS, LEVELS, SIGNS, Claim
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause, mentions_in
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention

_SELDOM_RANKED = ("price", "shares", "buy", "sell", "outlay", "limit")


class Comparisons:
    """Checks the comparisons in one sentence."""

    def __init__(self, clauses: list[Clause], index: FactIndex, findings: Findings, mentioned: list[str]) -> None:
        self._index, self._findings, self._mentioned = index, findings, mentioned
        self._scale = Scale(clauses, index)
        self._last_relation: Mention | None = None
        self._last_level: Side | None = None

    def check(self, clause: Clause) -> None:
        if self._last_relation and _is_only_a_level(clause):  # "above its 50-day and its 200-day"
            word = self._last_relation
            again = Mention(clause.mentions[0].start, clause.mentions[0].start, word.word, word.tags)
            clause.mentions.insert(0, again)
        for mention in clause.mentions:
            if mention.used or not mention.is_fact:
                continue
            than = "comparative" in mention.tags and any(m.word == "than" for m in clause.after(mention))
            multiple = mention.quantity and mention.unit == "multiple" and not mention.quantity.is_growth
            if than or multiple or "relation" in mention.tags or mention.word == "from":
                self._compare(mention, clause)
            elif "superlative" in mention.tags or ("comparative" in mention.tags and _of_two(mention, clause)):
                check_rank(mention, clause, self._scale, self._mentioned, self._findings)

    def _compare(self, word: Mention, clause: Clause) -> None:
        before, after = clause.before(word), clause.after(word)
        figure = word if word.quantity else _margin(before, after)
        if figure and figure.cited and word["contest"] and figure in before:
            figure = None  # in "its {return} beats", the figure is one side and not the margin
        is_a_preposition = word.among("distance") or word.word == "over"
        if is_a_preposition and not figure and not any(m["topic"] in LEVELS for m in after[:3]):
            return
        sides = self._sides(word, clause, [m for m in before if m is not figure], after)
        if not sides or (sides[1].topic == "cost" and not sides[0].subjects):
            return
        left, right = sides
        direction = SIGNS[word["relation"] or word["comparative"]]
        falling = next((m for m in before[:4] if m["move"] == "down"), None)
        if word["comparative"] and left.topic in ("return", "move") and falling and not word.among("quality"):
            direction = -direction  # "fell more than"
        if word.among("distance"):
            moved = next((SIGNS[m["move"]] for m in before[:3] if m["move"]), 0)
            direction = moved or {"high": -1, "low": 1}.get(right.topic, 0)
        for mention in (word, *(m for m in before[:4] if m["move"] or (m["not"] == "" and m is figure))):
            mention.used = True
        pairs = self._scale.pairs(left, right)
        if figure and figure.quantity:
            figure.used = True
            self._measure(figure, clause, left, right, direction, pairs)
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
    ) -> tuple[Side, Side] | None:
        split = -1 if word["relation"] else next((at for at, m in enumerate(after) if m.word == "than"), -1)
        between, beyond = after[: max(split, 0)], after[split + 1 :]
        if len(beyond) > 1 and beyond[0].among("known") and beyond[1].quantity:
            beyond = beyond[2:]  # in "above the $214 we paid", that figure is a separate claim
        named = list(takewhile(_names_the_other_side, beyond))
        if word["comparative"] and not named:
            named = beyond[:3]
        other = next((m for m in named if m.subjects and m["refers_to"] != "we"), None)
        cue = next((m for m in named if m["topic"] and m["topic"] not in ("shares", "unknown")), None)
        if not other and not (cue and cue["topic"] in LEVELS):
            other = next((m for m in named if m.subjects), None)
        lead = named_topic([word, *between, *before]) if not (word.word == "from" and cue) else None
        if cue and cue["topic"] in LEVELS and not (other and other["subject"] and lead):
            return self._against_a_level(word, clause, lead, cue)
        if any(m.among("levels_again") for m in named) and self._last_level and not other:
            subjects = clause.subject_of(word, fund=False)
            return Side(subjects, "price", ""), replace(self._last_level, subjects=subjects)
        lead = lead or cue or named_topic(beyond)
        topic = self._scale.implied_topic(word, lead, clause)
        subjects = clause.subject_of(word, fund=topic in FUND_TOPICS)
        if not topic or (other and other.subjects == subjects and not (cue and cue["topic"] != topic)):
            return None
        period = lead["period"] if lead and lead["period"] else compared_period(topic, word, clause)
        if other and other.subjects != subjects:
            return Side(subjects, topic, period), Side(other.subjects, topic, period)

        if word["contest"] and "perform" in word.word and self._index.benchmark:
            return Side(subjects, topic, period), Side((self._index.benchmark,), topic, period)
        return None

    def _against_a_level(self, word: Mention, clause: Clause, lead: Mention | None, cue: Mention) -> tuple[Side, Side]:
        subjects = clause.subject_of(word, fund=cue["topic"] == "high")
        if (
            lead
            and lead["topic"] in ("volume", "rsi", "volatility", "pe")
            and not lead.used
            and cue["topic"] == "average"
        ):
            return Side(subjects, lead["topic"], ""), Side(subjects, "unknown", "")
        is_level = lead and lead["topic"] in (*LEVELS, "buy", "sell") and not lead.used and not lead.is_object
        earlier_relation = any(m["relation"] and m.used for m in clause.before(word))
        level = "cost" if cue["topic"] in ("basis", "outlay") else cue["topic"]
        self._last_level = Side(subjects, level, cue["period"])
        if lead and is_level and not earlier_relation:
            return Side(subjects, lead["topic"], lead["period"]), self._last_level
        return Side(subjects, "price", ""), self._last_level

    def _measure(
        self,
        figure: Mention,
        clause: Clause,
        left: Side,
        right: Side,
        direction: int,
        pairs: list[list[tuple[Value, Value]]],
    ) -> None:
        quantity = figure.quantity
        assert quantity is not None
        ratio = quantity.unit == "multiple"
        is_rate = self._scale.unit(left.topic) == "percent"

        def gaps(a: Value, b: Value) -> list[Value]:
            numbers = []
            if ratio or (quantity.unit == "percent" and not is_rate):
                base = 0 if ratio and not quantity.is_growth else 1
                numbers.append(a.number / b.number - base if b.number else float("nan"))
            if not ratio and (is_rate == (quantity.unit == "percent")) and a.metric:
                numbers.append(a.number - b.number)
            if left.topic in ("rsi", "pe") and quantity.unit == "percent":
                numbers.append((a.number - b.number) / 100)  # "ten points higher"
            return [Value(number, "", a.facts + b.facts) for number in numbers]

        options = [[gap for pair in each for gap in gaps(*pair)] for each in pairs]
        if quantity.unit == "money" and right.topic == "cost":  # "$900 below cost" may be of the whole holding
            options = [
                each + self._index.values(s, "pnl", "money", "")
                for each, s in zip(options, left.subjects, strict=False)
            ]
        stated = [self._index.values(s, right.topic, "percent", right.period) for s in left.subjects]
        if quantity.unit == "percent" and left.topic == "price" and len(stated) == len(options):
            options = [direct + each for direct, each in zip(stated, options, strict=True)]
        signs: tuple[int, ...] = (quantity.sign,) if quantity.sign else (direction,) if direction else (1, -1)
        signs = () if quantity.sign and direction and quantity.sign != direction else signs
        claim = Claim(figure, quantity, clause, left.subjects, left.topic, left.period, signs)
        matched = [first_match(claim, each) for each in options]
        if not matched or not all(options):
            self._findings.reject(figure, "no_fact", "no facts give this difference")
        elif all(matched) != clause.is_negated(figure):
            supporting = filter(None, matched) if all(matched) else options[0][:1]
            self._findings.support(figure, (fact for value in supporting for fact in value.facts))
        else:
            reject_value(claim, options[0][0], self._findings)


def _is_only_a_level(clause: Clause) -> bool:
    words = [
        m for m in clause.mentions if m["filler"] != "link" and m["refers_to"] not in ("it", "we") and m.word != "."
    ]
    return clause.joined_by("and") and len(words) == 1 and words[0]["topic"] in LEVELS


def _margin(before: list[Mention], after: list[Mention]) -> Mention | None:
    """The figure in "4% below" or in "beat it by 4%"."""
    if before and (quantity := before[0].quantity) and not before[0].used:
        is_a_level = quantity.unit != "percent" and any(m.among("before_a_level") for m in before[1:2])
        if not is_a_level:
            return before[0]
    if [m.word for m in before[:3]] == ["value", "its", "of"] and before[3:] and before[3].quantity:
        return before[3]
    return next((figure for by, figure in pairwise(after) if by.word == "by" and figure.quantity), None)


def _of_two(word: Mention, clause: Clause) -> bool:
    return any(m.word == "the" for m in clause.before(word)[:1]) and not word.used


def _says_all(after: list[Mention]) -> bool:
    return any(m.among("every") or m.word.endswith(("averages", "smas", "lines")) for m in after)


def _names_the_other_side(mention: Mention) -> bool:
    return not (mention.quantity or mention.is_unknown or mention["relation"] or mention.among("adjunct"))


def check_rank(word: Mention, clause: Clause, scale: Scale, mentioned: list[str], findings: Findings) -> None:
    before, after = clause.before(word), clause.after(word)
    near = list(takewhile(lambda m: not m.quantity and not m.is_unknown, after[:5]))
    side = _ranked(word, near, clause, scale)
    if not side:
        return
    direction = SIGNS[word["superlative"] or word["comparative"]]
    is_fall = side.topic == "drawdown" or any(m["move"] == "down" and m is not word for m in (*near, *before[:3]))
    if is_fall and not word.among("quality") and not word["contest"]:
        direction = -direction  # "the biggest fall" is the lowest return
    word.used = True
    if not any(m.quantity for m in clause.mentions):
        for move in (m for m in near if m["move"]):
            move.used = True
    place = int(before[0]["rank"] or 1) if before else 1
    loosely = any(m.among("one_of_several") for m in before[:4]) or any(m.quantity for m in (*before[:1], *after[:1]))
    (subject,) = side.subjects
    others = [scale.values(other, side) for other in _peer_group(subject, clause, scale, mentioned) if other != subject]
    truths, values = [], []
    for value in scale.values(subject, side):
        peers = [peer for each in others for peer in each if peer.metric == value.metric]
        ahead = sum((peer.number - value.number) * direction > 0 for peer in peers)
        truths.append(ahead <= max(len(peers) // 2, 1) if loosely else ahead == place - 1)
        values += [value, *peers] if peers else []
    findings.judge(clause, any(truths) != clause.is_negated(word), values, "false_comparison")


def _ranked(word: Mention, near: list[Mention], clause: Clause, scale: Scale) -> Side | None:
    """Who is ranked, and on what. "The best idea" is an opinion, and ranks no one."""
    before, after = clause.before(word), clause.after(word)
    has_own_noun = any(m.is_unknown for m in after[:1])
    cue = named_topic([word, *near]) or (None if has_own_noun else named_topic(before))
    if not cue and has_own_noun and not word["contest"]:
        return None
    topic = scale.implied_topic(word, cue, clause) or ("return" if word.among("race_place") else "")
    if not topic or (topic in _SELDOM_RANKED and not word.among("bare_superlative")):
        return None
    subjects = clause.subject_of(word, fund=False)
    later = next((m.subjects for m in after if m["subject"] and len(m.subjects) == 1), None)
    if later and not any(m["subject"] or m["refers_to"] == "it" for m in before):
        subjects = later
    period = cue["period"] if cue and cue["period"] else compared_period(topic, word, clause)
    return Side(subjects, topic, period) if len(subjects) == 1 else None


def _peer_group(subject: str, clause: Clause, scale: Scale, mentioned: list[str]) -> list[str]:
    """The subjects that a superlative ranks: those listed, or the holdings, or all of the same kind."""
    mentions, index = mentions_in(scale.clauses), scale.index
    if listed := next((m.subjects for m in mentions if m["subject"] and len(m.subjects) > 1), None):
        return list(listed)
    if subject in index.sectors:
        return index.sectors
    if any(m.among("pair") for m in mentions) and len(mentioned) > 1:
        return mentioned[-2:]
    ours = any(m["topic"] == "position" or m["refers_to"] in ("we", "fund") for m in clause.mentions)
    return (ours and index.holdings()) or index.stocks
