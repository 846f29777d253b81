"""Prints a claim that is known to be true, with each figure tied to its fact."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from string import Formatter

from paperfund.fund.analysis.facts import SCALES, Fact, show_value
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.decisions.meeting import Citation, Passage
from paperfund.fund.money import show_money
from paperfund.guardrails.grounding.claims.wording import wording_of

# Words, and the id of the fact that they give, if any.
Piece = tuple[str, str]

_MOST_PLACES = 12
_PERIODS = (" over ", " on the day", " from a year")
_POWERS = {word: Decimal(size).adjusted() for size, word in SCALES}


@dataclass(frozen=True)
class Printer:
    metrics: Mapping[str, Metric]
    currency: str
    day: date
    sectors: frozenset[str]

    def fact(self, fact: Fact) -> Passage:
        return _sentence(self._clause(fact))

    def against_fact(self, fact: Fact, other: Fact) -> Passage:
        more = self._places_to_tell_apart(fact, other)
        first = self._clause(fact, more)
        if fact.metric == other.metric and float(fact.value) > 0 and float(other.value) > 0:
            figure = self._figure(other, more, signed=self._shows_its_sign(other))
            rest = [(", against ", ""), (figure, other.id), (f" for {self._name(other)}{self._age(other)}", "")]
            return _sentence([*first, *rest])
        # After "Apple's revenue grew", "it" would be the revenue.
        openings = ("{name}", "{names}") if self._template(other).startswith("{names}") else "{name}"
        is_same = fact.subject == other.subject and self._template(fact).startswith(openings)
        second = self._clause(other, more, pronoun=is_same)
        if second[-2:] == first[-2:] and second[-2][0].startswith(_PERIODS):  # said once, it holds for both
            del second[-2]
        return _sentence([*first, (", while ", ""), *second])

    def against_number(self, fact: Fact, number: Decimal) -> Passage:
        value, metric = Decimal(str(fact.value)), self.metrics[fact.metric]
        clause = self._clause(fact, self._places_to_tell_apart(fact, fact._replace(value=float(number)), exact=True))
        if not self._shows_its_sign(fact):
            if value * number <= 0:  # the words have said which side of it the fact is on
                return _sentence(clause)
            value, number = abs(value), abs(number)
        side = "more than" if value > number else "less than" if value < number else "exactly"
        return _sentence([*clause, (f", which is {side} {self._in_full(number, metric)}", "")])

    def rank(self, fact: Fact, highest: bool, tied: bool, among: str) -> Passage:
        """`among` describes the group, as in "the 16 on the shortlist"."""
        word = wording_of(self.metrics[fact.metric]).ranks[0 if highest else 1]
        return _sentence([*self._clause(fact), (f", the {'joint ' * tied}{word} of {among}", "")])

    def alone(self, fact: Fact, among: str) -> Passage:
        return _sentence([*self._clause(fact), (f", and there is no other figure {among} to rank it against", "")])

    def _clause(self, fact: Fact, more: int = 0, *, pronoun: bool = False) -> list[Piece]:
        template = self._template(fact)
        name = "it" if pronoun and template.startswith("{name") else self._name(fact)
        words = {"name": name, "names": "its" if name == "it" else _possessive(name), "source": fact.source}
        pieces: list[Piece] = []
        for literal, field, _, _ in Formatter().parse(template):
            if pieces and pieces[-1][0] == "1":
                literal = literal.replace(" shares", " share", 1).replace(" forecasts", " forecast", 1)
                literal = (
                    literal.replace(" days", " day", 1) if self.metrics[fact.metric].display == "days" else literal
                )
            pieces.append((literal, ""))
            if field in ("value", "size"):
                pieces.append((self._figure(fact, more, signed=field == "value"), fact.id))
            elif field:
                pieces.append((f"{fact.as_of.day} {fact.as_of:%B}" if field == "day" else words[field], ""))
        if not any(fact_id for _, fact_id in pieces):  # a zero is said in words, so the whole clause is the figure
            pieces = [("".join(text for text, _ in pieces), fact.id)]
        return [*pieces, (self._age(fact), "")]

    def _template(self, fact: Fact) -> str:
        wording = wording_of(self.metrics[fact.metric])
        if isinstance(fact.value, str) or fact.value > 0:
            return wording.usual
        return (wording.negative if fact.value < 0 else wording.zero) or wording.usual

    def _shows_its_sign(self, fact: Fact) -> bool:
        return "{value}" in self._template(fact)

    def _name(self, fact: Fact) -> str:
        return f"the {fact.name} sector" if fact.subject in self.sectors else fact.name

    def _age(self, fact: Fact) -> str:
        days = (self.day - fact.as_of).days
        return f" (as of {days} day{'s' * (days > 1)} earlier)" if days > 0 and fact.unit != "text" else ""

    def _figure(self, fact: Fact, more: int, *, signed: bool) -> str:
        metric = self.metrics[fact.metric]
        if isinstance(fact.value, str):
            return show_value(fact.value, metric, self.currency)
        while fact.value and not self._rounded(fact, more) and more < _MOST_PLACES:  # "fell 0.00%" is no fall
            more += 1
        shown = show_value(fact.value if signed else abs(fact.value), metric, self.currency, more)
        return shown if signed else shown.removeprefix("+")

    def _places_to_tell_apart(self, fact: Fact, other: Fact, *, exact: bool = False) -> int:
        """How many extra decimals the printed figures need to show their true order."""
        bound = Decimal(str(other.value))
        order = Decimal(str(fact.value)).compare(bound)
        for more in range(_MOST_PLACES):
            if self._rounded(fact, more).compare(bound if exact else self._rounded(other, more)) == order:
                return more
        return _MOST_PLACES

    def _rounded(self, fact: Fact, more: int) -> Decimal:
        """The value of the figure as it is printed."""
        shown = show_value(fact.value, self.metrics[fact.metric], self.currency, more)
        number = Decimal("".join(character for character in shown if character in "-.0123456789"))
        return number.scaleb(next((n for ending, n in (_POWERS | {"%": -2}).items() if shown.endswith(ending)), 0))

    def _in_full(self, number: Decimal, metric: Metric) -> str:
        """Formats a writer's threshold without rounding it."""
        if metric.unit == "ratio":
            return f"{'-' * (number < 0)}{abs(number).scaleb(2).normalize():,f}%"
        scales = _POWERS.items() if metric.display == "scaled" else ()
        word, power = next(((word, power) for word, power in scales if abs(number) >= 10**power), ("", 0))
        digits = f"{abs(number).scaleb(-power).normalize():,f}"
        symbol = show_money(0, self.currency, 0).removesuffix("0") if metric.unit == "money" else ""
        cents = "0" if symbol and not word and digits[-2:-1] == "." else ""
        return f"{'-' * (number < 0)}{symbol}{digits}{cents}{word}"


def _possessive(name: str) -> str:
    if name.endswith(("'s", "\N{RIGHT SINGLE QUOTATION MARK}s")):
        return name
    return name + ("'" if name.endswith("s") else "'s")


def _sentence(pieces: list[Piece]) -> Passage:
    text, citations = "", []
    for words, fact_id in pieces:
        if fact_id:
            citations.append(Citation(len(text), len(text) + len(words), (fact_id,)))
        text += words
    # A name keeps its own case, as eBay does.
    opening = text[0].upper() if text.startswith(("the ", "a ")) else text[0]
    return Passage(opening + text[1:] + ("" if text.endswith((".”", "?”", "!”", ".")) else "."), tuple(citations))
