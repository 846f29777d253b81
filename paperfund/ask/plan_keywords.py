"""What the router reads in a question about a plan: the calculators that it points to, and their inputs."""

import re
from collections.abc import Container, Iterator, Sequence

from paperfund.ask.keywords import has
from paperfund.ask.stated import quantities_in
from paperfund.household.planning.calculators import CALCULATORS, Calculator, kind_of

_KEYWORDS = {
    "offer": r"\boffer|new job|\b(?:real|a) raise\b|break[- ]even|\b(?:mov|relocat)(?:e|ing) (?:from|to)\b",
    "rentals": r"\brentals?\b|buy[- ]to[- ]let",
    "equity": r"cash[- ](?:it )?out|(?:rent|let) (?:it|my \w+) out|home equity|\brefinanc",
    "down_payment": r"down payment|\b(?:buy|afford)\b.*\b(?:house|home|condo|flat|place)\b|how much (?:house|home)",
    "children": r"\bchild|\bkids?\b|\bbab(?:y|ies)\b|daycare|\btwins\b",
    "retirement": r"\bretir|on track",
    "standing": r"\bmy age\b|\bmedian\b|percentile|where do (?:i|we) stand|\bpeers\b",
    "gains": r"\breali[sz]ed?\b",
    "net_worth": r"net worth",
    "tax": r"\btax(?:es)?\b|take[- ]home",
}
_COVERS = {"rentals": ("down_payment",), "standing": ("net_worth",)}
# The words beside a figure, and the inputs that it may then be: a calculator takes the first that it has.
_CUES = {
    r"offer(?:ed)?|new (?:job|salary)": "offer_wages",
    r"spouse|wife|husband|partner": "spouse_wages",
    r"against|vs|versus|instead of|current(?:ly)?": "current_wages wages",
    r"earn\w*|mak(?:e|ing)|salary|wages|income|tax on": "current_wages wages",
    r"short[- ]term(?: capital)?(?: gains?)?": "short_gains",
    r"(?:long[- ]term )?(?:capital )?gains?": "long_gains",
    r"net worth": "net_worth",
    r"house|home|condo|flat|rentals?|price|costing|worth|valued": "price value",
    r"mortgage|owe|interest|rate|at": "mortgage mortgage_rate rate",
    r"rents?|renting|lets?": "monthly_rent rent",
    r"save|saving|put away|contribut\w+|add": "yearly_saving",
    r"saved|savings|cash|in the bank": "savings cash",
    r"spend\w*": "spending yearly_spending",
    r"childcare|daycare": "childcare",
    r"debts?|loans?": "other_debts",
    r"down": "down_share down_payment",
    r"state(?: tax)?": "state_rate",
    r"cut|less|reduc\w+": "wage_cut",
}
_CITY = r"((?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?))"
_PATTERNS = {
    "age": r"\b(?:i'?m|i am|we're|we are|aged?|(?<!retire )(?<!retiring )at) (\d\d)\b(?![,.]?\d|%|k)"
    r"|\b(\d\d)[- ]years?[- ]old",
    "retirement_age": r"\bretir\w+ (?:at|by) (\d\d)\b",
    "every_years": r"\bevery (\d+) years",
    "years": r"\b(?:over|for|in) (\d+) years",
    "years_left": r"\b(\d+) years (?:left|to go|remaining)",
    "children": r"\b(\d) (?:more )?(?:kids|children)",
    "year": r"\b(?:in|for) (20\d\d)\b(?![,.]?\d)",
    "place": rf"\bin {_CITY}",
    "current_place": rf"\b(?:from|live in) {_CITY}",
    "offer_place": rf"\bto {_CITY}",
}
_STATUSES = {"separate": "separately", "head": "head of household", "joint": r"married|\bjoint|spouse|wife|husband"}


def calculators_in(question: str, tools: Container[str]) -> list[Calculator]:
    names = [name for name, pattern in _KEYWORDS.items() if name in tools and has(pattern, question)]
    needless = {covered for name in names for covered in _COVERS.get(name, ())} | ({"tax"} if len(names) > 1 else set())
    return [next(c for c in CALCULATORS if c.name == name) for name in names if name not in needless]


def inputs_in(questions: Sequence[str], calculator: Calculator) -> dict[str, str]:
    """A later question overrules an earlier one. After an offer, "there" and "on that" mean the offer's."""
    found: dict[str, str] = {}
    for question in questions:
        found = _with_inputs(found, question, calculator)
        if calculator.name != "offer" and has(_KEYWORDS["offer"], question):
            offer = _with_inputs({}, question, next(c for c in CALCULATORS if c.name == "offer"))
            found |= {name: offer[f"offer_{name}"] for name in ("wages", "place") if f"offer_{name}" in offer}
    return {name: value for name, value in found.items() if name in calculator.inputs.model_fields}


def missing(calculator: Calculator, found: Container[str]) -> list[str]:
    return [name for name, field in calculator.inputs.model_fields.items() if field.is_required() and name not in found]


def _with_inputs(known: dict[str, str], question: str, calculator: Calculator) -> dict[str, str]:
    matches = {name: match for name, pattern in _PATTERNS.items() if (match := re.search(pattern, question, re.I))}
    found = known | {name: next(filter(None, match.groups())) for name, match in matches.items()}
    if status := next((status for status, pattern in _STATUSES.items() if has(pattern, question)), None):
        found["status"] = status
    loose = []
    for value, kind, before, after in _figures(question, [match.span() for match in matches.values()]):
        if name := _input_named(calculator, kind, before, after):
            found |= _placed(name, _for_its_period(name, value, after), after)
        elif kind != "percent":
            loose.append((value, after))
    for name, (value, after) in zip(missing(calculator, found), loose, strict=False):
        found |= _placed(name, value, after)
    return found


def _figures(question: str, taken: list[tuple[int, int]]) -> Iterator[tuple[str, str, str, str]]:
    """Each with its kind, and the words of its clause before and after it."""
    figures = list(quantities_in(question))
    ends, starts = [0, *(span[1] for span, _ in figures)], [*(span[0] for span, _ in figures), len(question)]
    for number, ((start, end), quantity) in enumerate(figures):
        if not any(first <= start < last for first, last in taken):
            is_a_rate = quantity.unit == "percent"
            value = f"{quantity.size * 100:g}%" if is_a_rate else f"{quantity.size:.2f}".removesuffix(".00")
            before = re.split(r"[.?!;] ", question[ends[number] : start])[-1]
            after = re.split(
                r"[,.?!;:]|\b(?:and|but|with|against|vs|versus|on|at)\b", question[end : starts[number + 1]]
            )
            yield value, "percent" if is_a_rate else "money", before, after[0]


def _input_named(calculator: Calculator, kind: str, before: str, after: str) -> str | None:
    """By the nearest cue that names one of its inputs of this kind."""
    fields, distances = calculator.inputs.model_fields, []
    for order, (cue, names) in enumerate(_CUES.items()):
        name = next((name for name in names.split() if name in fields and kind_of(fields[name]) == kind), "")
        gaps = [len(before[m.end() :].split()) + 0.5 for m in re.finditer(rf"\b(?:{cue})\b", before, re.I)]
        gaps += [len(re.findall(r"\w{3,}", after[: m.start()])) for m in re.finditer(rf"\b(?:{cue})\b", after, re.I)]
        distances += [(gap, not name, order, name) for gap in gaps if gap < 4]
    # A nearer cue of another calculator's, as "cash" is to tax, still keeps the figure from being loose.
    return min(distances, key=lambda each: (each[1], each[0], each[2]))[3] or "_" if distances else None


def _for_its_period(name: str, value: str, after: str) -> str:
    if (name.startswith("yearly") or name.endswith("wages")) and has(r"month", after):
        return f"{float(value) * 12:.2f}"
    is_monthly = name in ("spending", "childcare", "rent", "monthly_rent")
    return f"{float(value) / 12:.2f}" if is_monthly and has(r"year|annual", after) else value


def _placed(name: str, value: str, after: str) -> dict[str, str]:
    place = re.search(rf"\bin {_CITY}", after) if name in ("offer_wages", "current_wages") else None
    return {name: value} | ({name.replace("wages", "place"): place[1]} if place else {})
