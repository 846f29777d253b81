"""The list of calculators. Each one here becomes a `paperfund plan` command and an agent tool."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from inspect import getdoc
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from pydantic.fields import FieldInfo

from paperfund.household.inputs import CalculatorInputs, DisplayFormat, Kind
from paperfund.household.planning.household import Household
from paperfund.household.planning.housing.down_payment import down_payment
from paperfund.household.planning.housing.equity import equity
from paperfund.household.planning.housing.rentals import rentals
from paperfund.household.planning.life.children import children
from paperfund.household.planning.life.net_worth import net_worth
from paperfund.household.planning.life.offer import offer
from paperfund.household.planning.life.retirement import retirement
from paperfund.household.planning.life.wealth_percentile import standing
from paperfund.household.planning.plans import AssumedValue, Plan
from paperfund.household.planning.tax.gains import gains
from paperfund.household.planning.tax.income_tax import tax
from paperfund.household.planning.tax.sale import harvest, sale
from paperfund.household.planning.tax.taxpayer import old_table_warning

GIVEN, DEFAULT = "as given", "our default"


@dataclass(frozen=True)
class Calculator:
    """Wraps a calculator function, whose name, docstring and `asked` type define the command and the tool."""

    run: Callable[[Any, Household], Plan]

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def description(self) -> str:
        return " ".join((getdoc(self.run) or "").split())

    @property
    def inputs(self) -> type[CalculatorInputs]:
        inputs: type[CalculatorInputs] = get_type_hints(self.run)["asked"]
        return inputs

    def calculate(self, asked: CalculatorInputs, household: Household) -> Plan:
        plan = self.run(asked, household)
        return replace(plan, warnings=[*old_table_warning(asked, plan, household), *plan.warnings])


def assumptions(asked: CalculatorInputs, plan: Plan) -> list[AssumedValue]:
    """Every input that has a value, and then what the calculator looked up."""
    return [*_inputs(asked), *plan.given]


def kind_of(field: FieldInfo) -> Kind | None:
    optional = [
        each for option in get_args(field.annotation) if get_origin(option) is Annotated for each in option.__metadata__
    ]
    return next((each.kind for each in (*field.metadata, *optional) if isinstance(each, DisplayFormat)), None)


def choices_of(field: FieldInfo) -> list[str]:
    options = (field.annotation, *get_args(field.annotation))
    return [str(choice) for option in options if get_origin(option) is Literal for choice in get_args(option)]


def _inputs(asked: CalculatorInputs) -> Iterator[AssumedValue]:
    for name, field in type(asked).model_fields.items():
        value, source = getattr(asked, name), GIVEN if name in asked.model_fields_set else DEFAULT
        if isinstance(value, bool):
            yield AssumedValue(name.replace("_", " "), "yes" if value else "no", "text", source, name)
        elif isinstance(value, int | Decimal) and name != "year":
            yield AssumedValue(name.replace("_", " "), Decimal(value), kind_of(field) or "number", source, name)
        elif value is not None:
            yield AssumedValue(name.replace("_", " "), str(value), "text", source, name)


CALCULATORS = (
    Calculator(net_worth),
    Calculator(tax),
    Calculator(gains),
    Calculator(sale),
    Calculator(harvest),
    Calculator(offer),
    Calculator(down_payment),
    Calculator(equity),
    Calculator(rentals),
    Calculator(children),
    Calculator(standing),
    Calculator(retirement),
)
