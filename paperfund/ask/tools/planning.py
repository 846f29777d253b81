"""The calculators, as tools."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from hashlib import sha256

from paperfund.ask.answers import Assumption, ProjectionChart, Worksheet
from paperfund.ask.tools.evidence import PORTFOLIO, Evidence, Subject, tidy_name
from paperfund.fund.analysis.metrics import Display, Metric
from paperfund.gateway.tools import Tool
from paperfund.household.inputs import CalculatorInputs, Kind
from paperfund.household.planning.calculators import CALCULATORS, GIVEN, Calculator, assumptions
from paperfund.household.planning.household import Household
from paperfund.household.planning.plans import CURRENCY, Case, Figure, format_value

_DISPLAYS: dict[Kind, Display] = {"money": "amount", "percent": "rate", "number": "figure"}


def calculator_tools(household: Callable[[], Household]) -> list[Tool[Evidence]]:
    return [Tool(c.name, c.description, c.inputs, partial(_calculate, c, household)) for c in CALCULATORS]


def warn_of_guesses(stated: Evidence, results: Sequence[Evidence]) -> None:
    """A calculator must not turn a figure that a model made up into a checked one, unseen."""
    known = [fact.value for fact in stated.facts.values()]
    for result in results:
        guessed = [
            f"{label} {written}"
            for label, (value, written) in result.inputs.items()
            if value and not any(_is_near(value, each) for each in known)
        ]
        if guessed:
            result.warnings.append(
                f"The model chose these, and neither you nor a tool gave them: {', '.join(guessed)}."
            )
        known += [fact.value for fact in result.facts.values() if fact.source != GIVEN]


def _calculate(calculator: Calculator, household: Callable[[], Household], asked: CalculatorInputs) -> Evidence:
    known = household()
    plan = calculator.calculate(asked, known)
    found = Evidence(f"the {calculator.name.replace('_', ' ')} calculator", known.today, CURRENCY)
    found.warnings += plan.warnings
    # Two calls of one calculator, as for two salaries, must not share their facts.
    tag = sha256(f"{calculator.name}{asked.model_dump_json()}".encode()).hexdigest()[:4]
    found.say("{}", found.words(PORTFOLIO, f"verdict_{tag}", plan.verdict))
    # A place that the tables lack is whatever a model wrote, and the gate reads no assumption and no name.
    unchecked = {name: place for name, place in asked if name.endswith("place") and not known.tables.has(place or "")}
    for figure in plan.figures:
        if (case := figure.case) and case.name in unchecked.values():
            case = Case(case.key, f"{case.key.capitalize()} job")
        _state(found, replace(figure, case=case), tag)
    assumed = [each for each in assumptions(asked, plan) if each.option not in unchecked]
    for number, each in enumerate(each for each in assumed if not isinstance(each.value, str)):
        name = "_".join([*re.findall(r"[a-z]+", each.label.lower()), str(number)])  # "Flat 1" and "Flat 2" differ
        metric = Metric(f"assumed_{name}_{tag}", each.label, _DISPLAYS[each.kind], "an assumption")
        found.figure(PORTFOLIO, metric, Decimal(each.value), source=each.source)
        if each.source == GIVEN and each.value != type(asked).model_fields[each.option].default:
            found.inputs[each.label] = float(each.value), format_value(each.value, each.kind)
    found.worksheet = Worksheet(
        tool=calculator.name,
        assumptions=[Assumption(label=a.label, shown=format_value(a.value, a.kind), source=a.source) for a in assumed],
        notes=list(plan.notes),
        projection=ProjectionChart.model_validate(plan.projection, from_attributes=True) if plan.projection else None,
    )
    return found


def _state(found: Evidence, figure: Figure, tag: str) -> None:
    label, subject = figure.name.replace("_", " "), subject_named(figure.case.name) if figure.case else PORTFOLIO
    metric = Metric(f"{figure.name}_{tag}", label, _DISPLAYS[figure.kind], figure.formula)
    reference = found.figure(subject, metric, figure.value)
    sentence = f"{subject.name}: the {label} is {{}}." if figure.case else f"The {label} is {{}}."
    found.offer(figure.name, sentence, reference)
    if figure.is_main:
        found.say(sentence, reference)


def subject_named(name: str) -> Subject:
    name = tidy_name(name) or "Unnamed"
    return Subject("of_" + "_".join(re.findall(r"\w+", name.lower())), name[0].upper() + name[1:])


def _is_near(value: float, other: float | str) -> bool:
    """A monthly figure may be given for a year, or the other way round."""
    return not isinstance(other, str) and any(
        abs(value - other * times) <= abs(value) / 200 for times in (1, 12, 1 / 12)
    )
