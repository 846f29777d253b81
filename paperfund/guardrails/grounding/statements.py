"""Claims with no figure and no rival: a direction, a state, a holding or a trade."""

from collections.abc import Callable

from paperfund.fund.facts import FUND
from paperfund.guardrails.grounding.binding import SIGNS, WEAK
from paperfund.guardrails.grounding.clauses import STRANGER, Clause, Subjects
from paperfund.guardrails.grounding.findings import Findings
from paperfund.guardrails.grounding.mentions import Mention
from paperfund.guardrails.grounding.sheet import CASH, Sheet, Value

_OVERSOLD, _OVERBOUGHT = 30, 70
_FLAT = 0.005
_CLOSENESS = {"at": 0.001, "near": 0.06}
_WHOLE_BOOK = 0.995


def check_statements(clause: Clause, sheet: Sheet, findings: Findings) -> None:
    judge = _Judge(clause, sheet, findings)
    for mention in clause.mentions:
        if not mention.is_fact:
            continue
        if (mention["book"] or mention["topic"] == "position" or mention.word == "exposure") and judge.book(mention):
            continue
        if mention["state"]:
            judge.state(mention)
        elif mention["topic"] in ("high", "low"):
            judge.extreme(mention)
        elif mention["move"] and not mention.used:
            judge.direction(mention)


class _Judge:
    def __init__(self, clause: Clause, sheet: Sheet, findings: Findings) -> None:
        self._clause, self._sheet, self._findings = clause, sheet, findings

    def direction(self, move: Mention) -> None:
        clause = self._clause
        before = [
            m
            for m in clause.before(move)
            if not (m["filler"] or m["not"] or m["mood"] or m.word.endswith("ly") or m["hedge"])
        ]
        after = [m for m in clause.after(move) if not m["filler"]]
        cues = [m for m in (move, *before[:3], *after[:1]) if m["topic"] and m["topic"] not in (*WEAK, "value")]
        topic, period = cues[0]["topic"] if cues else "return", clause.period_of(move)
        actor = next((m for m in before if (not m["period"] and not m["topic"] and not m["move"]) or m.subjects), None)
        if topic not in ("return", "pnl", "revenue", "earnings", "excess") or (actor and not actor.subjects):
            return  # "the RSI has sunk" has no earlier value to test, and "hopes rose" is no fact at all
        acts_on_something = (
            after
            and (after[0].is_unknown or after[0]["event"])
            and after[0].word not in ("ground", "money", "territory")
        )
        named = any(m.subjects for m in clause.mentions) or any(m["period"] or m["topic"] for m in before)
        if (
            (acts_on_something and not after[0].word.endswith("ly"))
            or not named
            or (move.word in ("bid", "ahead", "off") and not period)
        ):
            return
        if move.word in ("gains", "losses") and topic == "return" and actor and not actor.word.endswith(("'s", "its")):
            return
        subjects = clause.subject_of(move, fund=topic == "return")
        if subjects in ((CASH,), ()) or (clause.is_belief and not period and topic == "return"):
            return
        holding = (
            any(m["topic"] == "position" or m["refers_to"] in ("holdings", "we") for m in clause.mentions)
            or move.word == "profit"
        )

        def readings(subject: str) -> list[Value]:
            if topic == "pnl" or (
                holding and not period and subject != FUND and self._sheet.value(subject, "unrealized_pnl")
            ):
                return self._sheet.values(subject, "pnl", "money", "") or self._sheet.values(
                    subject, "pnl", "percent", ""
                )
            return self._sheet.values(subject, topic, "percent", period)

        self._test(move, subjects, readings, lambda number: number * SIGNS[move["move"]] > 0, "false_direction")

    def state(self, word: Mention) -> None:
        clause, sheet, state = self._clause, self._sheet, word["state"]
        before, after = clause.before(word), clause.after(word)
        is_a_line = any(m.word in ("line", "threshold", "level", "mark") or m.quantity for m in after[:1])
        if is_a_line or any(m["closeness"] == "near" or m["hedge"] or m["relation"] for m in before[:2]):
            return
        subjects = clause.subject_of(word, fund=state == "flat")
        if state == "flat":
            if any(
                m["topic"] not in ("", "price", "return", "shares") or m.is_unknown for m in before[:3]
            ) or not clause.period_of(word):
                return
            period = clause.period_of(word)
            self._test(
                word,
                subjects,
                lambda s: sheet.values(s, "return", "percent", period),
                lambda n: abs(n) <= _FLAT,
                "false_state",
            )
        elif state.endswith("cross"):
            sign = 1 if state == "golden_cross" else -1
            self._test(word, subjects, self._averages_apart, lambda gap: gap * sign > 0, "false_state")
        else:
            test = (lambda rsi: rsi <= _OVERSOLD) if state == "oversold" else (lambda rsi: rsi >= _OVERBOUGHT)
            self._test(word, subjects, lambda s: sheet.values(s, "rsi", "plain", ""), test, "false_state")

    def extreme(self, word: Mention) -> None:
        before = [
            m for m in self._clause.before(word) if m["filler"] != "link" and m["refers_to"] not in ("it", "they")
        ]
        describes_something_else = any(m.is_unknown or m["topic"] for m in self._clause.after(word)[:1])
        closeness = (
            before[0]["closeness"] or ("near" if before[0].word in ("far from", "nowhere near") else "")
            if before
            else ""
        )
        if closeness and not describes_something_else:
            subjects, limit = self._clause.subject_of(word), _CLOSENESS[closeness]
            self._test(
                word,
                subjects,
                lambda s: self._sheet.values(s, word["topic"], "percent", word["period"]),
                lambda n: abs(n) <= limit,
                "false_state",
            )

    def book(self, word: Mention) -> bool:
        """Whether the word was a claim about the fund's own holdings or trades."""
        clause, kind = self._clause, word["book"] or "hold"
        before, negated = clause.before(word), clause.is_negated(word)
        actor = next((m for m in before if m.subjects), None)
        named = [
            m
            for m in (*clause.after(word), *before)
            if m.subjects and m.subjects not in ((FUND,), (CASH,)) and not m.is_object
        ]
        ours = actor.subjects == (FUND,) if actor else clause.about == (FUND,) or kind != "hold" or "long" in word.word
        passive = any(m.word in ("was", "were", "is", "been", "are") for m in before[:2]) and word.word.endswith(
            ("ed", "sold", "bought", "held")
        )
        if not word["book"]:
            named.sort(key=lambda m: not (m["subject"] and m.start < word.start))
            ours = any(m["refers_to"] in ("we", "fund") for m in clause.mentions) or negated or word.word == "holding"
            if any(m["book"] or m["topic"] in ("buy", "sell") for m in clause.mentions) or (
                any(m.word in ("a", "new") for m in before[:2])
                and not any(m["mood"] == "fact" or m["book"] for m in before)
            ):
                return False
            negated = negated and not any(m["superlative"] or m["comparative"] for m in before)
        if (
            not named
            or not (ours or passive or word.word.startswith("in "))
            or named[0].subjects[0] in self._sheet.sectors
        ):
            return False
        if kind in ("buying", "selling", "trading") and not (
            negated and any(m.word in ("did", "didn't", "have", "haven't") for m in before)
        ):
            return False
        if word["move"] and any(m.quantity and m.quantity.unit == "percent" for m in clause.after(word)[:1]):
            return False
        if word.word in ("took", "built", "opened", "cut", "increased") and named[0].start < word.start:
            return False
        negated = negated or any(
            m.word in ("no", "none", "nothing", "neither") or (m.quantity and m.quantity.size == 0)
            for m in clause.after(word)[:2]
        )
        for subject in named[0].subjects:
            self._book_claim(kind, subject, negated)
        word.used = True
        return True

    def _book_claim(self, kind: str, subject: str, negated: bool) -> None:
        sheet = self._sheet
        metrics = {
            "buy": ["bought_shares"],
            "sel": ["sold_shares"],
            "exi": ["sold_shares"],
            "tra": ["bought_shares", "sold_shares"],
        }
        held = sheet.held(subject)
        if kind == "hold":
            values = [held] if held else self._whole_book() if negated or subject == STRANGER else []
            self._findings.judge(self._clause, bool(held and held.number) != negated, values, "false_holding")
            return
        trades = [value for metric in metrics[kind[:3]] if (value := sheet.value(subject, metric))]
        happened = any(value.number for value in trades) and not (kind == "exit" and held and held.number)
        # A trade always leaves a fact, so the lack of one shows that there was none.
        context = [value for name in ("bought_shares", "sold_shares", "close") if (value := sheet.value(subject, name))]
        self._findings.judge(
            self._clause, happened != negated, [*trades, *([held] if held else []), *context], "false_trade"
        )

    def _whole_book(self) -> list[Value]:
        """Every weight, if they leave no room for another holding."""
        weights = [value for subject in (*self._sheet.stocks, CASH) if (value := self._sheet.value(subject, "weight"))]
        return weights if sum(value.number for value in weights) >= _WHOLE_BOOK else []

    def _averages_apart(self, subject: str) -> list[Value]:
        short, long = self._sheet.value(subject, "sma_50"), self._sheet.value(subject, "sma_200")
        return [Value(short.number - long.number, "", short.facts + long.facts)] if short and long else []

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
