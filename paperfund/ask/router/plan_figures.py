"""Every figure in a question about a plan, with the words around it. One that cannot be read is kept, as unreadable."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from paperfund.ask.router.words import has
from paperfund.ask.user_figures import foreign_currency, quantities_in
from paperfund.household.planning.plans import CURRENCY
from paperfund.household.planning.tables import load_tables

YEAR = (
    r"(?:(?<=\bin )|(?<=\bfor )|(?<=\byear )|(?=\d+ tax)|(?=\d+\W*$))"
    r"(20\d\d)\b(?![,.]?\d| ?(?:a|per|/) ?(?:mo|year)| dollars)"
)
ANY_AMOUNT = r"\d[\d,.]*\w*|\b(?:hundred|thousand|million|grand|percent)\b"
ANY_FIGURE = rf"{ANY_AMOUNT}|\b(?:half|one|two|three|four|five|ten|twins)\b"

_BREAK = r"[,.?!;:]|\b(?:and|but|with|against|vs|versus|on|at|that|than|instead|or|if)\b"
_NOT_AN_AMOUNT = r"(?<=[a-z] )(?<!have )(?:401|403|457)\(?[kb]\b\)?"  # an account, which no calculator knows
_EACH = r"(?:\b(?:an?|per|each|every) |/ ?)"
_PERIODS = {
    "other": rf"{_EACH}(?:hour|hr|day|week|wk|quarter|paycheck|other)|hourly|weekly|quarterly",
    "month": rf"{_EACH}mo(?:nth)?\b|monthly",
    "year": rf"{_EACH}(?:year|yr)\b|yearly|annual",
}
_ITS_NOUN = r"(?: (?:salary|spending|rent|savings?|income))?(?: (?:of|is))?"
PER_MONTH = rf"\d\w* ?(?:dollars )?(?:{_PERIODS['month']})|monthly{_ITS_NOUN} \$?\d[\w,.]*"
_A_CHANGE = r"^(?: (?:a|per) (?:year|month))? (?:more|less|extra|higher|lower|raise|(?:pay )?cut)\b"  # and not a level
_SMALLEST_AMOUNT = 130  # below it, a bare number is an age or a count


@dataclass(frozen=True)
class TypedFigure:
    written: str
    kind: Literal["money", "percent", "count", "foreign", "unreadable"]
    size: float = 0
    period: str = ""
    before: str = ""  # the words of its clause
    after: str = ""


def spelt_out(question: str) -> str:
    """Or a minus, an amount that looks like a year, and a city in lower case would be passed over."""
    question = _places().sub(lambda match: match[0].title(), question)
    question = re.sub(r"(?<!\S)[-\u2212](?=\$?\d)", "minus ", question)
    years = {match.start() for match in re.finditer(YEAR, question, re.I)}
    return re.sub(r"(?<![\w$€£,.-])(?:19|20)\d\d\b(?!-)", lambda m: "$" * (m.start() not in years) + m[0], question)


def figures_in(question: str, taken: Sequence[tuple[int, int]]) -> Iterator[TypedFigure]:
    """But for those within `taken`, which are read already."""
    accounts = list(re.finditer(_NOT_AN_AMOUNT, question, re.I))
    taken = [*taken, *(account.span() for account in accounts)]
    yield from (TypedFigure(account[0], "unreadable") for account in accounts)
    found = list(quantities_in(question))
    spans = [span for span, _ in found]
    for number, ((start, end), quantity) in enumerate(found):
        if _is_within(start, taken):
            continue
        before = question[spans[number - 1][1] if number else 0 : start]
        if number and (own := re.search(_BREAK, before)):  # what comes earlier is of the last figure
            before = before[own.start() :]
        before = re.split(r"[.?!;] ", before)[-1]
        after = re.split(_BREAK, question[end : spans[number + 1][0] if spans[number + 1 :] else None])[0]
        period = _period(before, question[end:])
        written, size = question[start:end], quantity.size * (-1 if has(r"(?:minus|negative) $", before) else 1)
        if foreign_currency(question, (start, end), CURRENCY):
            yield TypedFigure(written, "foreign")
        elif top := re.match(r"[-\u2013]\$?\d[\w,.]*\b", question[end:]):
            taken.append((end, end + top.end()))
            yield TypedFigure(written + top[0], "unreadable")
        elif quantity.up_to is not None or period == "other" or (quantity.unit != "percent" and has(_A_CHANGE, after)):
            yield TypedFigure(written, "unreadable")
        elif quantity.unit == "percent":
            yield TypedFigure(written, "percent", size, "", before, after)
        else:
            is_money = quantity.unit == "money" or not 0 < quantity.size < _SMALLEST_AMOUNT
            yield TypedFigure(written, "money" if is_money else "count", size, period, before, after)
    for match in re.finditer(ANY_FIGURE, question, re.I):
        if not _is_within(match.start(), [*taken, *spans]):
            yield TypedFigure(match[0].rstrip(",."), "unreadable")


def _period(before: str, after: str) -> str:
    """Only one that stands beside the figure: "my monthly pay on 90k" is a year's wages."""
    for name, words in _PERIODS.items():
        if has(rf"^ ?(?:dollars )?(?:{words})", after) or has(rf"(?:{words}){_ITS_NOUN} $", before):
            return name
    return ""


@cache
def _places() -> re.Pattern[str]:
    names = sorted(name.lower() for table in load_tables().prices for name in table.places)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")


def _is_within(position: int, spans: Sequence[tuple[int, int]]) -> bool:
    return any(start <= position < end for start, end in spans)
