"""A calculator's result: its verdict, figures, assumptions and projection."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from paperfund.fund.money import show_money
from paperfund.household.inputs import Kind

CURRENCY = "USD"
DOLLARS_ONLY = "The calculators count in US dollars. Open a portfolio file with --currency USD, or none."


@dataclass(frozen=True)
class Case:
    """One of the things that are compared: a city, an option, or the low case."""

    key: str  # lower case, as in "offer". It begins its figures' names in JSON
    name: str  # a noun phrase, as in "Seattle" or "Low case"


@dataclass(frozen=True)
class Figure:
    name: str  # as in "federal_income_tax". With spaces, it is what people and prose call it
    value: Decimal
    kind: Kind
    formula: str  # how it was worked out, in a few words
    case: Case | None = None
    is_main: bool = False  # among the few that a short answer gives

    @property
    def key(self) -> str:
        return f"{self.case.key}_{self.name}" if self.case else self.name


@dataclass(frozen=True)
class AssumedValue:
    """A figure that was not worked out: from a table, the portfolio or a property record."""

    label: str
    value: Decimal | str
    kind: Kind
    source: str  # with its year or date
    option: str = ""  # the input that replaces it, if there is one


@dataclass(frozen=True)
class Projection:
    """Amounts of money, year by year."""

    title: str
    axis: str  # "Year" or "Age"
    steps: Sequence[int]
    columns: Mapping[str, Sequence[Decimal]]  # by heading
    charted: tuple[str, ...]  # up to three of the headings


@dataclass(frozen=True)
class Plan:
    verdict: str  # one or two plain sentences on what comes out, and never on what to do
    figures: Sequence[Figure]
    given: Sequence[AssumedValue] = ()
    notes: Sequence[str] = ()  # the calculator's simplifications, and what is left out
    warnings: Sequence[str] = ()  # what is doubtful about this one result
    projection: Projection | None = None

    def __getitem__(self, key: str) -> Decimal:
        return {figure.key: figure.value for figure in self.figures}[key]


def format_value(value: Decimal | str, kind: Kind) -> str:
    if isinstance(value, str):
        return value
    if kind == "money":
        return show_money(value, CURRENCY, 0 if value == round(value) else 2)
    number = f"{round(value * (100 if kind == 'percent' else 1), 3).normalize():f}"
    return f"{number}%" if kind == "percent" else number
