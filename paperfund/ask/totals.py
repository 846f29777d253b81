"""Claims with no figure that only a total can bear out: that there were no fees, or that a stock was never sold."""

import re
from collections.abc import Iterator, Mapping

from paperfund.ask.periods import periods_in, periods_meant
from paperfund.ask.symbols import named_in
from paperfund.fund.facts import FUND, Fact

DENIED = re.compile(r"\b(?:no|not|never)\b|n't|\?", re.I)
_NONE = re.compile(
    r"(?:\b(?:no|zero)|(?:\bnot|n't|\bnever) (?:yet )?(?:paid|pay|received?)(?: you)?(?: any| a)?) "
    r"(?P<total>fee|dividend)s?\b(?=[.,]|$| (?:yet|so far|at all|from|this|in|since)\b)",
    re.I,
)
_TRADED_LATELY = re.compile(r"\b(?:bought|sold)\b[^,;]{0,60} last (?:week|month|quarter|year)\b")
_NEVER = re.compile(r"\b(?:never|not|\w+n't)(?: (?:ever|yet))? (bought|sold)\b", re.I)
_PAID = re.compile(r"\bpaid you (?:a |some )?dividends?\b", re.I)


class Totals:
    def __init__(self, facts: Mapping[str, Fact]) -> None:
        self._facts = facts
        self._names = {fact.subject: fact.name for fact in facts.values() if fact.subject != FUND}

    def faults(self, sentence: str) -> list[tuple[str, str]]:
        return [*self._false_totals(sentence), *self._unseen(sentence)]

    def _false_totals(self, sentence: str) -> Iterator[tuple[str, str]]:
        """That there were no fees or dividends, or that a stock paid one: a claim on a total, with no figure."""
        if "?" in sentence or not ((none := _NONE.search(sentence)) or _PAID.search(sentence)):
            return
        stocks, periods = named_in(sentence, self._names), periods_meant(sentence)
        if len(stocks) > 1 or not (stocks or none):
            return
        name, subject = none["total"].lower() if none else "dividend", stocks[0] if stocks else FUND
        totals = [fact for period in periods if (fact := self._facts.get(f"{subject}.{name}s_in_{period}"))]
        if none and (real := next((fact for fact in totals if fact.value), None)):
            yield "wrong_value", f"{real.id} is not zero"
        elif not (none or DENIED.search(sentence)) and not any(
            fact.value for fact in self._facts.values() if fact.id.startswith(f"{subject}.dividends_in_")
        ):
            yield "no_fact", f"no tool gave a dividend of {subject}"

    def _unseen(self, sentence: str) -> Iterator[tuple[str, str]]:
        """The gate takes the lack of a trade's fact for the lack of a trade, which holds only if a tool has looked."""
        if _TRADED_LATELY.search(sentence) and named_in(sentence, self._names):
            yield "wrong_period", "give the trade's date"
        if "?" in sentence or not (never := _NEVER.search(sentence)):
            return
        verb, period = never[1].lower(), next(iter(periods_in(sentence)), "max")
        for stock in named_in(sentence, self._names):
            if f"{stock}.never_{verb}" in self._facts or any(
                self._had_none(subject, verb, each) for subject in (stock, FUND) for each in (period, "max")
            ):
                continue
            yield "no_fact", f"no tool showed that no {stock} was {verb}"

    def _had_none(self, subject: str, verb: str, period: str) -> bool:
        total = self._facts.get(f"{subject}.total_{'sales' if verb == 'sold' else 'purchases'}_in_{period}")
        return not total.value if total else f"{subject}.number_of_activity_entries_in_{period}" in self._facts
