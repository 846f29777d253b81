"""A form, generated from a tool's inputs."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Literal, get_args

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo

from paperfund.ask.tools.evidence import Evidence
from paperfund.ask.tools.properties import CHANGE_PROPERTY
from paperfund.gateway.tools import Tool
from paperfund.household.planning.calculators import CALCULATORS, choices_of, kind_of
from paperfund.household.planning.plans import format_value
from paperfund.household.planning.tax.taxpayer import Taxpayer

FieldKind = Literal["money", "percent", "number", "text", "date", "choice", "flag"]

_MOST_SHOWN = 6


class FormField(BaseModel):
    name: str
    label: str
    help: str
    kind: FieldKind
    choices: list[str]
    default: str = Field(description="As it would be typed; empty if there is none")
    required: bool
    essential: bool = Field(description="Shown at first, where the others are folded away")


class Form(BaseModel):
    tool: str
    title: str
    description: str
    fields: list[FormField]


def calculator_forms(tools: Mapping[str, Tool[Evidence]]) -> list[Form]:
    offered = (tools[calculator.name] for calculator in CALCULATORS if calculator.name in tools)
    return [form_of(each.name, each.description, each.parameters) for each in offered]


def has_form(tool: str) -> bool:
    return tool == CHANGE_PROPERTY or any(calculator.name == tool for calculator in CALCULATORS)


def form_of(tool: str, description: str, inputs: type[BaseModel]) -> Form:
    essential = _essential(inputs)
    names = dict.fromkeys([*essential, *inputs.model_fields])
    fields = [_field(name, inputs.model_fields[name], name in essential) for name in names]
    return Form(tool=tool, title=_worded(tool), description=description, fields=fields)


def _essential(inputs: type[BaseModel]) -> list[str]:
    """Inputs are declared with the weightiest first, but for the taxpayer's, which are inherited and so lead."""
    fields = inputs.model_fields
    inherited = Taxpayer.model_fields if issubclass(inputs, Taxpayer) else {}
    choices = [name for name, field in fields.items() if choices_of(field)]
    leading = [name for name in fields if name not in inherited and name not in choices][:_MOST_SHOWN]
    while leading and _kind(fields[leading[-1]]) == "percent":  # rates at the end only refine a result
        leading.pop()
    return list(dict.fromkeys([*leading, *(name for name, field in fields.items() if field.is_required()), *choices]))


def _field(name: str, field: FieldInfo, essential: bool) -> FormField:
    return FormField(
        name=name,
        label=field.title or _worded(name),
        help=field.description or "",
        kind=_kind(field),
        choices=choices_of(field),
        default="" if field.is_required() else as_typed(field.get_default(call_default_factory=True), field),
        required=field.is_required(),
        essential=essential,
    )


def as_typed(value: object, field: FieldInfo) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float | Decimal):
        return format_value(Decimal(str(value)), kind_of(field) or "number")
    return "" if value is None else str(value)


def _kind(field: FieldInfo) -> FieldKind:
    if kind := kind_of(field):
        return kind
    types = _types_in(field.annotation)
    kinds: dict[type, FieldKind] = {bool: "flag", date: "date", int: "number", float: "number", Decimal: "number"}
    return "choice" if choices_of(field) else next((kind for each, kind in kinds.items() if each in types), "text")


def _types_in(annotation: object) -> list[object]:
    return [annotation, *(inner for each in get_args(annotation) for inner in _types_in(each))]


def _worded(name: str) -> str:
    return name.replace("_", " ").capitalize()
