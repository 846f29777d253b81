"""Reads a question for a calculator. Every word must be one that it knows, and every figure must find an input."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from paperfund.ask.router.intents import Call
from paperfund.ask.router.parsing import Known, take_stocks, take_tickers
from paperfund.ask.router.plan_figures import ANY_FIGURE, spelt_out
from paperfund.ask.router.plan_inputs import PLACE, ParsedInputs, calculators_in, missing, read, unplaced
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
_LEAVE_OUT = r"\b(?:leave|ignore|skip)\b"
_GOES_ON = (
    r"^\W*(?:(?:ok(?:ay)?|so|now)\W+)*(?:and|but|(?:what|how) (?:about|if)|same|if|suppose)\b"
    r"|\b(?:instead|that|there)\b"
)
_WHEN = r"\bwhen can|\bwhen (?:could|will|would)|\bearliest|\bhow (?:early|soon)|\bwhat age"
# The figure that leads the answer, by the words that ask for it.
_LEADS = {
    r"take[- ]home|after tax|\bkeep\b": ("tax", "take_home_pay"),
    r"marginal|bracket": ("tax", "marginal_rate"),
    "effective": ("tax", "effective_rate"),
    "payroll|fica": ("tax", "payroll_tax"),
    "social security": ("tax", "social_security_tax"),
    "medicare": ("tax", "medicare_tax"),
    "state tax": ("tax", "state_tax"),
    r"take[- ]home ": ("offer", "take_home_pay"),
}


@dataclass(frozen=True)
class PlanReading:
    """Either calls, or something to ask back, or a refusal, or the words that stand in the way."""

    calculators: Sequence[Calculator]
    calls: Sequence[Call] = ()
    reading: str = ""
    question: str = ""
    refusal: str = ""
    unplaced: Sequence[str] = ()


@dataclass
class PlanThread:
    """The questions about plans so far, without the names of their stocks."""

    questions: list[str] = field(default_factory=list)
    calculators: Sequence[Calculator] = ()  # of the last question, if it was about a plan
    stock: str = ""
    is_waiting: bool = False  # for the answer to a question of ours


def read_plan(question: str, known: Known, tools: Container[str], thread: PlanThread) -> PlanReading | None:
    """None if it is not about a plan. One that is understood is added to `thread`."""
    named, rest = calculators_in(question, tools), Remainder(question)
    goes_on = bool(thread.calculators) and (has(_GOES_ON, question) or not named)
    if not (calculators := named or (thread.calculators if goes_on else ())):
        return None
    stock = thread.stock if goes_on or has(r"\b(?:it|them)\b", question) else ""
    if any(each.name == "sale" for each in calculators):
        stocks = take_stocks(rest, known.stocks) or take_tickers(rest, known.stocks, any_in_capitals=True)
        if len(stocks) > 1:
            return PlanReading(calculators, unplaced=stocks[1:])
        stock = stocks[0] if stocks else stock
    text = " ".join(rest.text.split())
    readings = {each: read([*thread.questions, text], each, known.today.year, goes_on=goes_on) for each in calculators}
    for calculator, reading in readings.items():
        reading.inputs |= {"symbol": stock} if stock and calculator.name == "sale" else {}
    if words := _unknown_words(text, readings):
        return PlanReading(calculators, unplaced=words)
    result = _reading(
        text, readings, wants_an_age=any(has(_WHEN, each) for each in [text, *thread.questions[-2:] * goes_on])
    )
    if (
        not named
        and not thread.is_waiting
        and not any(each.is_new for each in readings.values())
        and stock == thread.stock
    ):
        return None  # it adds nothing, so it must be about something else
    if not result.refusal:
        thread.questions.append(text)
        thread.calculators, thread.stock, thread.is_waiting = calculators, stock, bool(result.question)
    return result


def _reading(text: str, readings: dict[Calculator, ParsedInputs], *, wants_an_age: bool) -> PlanReading:
    calculators, left = list(readings), unplaced(list(readings.values()))
    if any(figure.kind == "foreign" and figure.written in text for figure in left):
        return PlanReading(calculators, refusal=_DOLLARS_ONLY)
    if left and not has(_LEAVE_OUT, text):
        listed = " or ".join(dict.fromkeys(figure.written for figure in left))
        asked = f"With no model I could not place {listed}. {_SAY_AGAIN}"
        return PlanReading(calculators, question=asked)
    for calculator, reading in readings.items():
        lacking = missing(calculator, reading.inputs)
        lacking += ["yearly_spending"] * (
            calculator.name == "retirement" and wants_an_age and "yearly_spending" not in reading.inputs
        )
        for name in lacking:
            return PlanReading(
                calculators, question=f"To work that out, what should I take as the {name.replace('_', ' ')}?"
            )
    leads = [lead for words, lead in _LEADS.items() if has(words, f"{text} ")]
    calls = [
        Call(c.name, r.inputs, next((figure for name, figure in leads if name == c.name), ""))
        for c, r in readings.items()
    ]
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
    rest.take(rf"[$€£]?(?:{ANY_FIGURE})%?|euros?|pounds?")
    known = {word for name in ("shared", *(each.name for each in readings)) for word in words[name].split()}
    return rest.words(but=known)


def _shown(calculator: Calculator, reading: ParsedInputs) -> str:
    parts = [calculator.name.replace("_", " ").capitalize()]
    for name, value in reading.inputs.items():
        is_money = kind_of(calculator.inputs.model_fields[name]) == "money"
        parts.append(f"{name.replace('_', ' ')} {format_value(Decimal(value), 'money') if is_money else value}")
    return " · ".join(parts)
