"""Claims with no figure and no rival: a direction or a state."""

from collections.abc import Callable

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
_WITHOUT_A_PAST = ("rsi", "pe", "volatility", "volume", "margin", "net_margin", "operating_margin")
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


def check_statements(clause: Clause, sheet: FactIndex, findings: Findings) -> None:
    judge = _Judge(clause, sheet, findings)
    for mention in clause.mentions:
        if not (mention.is_fact and mention.tags):
            continue
        if check_book(mention, clause, sheet, findings):
            continue
        if mention["state"]:
            judge.state(mention)
        elif mention["history"]:
            judge.unknowable(mention)
        elif mention["topic"] in ("high", "low"):
            judge.extreme(mention)
        elif mention["move"] and not mention.used:
            judge.direction(mention)


class _Judge:
    def __init__(self, clause: Clause, sheet: FactIndex, findings: Findings) -> None:
        self._clause, self._sheet, self._findings = clause, sheet, findings

    def direction(self, move: Mention) -> None:
        clause = self._clause
        before = [m for m in clause.before(move) if not _is_idle(m)]
        after = [m for m in clause.after(move) if not m["filler"]]
        cues = [m for m in (move, *before[:3], *after[:1]) if m["topic"] not in ("", *WEAK, "value")]
        topic, period = cues[0]["topic"] if cues else "return", clause.period_of(move)
        if not _is_a_stocks_move(move, before, after, topic, clause):
            return
        is_under_way = move.word.endswith("ing") and bool(before) and not any(m.quantity for m in clause.mentions)
        if topic in _WITHOUT_A_PAST and is_under_way:
            self.unknowable(move)
        subjects = clause.subject_of(move, fund=topic == "return")
        is_a_view = clause.is_belief and not period and topic == "return"
        if topic not in _DIRECTED or subjects in ((CASH,), ()) or is_a_view:
            return
        ours = any(m["topic"] == "position" or m["refers_to"] in ("holdings", "we") for m in clause.mentions)
        since_purchase = (ours or move.word == "profit") and not period
        sheet, sign = self._sheet, SIGNS[move["move"]]

        def readings(subject: str) -> list[Value]:
            if topic == "pnl" or (since_purchase and subject != FUND and sheet.value(subject, "unrealized_pnl")):
                return sheet.values(subject, "pnl", "money", "") or sheet.values(subject, "pnl", "percent", "")
            return sheet.values(subject, topic, "percent", period)

        self._test(move, subjects, readings, lambda number: number * sign > 0, "false_direction")
        if any(m["sole"] for m in clause.before(move)):
            field = sheet.holdings() if ours else sheet.stocks
            others = [each for other in field if other not in subjects and (each := readings(other))]
            if alike := [each[0] for each in others if all(value.number * sign > 0 for value in each)]:
                self._findings.judge(clause, False, alike, "false_comparison")

    def unknowable(self, word: Mention) -> None:
        """A streak, a record, or a change in a level, when the facts are of one day."""
        if not self._clause.is_negated(word) and self._clause.subject_of(word, fund=False):
            self._findings.reject(self._clause, "no_fact", "the facts have no earlier values to show this")

    def state(self, word: Mention) -> None:
        clause, sheet, state = self._clause, self._sheet, word["state"]
        before = clause.before(word)
        is_a_line = any(m.among("threshold") or m.quantity for m in clause.after(word)[:1])
        if is_a_line or any(m["closeness"] == "near" or m["hedge"] or m["relation"] for m in before[:2]):
            return
        subjects = clause.subject_of(word, fund=state == "flat")
        if state == "flat":
            of_the_price = all(m["topic"] in ("", "price", "return", "shares") and not m.is_unknown for m in before[:3])
            if of_the_price and (period := clause.period_of(word)):
                metrics = " ".join(sheet.metrics("return", "percent", period))
                self._test_state(word, subjects, metrics, lambda gain: abs(gain) <= _FLAT)
        elif state == "no_news":
            for headline in (each for subject in subjects for each in sheet.headlines.get(subject, ())[:1]):
                self._findings.reject(clause, "unsupported_event", f"there is a headline: {headline.id}")
        elif state in _STATES_OF_THE_FUND:
            self._test_state(word, (FUND,), *_STATES_OF_THE_FUND[state])
        elif state != "neutral" or any(m["topic"] == "rsi" for m in clause.mentions):
            self._test_state(word, subjects, *_STATES[state])

    def extreme(self, word: Mention) -> None:
        before = [
            m for m in self._clause.before(word) if m["filler"] != "link" and m["refers_to"] not in ("it", "they")
        ]
        describes_something_else = any(m.is_unknown or m["topic"] for m in self._clause.after(word)[:1])
        closeness = before[0]["closeness"] or ("near" if before[0].among("far") else "") if before else ""
        if closeness and not describes_something_else:
            subjects, limit = self._clause.subject_of(word), _CLOSENESS[closeness]
            self._test(
                word,
                subjects,
                lambda s: self._sheet.values(s, word["topic"], "percent", word["period"]),
                lambda n: abs(n) <= limit,
                "false_state",
            )

    def _test_state(self, word: Mention, subjects: Subjects, metrics: str, test: Callable[[float], bool]) -> None:
        def readings(subject: str) -> list[Value]:
            return [value for metric in metrics.split() if (value := self._sheet.value(subject, metric))]

        self._test(word, subjects, readings, test, "false_state")

    def _test(
        self,
        word: Mention,
        subjects: Subjects,
        readings: Callable[[str], list[Value]],
        test: Callable[[float], bool],
        kind: str,
    ) -> None:
        """True if it holds of every subject, on some reading that the wording leaves open."""
        negated, each = self._clause.is_negated(word), [readings(subject) for subject in subjects]
        true = all(any(test(value.number) != negated for value in values) for values in each)
        self._findings.judge(
            self._clause, true, [value for values in each for value in values] if all(each) else [], kind
        )


def _is_idle(mention: Mention) -> bool:
    return mention.word.endswith("ly") or any(mention[tag] for tag in ("filler", "not", "mood", "hedge", "sole"))


def _is_a_stocks_move(move: Mention, before: list[Mention], after: list[Mention], topic: str, clause: Clause) -> bool:
    """ "Hopes rose" and "Apple lost a customer" are not."""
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
