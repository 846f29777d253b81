"""Amounts, prices and percentages that a writer typed. Each must match something that the writer was shown."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from paperfund.fund.analysis.facts import Fact
from paperfund.guardrails.grounding.quantities import CURRENCY, NUMBER_WORDS, Quantity, currencies_meant, read_quantity
from paperfund.guardrails.grounding.verdicts import Span

# Not inside a word or a name, as in H100 or GPT-4.5.
_START = re.compile(
    r"(?<![\w.,$€£¥])(?<![^\W\d]-)(?:(?<![%)])[-+])?"
    rf"(?:{CURRENCY}|\.?\d|(?:{'|'.join(sorted(NUMBER_WORDS))})\b)",
    re.I,
)
_LOOKALIKES = str.maketrans("\u2212\u00a0\u202f\u2009\uff05\uff04", "-   %$")
_NO_PERCENTAGE = re.compile(r"(?<!percentage.)(?<!basis.)\b(?:points?|pts?)$", re.I)
_LOOKS_LIKE_AN_AMOUNT = re.compile(r"\d[.,]\d|illion|\d ?[mb]n$", re.I)
_ROUND = re.compile(r"\d\d? ?(?:%|per ?cent)")
_MOST_LINKED = 3


def typed_figures(text: str) -> Iterator[tuple[Span, Quantity]]:
    """Every figure in digits or words. Each end of a range is one."""
    text, position = text.translate(_LOOKALIKES), 0
    while start := _START.search(text, position):
        position = start.end()
        if found := read_quantity(text, start.start()):
            quantity, position = found
            if quantity.hedge or _NO_PERCENTAGE.search(text, start.start(), position):
                continue  # as in "one quarter" and "the bear makes two points"
            for size in [quantity.size] if quantity.up_to is None else [quantity.size, quantity.up_to]:
                yield Span(start.start(), position), replace(quantity, size=size, up_to=None)


def needs_a_source(text: str, span: Span, quantity: Quantity) -> bool:
    """Whole numbers, except share counts, are left to the auditor: most are part of a name, a date or a period."""
    if quantity.unit == "plain":
        return bool(_LOOKS_LIKE_AN_AMOUNT.search(text, *span)) or (
            text.startswith(" shares", span.end) and not quantity.spelled
        )
    return quantity.unit != "multiple"


@dataclass(frozen=True)
class ShownFigures:
    """The facts and texts that a writer was shown."""

    facts: Sequence[Fact]
    texts: Sequence[str] = ()  # such as its instructions, and what its colleagues said

    def sources_of(self, figure: Quantity, currency: str) -> list[Fact] | None:
        """The facts that match the figure: an empty list if only a text has it, and None if nothing does."""
        same_currency = not figure.currency or currency in currencies_meant(figure.currency)
        found = [fact for fact in self.facts if same_currency and _is_value_of(figure, fact)]
        quoted = [fact for fact, other in self._quoted if _is_same(figure, other)]
        return [*found, *filter(None, quoted)] if found or quoted else None

    @cached_property
    def _quoted(self) -> list[tuple[Fact | None, Quantity]]:
        texts = [*((f, f.value) for f in self.facts if isinstance(f.value, str)), *((None, t) for t in self.texts)]
        return [(fact, quantity) for fact, text in texts for _, quantity in typed_figures(text)]


def facts_to_cite(sources: list[Fact], cited: Collection[str], subject: str, text: str, figure: str) -> tuple[str, ...]:
    """Which of the matching facts to link. A figure that could be any of many is linked to none."""

    def is_named(fact: Fact) -> bool:
        return bool(re.search(rf"\b{re.escape(fact.metric.partition('_')[0])}", text, re.I))

    def is_about(fact: Fact) -> bool:
        names = rf"\b{_first_word(fact)}|\b{re.escape(fact.subject)}\b"
        return fact.subject == subject or bool(re.search(names, text))

    if _ROUND.fullmatch(figure):  # most often the writer's own plan or guess, which matches a fact by chance
        sources = [fact for fact in sources if fact.id in cited or (is_about(fact) and is_named(fact))]
    preferences: list[Callable[[Fact], bool]] = [lambda fact: fact.id in cited, is_about, is_named]
    for is_preferred in preferences:
        sources = list(filter(is_preferred, sources)) or sources
    best = tuple(dict.fromkeys(fact.id for fact in sources))
    return best if len(best) <= _MOST_LINKED else ()


def _first_word(fact: Fact) -> str:
    return re.escape(fact.name if fact.name.startswith("the ") else fact.name.partition(" ")[0])


def _is_value_of(figure: Quantity, fact: Fact) -> bool:
    if isinstance(fact.value, str) or figure.sign * fact.value < 0:
        return False
    units = {"percent": ("ratio",), "money": ("money",)}.get(figure.unit, ("money", "shares", "number"))
    return fact.unit in units and figure.allows(abs(fact.value))


def _is_same(figure: Quantity, other: Quantity) -> bool:
    is_alike = (figure.unit == "percent") == (other.unit == "percent") and figure.sign * other.sign >= 0
    if figure.currency and not currencies_meant(figure.currency) & currencies_meant(other.currency):
        return False
    return is_alike and figure.allows(other.size)
