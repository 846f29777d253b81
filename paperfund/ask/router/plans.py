"""Reads a question for a calculator. Every word must be one that it knows, and every figure must find an input."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from paperfund.ask.router.intents import Call
from paperfund.ask.router.parsing import Known, take_stocks, take_tickers
from paperfund.ask.router.plan_figures import ANY_FIGURE, PER_MONTH, spelt_out
from paperfund.ask.router.plan_inputs import (
    LEAVE_OUT,
    PLACE,
    STOCK,
    ParsedInputs,
    calculators_in,
    missing,
    read,
    unplaced,
)
from paperfund.ask.router.words import Remainder, declared, has
from paperfund.household.planning.calculators import Calculator, kind_of
from paperfund.household.planning.plans import format_value

EXAMPLES = {
    "net_worth": "What is my net worth?",
    "tax": "What is my take-home pay on wages of 95k?",
    "gains": "What gains have I realised this year?",
    "sale": "I earn 120k. How much tax would I owe if I sold all my {stock}?",
    "harvest": "Which losses could I harvest?",
    "offer": "Is 180k in Seattle a raise on 140k in Austin?",
    "down_payment": "I earn 150k and have 90k in cash. Can I afford a 450k house?",
    "equity": "Should I keep my house, refinance, or rent it out?",
    "rentals": "I have 120k saved. What if I bought a 300k rental every 4 years?",
    "children": "I earn 105k in Denver. What would childcare cost?",
    "standing": "I'm 38 with a net worth of 210k. Where do I stand for my age?",
    "retirement": "I'm 40, have 150k saved, save 18k a year and spend 60k a year. When can I retire?",
}
_DOLLARS_ONLY = "The calculators are for US households, and take only US dollars."
_SAY_AGAIN = 'Will you give it again with a word for what it is, or say "leave it out"?'
_GOES_ON = (
    r"^\W*(?:(?:ok(?:ay)?|so|now)\W+)*(?:and|but|(?:what|how) (?:about|if)|same|if|suppose)\b"
    r"|\b(?:instead|that|there)\b"
)
# By calculator: words that ask for a figure, the figure that then leads, and any input that it cannot do without.
_ASKS = {
    "tax": {
        r"monthly take[- ]home|take[- ]home(?: pay)? (?:per|a|each) month": ("monthly_take_home_pay", ""),
        r"tax\w* .*\bon .*\bgains?\b|gains? tax": ("tax_on_gains", "long_gains"),
        r"take[- ]home|after tax|\bkeep\b": ("take_home_pay", ""),
        r"marginal|bracket": ("marginal_rate", ""),
        "effective": ("effective_rate", ""),
        "payroll|fica": ("payroll_tax", ""),
        "social security": ("social_security_tax", ""),
        "medicare": ("medicare_tax", ""),
        r"(?:what|how much).* state (?:income )?tax": ("state_tax", "state_rate"),
    },
    "offer": {r"(?:what|how much).* take[- ]home": ("take_home_pay", "")},
    "down_payment": {
        r"(?:what|how (?:much|big))(?:'s| is| would)?(?: the| my| a)? down payment": ("down_payment", "price"),
        r"monthly (?:payment|cost)": ("monthly_cost", "price"),
    },
    "retirement": {
        r"how much .*\bneed": ("amount_needed", "yearly_spending"),
        r"\bwhen (?:can|could|will|would)|\bearl(?:y|iest)|\bhow soon|\bwhat age|\benough": ("", "yearly_spending"),
    },
}
# Put before a reply, these say what its figure is.
_CUES = {"yearly_spending": "spend", "long_gains": "gain", "state_rate": "state rate", "price": "price"}


@dataclass(frozen=True)
class PlanReading:
    """Either calls, or something to ask back, or a refusal, or the words that stand in the way."""

    calculators: Sequence[Calculator]
    calls: Sequence[Call] = ()
    reading: str = ""
    question: str = ""
    wanted: str = ""  # the input that the question asks for
    refusal: str = ""
    unplaced: Sequence[str] = ()


@dataclass
class PlanThread:
    """The questions about plans so far, without the names of their stocks."""

    questions: list[str] = field(default_factory=list)
    calculators: Sequence[Calculator] = ()  # of the last question, if it was about a plan
    stock: str = ""
    is_waiting: bool = False  # for the answer to a question of ours
    wanted: str = ""  # the input that it asked for
    asking: str = ""  # the question that is waiting to be answered


def read_plan(question: str, known: Known, tools: Container[str], thread: PlanThread) -> PlanReading | None:
    """None if it is not about a plan. One that is understood is added to `thread`."""
    named, rest = calculators_in(question, tools), Remainder(question)
    goes_on = bool(thread.calculators) and (has(_GOES_ON, question) or not named)
    if not (calculators := named or (thread.calculators if goes_on else ())):
        return None
    stock = thread.stock if goes_on or has(r"\b(?:it|them)\b", question) else ""
    stocks = _stocks(rest, known) if any(each.name == "sale" for each in calculators) else []
    stock, is_a_reply = next(iter(stocks), stock), thread.is_waiting and not named
    text = " ".join(
        [_CUES.get(thread.wanted, "") if is_a_reply else "", *rest.text.split(), STOCK * bool(stocks)]
    ).strip()
    readings = {each: read([*thread.questions, text], each, known.today.year, goes_on=goes_on) for each in calculators}
    for calculator, reading in readings.items():
        reading.inputs |= {"symbol": stock} if stock and calculator.name == "sale" else {}
    if words := [*stocks[1:], *_unknown_words(text, readings)]:
        return PlanReading(calculators, unplaced=words)
    if not (named or is_a_reply or stocks or any(each.is_new for each in readings.values())):
        return None  # it adds nothing, so it must be about something else
    asking = text if named else thread.asking
    result = _reading(text, asking, readings)
    # A follow-up whose figure found no place changes nothing, so it must not stand in the way of the next.
    if not result.refusal and (named or result.calls or result.wanted):
        thread.questions.append(text)
        thread.calculators, thread.stock, thread.asking = calculators, stock, asking
    thread.is_waiting, thread.wanted = bool(result.question), result.wanted
    return result


def _stocks(rest: Remainder, known: Known) -> list[str]:
    return take_stocks(rest, known.stocks) or take_tickers(rest, known.stocks, any_in_capitals=True)


def _reading(text: str, asking: str, readings: dict[Calculator, ParsedInputs]) -> PlanReading:
    calculators, left, calls = list(readings), unplaced(list(readings.values())), []
    if any(figure.kind == "foreign" and figure.written in text for figure in left):
        return PlanReading(calculators, refusal=_DOLLARS_ONLY)
    if listed := " or ".join(dict.fromkeys(figure.written for figure in left)):
        return PlanReading(calculators, question=f"With no model I could not place {listed}. {_SAY_AGAIN}")
    for calculator, reading in readings.items():
        asks = (ask for words, ask in _ASKS.get(calculator.name, {}).items() if has(words, asking))
        lead, needed = next(asks, ("", ""))
        given = {*reading.inputs, "", *["long_gains"] * ("short_gains" in reading.inputs)}
        is_of_two = calculator.name in ("tax", "sale") and has(r"\b(?:we|our)\b", asking)
        for name in (*missing(calculator, given), *({needed} - given), *({"status"} - given if is_of_two else ())):
            said = {"symbol": "stock", "status": "filing status"}.get(name, name.replace("_", " "))
            return PlanReading(
                calculators, question=f"To work that out, what should I take as the {said}?", wanted=name
            )
        calls.append(Call(calculator.name, reading.inputs, lead))
    return PlanReading(calculators, calls, "; ".join(_shown(c, r) for c, r in readings.items()))


def _unknown_words(text: str, readings: dict[Calculator, ParsedInputs]) -> list[str]:
    rest, words = Remainder(spelt_out(text)), declared("words")["plans"]
    places = {value for each in readings.values() for name, value in each.inputs.items() if name.endswith("place")}
    for place in places:
        rest.take(re.escape(place))
    if any("year" in each.inputs.model_fields for each in readings):
        rest.take("(?:last|next) year")
    if any(each.name == "offer" for each in readings):  # a place that found no input is asked about
        rest.take(rf"in {PLACE}")
    if has(LEAVE_OUT, text):
        return []
    if has(r"\bjoint|\bmarried\b(?! filing sep)", text) and has(
        r"\bsingle\b|head of|joint.*separately|separately.*joint", text
    ):
        return ["two filing statuses"]
    # A month that belongs to no figure asks for a monthly result, which only some calculators give.
    monthly = (words for each in readings for words in _ASKS.get(each.name, ()) if "monthly" in words)
    rest.take(
        "|".join(
            [*monthly, rf"[$€£]?[\d,.]*(?:{PER_MONTH})", r"(?:a|per|each|every) year|every \d+ years|minus(?= \W?\d)"]
        )
    )
    rest.take(rf"[$€£]?(?:{ANY_FIGURE})%?|euros?|pounds?")
    known = {word for name in ("shared", *(each.name for each in readings)) for word in words[name].split()}
    wishes = (
        []
        if any(each.name == "retirement" for each in readings)
        else re.findall(r"\b(?:need|want)\b(?! to know)", text)
    )
    return rest.words(but=known) + wishes


def _shown(calculator: Calculator, reading: ParsedInputs) -> str:
    parts = [calculator.name.replace("_", " ").capitalize()]
    status = {"status": "single"} if "status" in calculator.inputs.model_fields else {}
    for name, value in (status | reading.inputs).items():
        is_money = kind_of(calculator.inputs.model_fields[name]) == "money"
        parts.append(f"{name.replace('_', ' ')} {format_value(Decimal(value), 'money') if is_money else value}")
    return " · ".join(parts)
