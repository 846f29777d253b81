"""The calculators. Listing one here makes it a `paperfund plan` command and a tool of the agent's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from inspect import getdoc
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic.fields import FieldInfo

from paperfund.household.planning.household import Household
from paperfund.household.planning.inputs import Inputs, Kind, Shown
from paperfund.household.planning.plans import Given, Plan

GIVEN, DEFAULT = "as given", "our default"


@dataclass(frozen=True)
class Calculator:
    """Everything about it is read from the function: its name, its docstring and the type of its `asked`."""

    run: Callable[[Any, Household], Plan]

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def description(self) -> str:
        return " ".join((getdoc(self.run) or "").split())

    @property
    def inputs(self) -> type[Inputs]:
        inputs: type[Inputs] = get_type_hints(self.run)["asked"]
        return inputs


def assumptions(asked: Inputs, plan: Plan) -> list[Given]:
    """Every input that has a value, and then what the calculator looked up."""
    return [*_inputs(asked), *plan.given]


def kind_of(field: FieldInfo) -> Kind | None:
    optional = [
        each for option in get_args(field.annotation) if get_origin(option) is Annotated for each in option.__metadata__
    ]
    return next((each.kind for each in (*field.metadata, *optional) if isinstance(each, Shown)), None)


def _inputs(asked: Inputs) -> Iterator[Given]:
    for name, field in type(asked).model_fields.items():
        value, source = getattr(asked, name), GIVEN if name in asked.model_fields_set else DEFAULT
        if isinstance(value, bool):
            yield Given(name.replace("_", " "), "yes" if value else "no", "text", source, name)
        elif isinstance(value, int | Decimal):
            yield Given(name.replace("_", " "), Decimal(value), kind_of(field) or "number", source, name)
        elif value is not None:
            yield Given(name.replace("_", " "), str(value), "text", source, name)


CALCULATORS: tuple[Calculator, ...] = ()
