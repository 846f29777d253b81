"""Parses a claim, and finds the facts that it names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from paperfund.fund.analysis.facts import Fact
from paperfund.fund.analysis.metrics import Unit
from paperfund.guardrails.grounding.quantities import currencies_meant

_LONGEST = 200
_FORMS = (
    "write a fact's id; or an id, then > or <, then an id or a number; "
    "or an id, then highest or lowest, then in shortlist, in holdings or in sector"
)
_OPERATOR = re.compile(r" ?([<>]=?) ?")
_RANK = re.compile(r"(.+) (highest|lowest) in (?:the |its )?(shortlist|holdings|sector)", re.I)
_ID = re.compile(r"[^<>]+\.\w+")
_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "t": 12, "trillion": 12}
_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥]|(?-i:[A-Z]{3}) ?)?(?P<inner_sign>-?)"
    r"(?P<digits>(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d\d?)?)"
    rf" ?(?P<suffix>%|x|{'|'.join(_SCALES)})?",
    re.I | re.A,
)
_MARKS = str.maketrans({"\N{MINUS SIGN}": "-", "≥": ">=", "≤": "<=", "{": "", "}": "", "`": ""})
_UNIT_NAMES: dict[Unit, str] = {
    "ratio": "a percentage",
    "money": "an amount of money",
    "shares": "a count",
    "number": "a plain number",
    "text": "a text",
}


class BadClaim(Exception):
    """Why a claim is blocked. The message is for its writer."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


@dataclass(frozen=True, slots=True)
class ComparisonClaim:
    fact: Fact
    operator: str  # >, >=, < or <=
    other: Fact | Decimal  # a percentage is a fraction, as in a fact


@dataclass(frozen=True, slots=True)
class RankClaim:
    fact: Fact
    highest: bool
    group: str


ParsedClaim = Fact | ComparisonClaim | RankClaim


def parse(written: str, facts: Mapping[str, Fact], currency: str) -> ParsedClaim:
    """`facts` are by id. Raises BadClaim."""
    if fact := facts.get(written):
        return fact
    if len(written) > _LONGEST:
        raise BadClaim("malformed_claim", f"a claim has at most {_LONGEST} characters: {_FORMS}")
    text = " ".join(written.translate(_MARKS).split()).removesuffix(".")
    if rank := _RANK.fullmatch(text):
        return RankClaim(_numeric(_fact(rank[1], facts)), rank[2].lower() == "highest", rank[3].lower())
    match _OPERATOR.split(text):
        case [name]:
            return _fact(name, facts)
        case [left, operator, right] if _NUMBER.fullmatch(left):
            return _comparison(right, operator.translate(str.maketrans("<>", "><")), left, facts, currency)
        case [left, operator, right]:
            return _comparison(left, operator, right, facts, currency)
    raise BadClaim("malformed_claim", f"a claim makes one comparison: {_FORMS}")


def _comparison(left: str, operator: str, right: str, facts: Mapping[str, Fact], currency: str) -> ComparisonClaim:
    fact = _numeric(_fact(left, facts))
    if right not in facts and (number := _NUMBER.fullmatch(right)):
        return ComparisonClaim(fact, operator, _threshold(number, fact, currency))
    other = _numeric(_fact(right, facts))
    if other.unit != fact.unit:
        raise BadClaim("wrong_unit", f"{fact.id} is {_UNIT_NAMES[fact.unit]}, and {other.id} {_UNIT_NAMES[other.unit]}")
    return ComparisonClaim(fact, operator, other)


def _threshold(number: re.Match[str], fact: Fact, currency: str) -> Decimal:
    """A bare number is in the fact's own unit, so 0.2 is 20%."""
    suffix, symbol = (number["suffix"] or "").lower(), (number["currency"] or "").strip()
    fits = {"%": fact.unit == "ratio", "x": fact.unit == "number", "": True}.get(suffix, fact.unit != "ratio")
    if not fits or (symbol and (fact.unit != "money" or currency not in currencies_meant(symbol))):
        what = _UNIT_NAMES[fact.unit] + (f" in {currency}" if fact.unit == "money" else "")
        raise BadClaim("wrong_unit", f"{fact.id} is {what}, and {number[0]} is not")
    sign = "-" if "-" in (number["sign"], number["inner_sign"]) else ""
    return Decimal(sign + number["digits"].replace(",", "")).scaleb(-2 if suffix == "%" else _SCALES.get(suffix, 0))


def _fact(name: str, facts: Mapping[str, Fact]) -> Fact:
    if fact := facts.get(name):
        return fact
    alike = [fact for fact_id, fact in facts.items() if fact_id.lower() == name.lower()]
    if len(alike) == 1:
        return alike[0]
    if _ID.fullmatch(name) and not _NUMBER.fullmatch(name) and not re.search(r"\.\w+ ", name):
        raise BadClaim("no_fact", f"no fact has the id {name}; an empty cell is unknown, and cannot be cited")
    raise BadClaim("malformed_claim", f"this is not a claim: {_FORMS}")


def _numeric(fact: Fact) -> Fact:
    if isinstance(fact.value, str):
        raise BadClaim("wrong_unit", f"{fact.id} is a text, which can only be cited whole")
    return fact
