"""`paperfund plan`: one subcommand for each calculator, generated on demand from its inputs."""

import re
from collections.abc import Callable
from dataclasses import asdict, replace
from inspect import Parameter, Signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from paperfund.cli.options import Json, without_values_for_flags
from paperfund.cli.output.terminal import print_json
from paperfund.cli.portfolio import DateOrder, PricesFolder, WithoutPrices
from paperfund.fund.errors import BadInput
from paperfund.fund.validation import explain, option

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

    from paperfund.household.inputs import CalculatorInputs
    from paperfund.household.planning.calculators import Calculator

_NAME = re.compile(r"\b[a-z]+(?:_[a-z]+)+\b|\b[a-z]+(?=:)|(?<=\b[Gg]ive )[a-z]+\b|(?<= as )[a-z]+(?=[,.])")
_DATA_PANEL = "Your own figures"
_SHARED: dict[str, tuple[Any, Any]] = {
    "portfolio": (
        Annotated[
            list[str] | None, typer.Option(metavar="FILE_OR_URL", help="Your portfolio.", rich_help_panel=_DATA_PANEL)
        ],
        None,
    ),
    "prices": (PricesFolder, None),
    "no_prices": (WithoutPrices, False),
    "date_order": (DateOrder, None),
    "tables": (
        Annotated[Path | None, typer.Option(metavar="FILE", help="More places or years.", rich_help_panel=_DATA_PANEL)],
        None,
    ),
    "as_json": (Json, False),
}


class _Calculators(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(_by_command())

    def get_command(self, ctx: Any, name: str) -> Any:
        if not (calculator := _by_command().get(name)):
            return None
        single = typer.Typer(add_completion=False)
        single.command(name, help=calculator.description)(_function_of(calculator))
        return without_values_for_flags(typer.main.get_command(single))


plan = typer.Typer(cls=_Calculators, no_args_is_help=True)


@plan.callback()
def _plan() -> None:
    """Work out tax, net worth, a home, an offer or retirement. Needs no model and no fund."""


def _by_command() -> dict[str, "Calculator"]:
    from paperfund.household.planning.calculators import CALCULATORS

    return {_dashed(calculator.name): calculator for calculator in CALCULATORS}


def _function_of(calculator: "Calculator") -> Callable[..., None]:
    def command(**given: Any) -> None:
        shared = {name: given.pop(name) for name in _SHARED}
        _calculate(calculator, {name: value for name, value in given.items() if value is not None}, **shared)

    options = {name: _option(name, field) for name, field in calculator.inputs.model_fields.items()}
    parameters = [
        Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=default)
        for name, (kind, default) in (options | _SHARED).items()
    ]
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _option(name: str, field: "FieldInfo") -> tuple[Any, Any]:
    """Values are passed on as text, so that the calculator validates a command and a tool call alike."""
    from paperfund.household.planning.calculators import choices_of, kind_of
    from paperfund.household.planning.plans import format_value

    if field.annotation is bool:
        default = "yes" if field.default else "no"
        return Annotated[bool | None, typer.Option(help=field.description, show_default=default)], None
    kind, choices = kind_of(field), choices_of(field)
    plain = "NAME" if field.annotation == str | None else "N"
    metavar = "|".join(choices) or {"money": "AMOUNT", "percent": "RATE", "text": "NAME"}.get(kind or "", plain)
    has_default = not field.is_required() and field.default is not None
    option = typer.Option(
        f"--{_dashed(name)}",
        metavar=metavar,
        help=field.description,
        show_default=(format_value(field.default, kind) if kind else str(field.default)) if has_default else False,
    )
    return Annotated[str | None, option], Parameter.empty if field.is_required() else None


def _calculate(
    calculator: "Calculator",
    given: dict[str, Any],
    portfolio: list[str] | None,
    prices: Path | None,
    no_prices: bool,
    date_order: str | None,
    tables: Path | None,
    as_json: bool,
) -> None:
    from paperfund.ask.setup import open_household
    from paperfund.ask.topics import PortfolioOptions
    from paperfund.cli.output.worksheets import print_plan
    from paperfund.household.planning.calculators import assumptions

    asked = _validated(calculator, given)
    household = open_household(PortfolioOptions(portfolio or (), prices, no_prices, None, date_order), tables)
    try:
        result = calculator.calculate(asked, household)
    except BadInput as error:
        raise BadInput(_with_options(str(error), calculator)) from error
    if as_json:
        print_json(
            {figure.key: f"{figure.value:f}" for figure in result.figures}
            | {"verdict": result.verdict, "assumptions": [asdict(each) for each in assumptions(asked, result)]}
            | {"notes": result.notes, "warnings": result.warnings}
            | {"projection": result.projection and asdict(result.projection)}
        )
    else:
        warnings = [_with_options(warning, calculator) for warning in result.warnings]
        print_plan(replace(result, warnings=warnings), assumptions(asked, result))


def _validated(calculator: "Calculator", given: dict[str, Any]) -> "CalculatorInputs":
    from pydantic import ValidationError

    try:
        return calculator.inputs.model_validate(given)
    except ValidationError as error:
        raise BadInput(_with_options(explain(error.errors(), option), calculator)) from None


def _with_options(message: str, calculator: "Calculator") -> str:
    """Rewrites field names as options, wherever a name cannot be an ordinary word."""
    names = calculator.inputs.model_fields
    return _NAME.sub(lambda m: f"--{_dashed(m[0])}" if m[0] in names else m[0], message)


def _dashed(name: str) -> str:
    return name.replace("_", "-")
