"""The router's turn for a question about a plan. A figure that it cannot place is asked about, or named as left out."""

import re
from collections.abc import Container, Sequence

from paperfund.ask.reasoner import Inquiry
from paperfund.ask.router import keywords
from paperfund.ask.router.keywords import has
from paperfund.ask.router.plan_figures import ANY_AMOUNT, TypedFigure, spelt_out
from paperfund.ask.router.plan_keywords import ParsedInputs, calculators_in, missing, read, unplaced
from paperfund.gateway.tool_loop import ToolCall, Turn
from paperfund.household.planning.calculators import Calculator

_DOLLARS_ONLY = "The calculators are for US households, and take only US dollars."
_LEAVE_OUT = r"\b(?:leave|ignore|skip)\b"


def route(inquiry: Inquiry, tools: Container[str]) -> Turn | None:
    if not (readings := _readings(inquiry, tools)):
        return None
    new = [figure for figure in unplaced(list(readings.values())) if figure.written in spelt_out(inquiry.question)]
    if any(figure.kind == "foreign" for figure in new):
        return Turn(answer=[_DOLLARS_ONLY])
    for calculator, reading in readings.items():
        for name in missing(calculator, reading.inputs):
            return Turn(question=f"To work that out, what should I take as the {name.replace('_', ' ')}?")
    amounts = [figure for figure in new if figure.kind != "count" and has(ANY_AMOUNT, figure.written)]
    if amounts and not has(_LEAVE_OUT, inquiry.question):
        return Turn(
            question=f"With no model I could not place {_listed(amounts)}. "
            'Will you give it again with a word for what it is, or say "leave it out"?'
        )
    calls = [{"tool": calculator.name, "arguments": reading.inputs} for calculator, reading in readings.items()]
    return Turn(calls=list(map(ToolCall.model_validate, calls)))


def caveats(inquiry: Inquiry, tools: Container[str]) -> list[str]:
    left = unplaced(list(_readings(inquiry, tools).values()))
    caveat = f"With no model I could not place {_listed(left)}, so this answer leaves that out."
    return [caveat] if left else []


def _readings(inquiry: Inquiry, tools: Container[str]) -> dict[Calculator, ParsedInputs]:
    question, earlier = inquiry.question, inquiry.earlier
    calculators = calculators_in(question, tools)
    goes_on = earlier and (earlier[-1].status == "question" or has(keywords.FOLLOW_UP, question))
    has_a_figure = re.search(r"\d", question)
    adds = has_a_figure or re.search(r"[A-Z]", question[1:]) or len(question) < 9 or has(_LEAVE_OUT, question)
    # "20k is cash" replies to our question, though "cash" also points to a portfolio's tool.
    replies = has_a_figure and earlier and earlier[-1].status == "question" and "?" not in question
    if not calculators and goes_on and adds and (replies or not keywords.routes_in(question, tools)):
        calculators = next(filter(None, (calculators_in(each.question, tools) for each in reversed(earlier))), [])
    return {calculator: read(inquiry.questions, calculator, inquiry.today.year) for calculator in calculators}


def _listed(figures: Sequence[TypedFigure]) -> str:
    return " or ".join(dict.fromkeys(each.written for each in figures))
