"""Claims with no figure and no comparison: a direction or a state."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from paperfund.fund.analysis.facts import FUND
from paperfund.guardrails.grounding.prose.checks.holdings import check_book
from paperfund.guardrails.grounding.prose.fact_index import CASH, FactIndex, Value
from paperfund.guardrails.grounding.prose.findings import Findings
from paperfund.guardrails.grounding.prose.parsing.claims import SIGNS, WEAK
from paperfund.guardrails.grounding.prose.parsing.clauses import Clause, Subjects
from paperfund.guardrails.grounding.prose.parsing.mentions import Mention

_OVERSOLD, _OVERBOUGHT = 30, 70
_FLAT = 0.005
_DIRECTED = ("return", "pnl", "revenue", "earnings", "excess")
_TOPICS_WITHOUT_HISTORY = ("rsi", "pe", "volatility", "volume", "margin", "net_margin", "operating_margin")
# Each state of the vocabulary: the metrics that can show it, and its test.
_State = tuple[str, Callable[[float], bool]]
_STATES: dict[str, _State] = {
    "oversold": ("rsi_14", lambda rsi: rsi <= _OVERSOLD),
    "overbought": ("rsi_14", lambda rsi: rsi >= _OVERBOUGHT),
    "neutral": ("rsi_14", lambda rsi: _OVERSOLD < rsi < _OVERBOUGHT),
    "golden_cross": ("averages_apart", lambda gap: gap > 0),
    "death_cross": ("averages_apart", lambda gap: gap < 0),
    "bear_market": ("drawdown", lambda drawdown: drawdown <= -0.2),
    "loss_making": ("net_income net_margin eps_ttm", lambda earned: earned < 0),
}
_STATES_OF_THE_FUND: dict[str, _State] = {
    "fully_invested": ("cash_weight", lambda weight: weight <= 0.1),
    "mostly_invested": ("cash_weight", lambda weight: weight < 0.5),
    "mostly_cash": ("cash_weight", lambda weight: weight > 0.5),
    "no_cash": ("cash_weight", lambda weight: weight < 0.005),
}
_CLOSENESS = {"at": 0.001, "near": 0.06}


def check_statements(clause: Clause, index: FactIndex, findings: Findings) -> None:
    statements = _Statements(clause, index, findings)
    for mention in clause.mentions:
        if not (mention.is_fact and mention.tags):
            continue
        if check_book(mention, clause, index, findings):
            continue
        if mention["state"]:
            statements.state(mention)
        elif mention["history"]:
            statements.needs_history(mention)
        elif mention["topic"] in ("high", "low"):
            statements.extreme(mention)
        elif mention["move"] and not mention.used:
            statements.direction(mention)


@dataclass(frozen=True)
class _Statements:
    clause: Clause
    index: FactIndex
    findings: Findings

    def direction(self, move: Mention) -> None:
        clause = self.clause
        before = [m for m in clause.before(move) if not _is_skippable(m)]
        after = [m for m in clause.after(move) if not m["filler"]]
        cues = [m for m in (move, *before[:3], *after[:1]) if m["topic"] not in ("", *WEAK, "value")]
        topic, period = cues[0]["topic"] if cues else "return", clause.period_of(move)
        if not _is_a_stocks_move(move, before, after, topic, clause):
            return
        is_under_way = move.word.endswith("ing") and bool(before) and not any(m.quantity for m in clause.mentions)
        if topic in _TOPICS_WITHOUT_HISTORY and is_under_way:
            self.needs_history(move)
        subjects = clause.subject_of(move, fund=topic == "return")
        is_a_view = clause.is_belief and not period and topic == "return"
        if topic not in _DIRECTED or subjects in ((CASH,), ()) or is_a_view:
            return
        ours = any(m["topic"] == "position" or m["refers_to"] in ("holdings", "we") for m in clause.mentions)
        since_purchase = (ours or move.word == "profit") and not period
        index, sign = self.index, SIGNS[move["move"]]

        def candidates(subject: str) -> list[Value]:
            if topic == "pnl" or (since_purchase and subject != FUND and index.value(subject, "unrealized_pnl")):
                return index.values(subject, "pnl", "money", "") or index.values(subject, "pnl", "percent", "")
            return index.values(subject, topic, "percent", period)

        self._test(move, subjects, candidates, lambda number: number * sign > 0, "false_direction")
        if any(m["sole"] for m in clause.before(move)):
            peers = index.holdings() if ours else index.stocks
            others = [each for other in peers if other not in subjects and (each := candidates(other))]
            if alike := [each[0] for each in others if all(value.number * sign > 0 for value in each)]:
                self.findings.judge(clause, False, alike, "false_comparison")

    def needs_history(self, word: Mention) -> None:
        """Rejects a streak, a record or a change in an indicator, since the facts cover only one day."""
        if not self.clause.is_negated(word) and self.clause.subject_of(word, fund=False):
            self.findings.reject(self.clause, "no_fact", "the facts have no earlier values to show this")

    def state(self, word: Mention) -> None:
        clause, index, state = self.clause, self.index, word["state"]
        before = clause.before(word)
        is_a_line = any(m.among("threshold") or m.quantity for m in clause.after(word)[:1])
        if is_a_line or any(m["closeness"] == "near" or m["hedge"] or m["relation"] for m in before[:2]):
            return
        subjects = clause.subject_of(word, fund=state == "flat")
        if state == "flat":
            of_the_price = all(m["topic"] in ("", "price", "return", "shares") and not m.is_unknown for m in before[:3])
            if of_the_price and (period := clause.period_of(word)):
                metrics = " ".join(index.metrics("return", "percent", period))
                self._test_state(word, subjects, metrics, lambda gain: abs(gain) <= _FLAT)
        elif state == "no_news":
            for headline in (each for subject in subjects for each in index.headlines.get(subject, ())[:1]):
                self.findings.reject(clause, "unsupported_event", f"there is a headline: {headline.id}")
        elif state in _STATES_OF_THE_FUND:
            self._test_state(word, (FUND,), *_STATES_OF_THE_FUND[state])
        elif state != "neutral" or any(m["topic"] == "rsi" for m in clause.mentions):
            self._test_state(word, subjects, *_STATES[state])

    def extreme(self, word: Mention) -> None:
        before = [m for m in self.clause.before(word) if m["filler"] != "link" and m["refers_to"] not in ("it", "they")]
        describes_something_else = any(m.is_unknown or m["topic"] for m in self.clause.after(word)[:1])
        closeness = before[0]["closeness"] or ("near" if before[0].among("far") else "") if before else ""
        if closeness and not describes_something_else:
            subjects, limit = self.clause.subject_of(word), _CLOSENESS[closeness]
            distances = partial(self.index.values, topic=word["topic"], unit="percent", period=word["period"])
            self._test(word, subjects, distances, lambda distance: abs(distance) <= limit, "false_state")

    def _test_state(self, word: Mention, subjects: Subjects, metrics: str, test: Callable[[float], bool]) -> None:
        def candidates(subject: str) -> list[Value]:
            return [value for metric in metrics.split() if (value := self.index.value(subject, metric))]

        self._test(word, subjects, candidates, test, "false_state")

    def _test(
        self,
        word: Mention,
        subjects: Subjects,
        candidates: Callable[[str], list[Value]],
        test: Callable[[float], bool],
        kind: str,
    ) -> None:
        """True if it holds of every subject, on some reading that the wording leaves open."""
        negated, each = self.clause.is_negated(word), [candidates(subject) for subject in subjects]
        true = all(any(test(value.number) != negated for value in values) for values in each)
        tested = [value for values in each for value in values] if all(each) else []
        self.findings.judge(self.clause, true, tested, kind)


def _is_skippable(mention: Mention) -> bool:
    return mention.word.endswith("ly") or any(mention[tag] for tag in ("filler", "not", "mood", "hedge", "sole"))


def _is_a_stocks_move(move: Mention, before: list[Mention], after: list[Mention], topic: str, clause: Clause) -> bool:
    """Whether it is the stock that moved, unlike in "hopes rose" and "Apple lost a customer"."""
    actor = next((m for m in before if m.subjects or not (m["period"] or m["topic"] or m["move"])), None)
    if actor and not actor.subjects:
        return False
    objects = [m for m in after[:1] if (m.is_unknown or m["event"]) and not m.word.endswith("ly")]
    if objects and not objects[0].among("what_is_lost"):
        return False
    if move.among("move_only_with_period") and not clause.period_of(move):
        return False
    if move.among("plural_move") and topic == "return" and actor and not actor.word.endswith(("'s", "its")):
        return False
    continues = not before and clause.joint is not None and bool(clause.tagged("period") and clause.tagged("mood"))
    return continues or any(m.subjects for m in clause.mentions) or any(m["period"] or m["topic"] for m in before)
