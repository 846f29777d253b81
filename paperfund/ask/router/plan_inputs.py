"""The calculators that a question points to, and the inputs that its figures give them."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from paperfund.ask.router.plan_figures import YEAR, TypedFigure, figures_in, spelt_out
from paperfund.ask.router.words import has
from paperfund.household.planning.calculators import CALCULATORS, Calculator, kind_of

_BY_NAME = {calculator.name: calculator for calculator in CALCULATORS}
_KINDS = {name: kind_of(each) for c in CALCULATORS for name, each in c.inputs.model_fields.items()}
_KEYWORDS = {
    "harvest": r"\bharvest",
    "sale": r"^(?=.*\btax)(?!.*\bdid\b).*\b(?:if (?:i|we) (?:were to )?(?:sold|sell)|selling|to sell)\b",
    "offer": r"\boffer|new job|\b(?:real|a) raise\b|break[- ]even|\b(?:mov|relocat)(?:e|ing) (?:from|to)\b"
    r"|\dk? in (?-i:[A-Z]).*\b(?:than|vs|versus|against|compared?)\b.*\d.* in (?-i:[A-Z])",
    "rentals": r"\brentals?\b|buy[- ]to[- ]let",
    "equity": r"cash[- ](?:it )?out|(?:rent|let) (?:it|my \w+) out|\brefinanc",
    "down_payment": r"down payment|how much (?:house|home)"
    r"|\b(?:buy|afford)\b.*\b(?:house|home|condo|flat|(?<!the first )place)\b",
    "children": r"\bchild|\bkids?\b|\bbab(?:y|ies)\b|daycare",
    "retirement": r"\bretir|on track",
    "standing": r"\bmy age\b|\bmedian\b|percentile|where do (?:i|we) stand|\bpeers\b",
    "gains": r"\breali[sz]ed?\b|\btax\w*\b.* on (?:the|my|what)\b\D*\b(?:sold|sales)\b",
    "net_worth": r"net worth",
    "tax": r"\btax(?:es)?\b|take[- ]home",
}
_COVERS = {"rentals": ("down_payment",), "standing": ("net_worth",), "sale": ("gains",), "harvest": ("sale", "gains")}
# The words beside a figure, and the inputs that it may then be: a calculator takes the first that it has.
_CUES = {
    r"offer(?:ed|ing|s)?|new (?:job|salary)": "offer_wages",
    r"(?:spouse|wife|husband|partner|she|he)(?:'s)?(?: (?:earns|makes|salary|income|wages|is on))?": "spouse_wages",
    r"against|vs|versus|instead of|current(?:ly)?|i'?m on": "current_wages",
    r"earn\w*|mak(?:e|ing)|made|salary|wages|(?<!retirement )income|tax(?:es)? on": "current_wages wages",
    r"short[- ]term(?: capital)?(?: gains?| loss)?": "short_gains",
    r"(?:long[- ]term )?(?:capital )?(?:gains?|loss)|lost": "long_gains",
    r"net worth": "net_worth",
    r"house|home|condo|flat|rentals?|price|costing|worth|valued": "price value",
    r"mortgage|owe": "mortgage",
    r"mortgage|interest|rates?|at": "mortgage_rate rate",
    r"rents?|renting|lets?": "monthly_rent rent",
    r"save|saving|put away|contribut\w+|add|invest": "yearly_saving",
    r"saved|savings|cash|invested|in the bank": "savings cash yearly_saving",
    r"cash(?:ing)?[- ]out|take out": "cash_out",
    r"spend\w*|live on|retire on": "spending yearly_spending",
    r"childcare|daycare": "childcare",
    r"debts?|loans?": "other_debts",
    r"down": "down_share",
    r"state(?: income)?(?: tax)?(?: rate)?": "state_rate",
    r"cut|less|reduc\w+": "wage_cut",
}
_MONTHLY = ("spending", "childcare", "rent", "monthly_rent")
_YEARLY = ("wages", "offer_wages", "current_wages", "spouse_wages", "yearly_saving", "yearly_spending")
# What holds of the person, and so outlasts a change of subject. A price or a year does not.
_LASTING = ("wages", "spouse_wages", "status", "state_rate", "age", "savings", "cash", "yearly_saving")
STOCK = "stock"  # stands where a stock was named
LEAVE_OUT = r"^\W*(?:just )?(?:leave (?:it|that|them) out|(?:ignore|skip) (?:it|that|them))\W*$"
PLACE = r"((?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?))"
_PATTERNS = {
    "age": r"\b(?:i'?m|i am|we're|we are|(?<!at )aged?|^at) (\d\d)\b(?![,.]?\d|%|k)"
    r"|\b(\d\d)[- ]years?[- ]old",
    "retirement_age": r"\bretir\w+ (?:at|by) (?:age )?(\d\d)\b(?![,.]?\d|%)",
    "every_years": r"\bevery (\d+) years",
    "years": r"\b(?:over|for|in) (\d+) years(?! left| to go| remaining)",
    "years_left": r"\b(\d+) years (?:left|to go|remaining)",
    "children": r"\b(\d) (?:more )?(?:kids|children)",
    "shares": r"\b(\d+(?:\.\d+)?) (?:of my )?shares",
    "year": YEAR,
    "place": rf"\bin {PLACE}",
    "current_place": rf"\b(?:from|live in) {PLACE}",
    "offer_place": rf"\bto {PLACE}",
}
_STATUSES = {
    "separate": "separately",
    "head": "head of household",
    "single": "single",
    "joint": r"married|\bjoint|couple|spouse|wife|husband",
}
_ONE_AGAINST_ANOTHER = r"\d.*\b(?:raise (?:on|over|from)|than|vs|versus|against|compared? (?:to|with))\b.*\d"
_NET_AFTER = r"^(?: (?:a|per) \w+)? (?:after[- ]tax|take[- ]home)"
# What a bare figure in a follow-up changes, as in "and 150k?".
_MAIN_INPUT = {"tax": "wages", "offer": "offer_wages", "down_payment": "price"}
_YEARLY_FROM = 15_000  # below it, saving or spending with no period may be a month's


@dataclass
class ParsedInputs:
    inputs: dict[str, str] = field(default_factory=dict)
    given: list[TypedFigure] = field(default_factory=list)  # in the questions on this calculator
    placed: set[tuple[str, float]] = field(default_factory=set)  # by size, since a reply repeats the figure
    is_new: bool = False  # whether the last question gave anything


def calculators_in(question: str, tools: Container[str]) -> list[Calculator]:
    names = [name for name, pattern in _KEYWORDS.items() if name in tools and has(pattern, question)]
    needless = {covered for name in names for covered in _COVERS.get(name, ())} | ({"tax"} if len(names) > 1 else set())
    return [_BY_NAME[name] for name in names if name not in needless]


def read(questions: Sequence[str], calculator: Calculator, year: int, *, goes_on: bool) -> ParsedInputs:
    """A later question overrules an earlier one. After an offer, "there" and "on that" mean the offer's.

    Unless the last one `goes_on` from those before it, they give only what holds of the person.
    """
    reading, subject = ParsedInputs(), list[Calculator]()
    for number, question in enumerate(map(spelt_out, questions), start=1):
        named, is_last = calculators_in(question, _KEYWORDS), number == len(questions)
        subject = named or subject
        for words, offset in (("last year", -1), ("this year", 0), ("next year", 1)):
            question = question.replace(
                words, f"in {year + offset}" if "year" in calculator.inputs.model_fields else words
            )
        if calculator in subject and (goes_on or is_last):
            found = _inputs_in(question, calculator, reading, is_a_reply=not named)
            if found.get("status", "joint") != "joint":
                reading.inputs.pop("spouse_wages", None)
            if has(rf"\b(?:all|everything)\b|{STOCK}", question):
                reading.inputs.pop("shares", None)
            reading.inputs, reading.is_new = reading.inputs | found, bool(found or reading.given)
        else:
            found = _inputs_in(question, subject[0] if subject else calculator, ParsedInputs(), is_a_reply=False)
            found |= {"wages": found["current_wages"]} if "current_wages" in found else {}
            reading.inputs |= {name: value for name, value in found.items() if name in _LASTING}
        if (
            calculator.name != "offer"
            and _BY_NAME["offer"] in subject
            and has(r"\b(?:there|that)\b", " ".join(questions[number - 1 :]))
        ):
            offer = _inputs_in(question, _BY_NAME["offer"], ParsedInputs(), is_a_reply=False)
            reading.inputs |= {name: offer[f"offer_{name}"] for name in ("wages", "place") if f"offer_{name}" in offer}
        if has(LEAVE_OUT, question):
            reading.given = []
    reading.inputs = {name: value for name, value in reading.inputs.items() if name in calculator.inputs.model_fields}
    return reading


def unplaced(readings: Sequence[ParsedInputs]) -> list[TypedFigure]:
    """Those that none of the calculators took."""
    placed = {each for reading in readings for each in reading.placed}
    return list({f.written: f for r in readings for f in r.given if (f.kind, f.size) not in placed}.values())


def missing(calculator: Calculator, found: Container[str]) -> list[str]:
    return [name for name, each in calculator.inputs.model_fields.items() if each.is_required() and name not in found]


def _inputs_in(question: str, calculator: Calculator, reading: ParsedInputs, *, is_a_reply: bool) -> dict[str, str]:
    fields = calculator.inputs.model_fields
    matches = {name: match for name, pattern in _PATTERNS.items() if (match := re.search(pattern, question, re.I))}
    found = {name: next(filter(None, match.groups())) for name, match in matches.items() if name in fields}
    if status := next((status for status, pattern in _STATUSES.items() if has(pattern, question)), None):
        found["status"] = status
    reading.placed |= {("count", float(value)) for value in found.values() if value.replace(".", "").isdigit()}
    figures = list(figures_in(question, [match.span() for name, match in matches.items() if name in (*fields, "age")]))
    reading.given += figures
    cued = [(figure, _input_named(calculator, figure)) for figure in figures]
    if calculator.name == "offer" and len(cued) == 2 and has(_ONE_AGAINST_ANOTHER, question):
        (first, its), (second, other) = cued
        if its in (None, "offer_wages") and other in (None, "current_wages") and first.kind == second.kind == "money":
            cued = [(first, "offer_wages"), (second, "current_wages")]
    loose = [figure for figure, name in cued if name is None and figure.kind in ("money", "count")]
    lacking = missing(calculator, {"symbol", *reading.inputs, *found, *(name for _, name in cued if name)})
    if (
        is_a_reply
        and not lacking
        and calculator.name in _MAIN_INPUT
        and not {"long_gains", "short_gains"} & reading.inputs.keys()
    ):
        lacking = [_MAIN_INPUT[calculator.name]]
    elif is_a_reply and not lacking and "retirement_age" in reading.inputs:
        lacking = ["retirement_age"]
    # A figure with no cue is placed only where it can mean one thing.
    if len(loose) == 1 and lacking and (is_a_reply or (len(lacking) == 1 and calculator.name in ("tax", "offer"))):
        cued += [(loose[0], lacking[0])] * _fits(loose[0], lacking[0])
    for figure, name in cued:
        if name and len({other.size for other, its in cued if its == name}) == 1:  # of two, either may be meant
            found |= _as_inputs(name, figure)
            reading.placed.add((figure.kind, figure.size))
    if calculator.name == "offer":
        places = {*reading.inputs.values(), *found.values()}
        reading.given += [
            TypedFigure(p, "unreadable") for p in re.findall(rf"\bin {PLACE}", question) if p not in places
        ]
    return found


def _input_named(calculator: Calculator, figure: TypedFigure) -> str | None:
    """By the nearest cue. None if there is no cue, and empty if it is of another calculator's input."""
    is_net = has(r"(?:take[- ]home|after[- ]tax)(?: pay)?(?: of| is)? $", figure.before) or has(
        _NET_AFTER, figure.after
    )
    if calculator.name == "equity" and figure.kind == "percent" and not has("mortgage", figure.before + figure.after):
        return ""  # it may be the new loan's rate
    if figure.kind == "money" and (is_net or has(r"^ down\b", figure.after)):  # no input takes either
        return ""
    distances = []
    for order, (cue, names) in enumerate(_CUES.items()):
        if fitting := [name for name in names.split() if _fits(figure, name)]:
            name = next((name for name in fitting if name in calculator.inputs.model_fields), "")
            words, before, after = re.compile(rf"\b(?:{cue})\b", re.I), figure.before, figure.after
            gaps = [len(before[match.end() :].split()) + 0.5 for match in words.finditer(before)]
            gaps += [len(re.findall(r"\w{3,}", after[: match.start()])) for match in words.finditer(after)]
            distances += [(not name, gap, order, name) for gap in gaps if gap < 4]
    nearest = min((gap for _, gap, _, _ in distances), default=0)
    return min(each for each in distances if each[1] < nearest + 1)[3] if distances else None


def _fits(figure: TypedFigure, name: str) -> bool:
    if not figure.period and name in ("yearly_saving", "yearly_spending", "spending"):
        return figure.kind == "money" and (figure.size >= _YEARLY_FROM) == (name != "spending")
    return (_KINDS[name] or "count") == figure.kind and (not figure.period or name in (*_MONTHLY, *_YEARLY))


def _as_inputs(name: str, figure: TypedFigure) -> dict[str, str]:
    size, clause = figure.size, f"{figure.before} {figure.after}"
    if figure.period == "month" and name in _YEARLY:
        size *= 12
    elif figure.period == "year" and name in _MONTHLY:
        size /= 12
    elif name.endswith("gains") and has(r"\blos[st]\b", clause):
        size = -abs(size)
    found = {name: f"{size * 100:g}%" if figure.kind == "percent" else f"{size:.2f}".removesuffix(".00")}
    if name in ("offer_wages", "current_wages") and (places := re.findall(rf"\bin {PLACE}", clause)):
        found[name.replace("wages", "place")] = places[-1]
    return found
